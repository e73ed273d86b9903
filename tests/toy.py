"""A made-up language pair that a tiny network learns in seconds, and the tiny networks."""

import random
from pathlib import Path

import numpy as np

from model.architecture import Architecture
from model.shortlist import ShortlistTables

FORMAT_1 = Path(__file__).parent / "data" / "format-1"
BUNDLE = FORMAT_1 / "bundle"
RECIPE = FORMAT_1 / "recipe.toml"

LEXICON = {
    "dog": "Hund",
    "cat": "Katze",
    "bird": "Vogel",
    "house": "Haus",
    "tree": "Baum",
    "red": "rot",
    "old": "alt",
    "small": "klein",
    "sees": "sieht",
    "sleeps": "schläft",
    "under": "unter",
    "and": "und",
}
SCORES = ["dot", "general", "concat", "location"]
ATTENTIONS = [("none", "dot")] + [
    (kind, score) for kind in ("global", "local-m", "local-p") for score in SCORES
]


def pairs(count, seed=0):
    """Yield pairs that are translated word for word and back to front, some with a number."""
    rng = random.Random(seed)
    for _ in range(count):
        words = rng.sample(list(LEXICON), rng.randint(2, 6))
        if rng.random() < 0.4:
            words.insert(rng.randrange(len(words)), str(rng.randrange(1000)))
        sides = " ".join(words), " ".join(LEXICON.get(word, word) for word in reversed(words))
        yield tuple(f"{side[0].upper()}{side[1:]}." for side in sides)


def write_corpus(path, count=300, seed=0):
    path.write_text("".join(f"{en}\t{de}\n" for en, de in pairs(count, seed)), encoding="utf-8")
    return path


def random_shortlist(size):
    """Return tables for so many pieces, of which the first 48 are on every sentence's shortlist."""
    rng = np.random.default_rng(0)
    return ShortlistTables(
        np.arange(48),
        rng.random(size, np.float32) / size,
        rng.integers(48, size, (size, 4), np.uint16),
        rng.random((size, 4)).astype(np.float16),
    )


def architecture(kind="global", score="general", **changes):
    shape = {
        "vocabulary_size": 300,
        "embedding_size": 8,
        "hidden_size": 12,
        "attentional_size": 8,
        "encoder": "bidirectional",
        "encoder_layers": 2,
        "decoder_layers": 1,
        "attention_type": kind,
        "attention_score": score,
        "window": 2,
        "input_feeding": True,
        "tied_embeddings": True,
        "lexical_shortcut": True,
    }
    return Architecture(**shape | changes)


PAPER = {
    "embedding_size": 12,
    "attentional_size": 12,
    "encoder": "reversed",
    "decoder_layers": 2,
    "tied_embeddings": False,
    "lexical_shortcut": False,
}
"""The paper's shape, in small."""

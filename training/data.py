"""From corpora to examples: weigh, hold out, and encode, counting whatever is left out."""

import hashlib
import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from model.bundle import Credit
from model.errors import DataError
from model.text.document import MAX_PIECES
from model.text.tokens import tokenize
from model.text.vocabulary import END, Vocabulary
from training.batching import Examples, Ragged, weighted_order
from training.corpus import Corpus, Layout, Pair
from training.recipe import Recipe
from training.slots import Dictionary, choose_slots

MAX_VALIDATION_PAIRS = 500
_VOCABULARY_PAIRS = 200_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Data:
    pairs: list[Pair]
    weights: list[float]
    validation: list[Pair]
    validation_name: str
    credits: list[Credit]

    def sample(self, layout: Layout) -> dict[str, Sequence[str]]:
        """Each language's text in the proportions that training will see, for the vocabulary."""
        rate, rng = _VOCABULARY_PAIRS / sum(self.weights), random.Random(0)
        drawn = compress(self.pairs, (rng.random() < weight * rate for weight in self.weights))
        sources, targets = zip(*drawn, strict=True)
        return {layout.source: sources, layout.target: targets}

    def draw(self, count: int) -> list[Pair]:
        """Distinct pairs in random order, by their weights."""
        order = weighted_order(self.weights, np.random.default_rng(0))
        return [self.pairs[index] for index in order[:count]]

    def dictionary(self) -> Dictionary:
        """Every pair of single words is an entry."""
        entries = defaultdict(set)
        for source, target in self.pairs:
            if source.isalpha() and target.isalpha():
                entries[source].add(target)
        return entries


def weighed(corpora: Iterable[Corpus], recipe: Recipe) -> list[Corpus]:
    """Those that the recipe gives any weight. The others are not even read."""
    kept = []
    for corpus in corpora:
        if recipe.rule(corpus.paths[0])[1].weight:
            kept.append(corpus)
        else:
            log.info("%s: left out, since the recipe gives it no weight", corpus)
    return kept


def load_data(train: Sequence[Corpus], valid: Sequence[Corpus], recipe: Recipe) -> Data:
    pairs: list[Pair] = []
    weights: list[float] = []
    credits = []
    for corpus in train:
        name, rule = recipe.rule(corpus.paths[0])
        usable = _usable(corpus, recipe.training.max_words)
        pairs += usable
        weights += [rule.weight] * len(usable)
        credits.append(Credit(corpus=name, pairs=len(usable), credit=rule.credit))
    if len(pairs) < 2:
        raise DataError(f"training needs at least 2 usable pairs, and --train has {len(pairs)}")

    layout = train[0].layout  # Nothing else can show the user that the columns are the wrong way.
    log.info(
        "the first pair: %s %.60r, %s %.60r", layout.source, pairs[0][0], layout.target, pairs[0][1]
    )

    rng = random.Random(0)
    if valid:
        offered = [pair for corpus in valid for pair in _usable(corpus, recipe.training.max_words)]
        if not offered:
            raise DataError("--valid has no usable pair")
        validation = rng.sample(offered, min(len(offered), MAX_VALIDATION_PAIRS))
        origin = ", ".join(corpus.name for corpus in valid)
    else:
        held = set(rng.sample(range(len(pairs)), min(len(pairs) // 20 + 1, MAX_VALIDATION_PAIRS)))
        validation = [pairs[index] for index in sorted(held)]
        weights = [weight for index, weight in enumerate(weights) if index not in held]
        pairs = [pair for index, pair in enumerate(pairs) if index not in held]
        origin = "the training data, held out"
    name = f"{len(validation):,} pairs of {origin}"
    log.info("training on %s pairs; validating on %s", f"{len(pairs):,}", name)
    return Data(pairs, weights, validation, name, credits)


def _usable(corpus: Corpus, max_words: int) -> list[Pair]:
    pairs = []
    skipped: Counter[str] = Counter()
    for pair in corpus.pairs:
        if not all(pair):
            skipped["with an empty side"] += 1
        elif max(len(side.split()) for side in pair) > max_words:
            skipped[f"of over {max_words} words"] += 1
        else:
            pairs.append(pair)
    skips = "".join(f"; skipped {count:,} {reason}" for reason, count in skipped.items())
    log.info("%s: %s pairs%s", corpus, f"{len(pairs):,}", skips)
    return pairs


def encode_pairs(
    weighted: Iterable[tuple[Pair, float]],
    layout: Layout,
    vocabulary: Vocabulary,
    dictionary: Dictionary,
    seed: str,
) -> Examples:
    rng = random.Random(seed)
    sources, targets, weights = [], [], []
    overlong = 0
    for pair, weight in weighted:
        sides = [tokenize(text) for text in pair]
        for language, tokens in zip((layout.source, layout.target), sides, strict=True):
            vocabulary.cases[language].apply(tokens)
        source, target = (
            [*chain.from_iterable(vocabulary.encode(tokens, slots)), END]
            for tokens, slots in zip(
                sides, choose_slots(sides[0], sides[1], dictionary, rng), strict=True
            )
        )
        if len(source) > MAX_PIECES or len(target) > 2 * MAX_PIECES:
            overlong += 1
            continue
        sources.append(source)
        targets.append(target)
        weights.append(weight)
    if not weights:
        raise DataError(
            f"every pair is over the limit of {MAX_PIECES} pieces; split them into sentences"
        )
    if overlong:
        log.info("skipped %s pairs of over %d pieces", f"{overlong:,}", MAX_PIECES)
    return Examples(Ragged(sources), Ragged(targets), np.array(weights))


def fingerprint(corpus: Corpus) -> str:
    """Of the files' content, so that a run can tell whether it was given the same data."""
    digest = hashlib.sha256()
    for pair in corpus.pairs:
        digest.update("\t".join(pair).encode() + b"\n")
    return digest.hexdigest()[:16]

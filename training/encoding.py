"""From pairs of texts to pairs of pieces, spelled as the service will spell them."""

import logging
import random
import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np

from model.errors import DataError
from model.text.document import MAX_PIECES
from model.text.tokens import Kind, tokenize
from model.text.vocabulary import END, Vocabulary
from training.batching import Examples, Ragged
from training.corpus import Layout, Pair
from training.slots import TERM_RATE, Dictionary, choose_slots

_PROSE = re.compile(r"""(?:[^\W\d_]|[.,;:!?'’"“”„«»()–—。、！？-])+""")
"""No protected span that has a space in it can begin with these alone, or end with them."""

log = logging.getLogger(__name__)


def encode_pairs(
    weighted: Iterable[tuple[Pair, float]],
    layout: Layout,
    vocabulary: Vocabulary,
    dictionary: Dictionary,
    seed: str,
) -> Examples:
    rng, encoder = random.Random(seed), Encoder(layout, vocabulary)
    sources, targets = (Ragged(wide=len(vocabulary) > 2**16) for _ in range(2))
    weights, overlong = array("d"), 0
    for pair, weight in weighted:
        terms = dictionary if rng.random() < TERM_RATE else None
        source, target = (terms is None and encoder.prose(pair)) or encoder.any(pair, terms, rng)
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
    return Examples(sources, targets, np.frombuffer(weights))


class Encoder:
    def __init__(self, layout: Layout, vocabulary: Vocabulary) -> None:
        self._languages, self._vocabulary = (layout.source, layout.target), vocabulary
        self._chunk = lru_cache(maxsize=2**18)(self._spell_chunk)

    def any(self, pair: Pair, terms: Dictionary | None, rng: random.Random) -> list[list[int]]:
        """The source's pieces and the target's."""
        sides = [tokenize(text) for text in pair]
        for language, tokens in zip(self._languages, sides, strict=True):
            self._vocabulary.cases[language].apply(tokens)
        chosen = choose_slots(sides[0], sides[1], terms, rng)
        return [
            [*chain.from_iterable(self._vocabulary.encode(tokens, slots)), END]
            for tokens, slots in zip(sides, chosen, strict=True)
        ]

    def prose(self, pair: Pair) -> list[list[int]] | None:
        """The same, many times quicker, if the pair has nothing but words and punctuation.

        What stands between two spaces then has the same pieces wherever it stands.
        """
        sides = []
        for language, text in zip(self._languages, pair, strict=True):
            first, *others = text.split(" ")
            chunks = [self._chunk(first, language), *map(self._chunk, others)]
            if not all(chunks):
                return None
            sides.append([*chain.from_iterable(chunks), END])
        return sides

    def _spell_chunk(self, chunk: str, opens: str | None = None) -> tuple[int, ...]:
        """Nothing if it is not prose. `opens` is the language of a sentence that begins with it."""
        tokens = tokenize(chunk) if _PROSE.fullmatch(chunk) else []
        if not tokens or any(token.protected for token in tokens):
            return ()
        if opens:
            if all(token.kind is Kind.PUNCTUATION for token in tokens):
                return ()
            self._vocabulary.cases[opens].apply(tokens)
        return tuple(chain.from_iterable(self._vocabulary.encode(tokens, {})))

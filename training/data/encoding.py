"""Encode pairs of texts as pieces, in the same way as the service does."""

import logging
import random
import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from model.corpus.entries import CorpusOptions, Pair
from model.errors import DataError
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate_pair
from model.text.document import MAX_PIECES
from model.text.tokens import Kind, Token, tokenize
from model.text.vocabulary import END, Vocabulary
from training.data.annotation import Annotator
from training.data.batching import Examples, Ragged
from training.data.parallel import map_chunks
from training.data.slots import TERM_RATE, Dictionary, choose_slots

_PROSE = re.compile(r"""(?:[^\W\d_]|[.,;:!?'’"“”„«»()–—。、！？-])+""")
"""Matches letters and punctuation. No protected span that has a space in it can begin or end with a
word of these alone."""
_CACHED_WORDS = 2**18
"""Bounds the memory of the cache of spellings."""

_Sides = tuple[list[int], list[int]]
_Encoded = tuple[list[int], list[int], float]
"""A pair's source, its target and its weight."""

log = logging.getLogger(__name__)


def encode_pairs(
    weighted: Iterable[tuple[Pair, float]],
    corpus_options: CorpusOptions,
    vocabulary: Vocabulary,
    dictionary: Dictionary,
    seed: str,
    annotator: Annotator | None = None,
) -> Examples:
    """Encode weighted pairs, and skip those that are too long.

    Without an `annotator`, each source has just the hints that the service would give it.
    """
    encoder = PairEncoder(corpus_options, vocabulary, annotator)

    def encode_chunk(number: int, chunk: list[tuple[Pair, float]]) -> list[_Encoded]:
        """Encode a chunk with a seed of its own, so the number of processes changes nothing."""
        rng, encoded = random.Random(f"{seed}{number or ''}"), []
        for pair, weight in chunk:
            terms = dictionary if rng.random() < TERM_RATE else None
            sides = encoder.encode_prose(pair, rng) if terms is None else None
            source, target = sides or encoder.encode(pair, terms, rng)
            encoded.append((source, target, weight))
        return encoded

    sources, targets = (Ragged(wide=len(vocabulary) > 2**16) for _ in range(2))
    weights, overlong = array("d"), 0
    for source, target, weight in chain.from_iterable(map_chunks(encode_chunk, weighted)):
        too_long = len(source) > MAX_PIECES and len(plain_positions(source)) > MAX_PIECES
        if too_long or len(target) > 2 * MAX_PIECES:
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


class _Spelled(NamedTuple):
    tokens: Sequence[Token]
    pieces: Sequence[Sequence[int]]
    """The pieces of each token."""


class PairEncoder:
    def __init__(
        self,
        corpus_options: CorpusOptions,
        vocabulary: Vocabulary,
        annotator: Annotator | None = None,
    ) -> None:
        self._languages, self._vocabulary = (
            (corpus_options.source, corpus_options.target),
            vocabulary,
        )
        self._annotator = annotator
        self._spell = lru_cache(_CACHED_WORDS)(self._spell_word)

    def encode(self, pair: Pair, terms: Dictionary | None, rng: random.Random) -> _Sides:
        """Return the source's pieces and the target's. With `terms`, some words become slots."""
        sides = [tokenize(text) for text in pair]
        for language, tokens in zip(self._languages, sides, strict=True):
            self._vocabulary.cases[language].apply(tokens)
        chosen = choose_slots(sides[0], sides[1], terms, rng)
        source, target = map(self._vocabulary.encode, sides, chosen)
        for index in chosen[0]:  # A word that a slot stands for gets no hint.
            sides[0][index] = replace(sides[0][index], kind=Kind.VERBATIM)
        return self._annotate(pair, _Spelled(sides[0], source), target, rng)

    def encode_prose(self, pair: Pair, rng: random.Random) -> _Sides | None:
        """Return what `encode` does, or None unless the pair is all words and punctuation.

        This is many times quicker. In such text, what stands between two spaces has the same pieces
        wherever it stands, so they can be cached.
        """
        sides = []
        for language, text in zip(self._languages, pair, strict=True):
            first, *others = text.split(" ")
            tokens: list[Token] = []
            pieces: list[Sequence[int]] = []
            for word in (self._spell(first, language), *map(self._spell, others)):
                if not word:
                    return None
                tokens += word.tokens
                pieces += word.pieces
            sides.append(_Spelled(tokens, pieces))
        return self._annotate(pair, sides[0], sides[1].pieces, rng)

    def _annotate(
        self, pair: Pair, source: _Spelled, target: Sequence[Sequence[int]], rng: random.Random
    ) -> _Sides:
        if self._annotator:
            annotated = self._annotator.source(pair, *source, rng)
        else:
            annotated = annotate_pair(pair, *source, self._vocabulary)
        return annotated, [*chain.from_iterable(target), END]

    def _spell_word(self, word: str, opens: str | None = None) -> _Spelled | None:
        """Return the tokens and pieces of what stands between two spaces, or None if not prose.

        For the first word of a sentence, which is truecased, `opens` is the sentence's language.
        """
        tokens = tokenize(word) if _PROSE.fullmatch(word) else []
        if not tokens or any(token.protected for token in tokens):
            return None
        if opens:
            if all(token.kind is Kind.PUNCTUATION for token in tokens):
                return None
            self._vocabulary.cases[opens].apply(tokens)
        return _Spelled(tokens, self._vocabulary.encode(tokens, {}))

"""A unigram model of a language's words, made from nothing but a list of the commonest.

A listed word has the probability that Zipf's law gives its rank, and any word can be scored by a
byte n-gram model of the list. Neither depends on a bundle's pieces, so languages from different
bundles, with lists of any length, can be compared. The constants were set by judgement.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_ZIPF = 0.095
"""Rank r has the probability `_ZIPF / (r + 2)`; 30,000 words then cover nine tenths of a text."""
_ORDER = 4
"""The bytes in the longest n-gram."""
_NGRAM_WORDS = 10_000
"""How many of a language's commonest words the n-grams are counted in."""
_PRIOR_COUNT = 4
"""How many sightings of a context it takes to trust it as much as the shorter one."""

_Keys = NDArray[np.int64]
Doubles = NDArray[np.float64]


def zipf(count: int) -> Doubles:
    """Return the probabilities of a language's `count` commonest words."""
    return _ZIPF / (np.arange(1, count + 1) + 2)


class WordModel:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` are in lower case, the commonest first."""
        self._words = _Table(_hashes(words), zipf(len(words)))
        keys, _ = _ngrams(words[:_NGRAM_WORDS])
        # A row at a time, which halves the memory that this takes.
        counted = [np.unique(row, return_counts=True) for rows in keys for row in rows]
        self._counts = _Table(*map(np.concatenate, zip(*counted, strict=True)))

    def listed(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return the probability of each word, or 0 if it is not listed."""
        return self._words[_hashes(words)]

    def spelled(self, words: Sequence[str]) -> Doubles:
        """Return the log-probability of each word's spelling.

        The estimate of each order of n-gram is interpolated with that of the order below.
        """
        keys, starts = _ngrams(words)
        probabilities: Doubles = np.full(keys.shape[-1], 1 / 256)
        for seen, followed in self._counts[keys]:
            probabilities = (followed + _PRIOR_COUNT * probabilities) / (seen + _PRIOR_COUNT)
        return np.add.reduceat(np.log(probabilities), starts)


class _Table:
    """Maps keys to numbers, and any other key to 0, in a tenth of the memory of a dict."""

    def __init__(self, keys: _Keys, values: Doubles | _Keys) -> None:
        order = np.argsort(keys)
        # A last key above all others, so that every search ends on one.
        self._keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._values = np.append(values[order], 0).astype(np.float32)

    def __getitem__(self, keys: _Keys) -> NDArray[np.float32]:
        indices = self._keys.searchsorted(keys)
        return np.where(self._keys[indices] == keys, self._values[indices], 0)


def _hashes(words: Sequence[str]) -> _Keys:
    return np.fromiter(map(hash, words), np.int64, len(words))


def _ngrams(words: Sequence[str]) -> tuple[_Keys, NDArray[np.intp]]:
    """Return the n-grams of `words` as keys (order, 2, bytes), and the index of each word's start.

    Each byte, a word's closing space included, has two keys for each order: its context, and its
    context followed by itself.
    """
    spelled = np.frombuffer(" ".join([*words, ""]).encode(), np.uint8)
    first = np.roll(spelled == ord(" "), 1)
    keys = np.zeros((_ORDER, 2, len(spelled)), np.int64)
    for order, (contexts, grams) in enumerate(keys):
        if order:
            contexts[1:] = keys[order - 1, 1, :-1]
            contexts[first] = ord(" ")
        grams[:] = contexts << 8 | spelled
    keys += np.arange(2 * _ORDER).reshape(-1, 2, 1) << 8 * _ORDER  # Each row has keys of its own.
    return keys, np.flatnonzero(first)

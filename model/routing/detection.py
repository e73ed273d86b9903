"""Detect a text's language, from the list of each language's commonest words that bundles have.

The method is naive Bayes over words. A listed word has the probability that Zipf's law gives its
rank, and a word in no list is scored by a byte n-gram model of each list. Neither depends on a
bundle's pieces, so languages from different bundles, with lists of any length, can be compared.

Where a constant gives no reason, it was set by judgement. `benchmarks/detection.py` measures what
they come to together.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.text.tokens import Kind, tokenize
from model.text.vocabulary import Vocabulary

_ZIPF = 0.095
"""Rank r has the probability `_ZIPF / (r + 2)`; 30,000 words then cover nine tenths of a text."""
_UNLISTED = 0.1
"""The probability of a word that is not listed, which is the remaining tenth."""
_ORDER = 4
"""The bytes in the longest n-gram."""
_NGRAM_WORDS = 10_000
"""How many of a language's commonest words the n-grams are counted in."""
_PRIOR_COUNT = 4
"""How many sightings of a context it takes to trust it as much as the shorter one."""
_BORROWED = 0.03
"""The share of names and quotations, which bounds what a single word can prove."""
_UNKNOWN = 0.1
"""The odds, before reading, that a text is in a language that no bundle has."""
_UNKNOWN_BYTE = math.log(1 / 12)
"""The log-probability of each byte in that language."""
_SAMPLE = 400
"""About how many words are looked at. In a longer text they are spread evenly."""
_MAX_CHUNK = 100
"""The most characters that are read between two spaces."""
_PLAIN_CONFIDENCE, _PLAIN_SHARE = 0.99, 0.75
"""The confidence, and the share of its words, from which a text is plainly in a language.

No single word gets there, so `Gift` and `Die` are translated, whichever the target.
"""
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")

_Keys = NDArray[np.int64]
_Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Guess:
    language: str
    confidence: float
    """From 0 to 1. Low for every language if the text is in none of them, and 0 without words."""
    share: float
    """The share of the words that are likelier in this language than in any other."""

    def is_plainly(self, language: str) -> bool:
        """Return whether the text is so clearly in `language` that it may be left as it is."""
        is_clear = self.confidence >= _PLAIN_CONFIDENCE and self.share >= _PLAIN_SHARE
        return self.language == language and is_clear


class Detector:
    def __init__(self, vocabularies: Iterable[Vocabulary]) -> None:
        """Build a model of each language, from the longest word list that any vocabulary has."""
        lists: dict[str, list[str]] = {}
        for vocabulary in vocabularies:
            for name, caser in vocabulary.cases.items():
                lists[name] = max(lists.get(name, []), caser.forms, key=len)
        # With nothing to go by, English is the best guess.
        self._names = sorted(lists, key=lambda name: name != "en")
        self._languages = [_Language([w.lower() for w in lists[name]]) for name in self._names]

    def rank(self, text: str) -> list[Guess]:
        """Return a guess for every language, the likeliest first."""
        if not (words := _sample(text)):
            return [Guess(name, 0.0, 0.0) for name in self._names]
        scores = self._score(words)
        odds = np.exp(scores - scores.max(axis=0))
        totals = np.log(odds + odds.sum(axis=0) * (_BORROWED / len(odds))).sum(axis=1)
        totals[-1] += math.log(_UNKNOWN)
        confidences = np.exp(totals - np.logaddexp.reduce(totals)).tolist()
        winners = scores[:-1].argmax(axis=0).tolist()
        return [
            Guess(self._names[n], round(confidences[n], 4), winners.count(n) / len(words))
            for n in np.argsort(-totals[:-1], kind="stable")
        ]

    def _score(self, words: Sequence[str]) -> _Floats:
        """Return log-probabilities (languages + 1, words). The last row is the unknown language."""
        hashes = _hashes(words)
        listed = np.array([language.words[hashes] for language in self._languages])
        unknown = np.array([(len(word.encode()) + 1) * _UNKNOWN_BYTE for word in words])
        # The clip keeps `exp` from underflowing to 0, which has no logarithm.
        scores = np.log(listed + _UNLISTED * np.exp(unknown.clip(min=-700)))
        if len(unlisted := np.flatnonzero(~listed.any(axis=0))):
            keys, starts = _ngrams([words[n] for n in unlisted.tolist()])
            scores[:, unlisted] = [
                np.add.reduceat(language.byte_log_probs(keys), starts) + math.log(_UNLISTED)
                for language in self._languages
            ]
        return np.vstack([scores, unknown])


class _Language:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` has the commonest first."""
        self.words = _Table(_hashes(words), _ZIPF / (np.arange(1, len(words) + 1) + 2))
        keys, _ = _ngrams(words[:_NGRAM_WORDS])
        # A row at a time, which halves the memory that this takes.
        counted = [np.unique(row, return_counts=True) for rows in keys for row in rows]
        self._counts = _Table(*map(np.concatenate, zip(*counted, strict=True)))

    def byte_log_probs(self, keys: _Keys) -> _Floats:
        """Return each byte's log-probability given those before it.

        The estimate of each order is interpolated with that of the order below.
        """
        probabilities: _Floats = np.full(keys.shape[-1], 1 / 256)
        for seen, followed in self._counts[keys]:
            probabilities = (followed + _PRIOR_COUNT * probabilities) / (seen + _PRIOR_COUNT)
        return np.log(probabilities)


class _Table:
    """Maps keys to numbers, and any other key to 0, in a tenth of the memory of a dict."""

    def __init__(self, keys: _Keys, values: _Floats | _Keys) -> None:
        order = np.argsort(keys)
        # A last key above all others, so that every search ends on one.
        self._keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._values = np.append(values[order], 0).astype(np.float32)

    def __getitem__(self, keys: _Keys) -> NDArray[np.float32]:
        indices = self._keys.searchsorted(keys)
        return np.where(self._keys[indices] == keys, self._values[indices], 0)


def _sample(text: str) -> list[str]:
    """Return a sample of the words. Tags, addresses and placeholders say nothing of a language."""
    chunks = _TAG.sub(" ", text).split()
    if len(chunks) > _SAMPLE:
        chunks = [chunk for chunk in chunks if any(map(str.isalpha, chunk))]
        chunks = chunks[:: len(chunks) // _SAMPLE + 1]
    tokens = tokenize(" ".join(chunk[:_MAX_CHUNK] for chunk in chunks))
    return [token.form.lower() for token in tokens if token.kind is Kind.WORD][: 2 * _SAMPLE]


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

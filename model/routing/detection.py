"""Detect a text's language: one that a bundle has, or else none of them.

The method is naive Bayes over words. Each bundle lists the commonest words of its languages, and
`other_languages.toml` a few words of others, which all count as the one language `UNKNOWN`.

The constants were tuned on newstest2013, everyday texts and labels in English and German, against
the French of Europarl. `benchmarks/detection.py` measures what they come to together.
"""

import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from model.routing.route import UNKNOWN
from model.routing.word_model import Doubles, WordModel, zipf
from model.text.annotations.hint_table import HintTable
from model.text.conventions import SHARED_WORDS
from model.text.tokens import Kind, tokenize
from model.text.vocabulary import Vocabulary

_OTHER_LANGUAGES = Path(__file__).with_name("other_languages.toml")

_UNLISTED = 0.1
"""The probability of a word that a bundle does not list."""
_DICTIONARY_WORD = 5e-7
"""The probability of each such word that its hint table can translate."""
_OTHER_UNLISTED, _OTHER_BYTE = 0.5, math.log(1 / 12)
"""In another language, the probability of an unlisted word, and the log-probability of a byte."""
_COGNATES = 0.05
"""The share of another language's words that are spelled like those of a bundle's."""
_BORROWED = 0.03
"""The share of names and quotations, which bounds what a single word can prove."""
_OTHER_ODDS = 0.02
"""The odds, before reading, of each other language against one that a bundle has."""
_LONG_WORD, _LONG_WORD_PENALTY = 12, 0.5
"""Each letter beyond so many counts this much against other languages: it may be a compound."""
_ENOUGH_WORDS = 2_000
"""A list of fewer comes from so little text that much of its language looks foreign."""
_SAMPLE = 400
"""About how many words are looked at. In a longer text they are spread evenly."""
_MAX_CHUNK = 100
"""The most characters that are read between two spaces."""
_PLAIN_CONFIDENCE, _PLAIN_SHARE = 0.99, 0.75
"""The confidence, and the share of its words, from which a text is plainly in a language.

No single word gets there.
"""
_MAX_ENTRY_WORDS = 2
"""The most words in an entry of a hint table, such as `Wi Fi`."""
_NAME_ENDINGS = tuple(SHARED_WORDS.name_endings)
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_ELISION = re.compile(r"(?:[cdjlmnst]|qu|dell)'(?=[^\W\d]{2})", re.IGNORECASE)

_Flags = np.typing.NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Guess:
    language: str
    """A language of the bundles, or `UNKNOWN`."""
    confidence: float
    """From 0 to 1. It is 0 for a text without words."""
    share: float
    """The share of the words that are no likelier in another of the bundles' languages."""
    familiar: float = 0.0
    """The share of the words that the bundles know in this language."""

    @property
    def is_plain(self) -> bool:
        """Whether the text is so clearly in this language that nothing else need be asked."""
        return self.confidence >= _PLAIN_CONFIDENCE and self.share >= _PLAIN_SHARE


class Detector:
    def __init__(self, vocabularies: Iterable[tuple[str, Vocabulary]]) -> None:
        """Build a model of each language, from the longest word list that any vocabulary has.

        Each vocabulary comes with its source language, whose words its hint table has.
        """
        lists: dict[str, list[str]] = {}
        self._dictionaries: dict[str, HintTable] = {}
        for source, vocabulary in vocabularies:
            for name, caser in vocabulary.cases.items():
                lists[name] = max(lists.get(name, []), caser.forms, key=len)
            if vocabulary.hinter:
                self._dictionaries.setdefault(source, vocabulary.hinter.table)
        # With nothing to go by, English is the best guess.
        self._names = sorted(lists, key=lambda name: name != "en")
        self._models = [WordModel([w.lower() for w in lists[name]]) for name in self._names]
        self._others = _OtherLanguages(without=self._names)
        self.well_known = {name for name in lists if len(lists[name]) >= _ENOUGH_WORDS}
        """The languages whose lists are so long that a text with other words is not in them."""

    def rank(self, text: str) -> list[Guess]:
        """Return a guess for each language, the best first. `UNKNOWN` is one if there are words."""
        if not (forms := _sample(text)):
            return [Guess(name, 0.0, 0.0) for name in self._names]
        words = [form.lower() for form in forms]
        listed = self._listed(words)
        known, others = self._score(words, listed), self._others.score(words, listed)

        # A name says nothing for a language that no bundle has.
        names = self._find_names(forms, listed)
        others[:, names] = np.minimum(others[:, names], known[:, names].max(axis=0))

        borrowed = math.log(_BORROWED / 2) + np.maximum(known.max(axis=0), others.max(axis=0))
        totals = np.logaddexp(np.vstack([known, others]), borrowed).sum(axis=1)
        unknown = np.logaddexp.reduce(totals[len(known) :]) + math.log(_OTHER_ODDS)
        totals = np.append(totals[: len(known)], unknown)
        confidences = np.exp(totals - np.logaddexp.reduce(totals)).round(4).tolist()
        shares = (known == known.max(axis=0)).mean(axis=1).tolist()
        familiar = (listed > 0).mean(axis=1).tolist()
        guesses = [*map(Guess, self._names, confidences, shares, familiar)]
        guesses.append(Guess(UNKNOWN, confidences[-1], share=1.0))
        return [guesses[index] for index in np.argsort(-totals, kind="stable")]

    def _find_names(self, forms: Sequence[str], listed: Doubles) -> _Flags:
        """Return which words are names: by their capitals, or else by the hint tables."""
        if len(forms) <= _MAX_ENTRY_WORDS and self._is_known_name(" ".join(forms)):
            return np.ones(len(forms), bool)
        names = _may_be_names(forms) & ~listed.any(axis=0)
        return np.array([*map(self._is_known_name, forms)]) if names.all() else names

    def _is_known_name(self, form: str) -> bool:
        """Return whether words end like a name, or training met them with their capitals."""
        if not form.istitle() or self._others.lists(form.lower()):
            return False
        tables = self._dictionaries.values()
        return form.endswith(_NAME_ENDINGS) or any(table.get(form) for table in tables)

    def _listed(self, words: Sequence[str]) -> Doubles:
        """Return each word's probability in each language's lists (languages, words), or 0."""
        listed = np.array([model.listed(words) for model in self._models], float)
        for row, name in zip(listed, self._names, strict=True):
            if table := self._dictionaries.get(name):
                for index in np.flatnonzero(row == 0).tolist():
                    entry = table.get(words[index]) or table.get(words[index].capitalize())
                    row[index] = _DICTIONARY_WORD if entry and entry.translations else 0
        return listed

    def _score(self, words: Sequence[str], listed: Doubles) -> Doubles:
        """Return the log-probabilities (languages, words) in the bundles' languages."""
        # The clip keeps `exp` from underflowing to 0, which has no logarithm.
        scores: Doubles = np.log(listed + _UNLISTED * np.exp(_any_spelling(words).clip(min=-700)))
        if len(unlisted := np.flatnonzero(~listed.any(axis=0))):
            spelled = [
                model.spelled([words[n] for n in unlisted.tolist()]) for model in self._models
            ]
            scores[:, unlisted] = np.array(spelled) + math.log(_UNLISTED)
        return scores


class _OtherLanguages:
    """The languages of `other_languages.toml` that no bundle has, and last one with no list."""

    def __init__(self, without: Sequence[str]) -> None:
        table = tomllib.loads(_OTHER_LANGUAGES.read_text(encoding="utf-8"))
        lists = [words.split() for name, words in table.items() if name not in without]
        self._unlisted = np.zeros(len(lists) + 1)
        self._probabilities: dict[str, Doubles] = defaultdict(self._unlisted.copy)
        for row, words in enumerate(lists):
            for word, probability in zip(words, zipf(len(words)), strict=True):
                self._probabilities[word][row] = probability

    def lists(self, word: str) -> bool:
        return word in self._probabilities

    def score(self, words: Sequence[str], in_bundles: Doubles) -> Doubles:
        """Return the log-probabilities (languages, words). `in_bundles` is for the cognates."""
        listed = np.array([self._probabilities.get(word, self._unlisted) for word in words]).T
        excess = np.array([max(0, len(word) - _LONG_WORD) for word in words])
        spelling = _any_spelling(words) - _LONG_WORD_PENALTY * excess
        spelled = _OTHER_UNLISTED * np.exp(spelling.clip(min=-700))
        scores: Doubles = np.log(listed + _COGNATES * in_bundles.mean(axis=0) + spelled)
        return scores


def _any_spelling(words: Sequence[str]) -> Doubles:
    """Return the log-probability of each word's spelling in a language that we know nothing of."""
    return np.array([(len(word.encode()) + 1) * _OTHER_BYTE for word in words])


def _may_be_names(forms: Sequence[str]) -> _Flags:
    """Return which words have a capital that neither capitals nor the text's start explain."""
    capitalised = np.array([form[0].isupper() for form in forms])
    if all(form.isupper() for form in forms):
        return ~capitalised
    capitalised[0] &= capitalised[1:2].any()
    return capitalised


def _sample(text: str) -> list[str]:
    """Return a sample of the words. Tags, addresses and placeholders say nothing of a language."""
    chunks = _TAG.sub(" ", text).split()
    if len(chunks) > _SAMPLE:
        chunks = [chunk for chunk in chunks if any(map(str.isalpha, chunk))]
        chunks = chunks[:: len(chunks) // _SAMPLE + 1]
    words = []
    for token in tokenize(" ".join(chunk[:_MAX_CHUNK] for chunk in chunks)):
        if token.kind is Kind.WORD:
            elided = _ELISION.match(token.form)
            words += [elided[0], token.form[elided.end() :]] if elided else [token.form]
    return words[: 2 * _SAMPLE]

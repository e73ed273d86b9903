"""Learn the table of hints: link the words of the pairs, and rank each word's translations.

A pair of a few words is a dictionary entry. It says that a translation is possible, and the
sentences say which of the possible ones is usual.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.corpus.entries import Pair
from model.text.annotations.hint_table import Entry, HintTable
from model.text.annotations.hints import SELDOM
from model.text.case import TrueCaser
from training.data.hints.aligner import align
from training.data.hints.words import Side, SideBuilder

MAX_BYTES = 8_000_000
"""Of a table's rows, which is the memory that it takes in each worker."""
MAX_PAIRS = 1_500_000
"""A larger corpus is sampled, which bounds the time and the memory that learning takes."""

# The values below are set by judgement, from reading English and German tables.
_MAX_SOURCE_WORDS, _MAX_TARGET_WORDS = 2, 3
_ENTRY_TOKENS = 4
"""A pair is a dictionary entry if neither side is longer and neither has punctuation."""
_ENTRY_VOTES = 1.0
"""What an entry counts for, in links from sentences."""
_RELATIVE_VOTES = 0.3
"""What a link counts for between other forms of the same two words."""
_FAMILIARITY = 0.15
"""Among a dictionary's senses, the weight of the logarithm of a translation's own count."""
_MIN_SHARE = 0.1
"""A translation that is in no dictionary entry must be linked in this share of the meetings."""
_MIN_PHRASE_SHARE, _FEW_MEETINGS = 0.3, 5
"""The same for two words, whose entry is believed only if there are too few meetings to tell."""
_RUNNER_UP = 0.5
"""A second translation is kept if it scores this share of the first."""

Phrase = tuple[int, ...]
"""The numbers of a few adjacent words."""


@dataclass(slots=True)
class _Evidence:
    links: int = 0
    entries: int = 0


def learn_hints(
    weighted: Iterable[tuple[Pair, float]],
    size: int,
    cases: tuple[TrueCaser, TrueCaser],
    min_links: int,
    base: HintTable | None = None,
    given: Mapping[str, Sequence[str]] | None = None,
) -> HintTable:
    """Return the table for `size` pairs. Its words replace those of `base`, and the others stay.

    A translation needs a dictionary entry, or else links in `min_links` sentences. The
    translations that are `given` for a word replace those that were learned.
    """
    source, target, weights = _read(_thinned(weighted, size), cases, base)
    evidence = _gather(source, target, real=len(weights))
    ranker = _Ranker(source, target, weights, evidence, min_links)
    entries = dict(base.starting_with("")) if base else {}
    for word, (meetings, translations) in ranker.entries():
        known = entries.get(word)  # A word that the base seldom met keeps getting its hint.
        entries[word] = Entry(
            max(known.meetings, min(meetings, 1)) if known else meetings, translations
        )
    for word, meetings in ranker.common_words():
        entries.setdefault(word, Entry(meetings, ()))
    for word, chosen in (given or {}).items():
        if word.count(" ") < _MAX_SOURCE_WORDS:
            meetings = entries[word].meetings if word in entries else 1
            entries[word] = Entry(meetings, tuple(chosen[:2]))
    return HintTable.of(_within_limit(entries))


def _thinned(weighted: Iterable[tuple[Pair, float]], size: int) -> Iterator[tuple[Pair, float]]:
    """Yield about `MAX_PAIRS` of the sentences and all word lists, with how much each counts."""
    share, rng = min(1.0, MAX_PAIRS / size), random.Random(0)
    for pair, weight in weighted:
        once = min(weight, 1.0)  # Meeting one sentence again teaches little about its words.
        if pair[0].count(" ") < _MAX_SOURCE_WORDS:
            yield pair, once
        elif rng.random() < share:
            yield pair, once / share


def _read(
    weighted: Iterable[tuple[Pair, float]],
    cases: tuple[TrueCaser, TrueCaser],
    base: HintTable | None,
) -> tuple[Side, Side, NDArray[np.float64]]:
    """Return the two sides, and each pair's weight.

    What `base` knows of the source's words follows the pairs, as dictionary entries. In a small
    corpus that is what lets the aligner tell which words are left over for each other.
    """
    source = SideBuilder(cases[0], join_hyphenated=False)
    target = SideBuilder(cases[1], join_hyphenated=True)
    weights = []
    for pair, weight in weighted:
        source.add(pair[0])
        target.add(pair[1])
        weights.append(weight)
    for word in source.build().words if base else ():
        for translation in entry.translations if base and (entry := base.get(word)) else ():
            source.add(word)
            target.add(translation)
    return source.build(), target.build(), np.array(weights)


def _gather(source: Side, target: Side, real: int) -> dict[Phrase, dict[Phrase, _Evidence]]:
    """Count, for each source phrase, the evidence of each translation in the first `real` pairs."""
    is_entry = _is_short(source, real) & _is_short(target, real)
    evidence: dict[Phrase, dict[Phrase, _Evidence]] = defaultdict(lambda: defaultdict(_Evidence))
    sides = (_entry_phrases(side, is_entry) for side in (source, target))
    for phrase, translation in zip(*sides, strict=True):
        if _is_usable(phrase, translation):
            evidence[phrase][translation].entries += 1
    for (phrase, translation), links in _linked_phrases(source, target, ~is_entry).items():
        evidence[phrase][translation].links = links
    return evidence


def _is_usable(phrase: Phrase, translation: Phrase) -> bool:
    """Return whether both are short enough, and one of them is a single word."""
    lengths = len(phrase), len(translation)
    return min(lengths) == 1 and lengths[0] <= _MAX_SOURCE_WORDS and lengths[1] <= _MAX_TARGET_WORDS


def _is_short(side: Side, size: int) -> NDArray[np.bool_]:
    """Return, for the first `size` sentences, whether each is a few words and nothing else."""
    lengths = np.bincount(side.sentences, minlength=size)
    words = np.bincount(side.sentences, side.is_word[side.tokens], size)
    short: NDArray[np.bool_] = (lengths > 0) & (lengths <= _ENTRY_TOKENS) & (words == lengths)
    return short[:size]


def _entry_phrases(side: Side, is_entry: NDArray[np.bool_]) -> Iterator[Phrase]:
    """Yield each entry's words, from the first that is no stop word: `lift` for `to lift`."""
    is_content, rows = side.is_content.tolist(), np.flatnonzero(is_entry)
    bounds = (side.sentences.searchsorted(rows, end).tolist() for end in ("left", "right"))
    for start, end in zip(*bounds, strict=True):
        words = side.tokens[start:end].tolist()
        while words and not is_content[words[0]]:
            del words[0]
        yield tuple(words)


def _linked_phrases(
    source: Side, target: Side, counted: NDArray[np.bool_]
) -> Counter[tuple[Phrase, Phrase]]:
    """Count the phrase pairs of the `counted` sentences.

    Two words that choose each other are linked, and each brings the neighbours that chose the
    same partner. So `Glühbirne` gets `light bulb`, and `bulb` alone does not get `Glühbirne`.
    """
    of_source, of_target = align(source, target)
    linked = np.flatnonzero((of_source >= 0) & (source.sentences < len(counted)))
    linked = linked[(of_target[of_source[linked]] == linked) & counted[source.sentences[linked]]]
    sides = (
        _phrases_around(source, linked, of_source),
        _phrases_around(target, of_source[linked], of_target),
    )
    return Counter(pair for pair in zip(*sides, strict=True) if _is_usable(*pair))


def _phrases_around(
    side: Side, positions: NDArray[np.integer], partners: NDArray[np.int32]
) -> Iterator[Phrase]:
    """Yield, for each of `positions`, the run of adjacent words that share its partner."""
    runs = np.cumsum(np.diff(partners, prepend=-2) != 0)
    bounds = (runs.searchsorted(runs[positions], end).tolist() for end in ("left", "right"))
    tokens = side.tokens.data
    return (tuple(tokens[start:end]) for start, end in zip(*bounds, strict=True))


class _Ranker:
    """Scores each translation by its evidence, and keeps the best one or two."""

    def __init__(
        self,
        source: Side,
        target: Side,
        weights: NDArray[np.float64],
        evidence: dict[Phrase, dict[Phrase, _Evidence]],
        min_links: int,
    ) -> None:
        self._source, self._target = source, target
        self._evidence, self._min_links = evidence, min_links
        self._meetings = _count_phrases(source, weights, evidence)
        self._familiarity = np.log1p(_count_words(target, weights)).tolist()
        self._stems = source.stems().tolist(), target.stems().tolist()
        self._stem_links: Counter[tuple[Phrase, Phrase]] = Counter()
        for phrase, translations in evidence.items():
            for translation, found in translations.items():
                if found.links:
                    self._stem_links[self._stemmed(phrase, translation)] += found.links

    def entries(self) -> Iterator[tuple[str, Entry]]:
        for phrase, translations in self._evidence.items():
            meetings = self._meetings[phrase]
            scored = [
                (self._score(phrase, translation, found), translation)
                for translation, found in translations.items()
                if self._is_credible(phrase, translation, found)
            ]
            if not scored or (len(phrase) > 1 and meetings > SELDOM):
                continue
            text = " ".join(self._source.words[word] for word in phrase)
            best = self._best(sorted(scored, reverse=True))
            if best[0].casefold() != text.casefold():
                yield text, Entry(round(meetings), best[: 2 if meetings <= SELDOM else 1])
            elif len(phrase) == 1:
                yield text, Entry(round(meetings), ())

    def common_words(self) -> Iterator[tuple[str, int]]:
        """Yield the words that need no hint, so that none is guessed for them."""
        is_word = self._source.is_word
        for phrase, meetings in self._meetings.items():
            if len(phrase) == 1 and meetings > SELDOM and is_word[phrase[0]]:
                yield self._source.words[phrase[0]], round(meetings)

    def _is_credible(self, phrase: Phrase, translation: Phrase, found: _Evidence) -> bool:
        meetings = self._meetings[phrase]
        if len(phrase) == 1:
            return found.entries > 0 or found.links >= max(self._min_links, _MIN_SHARE * meetings)
        for word in phrase:  # `too early` is not `früh`, since `early` is.
            alone = self._evidence.get((word,), {}).get(translation)
            if alone and (alone.links > found.links or not found.entries):
                return False
        if found.entries and meetings < _FEW_MEETINGS:
            return True
        # The dictionary has `last year` as `Vorjahr`, and sentences show that it seldom is.
        least = 1 if found.entries else self._min_links + 1
        return found.links >= max(least, _MIN_PHRASE_SHARE * meetings)

    def _score(self, phrase: Phrase, translation: Phrase, found: _Evidence) -> float:
        relatives = self._stem_links[self._stemmed(phrase, translation)] - found.links
        score = found.links + _RELATIVE_VOTES * math.sqrt(relatives)
        if found.entries:
            familiarity = min(self._familiarity[word] for word in translation)
            score += (_ENTRY_VOTES + _FAMILIARITY * familiarity) / len(translation) ** 0.25
        return score

    def _best(self, ranked: list[tuple[float, Phrase]]) -> tuple[str, ...]:
        """Return the first translation, and a strong second that is not just a form of it."""
        texts = [" ".join(self._target.words[word] for word in words) for _, words in ranked]
        first = texts[0].casefold()
        for (score, _), text in zip(ranked[1:], texts[1:], strict=True):
            other = text.casefold()
            alike = other[:-2] in first or first[:-2] in other
            if score >= _RUNNER_UP * ranked[0][0] and not alike:
                return texts[0], text
        return (texts[0],)

    def _stemmed(self, phrase: Phrase, translation: Phrase) -> tuple[Phrase, Phrase]:
        source, target = self._stems
        return tuple(source[word] for word in phrase), tuple(target[word] for word in translation)


def _count_words(side: Side, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    real = side.sentences < len(weights)
    counts = np.bincount(side.tokens[real], weights[side.sentences[real]], len(side.words))
    return counts.astype(np.float64)


def _count_phrases(
    side: Side, weights: NDArray[np.float64], phrases: Iterable[Phrase]
) -> dict[Phrase, float]:
    """Return the weighted count of every word, and of the two-word phrases among `phrases`."""
    counts: dict[Phrase, float] = {
        (word,): count for word, count in enumerate(_count_words(side, weights).tolist())
    }
    size = len(side.words)
    bigrams = sorted(phrase for phrase in phrases if len(phrase) == 2)
    wanted = np.array([first * size + second for first, second in bigrams] + [size * size])
    codes = side.tokens[:-1].astype(np.int64) * size + side.tokens[1:]
    places = wanted.searchsorted(codes)
    found = (wanted[places] == codes) & (side.sentences[:-1] == side.sentences[1:])
    found &= side.sentences[1:] < len(weights)
    totals = np.bincount(places[found], weights[side.sentences[1:][found]], len(wanted))
    return counts | dict(zip(bigrams, totals.tolist(), strict=False))


def _within_limit(entries: dict[str, Entry]) -> dict[str, Entry]:
    """Keep as many entries as fit in `MAX_BYTES`, the most met and the shortest words first."""
    kept, size = {}, 0
    for word in sorted(entries, key=lambda word: (-entries[word].meetings, len(word), word)):
        size += len("\t".join([word, *entries[word].translations]).encode()) + 3
        if size > MAX_BYTES:
            break
        kept[word] = entries[word]
    return kept

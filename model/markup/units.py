"""Turn a sentence's word links into links between units, which no tag has to go inside.

A unit is a word, or a part of a word if a tag stands inside it, as in `H<sub>2</sub>O`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from operator import attrgetter, itemgetter

import numpy as np
from numpy.typing import NDArray

from model.results import Alignment, SentencePair, Word
from model.text.spans import EMBEDDED, Span

Weights = NDArray[np.float64]

GUESSED_WEIGHT = 0.05
"""The weight of a link that is guessed for a unit without any.

Set by judgement, low enough for real links to outweigh it.
"""
_WORD_PREFIX = 8
"""How many characters of a unit are searched for a letter. It bounds the work for each unit."""


@dataclass(frozen=True, slots=True)
class Side:
    """The units of a sentence, or of its translation."""

    text: str
    """The whole plain text."""
    units: list[Span]

    def __getitem__(self, index: int) -> str:
        start, end = self.units[index]
        return self.text[start:end]

    def __len__(self) -> int:
        return len(self.units)

    def before(self, at: int) -> int:
        """Return how many units begin before an offset."""
        return bisect_left(self.units, (at,))

    def is_word(self, index: int) -> bool:
        return any(
            character.isalnum() or character == EMBEDDED for character in self[index][:_WORD_PREFIX]
        )

    def cut(self, offsets: Iterable[int]) -> tuple["Side", list[int]]:
        """Split the units at these offsets. Return the result, and each new unit's old index."""
        cuts = sorted(set(offsets))
        units: list[Span] = []
        origins: list[int] = []
        for index, (start, end) in enumerate(self.units):
            inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            units += pairwise([start, *inside, end])
            origins += [index] * (len(inside) + 1)
        return Side(self.text, units), origins

    def embedded(self) -> list[int]:
        """Return the offset of each `EMBEDDED` character."""
        start, end = self.units[0][0], self.units[-1][1]
        return [at for at in range(start, end) if self.text[at] == EMBEDDED]


@dataclass(frozen=True, slots=True)
class UnitLinks:
    source: Side
    target: Side
    weights: Weights
    """The weight of each link: (source units, target units)."""


def weights_of(alignment: Alignment) -> Callable[[SentencePair], tuple[slice, slice, Weights]]:
    """Return the function that gives a sentence's words on each side, and their links' weights."""
    source_index = attrgetter("source_index")
    links = sorted(alignment.links, key=source_index)

    def within(words: Sequence[Word], span: Span) -> slice:
        return slice(*(bisect_left(words, at, key=attrgetter("start")) for at in span))

    def of_sentence(pair: SentencePair) -> tuple[slice, slice, Weights]:
        rows = within(alignment.source_words, pair.source_span)
        columns = within(alignment.target_words, pair.target_span)
        weights = np.zeros((rows.stop - rows.start, columns.stop - columns.start))
        first, last = (bisect_left(links, n, key=source_index) for n in (rows.start, rows.stop))
        for link in links[first:last]:
            if columns.start <= link.target_index < columns.stop:
                row, column = link.source_index - rows.start, link.target_index - columns.start
                weights[row, column] = link.weight
        return rows, columns, weights

    return of_sentence


def refine(
    words: UnitLinks,
    cuts: Sequence[int] = (),
    contents: Sequence[Span] = (),
    known: Sequence[tuple[Span, Span]] = (),
) -> UnitLinks:
    """Cut words so that no tag is inside a unit, and leave no unit without a link.

    `cuts` are the tags' offsets, and `contents` the spans of the innermost elements. `known`
    pairs spans of the two sides that are certain to stand for each other.
    """
    source, rows = words.source.cut([*cuts, *_edges(words.source.embedded())])
    weights = words.weights.copy()

    # Find the target words to cut likewise. For each, pair the source's parts with its own.
    shared: dict[int, list[tuple[Span, Span]]] = {}
    for word, group in groupby(range(len(source)), rows.__getitem__):
        parts = [source.units[index] for index in group]
        if len(parts) > 1 and (found := _cut_alike(words, word, parts, shared)):
            weights[word] = 0
            shared[found[0]] = list(zip(parts, found[1], strict=True))
    for word, parts in _compounds(words, contents):
        shared.setdefault(word, list(zip(parts, _divide(words.target, word, parts), strict=True)))

    # A part of a word gets its share of the word's links, and paired parts link only each other.
    shares = [*(pair for pairs in shared.values() for pair in pairs), *known]
    edges = [start for _, (start, _) in shares]
    edges += _edges(words.target.embedded())
    target, columns = words.target.cut(edges)
    if extra := _cuts_for_enough_words(target, len(contents)):
        target, columns = words.target.cut(edges + extra)
    fractions = _lengths(source) / _lengths(words.source)[rows]
    weights[:, list(shared)] = 0
    weights = weights[np.ix_(rows, columns)] * fractions[:, None]
    for source_part, target_part in shares:
        rows_of_part = slice(*map(source.before, source_part))
        columns_of_part = slice(*map(target.before, target_part))
        if (source_part, target_part) in known:
            weights[rows_of_part] = weights[:, columns_of_part] = 0
        weights[rows_of_part, columns_of_part] = 1
    return UnitLinks(source, target, weights + _guesses(weights) + _guesses(weights.T).T)


def _edges(offsets: Iterable[int]) -> Iterator[int]:
    return (edge for at in offsets for edge in (at, at + 1))


def _lengths(side: Side) -> Weights:
    return np.array([end - start for start, end in side.units], dtype=np.float64)


def _cut_alike(
    words: UnitLinks, word: int, parts: Sequence[Span], taken: Iterable[int]
) -> tuple[int, list[Span]] | None:
    """Find a target word that can be cut as this source word is. Return it and its parts.

    That is the word's copy, or any linked word if only an initial is cut off.
    """
    text, weights = words.source[word], words.weights[word]
    free = sorted(set(range(len(words.target))).difference(taken))
    if not free:
        return None
    copies = [index for index in free if _same_but_for_case(words.target[index], text)]
    best = max(copies or free, key=weights.__getitem__)
    start, end = words.target.units[best]
    if copies:
        shift = start - parts[0][0]
        return best, [(first + shift, last + shift) for first, last in parts]
    initial = len(parts) == 2 and parts[0][1] - parts[0][0] == 1
    if initial and weights[best] and end - start > 1 and words.target[best].isalpha():
        return best, [(start, start + 1), (start + 1, end)]
    return None


def _same_but_for_case(one: str, other: str) -> bool:
    return len(one) == len(other) and one.lower() == other.lower()


def _compounds(words: UnitLinks, contents: Sequence[Span]) -> Iterator[tuple[int, list[Span]]]:
    """Yield each target word that several neighbouring elements became, with their spans.

    `<a>apple</a> <b>tree</b>` may become `Apfelbaum`.
    """
    source = words.source

    def only_link(content: Span) -> int | None:
        first = bisect_right(source.units, content[0], key=itemgetter(1))
        linked = np.flatnonzero(words.weights[first : source.before(content[1])].sum(axis=0))
        return int(linked[0]) if len(linked) == 1 else None

    for word, group in groupby(contents, only_link):
        parts = list(group)
        touching = all(not source.text[a[1] : b[0]].strip(" -") for a, b in pairwise(parts))
        if word is None or not touching:
            continue
        if 1 < len(parts) <= len(words.target[word]) and words.target[word].isalpha():
            yield word, parts


def _divide(target: Side, word: int, parts: Sequence[Span]) -> list[Span]:
    """Cut a target word in proportion to `parts`, with at least a letter for each."""
    start, end = target.units[word]
    sums = list(accumulate((last - first for first, last in parts), initial=0))
    spare = end - start - len(parts)
    return list(pairwise(start + n + round(spare * s / sums[-1]) for n, s in enumerate(sums)))


def _cuts_for_enough_words(target: Side, elements: int) -> list[int]:
    """Return where to cut the longest word, if there are too few for each element to have one."""
    words = [index for index in range(len(target)) if target.is_word(index)]
    if not 0 < len(words) < elements:
        return []
    start, end = target.units[longest := max(words, key=lambda index: len(target[index]))]
    parts = min(elements - len(words) + 1, end - start) if target[longest].isalpha() else 1
    return [start + (end - start) * part // parts for part in range(1, parts)]


def _guesses(weights: Weights) -> Weights:
    """Return a weak link for each row that has none, interpolated from the rows around it."""
    rows, columns = weights.shape
    has_link = weights.any(axis=1)
    linked, unlinked = np.flatnonzero(has_link), np.flatnonzero(~has_link)
    expected = np.interp(
        unlinked,
        [-0.5, *linked, rows - 0.5],
        [-0.5, *weights[linked].argmax(axis=1), columns - 0.5],
    )
    guesses = np.zeros_like(weights)
    guesses[unlinked, expected.round().astype(int).clip(0, columns - 1)] = GUESSED_WEIGHT
    return guesses

"""Choose where to break a translation, so that its parts stand for those of its source."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import regex

from model.layout.lines import HAN_AND_KANA
from model.text.spans import Span
from model.text.tokens import tokenize

Sentences = Sequence[tuple[Span, Span]]
"""Each sentence's span in a source and in its translation, in order."""

_CLAUSE_MARKS = frozenset(",;:.!?…–—、。，！？")
_PULL = 12
"""How many characters a break may move to follow a mark, as it did in the source.

Set by judgement, to be about two words.
"""
_CHOICES = 4
"""How many spaces on each side of a break's ideal place are looked at."""

_UNSPACED_BREAK = regex.compile(rf"(?<=[{HAN_AND_KANA}])(?=[{HAN_AND_KANA}])(?=\p{{L}})")
_LOOKS_LIKE_PREFIX = regex.compile(r"[-*+>#|–—] |>|[.,;:!?]")


def counterpart(offset: int, sentences: Sentences) -> int:
    """Return the offset in a translation for one in its source.

    It is exact between sentences, since that text is copied, and in proportion inside one.
    """
    index = _last_begun(offset, sentences)
    if index < 0:
        return offset
    (start, end), (target_start, target_end) = sentences[index]
    if offset >= end:
        return target_end + offset - end
    return target_start + round((offset - start) * (target_end - target_start) / (end - start))


def is_between_sentences(offset: int, sentences: Sentences) -> bool:
    index = _last_begun(offset, sentences)
    return index < 0 or offset >= sentences[index][0][1]


def _last_begun(offset: int, sentences: Sentences) -> int:
    """Return the index of the last sentence that begins before an offset in the source, or -1."""
    return bisect_left(sentences, offset, key=lambda pair: pair[0][0]) - 1


def break_places(text: str, start: int, end: int) -> list[Span]:
    """Return the spaces at which `text[start:end]` may be broken. None is in a protected span."""
    places = [
        (left.end, right.start)
        for left, right in pairwise(tokenize(text, start, end))
        if text[left.end : right.start].startswith(" ")
    ]
    return sorted(places + [match.span() for match in _UNSPACED_BREAK.finditer(text, start, end)])


def choose_breaks(
    source: str, breaks: Sequence[int], target: str, span: Span, sentences: Sentences
) -> list[Span]:
    """Return a space in the `span` of `target` for each of the `breaks` in `source`, in order.

    Each part gets at least one word. If there are too few for that, the last breaks are left out.
    """
    places = break_places(target, *span)
    chosen: list[Span] = []
    free = 0
    for number, offset in enumerate(breaks[: len(places)]):
        ideal = counterpart(offset, sentences)
        last = max(len(places) - len(breaks) + number, free)  # Leave places for the later breaks.
        nearest = min(max(bisect_right(places, (ideal, ideal)), free), last)
        choices = range(max(nearest - _CHOICES, free), min(nearest + _CHOICES, last) + 1)
        after_mark = source[offset - 1] in _CLAUSE_MARKS
        _, best = min((_cost(target, places[i], ideal, after_mark), i) for i in choices)
        chosen.append(places[best])
        free = best + 1
    return chosen


def _cost(text: str, place: Span, ideal: int, after_mark: bool) -> int:
    """Return how bad a place is for a break: how far off, and what it comes between."""
    start, end = place
    cost = abs(start - ideal)
    if after_mark and text[start - 1] in _CLAUSE_MARKS:
        cost -= _PULL
    if _LOOKS_LIKE_PREFIX.match(text, end):
        cost += _PULL
    return cost

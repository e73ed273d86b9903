"""Find the counterpart in a translation of a range of its source."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from model.markup.placement import range_finder
from model.markup.units import Side, UnitLinks, weights_of
from model.results import Alignment, SentencePair, Word
from model.text.spans import Span


def project_spans(spans: Sequence[Span], alignment: Alignment) -> list[Span | None]:
    """Return for each span the words that an element around it would get, or None if it has none.

    A span over several sentences runs from its counterpart in the first to that in the last.
    """
    sentences, sources = alignment.sentences, alignment.source_words
    weights_of_sentence = weights_of(alignment)

    @cache
    def finder(pair: SentencePair) -> Callable[[Span], Span | None]:
        rows, columns, weights = weights_of_sentence(pair)
        source, target = sources[rows], alignment.target_words[columns]
        find = range_finder(UnitLinks(_side(source), _side(target), weights))

        def counterpart(span: Span) -> Span | None:
            first = bisect_right(source, span[0], key=attrgetter("end"))
            last = bisect_left(source, span[1], key=attrgetter("start"))
            if not weights[first:last].any():
                return None
            found = find(range(first, last))
            return target[found[0]].start, target[found[-1]].end

        return counterpart

    def project(span: Span) -> Span | None:
        first = bisect_right(sentences, span[0], key=lambda pair: pair.source_span[1])
        last = bisect_left(sentences, span[1], key=lambda pair: pair.source_span[0])
        indices = range(first, last if span[0] < span[1] else first)
        start, end = (
            next(filter(None, (finder(sentences[index])(span) for index in order)), None)
            for order in (indices, reversed(indices))
        )
        return (start[0], end[1]) if start and end else None

    return [*map(project, spans)]


def _side(words: Sequence[Word]) -> Side:
    """Return words as a text of their own, since their offsets may count in any unit."""
    units, at = [], 0
    for word in words:
        units.append((at, at := at + len(word.text)))
    return Side("".join(word.text for word in words), units)

"""Share a passage's translation out among its cues, and wrap the lines of each."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from model.files.base import Segment
from model.files.subtitles.passages import CuePart, Passage
from model.files.tagged import Tag, TaggedText
from model.layout.breaking import Sentences, break_places, choose_breaks
from model.results import Result
from model.text.spans import Span


def share_out(
    passage: Passage, segment: Segment, result: Result, width: int
) -> Iterator[tuple[CuePart, TaggedText]]:
    """Yield each part with its share of the translation, in proportion to its length.

    If there are fewer words than cues, the last word stays on the screen through the rest.
    """
    source, target = passage.words, passage.words.with_translation(result.text)
    breaks = [end - 1 for end in accumulate(part.length + 1 for part in passage.parts[:-1])]
    whole = 0, len(target.text)
    sentences = _sentences(segment, result) if breaks else []
    sentences = sentences or [((0, len(source.text)), whole)]
    places = choose_breaks(source.text, breaks, target.text, whole, sentences)
    edges = [0, *(edge for place in places for edge in place), len(target.text)]
    shares = [*zip(edges[::2], edges[1::2], strict=True)]
    for index, part in enumerate(passage.parts):
        share = _slice(target, shares[min(index, len(places))])
        yield part, _wrap(_with_points(share, part), part, width)


def _sentences(segment: Segment, result: Result) -> Sentences:
    """Return the spans of the sentences in the two texts without their tags."""

    def shown(text: str, span: Span) -> Span:
        start, end = (len(segment.without_tags(text[:at])) for at in span)
        return start, end

    return [
        (shown(segment.text, pair.source_span), shown(result.text, pair.target_span))
        for pair in result.sentences
    ]


def _slice(words: TaggedText, span: Span) -> TaggedText:
    """Return a part of a text. Styling that crosses its edge is closed and opened again there."""
    start, end = span
    kept: list[tuple[int, Tag]] = []
    unclosed: list[tuple[int, Tag]] = []
    for index, tag in enumerate(words.tags):
        if tag.role == "start":
            unclosed.append((index, tag))
            continue
        pair = [unclosed.pop(), (index, tag)] if tag.role == "end" else [(index, tag)]
        first, last = pair[0][1].at, tag.at
        if (first < end and last > start) or start <= first == last <= end:
            kept += pair
    tags = [tag._replace(at=min(max(tag.at, start), end) - start) for _, tag in sorted(kept)]
    return TaggedText(words.text[start:end], tags)


def _with_points(words: TaggedText, part: CuePart) -> TaggedText:
    """Put a part's time stamps back, each before the word that is as far into the cue."""
    if not part.points:
        return words
    length = len(words.text)
    starts = [0, *(end for _, end in break_places(words.text, 0, length))]
    points = []
    for point in part.points:
        ideal = point.at * length / part.length
        after = min(bisect_left(starts, ideal), len(starts) - 1)
        nearest = min(starts[max(after - 1, 0) : after + 1], key=lambda at: abs(at - ideal))
        points.append(point._replace(at=length if point.at == part.length else nearest))
    return TaggedText(words.text, sorted([*points, *words.tags], key=lambda tag: tag.at))


def _wrap(words: TaggedText, part: CuePart, width: int) -> TaggedText:
    """Break a cue into even lines: as many as it had, or more if the width needs them."""
    text = words.text
    places = break_places(text, 0, len(text))

    def breaks_at(limit: int) -> list[Span]:
        return _fill_lines(places, len(text), limit, part.margins)

    most = max(len(breaks_at(width)), part.lines - 1)
    narrowest = bisect_left(range(width), True, key=lambda limit: len(breaks_at(limit)) <= most)
    tags = words.tags
    for start, end in reversed(breaks_at(narrowest)):
        text = f"{text[:start]}\n{text[end:]}"
        shift = start + 1 - end
        tags = [t._replace(at=max(t.at + shift, start)) if t.at > start else t for t in tags]
    return TaggedText(text, tags)


def _fill_lines(
    places: Sequence[Span], length: int, width: int, margins: tuple[int, int]
) -> list[Span]:
    """Return the places at which to break a text, if each line takes all the words that fit."""
    chosen, line_start = [], -margins[0]
    word_ends = [*(start for start, _ in places[1:]), length + margins[1]]
    for place, next_word_end in zip(places, word_ends, strict=False):
        if next_word_end - line_start > width:
            chosen.append(place)
            line_start = place[1]
    return chosen

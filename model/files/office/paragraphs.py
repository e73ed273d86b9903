"""Cut a paragraph's items into stretches that are translated on their own.

Within a stretch, every start has its end and the pairs nest. So its items can take any order that
the translation asks for, and the paragraph's XML is still well formed.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from model.files.office.code import least_typeface_of_code
from model.files.office.items import Item, Kind

_MAX_NESTING = 40
"""Of elements and ranges in a stretch. It keeps their HTML within its limit of depth."""
_GAP = re.compile(r"([ \t]*\t[ \t]*| {3,})")
"""White space that parts columns. Two spaces are more often a typing error."""
_UNFINISHED = re.compile(r"[\w ][\w,]\s*$")
"""The end of a line without a stop. A lone letter, as in vertical text, does not count."""
_CONTINUATION = re.compile(r"\s*+([^\W\d_]++)(?!\S*[@/]|\.\w)")
"""A line's first word, unless it is the start of a URL or a mail address."""
_LOOKBACK = 20
_STARTS, _ENDS = (Kind.OPEN, Kind.RANGE_START), (Kind.CLOSE, Kind.RANGE_END)


def stretches_of(items: Sequence[Item], join_lines: bool) -> Iterator[tuple[bool, list[Item]]]:
    """Yield all the items in stretches, each with whether it has text to translate."""
    items = [*_with_gaps(_with_code_kept(_with_runs_joined(items)))]
    _settle_line_breaks(items, join_lines)
    _settle_pairs(items)
    for is_break, group in groupby(items, lambda item: item.kind is Kind.BREAK):
        stretch = [*group]
        if is_break or not any(_has_words(item) for item in stretch):
            yield False, stretch
            continue
        start, end = _inner_range(stretch)
        yield from ((False, stretch[:start]), (True, stretch[start:end]), (False, stretch[end:]))


def _has_words(item: Item) -> bool:
    return item.kind is Kind.TEXT and any(map(str.isalnum, item.text))


def _with_runs_joined(items: Sequence[Item]) -> list[Item]:
    """Join neighbouring texts that look alike."""
    joined: list[Item] = []
    for (is_text, _), group in groupby(items, lambda i: (i.kind is Kind.TEXT, i.formatting.key)):
        if is_text:
            texts = [*group]
            joined.append(Item.of_text("".join(t.text for t in texts), texts[0].formatting))
        else:
            joined += group
    return joined


def _with_code_kept(items: Sequence[Item]) -> Iterator[Item]:
    """Make an object of each run of code, and leave the spaces around it to the sentence."""
    least = least_typeface_of_code(items)

    def is_code(item: Item) -> bool:
        return item.kind is Kind.TEXT and item.formatting.typeface >= least

    for code, group in groupby(items, is_code):
        members = [*group]
        if not (code and any(member.text.strip() for member in members)):
            yield from members
            continue
        first, last = members[0], members[-1]
        before, after = first.text.startswith(" "), last.text.endswith(" ")
        first.text = first.text[before:]
        last.text = last.text[: len(last.text) - after]
        if before:
            yield Item.of_text(" ", first.formatting)
        yield Item.group(Kind.OBJECT, members)
        if after:
            yield Item.of_text(" ", last.formatting)


def _with_gaps(items: Iterator[Item]) -> Iterator[Item]:
    """Make a break of each gap between columns."""
    for item in items:
        if item.kind is Kind.TEXT:
            for index, text in enumerate(_GAP.split(item.text)):
                if text:
                    yield Item.of_text(
                        text, item.formatting, Kind.BREAK if index % 2 else item.kind
                    )
        else:
            yield item


def _settle_line_breaks(items: list[Item], join_lines: bool) -> None:
    """Let each line break end a sentence, unless the sentence plainly goes on after it."""
    visible = [item for item in items if item.kind not in (Kind.POINT, *_STARTS, *_ENDS)]
    for index, item in enumerate(visible):
        if item.kind is Kind.LINE_BREAK:
            before = "".join(other.text for other in visible[max(index - 2, 0) : index])
            after = visible[index + 1].text if index + 1 < len(visible) else ""
            word = _CONTINUATION.match(after)
            goes_on = word and word[1].islower() and _UNFINISHED.search(before[-_LOOKBACK:])
            if not (join_lines and goes_on):
                item.kind = Kind.BREAK


def _settle_pairs(items: list[Item]) -> None:
    """Keep the pairs that nest between two breaks, and change the kind of all others.

    Half an element becomes a break, so that it never moves, and half a range becomes a point.
    """
    unclosed: list[Item] = []

    def unpair(halves: Sequence[Item]) -> None:
        for half in halves:
            half.kind = (
                Kind.POINT if half.kind in (Kind.RANGE_START, Kind.RANGE_END) else Kind.BREAK
            )

    for item in items:
        if item.kind in _STARTS and len(unclosed) < _MAX_NESTING:
            unclosed.append(item)
        elif item.kind in _STARTS:
            unpair([item])
        elif item.kind in _ENDS:
            at = next((n for n, start in enumerate(unclosed) if start.pair == item.pair), None)
            if at is None:
                unpair([item])
            elif any(start.kind is Kind.OPEN for start in unclosed[at + 1 :]):
                unpair([unclosed.pop(at), item])
            else:
                unpair(unclosed[at + 1 :])
                del unclosed[at:]
        if item.kind is Kind.BREAK:
            unpair(unclosed)
            unclosed.clear()
    unpair(unclosed)


def _inner_range(stretch: Sequence[Item]) -> tuple[int, int]:
    """Return a stretch's range without points and spaces at its edges, or pairs around it all.

    What is left is often plain text, which is translated faster, since it needs no links.
    """
    start, end = 0, len(stretch)
    while True:
        first, last = stretch[start], stretch[end - 1]
        if first.kind is Kind.POINT or first.text.isspace():
            start += 1
        elif last.kind is Kind.POINT or last.text.isspace():
            end -= 1
        elif first.kind in _STARTS and first.pair == last.pair:
            start, end = start + 1, end - 1
        else:
            return start, end

"""Write one text from another, and move offsets between the two."""

from bisect import bisect_left, bisect_right

from model.text.spans import Span


class Rewriting:
    """A new text, built from left to right, with the part of the old text that each part is for."""

    def __init__(self, old: str) -> None:
        self.old = old
        self.length = 0
        self._parts: list[str] = []
        self._old_spans: list[Span] = []
        self._new_spans: list[Span] = []

    def text(self) -> str:
        return "".join(self._parts)

    def copy(self, start: int, end: int) -> None:
        self.replace(start, end, self.old[start:end])

    def replace(self, start: int, end: int, new: str) -> None:
        """Write `new` for `old[start:end]`."""
        self.pair((start, end), (self.length, self.length + len(new)))
        self.insert(new)

    def insert(self, new: str) -> None:
        """Write text that stands for no part of the old."""
        self._parts.append(new)
        self.length += len(new)

    def pair(self, old: Span, new: Span) -> None:
        """Record that two spans stand for each other."""
        self._old_spans.append(old)
        self._new_spans.append(new)

    def to_old(self, start: int, end: int) -> Span:
        return _move((start, end), self._new_spans, self._old_spans)

    def to_new(self, start: int, end: int) -> Span:
        """Return the new span for an old one. The old text must have been read in order."""
        return _move((start, end), self._old_spans, self._new_spans)


def _move(span: Span, here: list[Span], there: list[Span]) -> Span:
    """Move a span from one text to the other, given their parts. Those `here` are in order."""
    start, end = span
    first = max(bisect_right(here, start, key=lambda part: part[0]) - 1, 0)
    moved_start = min(there[first][0] + max(start - here[first][0], 0), there[first][1])
    if start == end:
        return moved_start, moved_start
    last = max(bisect_left(here, end, key=lambda part: part[0]) - 1, 0)
    moved_end = max(there[last][1] - max(here[last][1] - end, 0), there[last][0])
    return moved_start, max(moved_start, moved_end)

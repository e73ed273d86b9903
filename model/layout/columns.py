"""Tell the gaps between columns from the wide spaces of prose.

Prose has them after a full stop, by a slip of the hand, and all through a justified line.
"""

from collections.abc import Iterator, Sequence

import regex

from model.layout.lines import Line
from model.text.spans import Span

_WIDE_GAP = 4
"""Set by judgement: so many spaces are no slip."""

_WORD_SPACE = regex.compile(r"(?<![.!? ]) ++")
_OPTION = regex.compile(r"--?\w")


def is_row(lines: Sequence[Line], index: int) -> bool:
    """Return whether a line is plainly a row of a table, and so no line of justified prose."""
    line = lines[index]
    if "\t" in line.text or any(_spelling(line, gap).strip() for gap in line.gaps):
        return True
    widths = [len(space) for space in _WORD_SPACE.findall(line.text)] if line.gaps else []
    if not widths:
        return False
    if max(widths) >= _WIDE_GAP and max(widths) > min(widths) + 1:
        return True  # Justification spreads the spaces evenly.
    neighbours = _neighbours(lines, index)
    if min(widths) > 1 and any(_cell_columns(line) == _cell_columns(n) for n in neighbours):
        return True
    return min(widths) >= _WIDE_GAP and all(other.width != line.width for other in neighbours)


def cell_gaps(lines: Sequence[Line], index: int, wrapped: bool) -> Iterator[Span]:
    """Yield the gaps that part a line's cells. `wrapped` says that it is part of a paragraph."""
    line = lines[index]
    if not line.gaps:
        return
    row = is_row(lines, index)
    if wrapped and not row:
        return
    aligned = {column for other in _neighbours(lines, index) for column in _cell_columns(other)}
    spaces = line.text.count(" ")
    only_gaps = spaces > 2 and spaces == sum(end - start for start, end in line.gaps)
    for start, end in line.gaps:
        before, after = line.text[start - line.body - 1], line.text[end - line.body]
        is_wide = end - start > 2  # So is every spaced bar.
        in_column = line.column(end) in aligned and (row or not line.ends_sentence)
        if in_column or (row and is_wide):
            parts_cells = True
        elif before in ".!?,;":
            parts_cells = False
        else:
            begins_cell = not after.islower() and (is_wide or not line.ends_sentence)
            parts_cells = begins_cell or only_gaps or bool(_OPTION.match(line.text))
        if parts_cells:
            yield start, end


def _spelling(line: Line, gap: Span) -> str:
    return line.text[gap[0] - line.body : gap[1] - line.body]


def _neighbours(lines: Sequence[Line], index: int) -> list[Line]:
    return [lines[other] for other in (index - 1, index + 1) if 0 <= other < len(lines)]


def _cell_columns(line: Line) -> list[int]:
    return [line.column(end) for _, end in line.gaps]

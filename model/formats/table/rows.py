"""The rows of a table, and the columns in them that hold a pair of texts."""

from dataclasses import dataclass
from typing import NamedTuple


class Row(NamedTuple):
    line: int
    """The line on which the row begins, from 1."""
    cells: list[str]
    """The cells are stripped, and at least one has text."""


@dataclass(frozen=True)
class Columns:
    """Says which columns hold the source and the target, and how many cells a row may have."""

    source: int
    target: int
    min_width: int
    max_width: int
    header: Row | None = None

    @classmethod
    def under(cls, header: Row, source: int, target: int) -> "Columns":
        """Return the columns under a header, where a row may leave out its last cells."""
        return cls(source, target, 0, len(header.cells), header)

    def is_above_header(self, row: Row) -> bool:
        return self.header is not None and row.line < self.header.line

    def is_header(self, row: Row) -> bool:
        """Return whether `row` is the header, which joined files and printed pages repeat."""
        return self.header is not None and row.cells == self.header.cells

    def fits(self, row: Row) -> bool:
        """Return whether `row` has a right number of cells. Empty ones at its end do no harm."""
        return len(row.cells) >= self.min_width and not any(row.cells[self.max_width :])

    def pair(self, row: Row) -> tuple[str, str]:
        """Return the source and the target of a row that fits."""
        cells = row.cells + [""] * (self.max_width - len(row.cells))
        return cells[self.source], cells[self.target]

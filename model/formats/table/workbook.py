"""Read the rows of a spreadsheet: xlsx, xls or ods."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from model.errors import DataError
from model.formats.compression import opened
from model.formats.table.rows import Row

MAX_BYTES = 256 * 2**20
"""Bounds the memory that is used, since a workbook is read whole."""


class Sheet(NamedTuple):
    name: str
    cells: CalamineSheet

    def rows(self) -> Iterator[Row]:
        """Yield the rows that have any text."""
        for number, values in enumerate(
            self.cells.to_python(), (self.cells.start or (0, 0))[0] + 1
        ):
            if any(cells := [*map(_text, values)]):
                yield Row(number, cells)


def read_sheets(path: Path) -> list[Sheet]:
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DataError(f"{path} is over the limit of {MAX_BYTES:,} bytes; save it as CSV")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [Sheet(name, book.get_sheet_by_name(name)) for name in book.sheet_names]
    except CalamineError as error:
        raise DataError(f"{path} is no workbook, or has a password: {error}") from error


def _text(value: object) -> str:
    """Return a cell's text. A sheet stores 17 as 17.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()

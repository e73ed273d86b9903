"""Read a corpus from a spreadsheet: xlsx, xls or ods."""

import io
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from model.corpus.entries import CorpusOptions, Entry, opened
from model.corpus.table import read_table
from model.errors import DataError
from model.formats.table.header import Headings
from model.formats.table.rows import Row

MAX_BYTES = 256 * 2**20
"""Bounds the memory that is used, since a workbook is read whole."""


def read_workbook(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the entries of every sheet that has a header or, if none has, of every sheet."""
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DataError(f"{path} is over the limit of {MAX_BYTES:,} bytes; save it as CSV")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise DataError(f"{path} is no workbook, or has a password: {error}") from error
    headings = Headings(options.source, options.target)
    headed = [sheet for sheet in sheets if headings.find_header(_rows(sheet))]
    for sheet in sheets:
        if sheet in headed or not headed:
            yield from read_table(_rows(sheet), path, options)
        else:
            yield from (Entry(flaw="on a sheet with no header") for _ in _rows(sheet))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for number, values in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
        if any(cells := [*map(_text, values)]):
            yield Row(number, cells)


def _text(value: object) -> str:
    """Return a cell's text. A sheet stores 17 as 17.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()

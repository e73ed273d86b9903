"""Spreadsheets: xlsx, xls and ods."""

import io
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from model.errors import DataError
from training.corpus.entries import CorpusOptions, Entry, opened
from training.corpus.table import Row, has_header, read_table

MAX_BYTES = 256 * 2**20
"""A workbook is held whole."""


def read_workbook(path: Path, layout: CorpusOptions) -> Iterator[Entry]:
    """Every sheet that has a header or, if none has, every sheet."""
    with opened(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise DataError(f"{path} is over the limit of {MAX_BYTES:,} bytes; save it as CSV")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise DataError(f"{path} is no workbook, or has a password: {error}") from error
    headed = [sheet for sheet in sheets if has_header(_rows(sheet), layout)]
    for sheet in sheets:
        if sheet in headed or not headed:
            yield from read_table(_rows(sheet), path, layout)
        else:
            yield from (Entry(flaw="on a sheet with no header") for _ in _rows(sheet))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for number, values in enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1):
        if any(cells := [*map(_text, values)]):
            yield Row(number, cells)


def _text(value: object) -> str:
    """A sheet keeps 17 as 17.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()

"""Read a corpus from a spreadsheet."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from model.corpus.entries import CorpusOptions, Entry
from model.corpus.table import read_table
from model.formats.table.header import MAX_HEADER_ROW, Headings, named_languages
from model.formats.table.workbook import read_sheets


def read_entries(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the entries of every sheet that has a header or, if none has, of every sheet."""
    sheets, headings = read_sheets(path), Headings(*options.wanted)
    headed = [sheet for sheet in sheets if headings.find_header(sheet.rows())]
    for sheet in sheets:
        if sheet in headed or not headed:
            entries = read_table(sheet.rows(), path, options)
            yield from (entry._replace(unit=sheet.name) for entry in entries)
        else:
            yield from (Entry(flaw="on a sheet with no header") for _ in sheet.rows())


def read_tags(path: Path, known: Sequence[str], encoding: str | None) -> list[str]:
    """Return those of the `known` languages that the sheets' headers name."""
    tops = ([*islice(sheet.rows(), MAX_HEADER_ROW)] for sheet in read_sheets(path))
    return [language for rows in tops for language in named_languages(rows, known)]

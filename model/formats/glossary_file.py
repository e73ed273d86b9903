"""Read a glossary from a TSV or CSV file."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from model.errors import DataError, RequestError
from model.formats.lines import read_lines
from model.formats.table.delimited import DelimitedReader
from model.formats.table.header import Headings
from model.formats.table.rows import Columns, Row
from model.languages import language_of
from model.text.glossary import Glossary

MAX_FILE_LINES = 100_000
"""Bounds the memory that a wrong file can take, since a glossary is read whole."""


def read_glossary(path: Path, source: str, target: str, encoding: str = "utf-8") -> Glossary:
    """Read a table of two columns, or of more under a header that names the two languages."""
    terms: dict[str, str] = {}
    for line, term, translation in _entries(path, source, target, encoding):
        try:
            Glossary({term: translation})
        except RequestError as error:
            raise DataError(f"{path}, line {line}: the glossary {error}") from error
        if terms.setdefault(term, translation) != translation:
            raise DataError(
                f"{path}, line {line}: {term!r} is already translated as {terms[term]!r}"
            )
    if not terms:
        raise DataError(f"{path} has no terms")
    return Glossary(terms)


def _entries(path: Path, source: str, target: str, encoding: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, the term and the translation of each entry."""
    headings = Headings(source, target, is_glossary=True)
    rows = [*map(_trimmed, DelimitedReader(str(path), headings).rows(_lines(path, encoding)))]
    # DeepL's files name the two languages after each entry.
    if all([*map(language_of, cells[2:])] == [source, target] for _, cells in rows):
        rows = [Row(line, cells[:2]) for line, cells in rows]
    columns = _find_columns(rows, path, headings)
    for row in rows:
        if columns.is_above_header(row) or columns.is_header(row):
            continue
        if columns.fits(row):
            yield row.line, *columns.pair(row)
        elif columns.header:
            raise DataError(f"{path}, line {row.line}: more columns than the header has")
        else:
            found = "1 column" if len(row.cells) == 1 else f"{len(row.cells)} columns"
            raise DataError(
                f"{path}, line {row.line}: expected a term and its translation, separated by a "
                f"tab, comma, semicolon or bar, and found {found}. A table with other columns or a "
                f"title needs a header with {source} and {target}"
            )


def _find_columns(rows: Sequence[Row], path: Path, headings: Headings) -> Columns:
    """Return the header's columns, the leftmost if it has several for a side, or the first two."""
    if header := headings.find_header(rows):
        return Columns.under(header.row, header.sources[0], header.targets[0])
    if rows and (languages := headings.other_languages(rows[0])):
        raise DataError(
            f"{path}, line {rows[0].line}: has {' and '.join(languages)}, "
            f"not {headings.source} and {headings.target}"
        )
    return Columns(source=0, target=1, min_width=2, max_width=2)


def _lines(path: Path, encoding: str) -> list[str]:
    """Return the file's lines. Any carriage return ends one, since no term can have it."""
    try:
        lines = [*islice(read_lines(path.open("rb"), str(path), encoding), MAX_FILE_LINES + 1)]
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    if len(lines) > MAX_FILE_LINES:
        raise DataError(f"{path} is over the limit of {MAX_FILE_LINES:,} lines")
    return io.StringIO("".join(lines), newline=None).readlines()


def _trimmed(row: Row) -> Row:
    """Return `row` without the empty cells at its end."""
    width = max(column for column, cell in enumerate(row.cells, 1) if cell)
    return Row(row.line, row.cells[:width])

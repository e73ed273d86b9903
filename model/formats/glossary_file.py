"""The entries of a glossary's TSV or CSV file, as editors and spreadsheets save it."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import regex

from model.errors import DataError, RequestError
from model.formats.lines import read_lines
from model.languages import language_of
from model.text.glossary import Glossary

MAX_FILE_LINES = 100_000

_HEADINGS = {
    "source": ("source", "source term", "term", "quelle", "begriff"),
    "target": ("target", "target term", "translation", "ziel", "übersetzung"),
    "en": ("english", "englisch"),
    "de": ("german", "deutsch"),
}
_MEANINGS = {heading: meaning for meaning, headings in _HEADINGS.items() for heading in headings}
_PREAMBLE = 20
"""Rows in which to look for the header and the separator."""


def read_entries(
    path: Path, source: str, target: str, encoding: str
) -> Iterator[tuple[int, str, str]]:
    """The line number, term and translation of each."""
    rows = list(_rows(path, encoding))
    # DeepL's files name the two languages after each entry.
    if all([*map(language_of, cells[2:])] == [source, target] for _, cells in rows):
        rows = [(number, cells[:2]) for number, cells in rows]
    for index, (_, header) in enumerate(rows[:_PREAMBLE]):
        if columns := _columns(header, source, target):
            for number, cells in rows[index + 1 :]:
                if len(cells) > len(header):
                    raise DataError(f"{path}, line {number}: more columns than the header has")
                if cells != header:
                    padded = cells + [""] * len(header)
                    yield number, padded[columns[0]], padded[columns[1]]
            return
    for number, cells in rows:
        if number == rows[0][0] and {source, target} & {*cells} and all(len(c) == 2 for c in cells):
            found = " and ".join(cells)
            raise DataError(f"{path}, line {number}: has {found}, not {source} and {target}")
        if len(cells) != 2:
            raise DataError(
                f"{path}, line {number}: expected a term and its translation, separated by a tab, "
                f"comma or semicolon, and found {len(cells)} column{'s' * (len(cells) > 1)}. "
                f"A table with other columns or a title needs a header with {source} and {target}"
            )
        yield number, cells[0], cells[1]


def _columns(cells: Sequence[str], source: str, target: str) -> tuple[int, int] | None:
    """Where the terms and their translations are, if this row is a header."""
    names = (regex.sub(r"\(.{0,40}\)|[\s_:*]", " ", cell).strip().lower() for cell in cells)
    meanings = [_MEANINGS.get(name) or language_of(name.replace(" ", "-")) for name in names]
    for first, second in (source, target), ("source", "target"):
        if first in meanings and second in meanings:
            return meanings.index(first), meanings.index(second)
    return None


def _rows(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that has any, without the empty ones at its end."""
    try:
        read = [*islice(read_lines(path.open("rb"), str(path), encoding), MAX_FILE_LINES + 1)]
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    if len(read) > MAX_FILE_LINES:
        raise DataError(f"{path} is over the limit of {MAX_FILE_LINES:,} lines")
    lines = io.StringIO("".join(read), newline=None).readlines()
    sample = [line for line in lines if line.strip()][:_PREAMBLE]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith(("sep=", "# ")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}") from error


def read_glossary(path: Path, source: str, target: str, encoding: str = "utf-8") -> Glossary:
    """From a table of two columns, or of more under a header that names the two languages."""
    terms: dict[str, str] = {}
    for number, term, translation in read_entries(path, source, target, encoding):
        try:
            Glossary({term: translation})
        except RequestError as error:
            raise DataError(f"{path}, line {number}: the glossary {error}") from error
        if terms.setdefault(term, translation) != translation:
            raise DataError(
                f"{path}, line {number}: {term!r} is already translated as {terms[term]!r}"
            )
    if not terms:
        raise DataError(f"{path} has no terms")
    return Glossary(terms)

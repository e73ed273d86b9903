"""Read a glossary from a table or from a TBX termbase."""

import io
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from model.errors import DataError, RequestError
from model.formats import tbx
from model.formats.compression import opened, suffix_of
from model.formats.lines import read_lines
from model.formats.table import WORKBOOK_SUFFIXES
from model.formats.table.delimited import DelimitedReader
from model.formats.table.header import Headings
from model.formats.table.rows import Columns, Row
from model.formats.varieties import LanguageError, serves
from model.formats.xml_stream import read_units
from model.languages import language_of
from model.text.glossary import Glossary

MAX_FILE_ROWS = 100_000
"""Bounds the memory that a wrong file can take, since a glossary is read whole."""
_MAX_LINES_LISTED = 5
"""How many lines a warning names."""

_Item = TypeVar("_Item")

log = logging.getLogger(__name__)


class _Entry(NamedTuple):
    line: int
    term: str
    translation: str


def read_glossary(path: Path, source: str, target: str, encoding: str | None = None) -> Glossary:
    """Read a file as `read_terms` does, and make a glossary of it."""
    return glossary_of(path, read_terms(path, source, target, encoding))


def glossary_of(path: Path, terms: Mapping[str, str]) -> Glossary:
    """Make a glossary of a file's terms. It may have more than a request's."""
    try:
        return Glossary(terms, MAX_FILE_ROWS)
    except RequestError as error:
        raise DataError(f"{path}: the glossary {error}") from error


def read_terms(path: Path, source: str, target: str, encoding: str | None = None) -> dict[str, str]:
    """Return each term of a file with its translation. `source` and `target` are language tags.

    Entries that lack a side are skipped with a warning.
    """
    terms: dict[str, str] = {}
    unfinished = []
    for line, term, translation in _entries(path, Headings(source, target, True), encoding):
        if not (term and translation):
            unfinished.append(line)
            continue
        try:
            Glossary({term: translation})
        except RequestError as error:
            raise DataError(f"{path}, line {line}: the glossary {error}") from error
        if terms.setdefault(term, translation) != translation:
            raise DataError(
                f"{path}, line {line}: {term!r} is already translated as {terms[term]!r}"
            )
    if not terms:
        raise DataError(f"{path} has no terms" + (" with a translation" if unfinished else ""))
    _warn_of_skips(path, unfinished, "that lack a term or its translation")
    return terms


def _entries(path: Path, headings: Headings, encoding: str | None) -> Iterator[_Entry]:
    if suffix_of(path) in (".tbx", ".xml"):
        yield from _termbase_entries(path, (headings.source, headings.target), encoding)
    elif suffix_of(path) in WORKBOOK_SUFFIXES:
        from model.formats.table.workbook import read_sheets  # Only now, for it is slow to load.

        sheets = [_bounded(sheet.rows(), path) for sheet in read_sheets(path)]
        for rows in [rows for rows in sheets if headings.find_header(rows)] or sheets:
            yield from _table_entries(rows, path, headings)
    else:
        with opened(path) as file:
            text = "".join(_bounded(read_lines(file, str(path), encoding), path))
        # Any carriage return ends a line, since no term can have one.
        rows = [*DelimitedReader(str(path), headings).rows(io.StringIO(text, newline=None))]
        yield from _table_entries(rows, path, headings)


def _termbase_entries(path: Path, tags: tuple[str, str], encoding: str | None) -> Iterator[_Entry]:
    """Yield each source term, even a deprecated one, with its concept's best target term.

    A term that several concepts translate differently has no one translation, and is skipped.
    """
    concepts = _bounded(read_units(path, encoding, tbx.CONCEPTS), path)
    offered = frozenset(tag for concept in concepts for tag in tbx.tags_of(concept.element))
    if concepts and not all(any(serves(tag, wanted) for tag in offered) for wanted in tags):
        raise LanguageError(path, sorted(offered), tags)
    # For each term, the concepts in which it is allowed and those in which it is deprecated.
    candidates: dict[str, tuple[list[_Entry], list[_Entry]]] = {}
    for element, _, line in concepts:
        sources, targets = (tbx.terms_of(element, tag, offered) for tag in tags)
        translation = next((term.text for term in targets if not term.is_forbidden), "")
        for term in sources:
            entry = _Entry(line, term.text, translation)
            if translation:
                candidates.setdefault(term.text, ([], []))[term.is_forbidden].append(entry)
            else:
                yield entry
    ambiguous = []
    for allowed, deprecated in candidates.values():
        entries = allowed or deprecated
        if len({entry.translation for entry in entries}) == 1:
            yield entries[0]
        else:
            ambiguous += [entry.line for entry in entries]
    _warn_of_skips(path, ambiguous, "whose term has another translation in another concept")


def _table_entries(rows: Sequence[Row], path: Path, headings: Headings) -> Iterator[_Entry]:
    """Yield the entries of two columns, or of more under a header that names the languages."""
    rows = [*map(_trimmed, rows)]
    # DeepL's files name the two languages after each entry.
    languages = [language_of(headings.source), language_of(headings.target)]
    if all([*map(language_of, cells[2:])] == languages for _, cells in rows):
        rows = [Row(line, cells[:2]) for line, cells in rows]
    columns = _find_columns(rows, path, headings)
    for row in rows:
        if columns.is_above_header(row) or columns.is_header(row):
            continue
        if columns.fits(row):
            yield _Entry(row.line, *columns.pair(row))
        elif columns.header:
            raise DataError(f"{path}, line {row.line}: more columns than the header has")
        else:
            found = "1 column" if len(row.cells) == 1 else f"{len(row.cells)} columns"
            raise DataError(
                f"{path}, line {row.line}: expected a term and its translation, separated by a "
                f"tab, comma, semicolon or bar, and found {found}. A table with other columns or a "
                f"title needs a header with {headings.source} and {headings.target}"
            )


def _find_columns(rows: Sequence[Row], path: Path, headings: Headings) -> Columns:
    """Return the header's columns, the leftmost if it has several for a side, or the first two."""
    if header := headings.find_header(rows):
        return Columns.under(header.row, header.sources[0], header.targets[0])
    if rows and (languages := headings.other_languages(rows[0])):
        raise LanguageError(path, languages, (headings.source, headings.target))
    return Columns(source=0, target=1, min_width=2, max_width=2)


def _bounded(items: Iterable[_Item], path: Path) -> list[_Item]:
    kept = list(islice(items, MAX_FILE_ROWS + 1))
    if len(kept) > MAX_FILE_ROWS:
        raise DataError(f"{path} is over the limit of {MAX_FILE_ROWS:,} lines, rows or concepts")
    return kept


def _trimmed(row: Row) -> Row:
    """Return `row` without the empty cells at its end, other than a missing translation."""
    width = max(column for column, cell in enumerate(row.cells, 1) if cell)
    return Row(row.line, row.cells[: max(width, 2)])


def _warn_of_skips(path: Path, lines: Sequence[int], reason: str) -> None:
    if distinct := sorted(set(lines)):
        listed = ", ".join(f"line {line}" for line in distinct[:_MAX_LINES_LISTED])
        more = len(distinct) - _MAX_LINES_LISTED
        listed += f" and {more:,} more" if more > 0 else ""
        log.warning("%s: skipped the entries %s: %s", path, reason, listed)

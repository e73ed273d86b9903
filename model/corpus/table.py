"""Read a corpus from a table, which may have a header and a third column of gold links."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, islice
from pathlib import Path

from model.corpus.entries import CorpusOptions, Entry, lines_of
from model.errors import DataError
from model.formats.compression import suffix_of
from model.formats.pharaoh import is_links, read_links
from model.formats.table.delimited import DelimitedReader
from model.formats.table.header import MAX_HEADER_ROW, Header, Headings, named_languages
from model.formats.table.rows import Columns, Row
from model.formats.varieties import LanguageError


def read_entries(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the entries of a CSV or TSV file."""
    reader = DelimitedReader(
        str(path),
        Headings(*options.wanted),
        width=len(_column_names(options)),
        is_csv=suffix_of(path) == ".csv",
    )
    return read_table(reader.rows(lines_of(path, options)), path, options)


def read_tags(path: Path, known: Sequence[str], encoding: str | None) -> list[str]:
    """Return those of the `known` languages that the header of a CSV or TSV file names."""
    for source, target in combinations(known, 2):
        reader = DelimitedReader(str(path), Headings(source, target))
        rows = reader.rows(lines_of(path, CorpusOptions(source, target, encoding=encoding)))
        with suppress(DataError):  # If it is not the guess that is at fault, reading will say so.
            if languages := named_languages([*islice(rows, MAX_HEADER_ROW)], known):
                return languages
    return []


def read_table(rows: Iterator[Row], path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield an entry for each row but the header."""
    top = list(islice(rows, MAX_HEADER_ROW))
    columns = _find_columns(top, path, options)
    if has_links := _has_gold_links(top, columns):
        columns = replace(columns, min_width=min(columns.min_width, 2), max_width=3)
    for row in chain(top, rows):
        if columns.is_above_header(row):
            yield Entry(flaw="above the header")
        elif columns.is_header(row):
            continue
        elif not columns.fits(row):
            raise _width_error(path, row, columns, options)
        elif has_links and is_links(links := "".join(row.cells[2:])):
            gold = read_links(links)  # Its first index is that of the first column.
            gold = gold.reversed() if columns.source > columns.target else gold
            yield Entry(columns.pair(row), line=row.line, gold=gold)
        else:
            yield Entry(columns.pair(row), line=row.line)


def _column_names(options: CorpusOptions) -> Sequence[str]:
    return options.columns or (options.source, options.target)


def _find_columns(top: Sequence[Row], path: Path, options: CorpusOptions) -> Columns:
    """Return the columns that a header names, or else those of `--columns`, or the first two."""
    source, target, names = options.source, options.target, _column_names(options)
    if not {source, target} <= set(names):
        raise DataError(f"--columns must name both {source} and {target}")
    given = Columns(names.index(source), names.index(target), len(names), len(names))
    headings = Headings(*options.wanted)
    if header := headings.find_header(top):
        tied = _tied_headings(header)
        if options.columns and (tied or headings.names_only_roles(header)):
            width = max(len(names), len(header.row.cells))
            return replace(given, min_width=0, max_width=width, header=header.row)
        if tied:
            raise DataError(
                f"{path}, line {header.row.line}: cannot choose among the columns "
                f"{', '.join(tied)}. Name all in order with --columns, as in "
                f"{source},other,{target}"
            )
        return Columns.under(header.row, header.sources[0], header.targets[0])
    if top and (languages := headings.other_languages(top[0])):
        raise LanguageError(path, languages, options.wanted)
    if top and not options.columns and (named := headings.lone_language(top[0])):
        raise DataError(
            f"{path}, line {top[0].line}: the header names {named!r} but not the other language. "
            f"Name both {source} and {target} there or, if it is no header, give "
            f"--columns {source},{target}"
        )
    return given


def _tied_headings(header: Header) -> list[str]:
    ties = (side for side in (header.sources, header.targets) if len(side) > 1)
    return [header.row.cells[column] for side in ties for column in side]


def _has_gold_links(top: Sequence[Row], columns: Columns) -> bool:
    """Return whether the texts are in the first two columns, and links in the third."""
    body = top[1:] or top  # The first row may be a header.
    thirds = ["".join(row.cells[2:]) for row in body]
    return {columns.source, columns.target} == {0, 1} and any(thirds) and all(map(is_links, thirds))


def _width_error(path: Path, row: Row, columns: Columns, options: CorpusOptions) -> DataError:
    source, target = options.source, options.target
    if columns.header:
        advice = "A cell that has the separator in it needs quotes around it"
    else:
        advice = (
            f"Give the table a header that names {source} and {target}, or name its columns with "
            f"--columns; line-parallel files end in .{source} and .{target}"
        )
    return DataError(
        f"{path}, line {row.line}: expected {columns.max_width} columns and found "
        f"{len(row.cells)}. {advice}"
    )

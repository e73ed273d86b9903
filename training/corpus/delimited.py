"""CSV and TSV, whatever the file is called."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from model.errors import DataError
from model.formats.lines import MAX_LINE
from training.corpus.entries import CorpusOptions, Entry, lines_of, uncompressed
from training.corpus.table import Row, has_header, read_table

_SEPARATORS = "\t;,|"
_SAMPLE = 200
_QUOTING_SAMPLE = 5_000
_CELL = re.compile(r'"(?:[^"\t]|"")*+"(?![^\t\r\n])|[^\t\r\n]+')

csv.field_size_limit(MAX_LINE)


def read_delimited(path: Path, layout: CorpusOptions) -> Iterator[Entry]:
    lines = lines_of(path, layout)
    top = list(islice(lines, _SAMPLE))
    if top and re.fullmatch(r'"?sep=."?\s*', top[0]):  # A hint for Excel.
        top[0] = "\n"
    yield from read_table(
        _rows(chain(top, lines), _separator(top, path, layout), path), path, layout
    )


def _separator(top: Sequence[str], path: Path, layout: CorpusOptions) -> str:
    """The one that shows a header, or else the one that gives most rows the expected width."""
    width = len(layout.columns or "st")
    fitting = {}
    for separator in _SEPARATORS:
        rows: list[Row] = []
        with suppress(DataError):  # The sample may end inside a cell.
            rows.extend(_rows(iter(top), separator, path))
        if has_header(rows, layout):
            return separator
        fitting[separator] = sum(
            len(cells) >= width and not any(cells[width:]) for _, cells in rows
        )
    tabbed = 2 * sum("\t" in line for line in top) > sum(bool(line.strip()) for line in top)
    if tabbed or (uncompressed(path).suffix.lower() != ".csv" and not _all_fit(fitting, top)):
        return "\t"
    return max(fitting, key=fitting.__getitem__)


def _all_fit(fitting: dict[str, int], top: Sequence[str]) -> bool:
    """Prose has commas too, so they must part every line to count in a file that is no `.csv`."""
    return max(fitting.values()) == sum(bool(line.strip(_SEPARATORS + " \r\n")) for line in top)


def _rows(lines: Iterator[str], separator: str, path: Path) -> Iterator[Row]:
    split = _tabbed(lines, path) if separator == "\t" else _quoted(lines, separator, path, 0)
    for line, cells in split:
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(line, stripped)


def _tabbed(lines: Iterator[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    """Between tabs, quotes are usually text. The first that comes, and those after it, tell."""
    for number, line in enumerate(lines, 1):
        if '"' in line:
            break
        yield number, line.split("\t")
    else:
        return
    sample = [line, *islice(lines, _QUOTING_SAMPLE)]
    if _is_a_spreadsheets("".join(sample)):
        yield from _quoted(chain(sample, lines), "\t", path, number - 1)
    else:
        yield from enumerate((line.split("\t") for line in chain(sample, lines)), number)


def _is_a_spreadsheets(text: str) -> bool:
    """Whether all of the quotes wrap cells: either every cell, or those that need it."""
    cells = _CELL.findall(text)
    quoted = [cell for cell in cells if '"' in cell]
    if not all(re.fullmatch(r'"(?:[^"]|"")*+"', cell) for cell in quoted):
        return False
    every = len(quoted) == sum(not cell.strip().isdigit() for cell in cells)
    return every or all(re.search(r'[",;\n]', cell[1:-1]) for cell in quoted)


def _quoted(
    lines: Iterable[str], separator: str, path: Path, before: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    begins = before + 1
    try:
        for cells in reader:
            yield begins, cells
            begins = before + reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{path}, line {begins}: {error}. A quote that opens a cell must close it, and one "
            "inside it must be doubled"
        ) from error

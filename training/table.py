"""Pairs from the lines of a tab-separated table."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from model.errors import DataError
from model.languages import language_of

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

log = logging.getLogger(__name__)


def read_table(
    lines: Iterable[str], name: str, source: str, target: str, columns: Sequence[str] | None
) -> Iterator[tuple[str, str]]:
    """A first row of language tags names the columns. Failing that, `columns` does."""
    columns = columns or (source, target)
    if not {source, target} <= set(columns):
        raise DataError(f"--columns must name both {source} and {target}")
    rows = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    if quoted := _quoted_by_a_spreadsheet(rows.values()):
        log.info("%s: the quotes around cells are a spreadsheet's, and are taken off", name)
    for row, (number, line) in enumerate(rows.items()):
        cells = _split_quoted(line) if quoted else _split(line)
        if not row and {source, target} <= set(header := [language_of(c) or c for c in cells]):
            columns = header
        elif len(cells) < len(columns) or any(cells[len(columns) :]):
            raise DataError(
                f"{name}, line {number}: expected {len(columns)} columns separated by tabs "
                f"({', '.join(columns)}) and found {len(cells)}. Name a table's columns with "
                f"--columns; line-parallel files end in .{source} and .{target}"
            )
        else:
            yield cells[columns.index(source)], cells[columns.index(target)]


def _split(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")]


def _split_quoted(line: str) -> list[str]:
    return [cell[1:-1].replace('""', '"').strip() if '"' in cell else cell for cell in _split(line)]


def _quoted_by_a_spreadsheet(lines: Collection[str]) -> bool:
    """Whether all of a table's quotes wrap cells: either every cell, or those that need it."""
    quoted = [cell for line in lines if '"' in line for cell in _split(line) if '"' in cell]
    if not quoted or not all(map(_QUOTED.fullmatch, quoted)):
        return False
    every_cell = len(quoted) == sum(bool(cell) for line in lines for cell in _split(line))
    return every_cell or all('""' in cell or "," in cell for cell in quoted)

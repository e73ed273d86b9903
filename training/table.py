"""Pairs from the lines of a tab-separated table, which may end in a column of gold links."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from model.errors import DataError
from model.languages import language_of
from model.pharaoh import Gold, is_links, read_links

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

log = logging.getLogger(__name__)


class Row(NamedTuple):
    number: int
    pair: tuple[str, str]
    gold: Gold | None = None


def read_table(
    lines: Iterable[str], name: str, source: str, target: str, columns: Sequence[str] | None
) -> Iterator[Row]:
    """A first row of language tags names the columns. Failing that, `columns` does."""
    columns = columns or (source, target)
    if not {source, target} <= set(columns):
        raise DataError(f"--columns must name both {source} and {target}")
    rows = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    if quoted := _quoted_by_a_spreadsheet(rows.values()):
        log.info("%s: the quotes around cells are a spreadsheet's, and are taken off", name)
    split = _split_quoted if quoted else _split
    linked = {source, target} == {*columns[:2]} and _ends_in_links([*rows.values()], split)
    columns = columns[:2] if linked else columns
    for row, (number, line) in enumerate(rows.items()):
        cells = split(line)
        header = [] if row else [language_of(c) or c for c in cells[: 2 if linked else None]]
        if {source, target} <= set(header):
            columns = header
        elif len(cells) < len(columns) or any(cells[len(columns) + linked :]):
            raise DataError(
                f"{name}, line {number}: expected {len(columns)} columns separated by tabs "
                f"({', '.join(columns)}) and found {len(cells)}. Name a table's columns with "
                f"--columns; line-parallel files end in .{source} and .{target}"
            )
        else:
            first, second = columns.index(source), columns.index(target)
            gold = read_links("".join(cells[len(columns) :])) if linked else None
            turned = gold.turned() if gold and first > second else gold
            yield Row(number, (cells[first], cells[second]), turned)


def _ends_in_links(lines: Sequence[str], split: Callable[[str], list[str]]) -> bool:
    """Whether the third column is Pharaoh links, and the last. The first line may be a header."""
    thirds = (split(line)[2:] for line in lines[len(lines) > 1 :])
    linked = False
    for cells in thirds:
        if any(cells[1:]) or not is_links("".join(cells)):
            return False
        linked |= any(cells)
    return linked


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

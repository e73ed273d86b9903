"""Pairs from the rows of a table, which may have a header, and may end in gold links."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from model.errors import DataError
from model.formats.pharaoh import is_links, read_links
from training.corpus.entries import CorpusOptions, Entry, LanguageError
from training.corpus.header import candidates, lone_language, other_languages

PREAMBLE = 30
"""Rows in which to look for a header."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped, and not all empty."""


class _Columns(NamedTuple):
    source: int
    target: int
    width: int
    header: Row | None = None


def has_header(rows: Iterable[Row], layout: CorpusOptions) -> bool:
    return any(candidates(row.cells, layout) for row in islice(rows, PREAMBLE))


def read_table(rows: Iterator[Row], path: Path, layout: CorpusOptions) -> Iterator[Entry]:
    top = list(islice(rows, PREAMBLE))
    source, target, width, header = _columns(top, path, layout)
    thirds = ["".join(row.cells[2:]) for row in top[len(top) > 1 :]]
    linked = {source, target} == {0, 1} and any(thirds) and all(map(is_links, thirds))
    needed, width = (2, 3) if linked else (width, width)
    for line, cells in chain(top, rows):
        if header and line < header.line:
            yield Entry(flaw="above the header")
        elif header and cells == header.cells:
            continue  # Joined files and printed pages repeat it.
        elif any(cells[width:]) or (not header and len(cells) < needed):
            raise _misfit(path, Row(line, cells), width, layout, header)
        else:
            cells.extend([""] * (width - len(cells)))
            gold = read_links(cells[2]) if linked and is_links(cells[2]) else None
            turned = gold.turned() if gold and source > target else gold
            yield Entry((cells[source], cells[target]), None, line, turned)


def _columns(top: Sequence[Row], path: Path, layout: CorpusOptions) -> _Columns:
    """By a header that names the languages; failing that by `--columns`; or else in order."""
    names = list(layout.columns or (layout.source, layout.target))
    if not {layout.source, layout.target} <= set(names):
        raise DataError(f"--columns must name both {layout.source} and {layout.target}")
    given = _Columns(names.index(layout.source), names.index(layout.target), len(names))
    for row in top:
        if not (found := candidates(row.cells, layout)):
            continue
        # `Source` and `Target` stay where they are when the direction is turned round.
        vague = found == candidates(row.cells, CorpusOptions(layout.target, layout.source))
        rivals = [row.cells[n] for side in found if len(side) > 1 for n in side]
        if layout.columns and (vague or rivals):
            return given._replace(width=max(given.width, len(row.cells)), header=row)
        if rivals:
            raise DataError(
                f"{path}, line {row.line}: cannot choose among the columns {', '.join(rivals)}. "
                f"Name all in order with --columns, as in {layout.source},other,{layout.target}"
            )
        return _Columns(found[0][0], found[1][0], len(row.cells), row)
    if top and (others := other_languages(top[0].cells, layout)):
        raise LanguageError(path, others, layout)
    if top and not layout.columns and (named := lone_language(top[0].cells, layout)):
        raise DataError(
            f"{path}, line {top[0].line}: the header names {named!r} but not the other language. "
            f"Name both {layout.source} and {layout.target} there or, if it is no header, give "
            f"--columns {layout.source},{layout.target}"
        )
    return given


def _misfit(
    path: Path, row: Row, width: int, layout: CorpusOptions, header: Row | None
) -> DataError:
    found = f"{path}, line {row.line}: expected {width} columns and found {len(row.cells)}."
    if header:
        return DataError(f"{found} A cell that has the separator in it needs quotes around it")
    return DataError(
        f"{found} Give the table a header that names {layout.source} and {layout.target}, or name "
        f"its columns with --columns; line-parallel files end in .{layout.source} and "
        f".{layout.target}"
    )

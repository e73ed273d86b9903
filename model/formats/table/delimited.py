"""Split CSV and TSV into rows. The content tells the separator, since suffixes are often wrong."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from model.errors import DataError
from model.formats.lines import MAX_LINE
from model.formats.table.header import Headings
from model.formats.table.rows import Row

_SEPARATORS = "\t;,|"
"""In order of preference."""
_SEPARATOR_SAMPLE, _QUOTING_SAMPLE = 200, 5_000
"""How many lines are read ahead for each choice, so that the rest can be streamed."""
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=."?\s*')
_TSV_CELL = re.compile(r'"(?:[^"\t]|"")*+"(?![^\t\r\n])|[^\t\r\n]+')
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_GLOSSARY_COMMENTS = "# ", "sep="

_Cells = Iterator[tuple[int, list[str]]]
"""Each row's line number, and its cells as they were written."""

csv.field_size_limit(MAX_LINE)


@dataclass(frozen=True)
class DelimitedReader:
    """Reads the rows of one file.

    The sentences of a corpus have commas and quotes of their own, so those count as syntax only
    on good evidence. In a glossary a row may be a comment, and quotes around whole cells are
    always syntax, since few terms are quotations.
    """

    name: str
    """What error messages call the file."""
    headings: Headings
    width: int = 2
    """The number of columns to expect if there is no header."""
    is_csv: bool = True
    """If not set, tabs are the separator unless a header or every line shows another."""

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """Yield the rows that have any text. `lines` keep their endings."""
        remaining = iter(lines)
        sample = list(islice(remaining, _SEPARATOR_SAMPLE))
        if sample and _EXCEL_SEPARATOR_LINE.fullmatch(sample[0]):
            sample[0] = "\n"
        yield from self._split(chain(sample, remaining), self._choose_separator(sample))

    def _choose_separator(self, sample: Sequence[str]) -> str:
        """Return the separator that reveals a header, or else that fits the most rows."""
        fitting, divided = {}, {}
        for separator in _SEPARATORS:
            rows: list[Row] = []
            with suppress(DataError):  # The sample may end inside a cell.
                rows.extend(self._split(iter(sample), separator))
            if self.headings.find_header(rows):
                return separator
            fitting[separator] = sum(
                len(cells) >= self.width and not any(cells[self.width :]) for _, cells in rows
            )
            divided[separator] = sum(len(cells) > 1 for _, cells in rows)
        if 2 * sum("\t" in line for line in sample) > sum(bool(line.strip()) for line in sample):
            return "\t"
        best = max(_SEPARATORS, key=lambda separator: (fitting[separator], divided[separator]))
        with_text = sum(bool(line.strip(_SEPARATORS + " \r\n")) for line in sample)
        return best if self.is_csv or fitting[best] == with_text else "\t"

    def _split(self, lines: Iterator[str], separator: str) -> Iterator[Row]:
        split = self._split_tsv(lines) if separator == "\t" else self._split_csv(lines, separator)
        comments = _GLOSSARY_COMMENTS if self.headings.is_glossary else ()
        for line, written in split:
            cells = [cell.strip() for cell in written]
            if any(cells) and not cells[0].startswith(comments):
                yield Row(line, cells)

    def _split_tsv(self, lines: Iterator[str]) -> _Cells:
        """Split at tabs. Quotes are text, unless the first ones look like a spreadsheet's."""
        for number, line in enumerate(lines, 1):
            if '"' in line:
                break
            yield number, line.split("\t")
        else:
            return
        sample = [line, *islice(lines, _QUOTING_SAMPLE)]
        if _quotes_are_syntax("".join(sample), self.headings.is_glossary):
            yield from self._split_csv(chain(sample, lines), "\t", first_line=number)
        else:
            yield from enumerate((line.split("\t") for line in chain(sample, lines)), number)

    def _split_csv(self, lines: Iterable[str], separator: str, first_line: int = 1) -> _Cells:
        # A glossary is often typed, with spaces after a closing quote. An open quote does no silent
        # harm there, since a term may not have a line break.
        strict = not self.headings.is_glossary
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        number = first_line
        try:
            for cells in reader:
                yield number, cells
                number = first_line + reader.line_num
        except csv.Error as error:
            raise DataError(
                f"{self.name}, line {number}: {error}. A quote that opens a cell must close it, "
                "and one inside it must be doubled"
            ) from error


def _quotes_are_syntax(text: str, is_glossary: bool) -> bool:
    """Return whether all quotes wrap cells: in a corpus, all cells or those that need it."""
    cells = _TSV_CELL.findall(text)
    quoted = [cell for cell in cells if '"' in cell]
    if is_glossary:
        return all(_QUOTED_CELL.fullmatch(cell.strip()) for cell in quoted)
    if not all(map(_QUOTED_CELL.fullmatch, quoted)):
        return False
    all_are_quoted = len(quoted) == sum(not cell.strip().isdigit() for cell in cells)
    return all_are_quoted or all(re.search(r'[",;\n]', cell[1:-1]) for cell in quoted)

"""Cut a stream of lines into texts: a wrapped paragraph is one, as is almost any other line."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from model.layout.lines import Line, read_lines
from model.layout.text import paragraphs
from model.layout.wrapping import find_wraps
from model.text.addresses import is_town_line
from model.text.correspondence import is_sign_off

MAX_HELD_LINES = 500
"""How many lines may wait for a blank one. Set by judgement, to be more than a paragraph has."""


class LineGrouper:
    """Groups lines as they arrive. The texts do not depend on how many arrive at a time."""

    def __init__(self) -> None:
        self._held: list[str] = []

    def add(self, lines: Iterable[str]) -> list[str]:
        """Take lines with their endings, and return the texts that are now complete."""
        texts: list[str] = []
        for line in lines:
            self._held.append(line)
            if line.isspace():
                texts += self.flush()
            elif len(self._held) >= MAX_HELD_LINES:
                texts += self._release_first_half()
        return texts

    def flush(self) -> list[str]:
        """Return the texts that were held back, because the input has ended or paused."""
        held, self._held = self._held, []
        return [*map("".join, _group(held))]

    def _release_first_half(self) -> list[str]:
        """Return the texts that begin in the first half. The later ones may yet go on."""
        texts, count = [], 0
        for lines in _group(self._held):
            if count < MAX_HELD_LINES // 2:
                texts.append("".join(lines))
                count += len(lines)
        del self._held[:count]
        return texts


def group_lines(lines: Iterable[str]) -> list[str]:
    """Return the texts of lines that are all there."""
    grouper = LineGrouper()
    return grouper.add(lines) + grouper.flush()


def _group(lines: list[str]) -> list[list[str]]:
    """Return the lines of each text."""
    read = [*read_lines("".join(lines))]
    starts = {
        read[first].start
        for first, _ in paragraphs(find_wraps(read))
        if not (first and _needs_line_above(read[first], read[first - 1]))
    }
    offsets = accumulate(map(len, lines[:-1]), initial=0)
    cuts = [index for index, offset in enumerate(offsets) if offset in starts] if lines else []
    return [lines[first:end] for first, end in pairwise([*cuts, len(lines)])]


def _needs_line_above(line: Line, above: Line) -> bool:
    """Return whether only the line above shows a line to be code, a signature or an address."""
    is_code = line.starred or (line.in_template and above.in_template)
    is_signature = line.text.istitle() and is_sign_off(above.text)
    return is_code or is_signature or bool(above.text and is_town_line(line.text))

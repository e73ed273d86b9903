"""Tell the line breaks that only wrap prose from those that part two texts.

A *chain* is a run of lines that could be one unfinished sentence after another: the layout lets
each go on in the next, and none but the last ends in a stop. A chain is joined if it has enough
signs of wrapping, since a wrong join costs as much as a missed one. Other breaks are then joined
where they lie inside a paragraph, so that the sentence splitter judges a stop at the margin.

The constants were chosen with `benchmarks/wrapping.py`, on development sets.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile

from model.layout.columns import is_row
from model.layout.lines import Line
from model.layout.wording import (
    are_parallel,
    begins_in_lower_case,
    dangles,
    first_word,
    has_capital_sentence,
    has_inner_stop,
    is_field,
    is_greeting,
    is_title,
    may_end_in_abbreviation,
    opening_word,
    precedes_ordinal,
    prose_lines,
)
from model.text.case import TrueCaser
from model.text.conventions import SHARED_WORDS

KnownWords = Callable[[], TrueCaser]
"""Gives the words of the text's language. It is called only if a break depends on them."""

_FULL = 0.8
"""A line is full if the next word would take it past this share of the margin.

It is below 1 for text that was wrapped by hand, or in a proportional font.
"""
_MARGIN_LINES = 3
"""The margin is the greatest width within so many lines."""
_NARROW, _WIDEST = 28, 160
"""Lines below the first width need one more sign. Nothing is wrapped at over the second."""
_SIGNS_NEEDED = 2
_CONTEXT_LINES = 5
"""How many lines on each side of a chain show whether it stands in a list."""
_MAX_INDENT_STEP = 8
"""How far a paragraph's first line may stand in or out."""
_EVEN_LINES = 4
"""So many lines that all reach the margin are no accident."""


@cache
def no_known_words() -> TrueCaser:
    return TrueCaser(())


def find_wraps(lines: Sequence[Line], known_words: KnownWords = no_known_words) -> list[bool]:
    """Return, for each line, whether its paragraph goes on in the next."""
    page = _Page(lines, known_words)
    wraps = [False] * len(lines)
    for chain in page.chains():
        for breaks in page.wrapped_parts(chain):
            wraps[breaks.start : breaks.stop] = [True] * len(breaks)
    for index in range(len(lines) - 1):
        wraps[index] = wraps[index] or page.lies_in_paragraph(index, wraps)
    return wraps


class _Page:
    """The lines of a text, and the questions to ask of them. Break `i` follows line `i`."""

    def __init__(self, lines: Sequence[Line], known_words: KnownWords) -> None:
        self._lines, self._known_words = lines, known_words
        self._prose = [*prose_lines(lines)]
        self._open = [*map(self._layout_goes_on, range(len(lines) - 1)), False]
        """Whether the layout allows each break to be a wrap. The last also serves as index -1."""

    def chains(self) -> Iterator[range]:
        """Yield the breaks of each chain."""
        start = 0
        for index in range(len(self._lines)):
            if not self._may_wrap(index, is_first=index == start):
                if start < index:
                    yield range(start, index)
                start = index + 1

    def wrapped_parts(self, chain: range) -> Iterator[range]:
        """Yield the runs of a chain's breaks that are wraps.

        A sentence with its capital and its stop may be broken anywhere. Other text must be broken
        at the margin.
        """
        if self._has_capitals(chain) and self._is_closed(chain) and self._begins(chain.start):
            parts = [chain]
        else:
            short = [index for index in chain if self._fill(index) <= _FULL]
            parts = [range(a + 1, b) for a, b in pairwise([chain.start - 1, *short, chain.stop])]
        for part in map(self._without_signature, parts):
            if part and self._count_signs(part) >= _SIGNS_NEEDED:
                yield part

    def lies_in_paragraph(self, index: int, wraps: Sequence[bool]) -> bool:
        """Return whether a break that no chain has is a wrap by the evidence of its neighbours."""
        line, following = self._lines[index], self._lines[index + 1]
        before, after = index > 0 and wraps[index - 1], wraps[index + 1]
        goes_on = begins_in_lower_case(following) and has_capital_sentence(line)
        if not (self._open[index] and (before or after or goes_on)):
            return False
        if before and after:
            likely = True
        elif not line.ends_sentence:  # The next line may begin with a name, such as `New York`.
            likely = after and self._fill(index) > 1 and not (is_title(line) or is_greeting(line))
        elif may_end_in_abbreviation(line) or (goes_on and line.text.endswith(":")):
            likely = after or following.ends_sentence
        else:
            likely = False
        return likely and line.width >= _NARROW and self._fill(index) > _FULL

    def _may_wrap(self, index: int, is_first: bool) -> bool:
        """Return whether a break may belong to a chain."""
        line = self._lines[index]
        if line.ends_sentence or not self._open[index]:
            return False
        fill = self._fill(index)
        if fill <= _FULL and not self._words_go_on(index):
            return False
        in_mid_paragraph = not is_first or has_inner_stop(line)
        return (in_mid_paragraph and fill > 1) or not self._stands_alone(index)

    def _layout_goes_on(self, index: int) -> bool:
        """Return whether a line's prefix and indentation let it go on in the next."""
        line, following = self._lines[index], self._lines[index + 1]
        if not (self._prose[index] and self._prose[index + 1]) or line.signs != following.signs:
            return False
        if not line.ending.endswith(("\n", "\r")) or is_row(self._lines, index + 1):
            return False
        if following.is_item and not self._only_looks_like_item(index + 1):
            return False
        if is_row(self._lines, index):
            return self._hangs(index)
        step = following.indent - line.indent
        if not step or (line.is_item and step > 0):
            return True
        before = self._lines[index - 1]
        is_first = not index or before.ends_sentence or not before.text
        return is_first and abs(step) <= _MAX_INDENT_STEP

    def _only_looks_like_item(self, index: int) -> bool:
        """Return whether a line begins with the date of `am 3. Mai`, or with a sentence's dash."""
        above, line, *below = self._lines[index - 1 : index + 2]
        if precedes_ordinal(above):
            return line.marker[0].isdigit()
        in_list = above.is_item or above.indent != line.indent or any(b.is_item for b in below)
        is_dash = line.marker in ("- ", "– ", "— ") and begins_in_lower_case(line)
        return is_dash and not (in_list or above.ends_sentence or above.width < line.width * _FULL)

    def _hangs(self, index: int) -> bool:
        """Return whether the next line begins under a list item's words, or under the last cell."""
        line, following = self._lines[index], self._lines[index + 1]
        columns = [line.column(end) for _, end in line.gaps[-1:]]
        if line.is_item:
            columns.append(line.column(line.body))
        return following.indent in columns

    def _fill(self, index: int) -> float:
        """Return the share of the margin that a line would fill if it took the next word too."""
        line = self._lines[index]
        margin = line.width
        for step in (-1, 1):
            other = index
            while abs(other - index) < _MARGIN_LINES and self._open[min(other, other + step)]:
                other += step
                if " " in self._lines[other].text:  # A lone address may run over any margin.
                    margin = max(margin, self._lines[other].width)
        needed = line.width + 1 + len(first_word(self._lines[index + 1]))
        return needed / margin if margin <= _WIDEST else 0

    def _words_go_on(self, index: int) -> bool:
        return dangles(self._lines[index]) or begins_in_lower_case(self._lines[index + 1])

    def _stands_alone(self, index: int) -> bool:
        """Return whether a line that would begin a chain is a greeting, a heading or a label."""
        line, following = self._lines[index], self._lines[index + 1]
        if is_greeting(line) or are_parallel(line, following):
            return True
        if dangles(line):
            return False
        if begins_in_lower_case(following):
            return is_title(line) and self._fill(index) <= _FULL
        if is_title(line) or is_field(following):
            return True
        word = opening_word(following)
        if not word.istitle() or word in SHARED_WORDS.polite_pronouns:
            return False
        return self._known_words().has_extra_capital(word)

    def _without_signature(self, breaks: range) -> range:
        """Drop the lines that begin with a capital from the end of a chain that has no stop."""
        if not self._is_closed(breaks):
            while breaks and not self._words_go_on(breaks[-1]):
                breaks = breaks[:-1]
        return breaks

    def _count_signs(self, breaks: range) -> int:
        """Return how many signs of wrapping a run of breaks has. The surest count twice."""
        broken = self._lines[breaks.start : breaks.stop]
        last, closed = self._lines[breaks.stop], self._is_closed(breaks)
        lower_case = any(begins_in_lower_case(self._lines[index + 1]) for index in breaks)
        lower_case &= self._has_capitals(breaks)
        at_margin = all(self._fill(index) > 1 for index in breaks)
        wide = max(line.width for line in (*broken, last)) >= _NARROW
        is_message = lower_case and len(broken) == 1 and broken[0].text.count(" ") > 1
        goes_on = self._open[breaks.stop] and self._words_go_on(breaks.stop)
        flowed = all(line.ending[0] == " " for line in broken) and last.ending[:1] != " "
        return (
            2 * any(map(dangles, broken))
            + 2 * self._hangs(breaks.start)
            + lower_case
            + (lower_case and closed and at_margin)
            + (closed and not last.text.endswith(":"))
            + (self._begins(breaks.start) and (closed or not goes_on))
            + any(map(has_inner_stop, broken))
            + flowed
            + (wide and len(breaks) >= _EVEN_LINES and at_margin)
            - (not wide and not is_message)
            - self._count_signs_of_list(breaks)
        )

    def _count_signs_of_list(self, breaks: range) -> int:
        """Return 1 or 2 if the lines around a run plainly stand alone, as in a file of labels."""
        counts = []
        for first, step in (breaks.start - 1, -1), (breaks.stop, 1):
            around = range(first, first + step * _CONTEXT_LINES, step)
            counts.append(sum(map(self._ends_short, takewhile(self._open.__getitem__, around))))
        return min(sum(counts) // 2, 2) if all(counts) else 0

    def _ends_short(self, index: int) -> bool:
        return not self._lines[index].text.endswith(",") and self._fill(index) <= _FULL

    def _begins(self, index: int) -> bool:
        """Return whether what is above a line shows that a sentence begins with it."""
        above = self._lines[index - 1]
        if not self._open[index - 1] or above.text.endswith(":"):
            return True
        ended = above.ends_sentence or above.text.endswith(",")
        return ended and has_capital_sentence(self._lines[index])

    def _has_capitals(self, breaks: range) -> bool:
        """Return whether a chain's writer begins sentences with a capital."""
        return has_capital_sentence(self._lines[breaks.start])

    def _is_closed(self, breaks: range) -> bool:
        """Return whether a stop ends the chain's last sentence, or the last but one."""
        last = self._lines[breaks.stop]
        return last.ends_sentence or has_inner_stop(last)

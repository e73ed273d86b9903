"""Read a text with its wrapped lines joined and its columns parted, and lay its translation out."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from model.layout.breaking import Sentences, choose_breaks, counterpart, is_between_sentences
from model.layout.columns import cell_gaps
from model.layout.hyphens import junction
from model.layout.lines import Line, has_gap, read_lines
from model.layout.rewriting import Rewriting
from model.layout.wrapping import KnownWords, find_wraps
from model.text.spans import Span


class _Mark(NamedTuple):
    """A piece of layout that was taken off: a prefix, a line break or the gap between two cells."""

    plain: Span
    """What stands for it in the plain text: nothing, a space or a tab."""
    spelling: str


class _Paragraph(NamedTuple):
    """Wrapped lines, which are one line of the plain text."""

    plain: Span
    breaks: list[_Mark]
    """Each is spelled with the next line's prefix."""


@dataclass(frozen=True, slots=True)
class Layout:
    """The plain text that was read from a text, and the layout that was taken off."""

    plain: str
    _reading: Rewriting
    _parts: list[_Mark | _Paragraph]

    def span(self, start: int, end: int) -> Span:
        """Return the span in the text for a span of `plain`."""
        return self._reading.to_old(start, end)

    def restore(self, translated: str, sentences: Sentences) -> Rewriting:
        """Lay out the translation of `plain`, which has the same text between its sentences."""
        writing, read = Rewriting(translated), 0
        for part in self._parts:
            start, end = (counterpart(offset, sentences) for offset in part.plain)
            if isinstance(part, _Mark) and translated[start:end] != self.plain[slice(*part.plain)]:
                continue  # An approved translation spans the gap, and has a layout of its own.
            writing.copy(read, start)
            if isinstance(part, _Mark):
                writing.replace(start, end, part.spelling)
            elif translated[start:end] == self.plain[slice(*part.plain)]:
                self._copy_paragraph(part, start, writing)
            else:
                self._wrap_paragraph(part, (start, end), sentences, writing)
            read = end
        writing.copy(read, len(translated))
        return writing

    def _copy_paragraph(self, paragraph: _Paragraph, start: int, writing: Rewriting) -> None:
        """Write a paragraph that came through unchanged as it was sent, hyphens and all."""
        shift, read = start - paragraph.plain[0], paragraph.plain[0]
        for mark in paragraph.breaks:
            writing.copy(read + shift, mark.plain[0] + shift)
            hyphen_and_break = self.span(mark.plain[0] - 1, mark.plain[1] + 1)
            writing.insert(self._reading.old[hyphen_and_break[0] + 1 : hyphen_and_break[1] - 1])
            read = mark.plain[1]
        writing.copy(read + shift, paragraph.plain[1] + shift)

    def _wrap_paragraph(
        self, paragraph: _Paragraph, span: Span, sentences: Sentences, writing: Rewriting
    ) -> None:
        """Write a translated paragraph on as many lines as it had, even if some must be empty."""
        read, end = span
        offsets = [mark.plain[0] for mark in paragraph.breaks]
        stretches = _stretches(paragraph.plain, offsets, sentences)
        places = choose_breaks(self.plain, offsets, writing.old, span, stretches)
        places += [(end, end)] * (len(offsets) - len(places))
        for mark, place in zip(paragraph.breaks, places, strict=True):
            writing.copy(read, place[0])
            writing.replace(*place, mark.spelling)
            read = place[1]
        writing.copy(read, end)


def _stretches(paragraph: Span, breaks: Sequence[int], sentences: Sentences) -> Sentences:
    """Join the sentences that no break parts, so that the lines across them come out even."""
    ends = [offset for offset in breaks if is_between_sentences(offset, sentences)]
    edges = [(at, counterpart(at, sentences)) for at in (paragraph[0], *ends, paragraph[1])]
    return [((start, end), (first, last)) for (start, first), (end, last) in pairwise(edges)]


def read_layout(text: str, known_words: KnownWords, join_lines: bool = True) -> Layout | None:
    """Take the layout off a text. Return None if it has neither wrapped lines nor columns."""
    if not (has_gap(text) or len(text.strip().splitlines()) > 1):
        return None
    lines = [*read_lines(text)]
    wraps = find_wraps(lines, known_words) if join_lines else [False] * len(lines)
    reader = _Reader(text, known_words)
    for first, last in paragraphs(wraps):
        for gap in cell_gaps(lines, first, wrapped=first < last):
            reader.parts.append(reader.take_off(gap, "\t"))
        if first < last:
            reader.read_paragraph(lines[first : last + 1])
    if not reader.parts:
        return None
    reader.copy_to(len(text))
    return Layout(reader.plain.text(), reader.plain, reader.parts)


def read_in_place(text: str, breaks: Set[int], known_words: KnownWords) -> str:
    """Take the layout off the plain text of markup, which puts it back by itself.

    No offset moves: each character between two cells becomes a tab, and a wrap becomes a space.
    Only the line breaks at the offsets in `breaks` may be wraps.
    """
    if not (breaks or has_gap(text)):
        return text
    lines, characters = [*read_lines(text)], [*text]
    wraps = find_wraps(lines, known_words) if breaks else [False] * len(lines)
    for index, line in enumerate(lines):
        wrapped = wraps[index] or wraps[index - 1]
        for start, end in cell_gaps(lines, index, wrapped):
            characters[start:end] = "\t" * (end - start)
        if wraps[index] and line.end in breaks and not line.signs:
            characters[line.end] = " "
    return "".join(characters)


def paragraphs(wraps: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Yield the first and the last line of each paragraph. A line that stands alone is one too."""
    first = 0
    for index, goes_on in enumerate(wraps):
        if not goes_on:
            yield first, index
            first = index + 1


class _Reader:
    """Writes the plain text from left to right, and lists what it takes off."""

    def __init__(self, text: str, known_words: KnownWords) -> None:
        self.plain = Rewriting(text)
        self.parts: list[_Mark | _Paragraph] = []
        self._text, self._known_words, self._read = text, known_words, 0

    def copy_to(self, offset: int) -> None:
        if offset > self._read:
            self.plain.copy(self._read, offset)
            self._read = offset

    def take_off(self, span: Span, stand_in: str) -> _Mark:
        self.copy_to(span[0])
        start, self._read = self.plain.length, span[1]
        self.plain.replace(*span, stand_in)
        return _Mark((start, self.plain.length), self._text[slice(*span)])

    def read_paragraph(self, lines: Sequence[Line]) -> None:
        """Join lines into one. If the first is a row of a table, only its last cell is joined."""
        first = lines[0]
        if self._read <= first.start < first.prefix_end:
            self.parts.append(self.take_off((first.start, first.prefix_end), ""))
        self.copy_to(first.body)
        start, breaks = self.plain.length, []
        for line, following in pairwise(lines):
            dropped, stand_in = junction(line.text, following.text, self._known_words)
            mark = self.take_off((line.end - dropped, following.prefix_end), stand_in)
            breaks.append(mark._replace(spelling=mark.spelling[dropped:]))
        self.copy_to(lines[-1].end)
        self.parts.append(_Paragraph((start, self.plain.length), breaks))

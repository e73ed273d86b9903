"""A document read as plain text, and written again with that text translated."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Literal

import numpy as np

from model.markup.layout import Kind, Layout, Mark, Offsets, lay_out
from model.markup.placement import place
from model.markup.tree import Span, TagRules
from model.markup.units import Links, Side
from model.results import Alignment, Link, SentencePair, Word

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_START = attrgetter("start")
_NO_RULES = TagRules()


@dataclass(frozen=True, slots=True)
class Restored:
    text: str
    _offsets: Offsets

    def span(self, start: int, end: int) -> Span:
        """Where a span of the plain translation stands in `text`."""
        return self._offsets.span(start, end)


@dataclass(frozen=True, slots=True)
class Markup:
    text: str
    _layout: Layout

    @property
    def plain(self) -> str:
        """What the model translates: a line for each block, and U+FFFC for what it must not see."""
        return self._layout.plain

    def span(self, start: int, end: int) -> Span:
        """Where a span of `plain` stands in `text`."""
        return self._layout.offsets.span(start, end)

    def restore(self, translated: str, alignment: Alignment) -> Restored:
        """Only the sentences that changed are written anew. All else is copied from `text`.

        `translated` must have what `plain` has between sentences, and each sentence's U+FFFC.
        It may add a space where a sentence that changed touched the next.
        """
        layout, writer = self._layout, _Writer(translated)
        links = sorted(alignment.links, key=attrgetter("source_index"))
        read = plain_read = 0
        for pair in _changed(alignment.sentences, self.plain, translated):
            start, end = self.span(*pair.source_span)
            first, last = _marks_of(layout.marks, (start, end), pair.source_span)
            if marks := layout.marks[first:last]:
                start, end = min(start, marks[0].start), max(end, marks[-1].end)
            writer.copy(self.text, (read, start), layout.offsets, (plain_read, pair.source_span[0]))
            assert writer.written == pair.target_span[0], "the text between sentences changed"
            words = _links_of(pair, alignment, links, self.plain, translated)
            writer.in_cdata = first > 0 and layout.marks[first - 1].in_cdata
            writer.references = _carried_references(words, layout.references)
            for at, mark in place(marks, words) if marks else ():
                writer.write(at)
                writer.mark(mark, self.text)
            writer.write(pair.target_span[1])
            read, plain_read = end, pair.source_span[1]
            if translated.startswith(" ", writer.written) and self.plain[plain_read] != " ":
                while last < len(layout.marks) and _closes_at(layout.marks[last], read):
                    writer.mark(layout.marks[last], self.text)
                    read, last = layout.marks[last].end, last + 1
                writer.write(writer.written + 1)
        rest = (plain_read, len(self.plain))
        writer.copy(self.text, (read, len(self.text)), layout.offsets, rest)
        return Restored("".join(writer.parts), writer.offsets)


def read_markup(text: str, format: Literal["html", "xml"], rules: TagRules = _NO_RULES) -> Markup:
    # Imported only now, so that training needs no HTML parser.
    from model.markup.html import read_html
    from model.markup.xml import read_xml

    root = read_html(text, rules) if format == "html" else read_xml(text, rules)
    return Markup(text, lay_out(root, text))


def _changed(pairs: Sequence[SentencePair], source: str, target: str) -> Iterator[SentencePair]:
    """Sentences that touch go together, lest a bare `<` that ends one meet a new letter."""
    gaps = (n for n, (a, b) in enumerate(pairwise(pairs), 1) if a.source_span[1] < b.source_span[0])
    for first, last in pairwise([0, *gaps, len(pairs)]):
        touching = pairs[first:last]
        if any(source[slice(*p.source_span)] != target[slice(*p.target_span)] for p in touching):
            yield from touching


def _closes_at(mark: Mark, offset: int) -> bool:
    return mark.kind is Kind.CLOSE and mark.start == offset


def _marks_of(marks: Sequence[Mark], span: Span, plain: Span) -> tuple[int, int]:
    """The marks inside a sentence, and those at its edges whose partners are inside."""
    first, last = (bisect_left(marks, at, key=_START) for at in span)
    depth = lowest = 0
    for mark in marks[first:last]:
        depth += (mark.kind is Kind.OPEN) - (mark.kind is Kind.CLOSE)
        lowest = min(lowest, depth)

    def reach(indices: range, at: int, wanted: Kind, missing: int) -> int:
        """How many of these marks it takes to find the missing partners that are among them."""
        found = balance = count = 0
        for taken, index in enumerate(indices, 1):
            mark = marks[index]
            if found == missing or mark.at != at or mark.kind in (Kind.FIXED, Kind.ATOM):
                break
            if mark.kind is not Kind.POINT:
                balance += 1 if mark.kind is wanted else -1
            if balance > found:
                found, count = balance, taken
        return count

    return (
        first - reach(range(first - 1, -1, -1), plain[0], Kind.OPEN, -lowest),
        last + reach(range(last, len(marks)), plain[1], Kind.CLOSE, depth - lowest),
    )


def _links_of(
    pair: SentencePair, alignment: Alignment, links: Sequence[Link], source: str, target: str
) -> Links:
    """One sentence's part of an alignment. `links` are in the order of their source words."""

    def side(text: str, words: Sequence[Word], span: Span) -> tuple[int, Side]:
        first, last = (bisect_left(words, at, key=_START) for at in span)
        return first, Side(text, [(word.start, word.end) for word in words[first:last]])

    row, ours = side(source, alignment.source_words, pair.source_span)
    column, theirs = side(target, alignment.target_words, pair.target_span)
    weights = np.zeros((len(ours), len(theirs)))
    index = attrgetter("source_index")
    first, last = bisect_left(links, row, key=index), bisect_left(links, row + len(ours), key=index)
    for link in links[first:last]:
        if 0 <= link.target_index - column < len(theirs):
            weights[link.source_index - row, link.target_index - column] = link.weight
    return Links(ours, theirs, weights)


def _carried_references(words: Links, references: dict[int, str]) -> dict[int, str]:
    """A word that comes through unchanged is spelled as it was. By offset in the translation."""
    spellings: dict[str, dict[int, str]] = {}
    for index, (start, end) in enumerate(words.source.units if references else ()):
        if found := {at - start: references[at] for at in range(start, end) if at in references}:
            spellings.setdefault(words.source[index], found)
    return {
        start + at: reference
        for index, (start, _) in enumerate(words.target.units if spellings else ())
        for at, reference in spellings.get(words.target[index], {}).items()
    }


class _Writer:
    """Writes a translation out from left to right, and notes where each character goes."""

    def __init__(self, translated: str) -> None:
        self.translated = translated
        self.parts: list[str] = []
        self.offsets = Offsets()
        self.length = 0
        self.in_cdata = False
        self.references: dict[int, str] = {}

    @property
    def written(self) -> int:
        """Characters of the translation."""
        return len(self.offsets.starts)

    def copy(self, document: str, span: Span, offsets: Offsets, plain: Span) -> None:
        """A stretch of the document, which has the characters `plain` of its plain text."""
        shift = self.length - span[0]
        self.offsets.starts += (at + shift for at in offsets.starts[slice(*plain)])
        self.offsets.ends += (at + shift for at in offsets.ends[slice(*plain)])
        self._append(document[slice(*span)])

    def mark(self, mark: Mark, document: str) -> None:
        if mark.kind is Kind.ATOM:
            self.offsets.add(self.length, self.length + mark.end - mark.start)
        self._append(document[mark.start : mark.end])
        self.in_cdata = mark.in_cdata

    def write(self, end: int) -> None:
        """The translation, up to `end`."""
        for at in range(self.written, end):
            spelling = self.translated[at]
            if not self.in_cdata:
                spelling = self.references.get(at) or _ESCAPES.get(spelling, spelling)
            elif spelling == ">" and self.translated.endswith("]]", 0, at):
                self._append("]]><![CDATA[")  # The only way to write `]]>` there.
            self.offsets.add(self.length, self.length + len(spelling))
            self._append(spelling)

    def _append(self, text: str) -> None:
        self.parts.append(text)
        self.length += len(text)

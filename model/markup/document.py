"""Read a document as plain text, and write it again with that text translated."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Literal

import numpy as np

from model.markup.layout import Offsets, PlainText, Tag, TagType, lay_out
from model.markup.placement import place_tags
from model.markup.tree import TagRules
from model.markup.units import Side, UnitLinks
from model.results import Alignment, Link, SentencePair, Word
from model.text.spans import Span

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_START = attrgetter("start")
_NO_RULES = TagRules()


@dataclass(frozen=True, slots=True)
class Restored:
    """A translated document."""

    text: str
    _offsets: Offsets

    def span(self, start: int, end: int) -> Span:
        """Return the span in `text` for a span of the plain translation."""
        return self._offsets.span(start, end)


@dataclass(frozen=True, slots=True)
class Markup:
    """A document, and the plain text that was read from it."""

    text: str
    _layout: PlainText

    @property
    def plain(self) -> str:
        """The text to translate: a line for each block, and `EMBEDDED` for what is kept."""
        return self._layout.plain

    def span(self, start: int, end: int) -> Span:
        """Return the span in `text` for a span of `plain`."""
        return self._layout.offsets.span(start, end)

    def restore(self, translated: str, alignment: Alignment) -> Restored:
        """Put the markup around `translated`, the translation of `plain`.

        Only the sentences that changed are written anew, and all else is copied from `text`.
        `translated` must have what `plain` has between sentences, and each sentence's `EMBEDDED`
        characters. It may add a space where a sentence that changed touched the next.
        """
        layout, writer = self._layout, _Writer(translated)
        links = sorted(alignment.links, key=attrgetter("source_index"))
        read = plain_read = 0
        for pair in _changed_sentences(alignment.sentences, self.plain, translated):
            # Find the sentence in the document, with its tags, and copy all that precedes it.
            start, end = self.span(*pair.source_span)
            first, last = _tags_of(layout.tags, (start, end), pair.source_span)
            if tags := layout.tags[first:last]:
                start, end = min(start, tags[0].start), max(end, tags[-1].end)
            writer.copy(self.text, (read, start), layout.offsets, (plain_read, pair.source_span[0]))
            assert writer.written == pair.target_span[0], "the text between sentences changed"

            # Write its translation, with the tags where the links put them.
            words = _links_of(pair, alignment, links, self.plain, translated)
            writer.in_cdata = first > 0 and layout.tags[first - 1].in_cdata
            writer.references = _carried_references(words, layout.references)
            for at, tag in place_tags(tags, words):
                writer.write(at)
                writer.write_tag(tag, self.text)
            writer.write(pair.target_span[1])
            read, plain_read = end, pair.source_span[1]

            # A space that the translation added after it goes outside the elements that end here.
            if translated.startswith(" ", writer.written) and self.plain[plain_read] != " ":
                while last < len(layout.tags) and _closes_at(layout.tags[last], read):
                    writer.write_tag(layout.tags[last], self.text)
                    read, last = layout.tags[last].end, last + 1
                writer.write(writer.written + 1)
        rest = (plain_read, len(self.plain))
        writer.copy(self.text, (read, len(self.text)), layout.offsets, rest)
        return Restored("".join(writer.parts), writer.offsets)


def read_markup(text: str, format: Literal["html", "xml"], rules: TagRules = _NO_RULES) -> Markup:
    """Parse a document or a fragment. Raise a `RequestError` for XML that is not well formed."""
    # Imported late, so that training needs no HTML parser.
    from model.markup.html import read_html
    from model.markup.xml import read_xml

    root = read_html(text, rules) if format == "html" else read_xml(text, rules)
    return Markup(text, lay_out(root, text))


def _changed_sentences(
    pairs: Sequence[SentencePair], source: str, target: str
) -> Iterator[SentencePair]:
    """Yield the sentences that the translation changed, and any that touch those.

    Otherwise a bare `<` that ends an unchanged sentence could meet a new letter, and form a tag.
    """
    gaps = (n for n, (a, b) in enumerate(pairwise(pairs), 1) if a.source_span[1] < b.source_span[0])
    for first, last in pairwise([0, *gaps, len(pairs)]):
        touching = pairs[first:last]
        if any(source[slice(*p.source_span)] != target[slice(*p.target_span)] for p in touching):
            yield from touching


def _closes_at(tag: Tag, offset: int) -> bool:
    return tag.type is TagType.CLOSE and tag.start == offset


def _tags_of(tags: Sequence[Tag], span: Span, plain: Span) -> tuple[int, int]:
    """Return the index range of a sentence's tags, with those at its edges that pair with them.

    `span` is the sentence's span in the document, and `plain` that in the plain text.
    """
    first, last = (bisect_left(tags, at, key=_START) for at in span)
    depth = lowest = (
        0  # In the end, `-lowest` start tags and `depth - lowest` end tags are missing.
    )
    for tag in tags[first:last]:
        depth += (tag.type is TagType.OPEN) - (tag.type is TagType.CLOSE)
        lowest = min(lowest, depth)

    def reach(indices: range, at: int, wanted: TagType, missing: int) -> int:
        """Return how many of these tags it takes to include the missing partners among them."""
        found = balance = count = 0
        for taken, index in enumerate(indices, 1):
            tag = tags[index]
            if found == missing or tag.at != at or tag.type in (TagType.FIXED, TagType.EMBEDDED):
                break
            if tag.type is not TagType.POINT:
                balance += 1 if tag.type is wanted else -1
            if balance > found:
                found, count = balance, taken
        return count

    return (
        first - reach(range(first - 1, -1, -1), plain[0], TagType.OPEN, -lowest),
        last + reach(range(last, len(tags)), plain[1], TagType.CLOSE, depth - lowest),
    )


def _links_of(
    pair: SentencePair, alignment: Alignment, links: Sequence[Link], source: str, target: str
) -> UnitLinks:
    """Return one sentence's part of an alignment. `links` are sorted by their source words."""

    def side(text: str, words: Sequence[Word], span: Span) -> tuple[int, Side]:
        first, last = (bisect_left(words, at, key=_START) for at in span)
        return first, Side(text, [(word.start, word.end) for word in words[first:last]])

    row, source_side = side(source, alignment.source_words, pair.source_span)
    column, target_side = side(target, alignment.target_words, pair.target_span)
    weights = np.zeros((len(source_side), len(target_side)))
    index = attrgetter("source_index")
    first, last = (
        bisect_left(links, row, key=index),
        bisect_left(links, row + len(source_side), key=index),
    )
    for link in links[first:last]:
        if 0 <= link.target_index - column < len(target_side):
            weights[link.source_index - row, link.target_index - column] = link.weight
    return UnitLinks(source_side, target_side, weights)


def _carried_references(words: UnitLinks, references: dict[int, str]) -> dict[int, str]:
    """Return the character references to write, by their offset in the translation.

    A word that comes through unchanged is spelled as it was, such as `caf&eacute;`.
    """
    if not references:
        return {}
    spellings: dict[str, dict[int, str]] = {}
    for index, (start, end) in enumerate(words.source.units):
        if found := {at - start: references[at] for at in range(start, end) if at in references}:
            spellings.setdefault(words.source[index], found)
    return {
        start + at: reference
        for index, (start, _) in enumerate(words.target.units)
        for at, reference in spellings.get(words.target[index], {}).items()
    }


class _Writer:
    """Writes a translation out from left to right, and records where each character goes."""

    def __init__(self, translated: str) -> None:
        self.translated = translated
        self.parts: list[str] = []
        self.offsets = Offsets()
        self.length = 0
        self.in_cdata = False
        self.references: dict[int, str] = {}

    @property
    def written(self) -> int:
        """How many characters of the translation have been written."""
        return len(self.offsets.starts)

    def copy(self, document: str, span: Span, offsets: Offsets, plain: Span) -> None:
        """Copy `span` of the document, which holds the span `plain` of its plain text."""
        shift = self.length - span[0]
        self.offsets.starts += (at + shift for at in offsets.starts[slice(*plain)])
        self.offsets.ends += (at + shift for at in offsets.ends[slice(*plain)])
        self._append(document[slice(*span)])

    def write_tag(self, tag: Tag, document: str) -> None:
        if tag.type is TagType.EMBEDDED:
            self.offsets.add(self.length, self.length + tag.end - tag.start)
        self._append(document[tag.start : tag.end])
        self.in_cdata = tag.in_cdata

    def write(self, end: int) -> None:
        """Write the translation up to `end`, escaped."""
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

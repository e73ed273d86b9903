"""Flatten a tree into chunks, whose texts make a line for each block, with spaces collapsed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter

from model.errors import SizeError
from model.markup.chunks import Chunk, ChunkType, count_line_breaks, decode
from model.markup.syntax import MARKDOWN, XML, Syntax, decode_reference
from model.markup.tree import Element, Role, Scope, Tree
from model.text.spans import EMBEDDED

_LOOKBACK = 64
"""How many characters before a tag are looked at. It bounds the work for each tag."""
_MAX_BYTES_PER_CHARACTER = 4
_NOTES = frozenset({"rp", "rt", "wbr"})
"""The hidden elements that belong to a word."""


def flatten(tree: Tree) -> list[Chunk]:
    """Return the chunks of the body, and then those of each aside. The tree is used up."""
    flattener = _Flattener(tree)
    flattener.add_flow(tree.root)
    tree.asides.sort(key=attrgetter("content_start"), reverse=True)
    while tree.asides:
        aside = tree.asides.pop()
        span = aside.content_start, aside.content_end
        flattener.chunks.append(Chunk(ChunkType.ASIDE, "", aside.scope, *span))
        flattener.add_flow(aside)
    if last_line_end := next((chunk for chunk in reversed(flattener.chunks) if chunk.text), None):
        last_line_end.text = ""
    return flattener.chunks


class _Flattener:
    def __init__(self, tree: Tree) -> None:
        self.document, self.given = tree.document, tree.given
        self.limits = tree.limits
        self.text_bytes = 0
        self.chunks: list[Chunk] = []
        self.line: list[Chunk] = []
        """The chunks since the last line's end. What some of them are depends on what follows."""
        self.maybe_words: dict[Chunk, Role] = {}
        """Those of the line's points that may stand for a word, and their elements' roles."""

    def add_flow(self, element: Element) -> None:
        """Add the content of the root or of an aside."""
        start, end = element.content_start, element.content_end
        self.chunks.append(Chunk(ChunkType.BLOCK, "", element.scope, start, start))
        self._add_content(element)
        self._end_line(Chunk(ChunkType.BLOCK, "", element.scope, end, end))

    def _add_content(self, parent: Element) -> None:
        for part in parent.content():
            if isinstance(part, Element):
                self._add_element(part, parent.scope)
            elif parent.scope.translate:
                self._add_text(*part, parent.scope)
            else:
                self._add_break(*part, parent.scope, parent.scope)
        parent.children.clear()  # The chunks take over their memory.

    def _add_element(self, element: Element, outside: Scope) -> None:
        inside = element.scope
        opening = element.start, element.content_start
        closing = element.content_end, element.end
        if not _is_read(element):
            self._add_whole(element, outside)
        elif element.role is Role.BLOCK or not (inside.translate and outside.translate):
            self._add_break(*opening, outside, inside)
            self._add_content(element)
            self._add_break(*closing, outside, outside)
        else:
            self._add(ChunkType.OPEN if element.closed else ChunkType.FIXED, "", inside, *opening)
            self._add_content(element)
            if element.closed:
                self._add(ChunkType.CLOSE, "", outside, *closing)

    def _add_whole(self, element: Element, scope: Scope) -> None:
        """Add an element whose content is not read."""
        role, span = element.role, (element.start, element.end)
        # What an empty element of XML is, is not known.
        belongs_to_word = element.name in _NOTES or (
            role is Role.OBJECT and scope.syntax is not XML
        )
        point = ChunkType.POINT if belongs_to_word else ChunkType.MARKER
        if role is Role.STRAY and scope.translate:
            self._add(ChunkType.FIXED, "", scope, *span)
        elif role is Role.BLOCK or not (element.intact and scope.translate):
            self._add_break(*span, scope, scope)
        elif role is Role.WORD and self.given:
            shown = decode(self.document[element.content_start : element.content_end])
            self._add(ChunkType.REFERENCE, " ".join(shown.split()), scope, *span)
        elif role is Role.HIDDEN or self.given:
            self._add(point, "", scope, *span)
        elif role is Role.WORD or (role is Role.INLINE and not element.scope.translate):
            self._add(ChunkType.EMBEDDED, EMBEDDED, scope, *span)
        else:
            self._add(point, "", scope, *span)
            self.maybe_words[self.line[-1]] = role

    def _add_text(self, start: int, end: int, scope: Scope) -> None:
        """Cut a text into plain runs, references, white space and `EMBEDDED` characters."""
        read = start
        for match in _special(scope.syntax).finditer(self.document, start, end):
            first, last = match.span()
            is_space, text = match.lastgroup == "space", EMBEDDED
            if match.lastgroup == "reference":
                reference = decode(match[0])
                text, length = decode_reference(reference, scope.syntax)
                last -= len(reference) - length
            kept_breaks = count_line_breaks(match[0]) if is_space and scope.keeps_lines else None
            if first == last or kept_breaks == 0:
                continue
            self._add_plain(read, first, scope)
            read = last
            if kept_breaks and kept_breaks > 1:
                self._add_break(first, last, scope, scope)
            elif is_space:
                self._add(ChunkType.SPACE, "\n" if kept_breaks else " ", scope, first, last)
            elif text != EMBEDDED:
                self._add(ChunkType.REFERENCE, text, scope, first, last)
            elif self.given:
                self._add(ChunkType.REFERENCE, decode(match[0]), scope, first, last)
            else:
                self._add(ChunkType.EMBEDDED, text, scope, first, last)
        self._add_plain(read, end, scope)

    def _add_plain(self, start: int, end: int, scope: Scope) -> None:
        """Add a run of words. A space at either end may yet collapse, so it is a chunk apart."""
        if start < end and self.document.startswith(b" ", start) and not scope.keeps_lines:
            self._add(ChunkType.SPACE, " ", scope, start, start := start + 1)
        ends_in_space = self.document.endswith(b" ", start, end) and not scope.keeps_lines
        if start < end - ends_in_space:
            self.text_bytes += end - start
            # A text that is certain to be too long is refused before it is decoded.
            if self.text_bytes > self.limits.characters * _MAX_BYTES_PER_CHARACTER:
                raise SizeError("text", self.limits.characters, "characters")
            self._add(ChunkType.TEXT, decode(self.document[start : end - ends_in_space]), scope)
        if ends_in_space:
            self._add(ChunkType.SPACE, " ", scope, end - 1, end)

    def _add(self, type: ChunkType, text: str, scope: Scope, start: int = 0, end: int = 0) -> None:
        if len(self.chunks) + len(self.line) > self.limits.chunks:
            raise SizeError("text", self.limits.chunks, "tags, references and lines")
        self.line.append(Chunk(type, text, scope, start, end))

    def _add_break(self, start: int, end: int, outside: Scope, after: Scope) -> None:
        type = ChunkType.BREAK if outside.syntax in MARKDOWN else ChunkType.BLOCK
        self._end_line(Chunk(type, "", after, start, end))

    def _end_line(self, line_end: Chunk) -> None:
        """Settle the line's spaces and points, now that their neighbours are known, and add it."""
        line, self.line = self.line, []
        settled: list[Chunk] = []
        before = ""
        for chunk, after in zip(line, _what_follows(line), strict=True):
            role = self.maybe_words.pop(chunk, None)
            follows_tag = chunk.type is ChunkType.OPEN and bool(settled) and not settled[-1].text
            if (follows_tag or role is Role.OBJECT) and _separates_labels(before, after):
                scope, at = settled[-1].scope, chunk.start
                type = ChunkType.BREAK if scope.syntax in MARKDOWN else ChunkType.BLOCK
                self._add_line(settled, Chunk(type, "", scope, at, at))
                settled, before = [], ""
            if chunk.type is ChunkType.SPACE and before[-1:] in ("", chunk.text):
                chunk.text = ""
            elif role and _is_a_word(role, before, after):
                chunk.type, chunk.text = ChunkType.EMBEDDED, EMBEDDED
            settled.append(chunk)
            before = (before + chunk.text[-_LOOKBACK:])[-_LOOKBACK:]
        self._add_line(settled, line_end)

    def _add_line(self, line: list[Chunk], line_end: Chunk) -> None:
        """Add a settled line. The white space at its ends becomes part of the markup around it."""
        previous = self.chunks[-1]
        last_text = next((chunk for chunk in reversed(line) if chunk.text), None)
        if not last_text and previous.type is line_end.type is ChunkType.BLOCK:
            previous.end, previous.scope = line_end.end, line_end.scope
            return
        if last_text:
            line_end.text = "\n"
            if last_text.type is ChunkType.SPACE:
                last_text.text = ""
        while line and line[-1].type is ChunkType.SPACE:
            line_end.start = line.pop().start
        if line and line[0].type is ChunkType.SPACE:
            previous.end = line.pop(0).end
        self.chunks += self._with_spaces_joined(line)
        self.chunks.append(line_end)

    def _with_spaces_joined(self, line: Iterable[Chunk]) -> Iterator[Chunk]:
        """Join each plain space that has not collapsed to the words beside it, to save memory."""

        def is_plain(chunk: Chunk) -> bool:
            if chunk.type is ChunkType.SPACE and chunk.text and chunk.end - chunk.start == 1:
                return self.document.startswith(b" ", chunk.start)
            return chunk.type is ChunkType.TEXT

        for plain, group in groupby(line, is_plain):
            run = [*group]
            text = "".join(chunk.text for chunk in run)
            yield from [Chunk(ChunkType.TEXT, text, run[0].scope)] if plain else run


def _is_read(element: Element) -> bool:
    """Return whether an element's content is looked into, and not taken as a whole."""
    return (
        element.role in (Role.BLOCK, Role.INLINE)
        and element.content_start < element.content_end
        and (element.scope.translate or element.has_prose)
    )


@cache
def _special(syntax: Syntax) -> re.Pattern[bytes]:
    """Return the pattern of all in a text that is not simply words with one space between them."""
    space = rb"(?P<space>[ \t\n\r\f]{2,}+|[\t\n\r\f])"
    reference = f"(?P<reference>{syntax.reference})".encode()
    return re.compile(b"|".join([space, reference, EMBEDDED.encode()]))


def _separates_labels(before: str, after: str) -> bool:
    """Return whether only tags separate two labels, as in `<b>Price</b><i>Total</i>`.

    An address is never taken for that, since it may be cut anywhere.
    """
    if not (before and after[:1].isupper() and (before[-1].islower() or before[-1] in ".!?:")):
        return False
    word = before.split()[-1]
    return len(word) < _LOOKBACK and not any(sign in word for sign in "/@#=_")


def _is_a_word(role: Role, before: str, after: str) -> bool:
    """Return whether an element without text stands for a word, and is not just beside one."""
    last, first, next_visible = before[-1:], after[:1], after.lstrip(" ")[:1]
    if last.isalnum() and first.isalnum():
        return role is Role.OBJECT
    if last.isalnum() or first.isalnum() or last in tuple(".,;:!?)”"):
        return False
    between_sentences = before.rstrip(" ")[-1:] in "\n.!?" and (
        next_visible.isupper() or next_visible in "\n"
    )
    return not between_sentences


def _what_follows(line: Sequence[Chunk]) -> list[str]:
    """Return, for each chunk, the next two characters that a reader sees on its line."""
    following, after = [], ""
    for chunk in reversed(line):
        following.append(after)
        after = (chunk.text[:2] + (after.lstrip(" ") if chunk.text == " " else after))[:2]
    return following[::-1]

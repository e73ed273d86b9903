"""Write chunks out as a document, and record where each character of their texts goes."""

import io
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from model.markup import syntax
from model.markup.chunks import Chunk, Chunked, ChunkType, encode, escaped, text_length
from model.markup.markdown.spelling import spell_markdown
from model.text.spans import Span


class Offsets:
    """Where each character of a plain text stands in its document, in code points."""

    def __init__(self, runs: "array[int]", document: bytes) -> None:
        """`runs` has four numbers for each chunk with text: its two spans, the second in bytes."""
        table = np.frombuffer(runs, dtype=np.intc).reshape(-1, 4)
        table = table[table[:, 0].argsort()]
        continuations = np.flatnonzero(np.frombuffer(document, dtype=np.uint8) & 0xC0 == 0x80)
        table[:, 2:] -= np.searchsorted(continuations, table[:, 2:]).astype(np.intc)
        self._plain_starts, self._plain_ends, self._starts, self._ends = (
            array("i", column.tobytes()) for column in table.T
        )

    def span(self, start: int, end: int) -> Span:
        """Return the document's span for a span of the plain text."""
        if start < end:
            return self._of_character(start)[0], self._of_character(end - 1)[1]
        at = self._of_character(start - 1)[1] if start else 0
        return at, at

    def _of_character(self, at: int) -> Span:
        run = bisect_right(self._plain_starts, at) - 1
        start, end, plain_start = self._starts[run], self._ends[run], self._plain_starts[run]
        if end - start != self._plain_ends[run] - plain_start:  # It is not written as it reads.
            return start, end
        return start + at - plain_start, start + at - plain_start + 1


class _Replacement(NamedTuple):
    """Chunks that are written in place of a span inside markup."""

    start: int
    end: int
    chunks: Sequence[Chunk]
    at: int = 0
    """Their offset in the plain text."""


class Writer:
    """Writes one translation of a document."""

    def __init__(
        self, source: Chunked, languages: tuple[str, str] | None = None, encoding: str = "utf-8"
    ) -> None:
        """`languages` are the source's and the target's, and `encoding` the file's in the end."""
        self._source, self._encoding = source, encoding
        self._output = io.BytesIO()
        self._runs = array("i")
        self._replacements = [*self._new_language_marks(*languages)] if languages else []

    def write(self, body: Iterable[Chunk], asides: Iterable[Chunk], asides_at: int = 0) -> bytes:
        """Return the document that the chunks make, as UTF-8. The body's are not held.

        `asides_at` is the length of the body's plain text, which only `offsets` needs.
        """
        chunks = [*asides]
        headings = [n for n, chunk in enumerate(chunks) if chunk.type is ChunkType.ASIDE]
        for first, last in pairwise([*headings, len(chunks)]):
            heading, aside = chunks[first], _quoted(chunks[first + 1 : last])
            self._replacements.append(_Replacement(heading.start, heading.end, aside, asides_at))
            asides_at += text_length(aside)
        self._replacements.sort(key=lambda replacement: (replacement.start, -replacement.end))
        self._write(body, 0, first_replacement=0)
        return self._output.getvalue()

    def offsets(self) -> Offsets:
        return Offsets(self._runs, self._output.getvalue())

    def _new_language_marks(self, source: str, target: str) -> Iterator[_Replacement]:
        scope = self._source.chunks[0].scope
        tag = [Chunk(ChunkType.FIXED, "", scope, spelling=encode(target))]
        for span, language in self._source.language_marks:
            if language in (None, source):
                yield _Replacement(*span, tag)

    def _write(self, chunks: Iterable[Chunk], at: int, first_replacement: int) -> None:
        """Write the body or a replacement. Only those from `first_replacement` can be inside it."""
        output = self._output
        for chunk in self._spell(chunks):
            start = output.tell()
            if chunk.spelling is not None:
                output.write(chunk.spelling)
            elif chunk.type is ChunkType.TEXT:
                output.write(encode(chunk.text))
            else:
                self._copy(chunk.start, chunk.end, first_replacement)
            if chunk.text:
                # A line's end stands where its markup begins, and does not cover it.
                end = start if chunk.type in (ChunkType.BLOCK, ChunkType.BREAK) else output.tell()
                self._runs.extend((at, at := at + len(chunk.text), start, end))

    def _copy(self, start: int, end: int, index: int) -> None:
        """Copy markup from the source, with the replacements that lie inside it."""
        document, replacements = memoryview(self._source.document), self._replacements
        while (index := bisect_left(replacements, (start,), index)) < len(replacements):
            replacement, index = replacements[index], index + 1
            if replacement.end > end:
                break
            self._output.write(document[start : replacement.start])
            self._write(replacement.chunks, replacement.at, index)
            start = replacement.end
        self._output.write(document[start:end])

    def _spell(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Yield the chunks with their new text escaped."""
        block_syntax = syntax.HTML
        for is_block, group in groupby(chunks, lambda chunk: chunk.type is ChunkType.BLOCK):
            paragraph = [*group]
            if is_block:
                block_syntax = paragraph[-1].scope.syntax
            if not _has_changed(paragraph):
                yield from paragraph
            elif block_syntax in syntax.MARKDOWN:
                yield from spell_markdown(paragraph, block_syntax, self._source)
            else:
                for chunk in paragraph:
                    yield from self._escape(chunk) if chunk.type is ChunkType.NEW else [chunk]

    def _escape(self, new: Chunk) -> Iterator[Chunk]:
        for chunk in escaped(new):
            if chunk.type is ChunkType.TEXT and chunk.scope.syntax is syntax.CDATA:
                yield chunk.spelled(encode("".join(map(self._in_cdata, chunk.text))))
            else:
                yield chunk

    def _in_cdata(self, character: str) -> str:
        """Spell a character in CDATA. One that the encoding lacks needs a reference, outside it."""
        if character.isascii() or character.encode(self._encoding, "ignore"):
            return character
        return f"]]>&#{ord(character)};<![CDATA["


def _has_changed(chunks: Iterable[Chunk]) -> bool:
    return any(chunk.type is ChunkType.NEW for chunk in chunks)


def _quoted(aside: Sequence[Chunk]) -> Sequence[Chunk]:
    """Put a bare value that has changed into double quotes, where all its text must be escaped."""
    scope = aside[0].scope
    if not (scope.syntax.needs_quotes and _has_changed(aside)):
        return aside
    quote = Chunk(ChunkType.FIXED, "", scope, spelling=b'"')
    inside = (Chunk(ChunkType.NEW, c.text, scope) if c.type is ChunkType.TEXT else c for c in aside)
    return [quote, *inside, quote]

"""Chunks: a document as a flat list of texts and of the markup between them.

A translation is the same chunks of markup in another order, with new texts between them.
"""

import enum
import sys
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import overload

import regex

from model.markup.tree import LanguageMark, Scope
from model.text.spans import Span


class ChunkType(enum.Enum):
    TEXT = enum.auto()
    """Text that is written as it reads."""
    NEW = enum.auto()
    """Text of a translation, which has yet to be escaped."""
    REFERENCE = enum.auto()
    """Text that is written in another way than it reads, such as `&amp;`."""
    SPACE = enum.auto()
    """White space, which reads as one space, as none, or as a line break if lines are kept."""
    OPEN = enum.auto()
    """The start tag of an inline element."""
    CLOSE = enum.auto()
    """Its end tag."""
    EMBEDDED = enum.auto()
    """What an `EMBEDDED` character stands for: it moves like a name, and is not translated."""
    POINT = enum.auto()
    """Markup that the model does not see and that belongs to a word, such as a footnote."""
    MARKER = enum.auto()
    """Likewise, but it may pair up with another in a way that we cannot see, as comments do."""
    FIXED = enum.auto()
    """A tag without a partner, which no other tag may pass."""
    BREAK = enum.auto()
    """Markup that ends a line of the plain text inside a paragraph of Markdown."""
    BLOCK = enum.auto()
    """All that stands between two paragraphs."""
    ASIDE = enum.auto()
    """The heading of an aside's chunks, which come after the body's. It has the aside's span."""


TEXTUAL = frozenset({ChunkType.TEXT, ChunkType.NEW, ChunkType.REFERENCE, ChunkType.SPACE})
LINE_ENDS = frozenset({ChunkType.BREAK, ChunkType.BLOCK, ChunkType.ASIDE})
_BR = regex.compile(rb"\s*+<br\b[^<>]*+>\s*+", regex.IGNORECASE)


@dataclass(slots=True, eq=False)
class Chunk:
    type: ChunkType
    text: str
    """What it adds to the plain text."""
    scope: Scope
    """What holds for a text that is written right after it."""
    start: int = 0
    end: int = 0
    """Its span in the document, from which it is copied. Plain text needs none."""
    spelling: bytes | None = None
    """What is written in place of that span, if anything."""

    def with_text(self, text: str) -> "Chunk":
        return Chunk(self.type, text, self.scope, self.start, self.end, self.spelling)

    def spelled(self, spelling: bytes) -> "Chunk":
        return Chunk(self.type, self.text, self.scope, self.start, self.end, spelling)


@dataclass(frozen=True, slots=True)
class LinkLabels:
    """What Markdown's reference links need in order to survive translation."""

    defined: frozenset[str] = frozenset()
    """The labels that the document defines, normalised."""
    implicit: Mapping[int, bytes] = field(default_factory=dict)
    """The label of each link whose text is its label, by the offset of its closing bracket."""


@dataclass(frozen=True, slots=True)
class Chunked:
    """A document that has been read."""

    document: bytes
    chunks: Sequence[Chunk]
    """They begin and end with a `BLOCK`, and so do those of each aside."""
    language_marks: Sequence[LanguageMark]
    labels: LinkLabels | None
    """None unless it is Markdown."""

    @property
    def is_markdown(self) -> bool:
        return self.labels is not None

    def has_line_break(self, chunk: Chunk) -> bool:
        find = self.document.find
        return find(b"\n", chunk.start, chunk.end) >= 0 or find(b"\r", chunk.start, chunk.end) >= 0

    def is_br(self, chunk: Chunk) -> bool:
        """Return whether a chunk is one `br`, with at most white space around it."""
        return bool(_BR.fullmatch(self.document, chunk.start, chunk.end))

    def can_move(self, reference: Chunk) -> bool:
        """Return whether a reference means the same before any letter, unlike `&copy`."""
        span = reference.start, reference.end
        return self.document.endswith(b";", *span) or not self.document.startswith(b"&", *span)


class PackedChunks(Sequence[Chunk]):
    """A document's chunks in a fraction of the memory, for a large file that waits to be merged."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        kinds: dict[tuple[ChunkType, Scope], int] = {}
        self._kind_numbers = array(
            "i", (kinds.setdefault((c.type, c.scope), len(kinds)) for c in chunks)
        )
        self._kinds = [*kinds]
        self._starts = array("i", (chunk.start for chunk in chunks))
        self._ends = array("i", (chunk.end for chunk in chunks))
        self._text = "".join(chunk.text for chunk in chunks)
        self._offsets = array("i", accumulate((len(chunk.text) for chunk in chunks), initial=0))

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, index: int) -> Chunk: ...
    @overload
    def __getitem__(self, index: slice) -> list[Chunk]: ...
    def __getitem__(self, index: int | slice) -> Chunk | list[Chunk]:
        chosen = range(len(self))[index]
        return self._unpack(chosen) if isinstance(chosen, int) else [*map(self._unpack, chosen)]

    def _unpack(self, index: int) -> Chunk:
        type, scope = self._kinds[self._kind_numbers[index]]
        text = self._text[self._offsets[index] : self._offsets[index + 1]]
        return Chunk(type, text, scope, self._starts[index], self._ends[index])


def body_length(chunks: Sequence[Chunk]) -> int:
    """Return how many of a document's chunks come before those of its asides."""
    return next((n for n, chunk in enumerate(chunks) if chunk.type is ChunkType.ASIDE), len(chunks))


def text_length(chunks: Iterable[Chunk]) -> int:
    return sum(len(chunk.text) for chunk in chunks)


def encode(text: str) -> bytes:
    """Return a text as UTF-8, even if it has half of a surrogate pair."""
    return text.encode(errors="surrogatepass")


def decode(data: bytes | bytearray) -> str:
    return data.decode(errors="surrogatepass")


def count_line_breaks(data: bytes | bytearray, span: Span = (0, sys.maxsize)) -> int:
    feeds, returns, both = (data.count(each, *span) for each in (b"\n", b"\r", b"\r\n"))
    return feeds + returns - both


def escaped(
    chunk: Chunk, special: regex.Pattern[str] | None = None, before: str = ""
) -> Iterator[Chunk]:
    """Cut a text into plain parts and the escapes of what is `special`, by default in its syntax.

    The pattern can look behind at `before`.
    """
    syntax, text, read = chunk.scope.syntax, before + chunk.text, len(before)
    for match in (special or syntax.special).finditer(text, read):
        if read < match.start():
            yield Chunk(ChunkType.TEXT, text[read : match.start()], chunk.scope)
        spelling = encode(syntax.escape(match[0]))
        yield Chunk(ChunkType.REFERENCE, match[0], chunk.scope, spelling=spelling)
        read = match.end()
    if read < len(text):
        yield Chunk(ChunkType.TEXT, text[read:], chunk.scope)

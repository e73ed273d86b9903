"""A tree laid out as plain text, with the markup that was taken from between its characters."""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from model.markup.tree import Element, Role, Span, Syntax, Text

OBJECT = "\ufffc"
"""Stands in the plain text for something that has a place in the sentence but is not translated."""


class Kind(enum.Enum):
    OPEN = enum.auto()
    CLOSE = enum.auto()
    ATOM = enum.auto()
    """What an `OBJECT` stands for."""
    POINT = enum.auto()
    """Complete in itself, and invisible to the model."""
    FIXED = enum.auto()
    """No other mark may pass it: a block's tag, or one that has no partner."""


@dataclass(frozen=True, slots=True)
class Mark:
    kind: Kind
    start: int
    end: int
    """In the document."""
    at: int
    """In the plain text."""
    in_cdata: bool
    """Whether the text after it is in a CDATA section."""


@dataclass(slots=True)
class Offsets:
    """Where each character of a plain text stands in its document."""

    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)

    def add(self, start: int, end: int) -> None:
        self.starts.append(start)
        self.ends.append(end)

    def add_run(self, start: int, end: int) -> None:
        """Characters that are written as themselves."""
        self.starts += range(start, end)
        self.ends += range(start + 1, end + 1)

    def span(self, start: int, end: int) -> Span:
        if start < end:
            return self.starts[start], self.ends[end - 1]
        at = self.ends[start - 1] if start else 0
        return at, at


@dataclass(frozen=True, slots=True)
class Layout:
    plain: str
    offsets: Offsets
    marks: list[Mark]
    references: dict[int, str]
    """The characters of the plain text that were written as references."""


class _Item(enum.Enum):
    """What a stretch of the document is, before its neighbours are known."""

    TEXT = enum.auto()
    REFERENCE = enum.auto()
    SPACE = enum.auto()
    BREAK = enum.auto()
    EMPTY = enum.auto()
    """An inline element without content."""
    FIGURE = enum.auto()
    """The same, but sure to part the words on either side."""


@dataclass(frozen=True, slots=True)
class _Piece:
    kind: Kind | _Item
    start: int
    end: int
    shows: str = ""
    in_cdata: bool = False


_REFERENCES = {
    Syntax.HTML: r"&(?:#[0-9]++|#[xX][0-9A-Fa-f]++|[A-Za-z][A-Za-z0-9]{0,31}+);?",
    Syntax.XML: r"&[^;]++;",
    Syntax.CDATA: r"(?!)",
}
_SPECIAL = {
    (syntax, keeps_lines): re.compile(
        f"(?P<reference>{reference})|{OBJECT}"
        + ("" if keeps_lines else r"|(?P<space>[ \t\n\r\f]+)")
    )
    for syntax, reference in _REFERENCES.items()
    for keeps_lines in (False, True)
}
_PREDEFINED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}

_CONTEXT = 64
"""Characters to look back over."""


def lay_out(root: Element, document: str) -> Layout:
    pieces: list[_Piece] = []
    _flatten(root, document, pieces)
    plain: list[str] = []
    offsets = Offsets()
    marks: list[Mark] = []
    references = {}

    def end_line(at: int) -> None:
        if plain and plain[-1] == " ":
            plain[-1] = "\n"
        elif plain and plain[-1] != "\n":
            plain.append("\n")
            offsets.add(at, at)

    for piece, after in zip(pieces, _what_follows(pieces), strict=True):
        kind = piece.kind
        if kind is _Item.TEXT:
            plain += piece.shows
            offsets.add_run(piece.start, piece.end)
        elif kind is _Item.REFERENCE:
            if len(piece.shows) == 1:
                references[len(plain)] = document[piece.start : piece.end].rstrip(";") + ";"
            for character in piece.shows:
                plain.append(character)
                offsets.add(piece.start, piece.end)
        elif kind is _Item.SPACE:
            if plain and plain[-1] not in " \n":
                plain.append(" ")
                offsets.add(piece.start, piece.end)
        else:
            crowded = kind is Kind.OPEN and bool(marks) and marks[-1].at == len(plain)
            if kind is _Item.BREAK or (
                (crowded or kind is _Item.FIGURE) and _starts_anew(plain, after)
            ):
                end_line(piece.start)
            if kind is _Item.BREAK:
                kind = Kind.FIXED
            elif isinstance(kind, _Item):
                before = "".join(plain[-_CONTEXT:])
                kind = Kind.ATOM if _is_a_word(kind, before, after) else Kind.POINT
            marks.append(Mark(kind, piece.start, piece.end, len(plain), piece.in_cdata))
            if kind is Kind.ATOM:
                plain.append(OBJECT)
                offsets.add(piece.start, piece.end)
    return Layout("".join(plain).rstrip(" \n"), offsets, marks, references)


def _starts_anew(plain: list[str], after: str) -> bool:
    """Whether tags alone part two labels, as in `<span>Price</span><span>Total</span>`.

    An address is never taken for that, since it may be cut anywhere.
    """
    if not (plain and after[:1].isupper() and (plain[-1].islower() or plain[-1] in ".!?:")):
        return False
    word = "".join(plain[-_CONTEXT:]).split()[-1]
    return len(word) < _CONTEXT and not any(sign in word for sign in "/@#=_")


def _is_a_word(kind: _Item, before: str, after: str) -> bool:
    """Whether an element without text stands for a word, or just clings to one."""
    last, first, opener = before[-1:], after[:1], after.lstrip(" ")[:1]
    if last.isalnum() and first.isalnum():
        return kind is _Item.FIGURE
    if last.isalnum() or first.isalnum() or last in tuple(".,;:!?)”"):
        return False
    between_sentences = before.rstrip(" ")[-1:] in "\n.!?" and (opener.isupper() or opener in "\n")
    return not between_sentences


def _what_follows(pieces: list[_Piece]) -> list[str]:
    """For each piece, the next two characters that a reader sees."""
    following, after = [], ""
    for piece in reversed(pieces):
        following.append(after)
        after = (piece.shows + (after.lstrip(" ") if piece.shows == " " else after))[:2]
    return following[::-1]


def _flatten(parent: Element, document: str, pieces: list[_Piece]) -> None:
    for child in parent.children:
        if isinstance(child, Text):
            if parent.translate:
                pieces += _read_text(child, document, parent.keeps_lines)
            continue
        if whole := _as_a_whole(child):
            if not parent.translate:  # No sentence may form around what is kept.
                whole = _Item.BREAK
            shows = {_Item.BREAK: "\n", Kind.ATOM: OBJECT}.get(whole, "")
            pieces.append(_Piece(whole, child.opening[0], child.end, shows))
            continue
        closing = child.closing or (child.end, child.end)
        first = child.children[0]
        in_cdata = isinstance(first, Text) and first.syntax is Syntax.CDATA
        if child.role is Role.BLOCK or not (child.translate and parent.translate):
            tags = [_Piece(_Item.BREAK, *child.opening, "\n"), _Piece(_Item.BREAK, *closing, "\n")]
        else:
            kinds = (Kind.OPEN, Kind.CLOSE) if child.closing else (Kind.FIXED, Kind.FIXED)
            tags = [_Piece(kinds[0], *child.opening, "", in_cdata), _Piece(kinds[1], *closing)]
        pieces.append(tags[0])
        _flatten(child, document, pieces)
        if child.closing or tags[1].shows:
            pieces.append(tags[1])


def _as_a_whole(element: Element) -> Kind | _Item | None:
    """What an element is to the sentence around it, unless we have to look inside."""
    role = element.role
    if role is Role.STRAY:
        return Kind.FIXED
    kept = not (element.translate or element.has_prose)
    if role in (Role.BLOCK, Role.INLINE) and element.children and not kept:
        return None
    if role is Role.BLOCK or not element.intact:
        return _Item.BREAK
    if role is Role.HIDDEN:
        return Kind.POINT
    if role is Role.OBJECT:
        return _Item.FIGURE
    return Kind.ATOM if kept else _Item.EMPTY


def _read_text(text: Text, document: str, keeps_lines: bool) -> Iterator[_Piece]:
    read = text.start
    for match in _SPECIAL[text.syntax, keeps_lines].finditer(document, text.start, text.end):
        start, end = match.span()
        shows = match[0]
        if match.lastgroup == "reference":
            shows, length = _decode(shows, text.syntax)
            end = start + length
        if start == end:
            continue
        if read < start:
            yield _Piece(_Item.TEXT, read, start, document[read:start])
        if match.lastgroup == "space":
            yield _Piece(_Item.SPACE, start, end, " ")
        elif shows == OBJECT:
            yield _Piece(Kind.ATOM, start, end, OBJECT, text.syntax is Syntax.CDATA)
        else:
            yield _Piece(_Item.REFERENCE, start, end, shows)
        read = end
    if read < text.end:
        yield _Piece(_Item.TEXT, read, text.end, document[read : text.end])


def _decode(reference: str, syntax: Syntax) -> tuple[str, int]:
    """What it stands for, and how much of it is the reference: in HTML, `&copy2031` is `©2031`."""
    if syntax is Syntax.XML:
        if not reference.startswith("&#"):
            return _PREDEFINED.get(reference, OBJECT), len(reference)
        digits = reference[2:-1].lstrip("x0")
        return chr(int(digits, 16 if "x" in reference else 10)), len(reference)
    from turbohtml import unescape  # Only now, so that training needs no HTML parser.

    decoded = unescape(reference)
    if decoded == reference:
        return "", 0
    if len(decoded) > 1 and decoded[1:].isascii() and reference.endswith(decoded[1:]):
        return decoded[0], len(reference) - len(decoded) + 1
    return decoded or "\ufffd", len(reference)

"""Lay a tree out as plain text, and list the markup that stood between its characters."""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from model.markup.tree import Element, Role, Syntax, Text
from model.text.spans import EMBEDDED, Span


class TagType(enum.Enum):
    OPEN = enum.auto()
    """The start tag of an inline element."""
    CLOSE = enum.auto()
    """Its end tag."""
    EMBEDDED = enum.auto()
    """What an `EMBEDDED` character stands for: it moves like a name, and is not translated."""
    POINT = enum.auto()
    """Markup that needs no partner and that the model does not see, such as a comment."""
    FIXED = enum.auto()
    """Markup that no other tag may pass: a block's tag, or one that has no partner."""


@dataclass(frozen=True, slots=True)
class Tag:
    """A stretch of markup that is taken out of the text: a tag, a comment or a kept element."""

    type: TagType
    start: int
    end: int
    """Its span in the document."""
    at: int
    """Its offset in the plain text."""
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
        """Add the characters from `start` to `end`, each of which is written as itself."""
        self.starts += range(start, end)
        self.ends += range(start + 1, end + 1)

    def span(self, start: int, end: int) -> Span:
        """Return the document's span for a span of the plain text."""
        if start < end:
            return self.starts[start], self.ends[end - 1]
        at = self.ends[start - 1] if start else 0
        return at, at


@dataclass(frozen=True, slots=True)
class PlainText:
    """What the model reads of a document, with all that is needed to put the markup back."""

    plain: str
    offsets: Offsets
    tags: list[Tag]
    references: dict[int, str]
    """The spelling of each character that was written as a reference, by its plain offset."""


class _Content(enum.Enum):
    """What a stretch of the document is, if it is text or if its type depends on its neighbours."""

    TEXT = enum.auto()
    REFERENCE = enum.auto()
    SPACE = enum.auto()
    BREAK = enum.auto()
    """Markup that ends a sentence."""
    EMPTY = enum.auto()
    """An inline element without content."""
    FIGURE = enum.auto()
    """An element without text that separates the words on either side, such as an image."""


@dataclass(frozen=True, slots=True)
class _Item:
    """A stretch of the document, in a flat list of them."""

    type: TagType | _Content
    start: int
    end: int
    visible: str = ""
    """What a reader sees of it."""
    in_cdata: bool = False


_REFERENCES = {
    Syntax.HTML: r"&(?:#[0-9]++|#[xX][0-9A-Fa-f]++|[A-Za-z][A-Za-z0-9]{0,31}+);?",
    Syntax.XML: r"&[^;]++;",
    Syntax.CDATA: r"(?!)",
}
_SPECIAL = {
    (syntax, keeps_lines): re.compile(
        f"(?P<reference>{reference})|{EMBEDDED}"
        + ("" if keeps_lines else r"|(?P<space>[ \t\n\r\f]+)")
    )
    for syntax, reference in _REFERENCES.items()
    for keeps_lines in (False, True)
}
_PREDEFINED = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}

_LOOKBACK = 64
"""How many characters before a tag are looked at. It bounds the work for each tag."""


def lay_out(root: Element, document: str) -> PlainText:
    """Return a tree's plain text, with a line for each block and white space collapsed."""
    items: list[_Item] = []
    _flatten(root, document, items)
    plain: list[str] = []
    offsets = Offsets()
    tags: list[Tag] = []
    references = {}

    def end_line(at: int) -> None:
        if plain and plain[-1] == " ":
            plain[-1] = "\n"
        elif plain and plain[-1] != "\n":
            plain.append("\n")
            offsets.add(at, at)

    for item, after in zip(items, _what_follows(items), strict=True):
        what = item.type
        if what is _Content.TEXT:
            plain += item.visible
            offsets.add_run(item.start, item.end)
        elif what is _Content.REFERENCE:
            if len(item.visible) == 1:
                references[len(plain)] = document[item.start : item.end].rstrip(";") + ";"
            for character in item.visible:
                plain.append(character)
                offsets.add(item.start, item.end)
        elif what is _Content.SPACE:
            if plain and plain[-1] not in " \n":
                plain.append(" ")
                offsets.add(item.start, item.end)
        else:
            follows_tag = what is TagType.OPEN and bool(tags) and tags[-1].at == len(plain)
            if what is _Content.BREAK or (
                (follows_tag or what is _Content.FIGURE) and _separates_labels(plain, after)
            ):
                end_line(item.start)
            if what is _Content.BREAK:
                what = TagType.FIXED
            elif isinstance(what, _Content):
                before = "".join(plain[-_LOOKBACK:])
                what = TagType.EMBEDDED if _is_a_word(what, before, after) else TagType.POINT
            tags.append(Tag(what, item.start, item.end, len(plain), item.in_cdata))
            if what is TagType.EMBEDDED:
                plain.append(EMBEDDED)
                offsets.add(item.start, item.end)
    return PlainText("".join(plain).rstrip(" \n"), offsets, tags, references)


def _separates_labels(plain: list[str], after: str) -> bool:
    """Return whether only tags separate two labels, as in `<b>Price</b><i>Total</i>`.

    An address is never taken for that, since it may be cut anywhere.
    """
    if not (plain and after[:1].isupper() and (plain[-1].islower() or plain[-1] in ".!?:")):
        return False
    word = "".join(plain[-_LOOKBACK:]).split()[-1]
    return len(word) < _LOOKBACK and not any(sign in word for sign in "/@#=_")


def _is_a_word(what: _Content, before: str, after: str) -> bool:
    """Return whether an element without text stands for a word, and is not just beside one."""
    last, first, next_visible = before[-1:], after[:1], after.lstrip(" ")[:1]
    if last.isalnum() and first.isalnum():
        return what is _Content.FIGURE
    if last.isalnum() or first.isalnum() or last in tuple(".,;:!?)”"):
        return False
    between_sentences = before.rstrip(" ")[-1:] in "\n.!?" and (
        next_visible.isupper() or next_visible in "\n"
    )
    return not between_sentences


def _what_follows(items: list[_Item]) -> list[str]:
    """Return, for each item, the next two characters that a reader sees."""
    following, after = [], ""
    for item in reversed(items):
        following.append(after)
        after = (item.visible + (after.lstrip(" ") if item.visible == " " else after))[:2]
    return following[::-1]


def _flatten(parent: Element, document: str, items: list[_Item]) -> None:
    """Append the items for an element's content, in document order."""
    for child in parent.children:
        if isinstance(child, Text):
            if parent.translate:
                items += _read_text(child, document, parent.keeps_lines)
            continue
        if whole := _as_a_whole(child):
            if not parent.translate:  # No sentence may form around what is kept.
                whole = _Content.BREAK
            visible = {_Content.BREAK: "\n", TagType.EMBEDDED: EMBEDDED}.get(whole, "")
            items.append(_Item(whole, child.opening[0], child.end, visible))
            continue
        closing = child.closing or (child.end, child.end)
        first = child.children[0]
        in_cdata = isinstance(first, Text) and first.syntax is Syntax.CDATA
        if child.role is Role.BLOCK or not (child.translate and parent.translate):
            items.append(_Item(_Content.BREAK, *child.opening, "\n"))
            _flatten(child, document, items)
            items.append(_Item(_Content.BREAK, *closing, "\n"))
        else:
            opens = TagType.OPEN if child.closing else TagType.FIXED
            items.append(_Item(opens, *child.opening, "", in_cdata))
            _flatten(child, document, items)
            if child.closing:
                items.append(_Item(TagType.CLOSE, *child.closing))


def _as_a_whole(element: Element) -> TagType | _Content | None:
    """Return what an element is to the sentence around it, or None if its content is read."""
    role = element.role
    if role is Role.STRAY:
        return TagType.FIXED
    kept = not (element.translate or element.has_prose)
    if role in (Role.BLOCK, Role.INLINE) and element.children and not kept:
        return None
    if role is Role.BLOCK or not element.intact:
        return _Content.BREAK
    if role is Role.HIDDEN:
        return TagType.POINT
    if role is Role.OBJECT:
        return _Content.FIGURE
    return TagType.EMBEDDED if kept else _Content.EMPTY


def _read_text(text: Text, document: str, keeps_lines: bool) -> Iterator[_Item]:
    """Split a text node into plain runs, references, white space and `EMBEDDED` characters."""
    read = text.start
    for match in _SPECIAL[text.syntax, keeps_lines].finditer(document, text.start, text.end):
        start, end = match.span()
        visible = match[0]
        if match.lastgroup == "reference":
            visible, length = _decode(visible, text.syntax)
            end = start + length
        if start == end:
            continue
        if read < start:
            yield _Item(_Content.TEXT, read, start, document[read:start])
        if match.lastgroup == "space":
            yield _Item(_Content.SPACE, start, end, " ")
        elif visible == EMBEDDED:
            yield _Item(TagType.EMBEDDED, start, end, EMBEDDED, text.syntax is Syntax.CDATA)
        else:
            yield _Item(_Content.REFERENCE, start, end, visible)
        read = end
    if read < text.end:
        yield _Item(_Content.TEXT, read, text.end, document[read : text.end])


def _decode(reference: str, syntax: Syntax) -> tuple[str, int]:
    """Return the text that a reference stands for, and how many characters the reference has.

    In HTML it may end early: `&copy2031` is `©2031`. The length is 0 if it is no reference.
    """
    if syntax is Syntax.XML:
        if not reference.startswith("&#"):
            return _PREDEFINED.get(reference, EMBEDDED), len(reference)
        digits = reference[2:-1].lstrip("x0")
        return chr(int(digits, 16 if "x" in reference else 10)), len(reference)
    from turbohtml import unescape  # Imported late, so that training needs no HTML parser.

    decoded = unescape(reference)
    if decoded == reference:
        return "", 0
    if len(decoded) > 1 and decoded[1:].isascii() and reference.endswith(decoded[1:]):
        return decoded[0], len(reference) - len(decoded) + 1
    return decoded or "\ufffd", len(reference)

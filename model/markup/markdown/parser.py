"""Find the stretches of Markdown that hold text, and the inline markup in them, by pyromark."""

import enum
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from model.markup import syntax
from model.markup.syntax import Syntax
from model.text.spans import Span

if TYPE_CHECKING:
    from pyromark import Options
    from pyromark.event import BrokenLink, Range

PICTURE = re.compile(rb"(,[A-Za-z0-9+/])[A-Za-z0-9+/]{64,}+")
"""The data in an address such as `data:image/png;base64,…`. Its group can stand for it all."""
LATER_PREFIX = re.compile(rb"(?<=[\r\n])[ \t>]++")
"""What quotes and lists put before each of their later lines."""
_MISLEADING = re.compile(
    rb"[\xf0-\xf4]... | \xed[\xa0-\xbf]. | (?<=[^\s$]) \$ (?=\d) | \r (?!\n)",
    re.VERBOSE | re.DOTALL,
)
"""What the parser is shown a stand-in for.

An emoji would make the string that it takes twice as large, and half of a surrogate pair is not
allowed in it. The dollar sign in `$5 to US$9` would end a formula. A lone return ends no fence.
"""
_STAND_INS = {b"$": b"%", b"\r": b"\n", b"\xed": "€".encode()}
_EMOJI_STAND_IN = "§§".encode()
"""Each has as many bytes as what it stands for, which is known by its first."""
_INLINE_TAGS = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")


class MarkType(enum.Enum):
    OPEN = enum.auto()
    """What begins emphasis or a link."""
    IMAGE = enum.auto()
    """What begins an image."""
    CLOSE = enum.auto()
    WORD = enum.auto()
    """Code, a formula, or an address in angle brackets."""
    FOOTNOTE = enum.auto()
    HTML = enum.auto()
    BREAK = enum.auto()
    """A hard line break, with the next line's prefix."""
    WRAP = enum.auto()
    """A soft one."""


@dataclass(slots=True)
class Mark:
    type: MarkType
    start: int
    end: int
    is_label: bool = False
    """Whether it closes a link whose text is also its label."""
    has_title: bool = False
    """Whether it closes a link and has the link's title in it."""


@dataclass(slots=True)
class Block:
    """The text of a paragraph, a heading or a cell, or a block of HTML."""

    syntax: Syntax
    start: int
    end: int
    marks: list[Mark] = field(default_factory=list)


def normalise_label(label: str) -> str:
    return " ".join(label.split()).casefold()


def read_definitions(document: bytes, start: int) -> Iterator[tuple[str, Span, bool]]:
    """Yield each link definition's normalised label, its span, and whether it has a title."""
    import pyromark  # Imported late, so that training needs no Markdown parser.

    text, locate = _shown(document, start)
    definitions = pyromark.reference_definitions(text, options=_options(is_whole=True))
    for label, definition in definitions.items():
        yield normalise_label(label), locate(definition["span"]), bool(definition["title"])


def read_blocks(
    document: bytes, start: int = 0, labels: Collection[str] | None = None
) -> Iterator[Block]:
    """Yield the blocks after `start`. A part of a document comes with the `labels` of the whole."""
    import pyromark  # Imported late, so that training needs no Markdown parser.

    def resolve(link: "BrokenLink") -> tuple[str, str] | None:
        return ("", "") if normalise_label(link["reference"]) in (labels or ()) else None

    text, locate = _shown(document, start)
    options = _options(is_whole=labels is None)
    events = pyromark.events_with_range(text, options=options, broken_link_callback=resolve)
    del text  # The parser has a copy.
    reader = _BlockReader(document)
    for event, where in events:
        if block := reader.read(event, *locate(where)):
            yield block


def _options(is_whole: bool) -> "Options":
    from pyromark import Options

    # In the older syntax a footnote needs no definition, and a part of a document has none.
    options = Options.ENABLE_FOOTNOTES if is_whole else Options.ENABLE_OLD_FOOTNOTES
    options |= Options.ENABLE_TABLES | Options.ENABLE_TASKLISTS | Options.ENABLE_STRIKETHROUGH
    return options | Options.ENABLE_GFM | Options.ENABLE_MATH


def _shown(document: bytes, start: int) -> tuple[str, Callable[["Range"], Span]]:
    """Return what the parser is shown, and the function that finds its ranges in the document.

    The bulk of each picture is left out, since the text is copied several times on its way.
    """
    shown, cuts, shifts = bytearray(), [], [start]
    for picture in PICTURE.finditer(document, start):
        shown += document[start : picture.end(1)]
        start = picture.end()
        cuts.append(len(shown))
        shifts.append(start - len(shown))
    shown += memoryview(document)[start:]
    for match in _MISLEADING.finditer(shown):  # No length changes, so the search is not upset.
        shown[slice(*match.span())] = _STAND_INS.get(bytes(match[0][:1]), _EMOJI_STAND_IN)

    def locate(where: "Range") -> Span:
        first, last = where["start"], where["end"]
        return first + shifts[bisect_right(cuts, first)], last + shifts[bisect_right(cuts, last)]

    return shown.decode(), locate


def _name_and_value(event: Any) -> tuple[str, Any]:
    """Return the two parts of an event or a tag, which is a name or a dictionary with one item."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


class _BlockReader:
    """Gathers inline events into blocks. The items of a tight list have no paragraph to do it."""

    def __init__(self, document: bytes) -> None:
        self.document = document
        self.block: Block | None = None
        self.syntax: Syntax | None = syntax.PARAGRAPH
        """That of the text to come, or None in a block of code."""
        self.links: list[dict[str, str]] = []
        """The links and images that are open."""

    def read(self, event: Any, start: int, end: int) -> Block | None:
        """Take an event, and return the block that it ends, if any."""
        name, value = _name_and_value(event)
        if name in ("Start", "End"):
            tag, details = _name_and_value(value)
            if tag not in _INLINE_TAGS:
                self.syntax = (
                    self._syntax_in(tag, start, end) if name == "Start" else syntax.PARAGRAPH
                )
                block, self.block = self.block, None
                return block
            if name == "Start":
                self._open(tag, details, start, end)
            else:
                self._close(tag, start, end)
        elif name == "Rule":
            block, self.block = self.block, None
            return block
        elif name == "Html":
            if self.block:  # The prefix of the line, and the return that the parser leaves out.
                self.block.marks.append(Mark(MarkType.WRAP, self.block.end, start))
            self._extend(start, end)
        elif self.syntax in syntax.MARKDOWN and name != "TaskListMarker":
            self._add_leaf(name, start, end)
        return None

    def _syntax_in(self, tag: str, start: int, end: int) -> Syntax | None:
        if tag == "Heading":  # One that is underlined is written as a paragraph is.
            has_lines = len(self.document[start:end].splitlines()) > 1
            return syntax.PARAGRAPH if has_lines else syntax.HEADING
        others = {"CodeBlock": None, "HtmlBlock": syntax.HTML, "TableCell": syntax.CELL}
        return others.get(tag, syntax.PARAGRAPH)

    def _add_leaf(self, name: str, start: int, end: int) -> None:
        if name == "Text":
            is_escaped = not self.block and self.document.endswith(b"\\", 0, start)
            self._extend(start - is_escaped, end)
            return
        types = {
            "FootnoteReference": MarkType.FOOTNOTE,
            "InlineHtml": MarkType.HTML,
            "HardBreak": MarkType.BREAK,
            "SoftBreak": MarkType.WRAP,
        }
        self._add(Mark(types.get(name, MarkType.WORD), start, end))

    def _open(self, tag: str, details: dict[str, str], start: int, end: int) -> None:
        if tag in ("Link", "Image"):
            self.links.append(details)
            if details["link_type"] in ("Autolink", "Email"):
                self._add(Mark(MarkType.WORD, start, end))
                return
        type = MarkType.IMAGE if tag == "Image" else MarkType.OPEN
        self._add(Mark(type, start, start + self._delimiter_length(tag, start)))

    def _close(self, tag: str, start: int, end: int) -> None:
        if tag not in ("Link", "Image"):
            self._add(Mark(MarkType.CLOSE, end - self._delimiter_length(tag, start), end))
            return
        link = self.links.pop()
        type = link["link_type"].removesuffix("Unknown")
        if type in ("Autolink", "Email"):
            return
        assert self.block, "the link is in it"
        if type == "Collapsed" and self.document.startswith(b"[]", end):
            end += len("[]")
        bracket = self.document.index(b"]", self.block.end)
        is_label = type in ("Collapsed", "Shortcut")
        self._add(
            Mark(MarkType.CLOSE, bracket, end, is_label, type == "Inline" and link["title"] != "")
        )

    def _delimiter_length(self, tag: str, start: int) -> int:
        is_double = tag == "Strikethrough" and self.document.startswith(b"~~", start)
        return 2 if is_double or tag in ("Strong", "Image") else 1

    def _add(self, mark: Mark) -> None:
        self._extend(mark.start, mark.end).marks.append(mark)

    def _extend(self, start: int, end: int) -> Block:
        """Add a stretch to the block. A line break just before it takes its line's prefix."""
        assert self.syntax
        block = self.block = self.block or Block(self.syntax, start, start)
        last = block.marks[-1] if block.marks else None
        if last and last.type in (MarkType.BREAK, MarkType.WRAP) and last.end == block.end:
            prefix = LATER_PREFIX.match(self.document, last.end, start)
            last.end = prefix.end() if prefix else last.end
        block.end = max(block.end, end)
        return block

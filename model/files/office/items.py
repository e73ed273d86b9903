"""A paragraph's content as a flat list of items, which is the same for every office format."""

import enum
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from model.text.spans import Span

Xml = tuple[Span, ...]
"""Markup, given as the byte ranges of the XML part that it is copied from."""


class Kind(enum.Enum):
    """What an item is to the sentence around it."""

    TEXT = enum.auto()
    OBJECT = enum.auto()
    """Something visible that is not translated, such as a picture or a field. It may be a word."""
    POINT = enum.auto()
    """Something that stays beside its word, such as a footnote's mark or deleted text."""
    BREAK = enum.auto()
    """Something that ends a sentence and never moves, such as a tab."""
    LINE_BREAK = enum.auto()
    """A line break, which may stand within a sentence."""
    OPEN = enum.auto()
    """The start of an element around runs, such as a link."""
    CLOSE = enum.auto()
    RANGE_START = enum.auto()
    """A mark that begins a range, such as a bookmark's. Unlike elements, ranges may overlap."""
    RANGE_END = enum.auto()


class Typeface(enum.IntEnum):
    """How strongly some formatting says that its text is code."""

    PROSE = enum.auto()
    MONOSPACE = enum.auto()
    CODE = enum.auto()


@dataclass(frozen=True, slots=True)
class Formatting:
    """A run's formatting, and the markup that goes around a text to give it that."""

    key: Hashable
    """Equal for runs that look alike. Editors split runs for spell checks and revisions too."""
    opening: Xml = ()
    closing: Xml = ()
    typeface: Typeface = Typeface.PROSE
    superscript: bool = False


UNFORMATTED = Formatting(())


@dataclass(slots=True)
class Item:
    """A text, or some markup, or a group of items that move as one."""

    kind: Kind
    xml: Xml = ()
    pair: Hashable = None
    """What the start and the end of one element or range have in common."""
    text: str = ""
    formatting: Formatting = UNFORMATTED
    members: tuple["Item", ...] = ()

    @classmethod
    def of_text(cls, text: str, formatting: Formatting, kind: Kind = Kind.TEXT) -> "Item":
        return cls(kind, text=text, formatting=formatting)

    @classmethod
    def group(cls, kind: Kind, members: Iterable["Item"], pair: Hashable = None) -> "Item":
        return cls(kind, pair=pair, members=tuple(members))

"""The tree that the HTML and XML readers build: elements and texts, as offsets."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field

from model.errors import SizeError
from model.text.spans import Span

MAX_DEPTH = 200
"""Set by judgement. It keeps the recursion over a tree well within Python's limit."""

CDATA = "#cdata"
"""The name of the element that stands for a CDATA section."""

_CODE = frozenset({"code", "kbd", "listing", "math", "pre", "samp", "tt", "var"})
_PROGRAMS = frozenset({"script", "style"})


@dataclass(frozen=True)
class TagRules:
    """The caller's rules for elements, by name. They override what the readers would assume."""

    ignore: frozenset[str] = frozenset()
    """Elements whose content is not translated."""
    splitting: frozenset[str] = frozenset()
    """Elements whose tags end a sentence."""
    non_splitting: frozenset[str] = frozenset()
    """Elements whose tags do not end one."""


class Role(enum.Enum):
    """What an element is to the sentence around it."""

    BLOCK = enum.auto()
    """Its tags end a sentence."""
    INLINE = enum.auto()
    OBJECT = enum.auto()
    """Something visible that is not prose, such as an image. It may stand for a word."""
    HIDDEN = enum.auto()
    """Something invisible, such as a comment."""
    STRAY = enum.auto()
    """An end tag that is misnested, or that has no start tag."""


class Syntax(enum.Enum):
    """How the characters of a text are written."""

    HTML = enum.auto()
    XML = enum.auto()
    CDATA = enum.auto()


@dataclass(slots=True)
class Text:
    start: int
    end: int
    syntax: Syntax
    blank: bool
    """Whether it is all white space."""

    @classmethod
    def of(cls, document: str, start: int, end: int, syntax: Syntax) -> "Text":
        return cls(start, end, syntax, not document[start:end].strip())


@dataclass(slots=True, eq=False)
class Element:
    name: str
    role: Role
    opening: Span
    """The span of its start tag."""
    end: int
    closing: Span | None = None
    """The span of its end tag, or None if it needs one and has none."""
    children: list["Element | Text"] = field(default_factory=list)
    depth: int = 0
    translate: bool = True
    sealed: bool = False
    """Whether nothing in it is translated, whatever its descendants ask for."""
    keeps_lines: bool = False
    """Whether its line breaks mean something, and are not just the wrapping of the source."""
    has_prose: bool = False
    """Whether any text in it is to be translated."""
    intact: bool = True
    """Whether it and all in it are properly closed, so that it means the same wherever it goes."""

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    @property
    def has_own_text(self) -> bool:
        return any(isinstance(child, Text) and not child.blank for child in self.children)

    def open(
        self, name: str, role: Role, tag: Span, attributes: Mapping[str, str], rules: TagRules
    ) -> "Element":
        """Add and return a child element, and decide whether its content is translated."""
        if self.depth >= MAX_DEPTH:
            raise SizeError("text", MAX_DEPTH, "levels of markup")
        child = Element(name, role, tag, tag[1], depth=self.depth + 1, keeps_lines=self.keeps_lines)
        asked = attributes.get("translate", attributes.get("its:translate", "inherit")).lower()
        child.sealed = self.sealed or name in rules.ignore or name in _PROGRAMS
        if child.sealed or asked == "no" or "notranslate" in attributes.get("class", "").split():
            child.translate = False
        elif asked not in ("yes", ""):
            child.translate = self.translate and name not in _CODE
        self.children.append(child)
        return child

    def open_cdata(self, marker: Span) -> "Element":
        child = Element(CDATA, Role.INLINE, marker, marker[1], depth=self.depth)
        child.translate, child.sealed = self.translate, self.sealed
        self.children.append(child)
        return child

    def close(self, at: int, tag: Span | None) -> None:
        """End the element with `tag`, or without one just before `at`."""
        self.closing, self.end = tag, tag[1] if tag else at
        elements = self.elements
        self.intact = tag is not None and all(child.intact for child in elements)
        self.has_prose = (self.translate and self.has_own_text) or any(
            child.has_prose for child in elements
        )

    def add(self, role: Role, start: int, end: int) -> None:
        """Add a child that is all markup, such as a comment or a stray end tag."""
        intact = role in (Role.HIDDEN, Role.OBJECT)
        self.children.append(Element("", role, (start, end), end, (end, end), intact=intact))

"""The tree that the readers build: elements as offsets, with text wherever no element is."""

import enum
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from model.errors import SizeError
from model.languages import language_of
from model.markup.attributes import Attributes, value_of
from model.markup.syntax import HTML, Syntax
from model.text.spans import Span

MAX_DEPTH = 200
"""Set by judgement. It keeps the recursion over a tree well within Python's limit."""

_CODE_BLOCKS = frozenset({"listing", "math", "pre"})
_CODE = _CODE_BLOCKS | {"code", "kbd", "samp", "tt", "var"}
_PROGRAMS = frozenset({"script", "style"})
_WHOLE_PAGE = frozenset({"body", "html"})
"""Their `lang` is often a template's, whatever the page says, so it keeps nothing untranslated."""
_LANGUAGE_TAG = re.compile(r"(?!und|mul)[a-z]{2,3}(?:[-_]\w+)*")
_BLANK = re.compile(rb"(?:\s++|\xc2\xa0|\xef\xbb\xbf)*+")
"""White space, no-break spaces and byte-order marks."""
_NO_ATTRIBUTES: Attributes = {}


@dataclass(frozen=True)
class TagRules:
    """The caller's rules for reading markup. They override what the readers would assume."""

    ignore: frozenset[str] = frozenset()
    """Elements whose content is not translated."""
    splitting: frozenset[str] = frozenset()
    """Elements whose tags end a sentence."""
    non_splitting: frozenset[str] = frozenset()
    """Elements whose tags do not end one."""
    lenient: bool = False
    """Whether XML that is not well-formed is read as far as it makes sense, and not refused."""
    keeps_lines: bool = True
    """Whether a line break ends a sentence in XML's CDATA, and outside all its elements."""


class SizeLimits(NamedTuple):
    """How much a document may hold. A request needs no such limits, since its length has one."""

    characters: int = sys.maxsize
    elements: int = sys.maxsize
    """With comments and visible attributes. Each takes about 300 bytes while it is read."""
    chunks: int = sys.maxsize
    """Texts, inline tags, references and line breaks. Each takes about 150 bytes."""
    signs: int = sys.maxsize
    """Markdown's line breaks and signs of markup. Its parser takes about 100 bytes for each."""


NO_LIMITS = SizeLimits()


class Role(enum.Enum):
    """What an element is to the sentence around it."""

    BLOCK = enum.auto()
    """Its tags end a sentence."""
    INLINE = enum.auto()
    WORD = enum.auto()
    """Something that is never translated and always stands for a word, such as a variable."""
    OBJECT = enum.auto()
    """Something visible that is not prose, such as an image. It may stand for a word."""
    HIDDEN = enum.auto()
    """Something invisible, such as a comment."""
    STRAY = enum.auto()
    """An end tag that is misnested, or that has no start tag."""


class Scope(NamedTuple):
    """What holds for an element's content. Most elements share their parent's."""

    syntax: Syntax = HTML
    keeps_lines: bool = False
    """Whether its line breaks mean something, and are not just the wrapping of the source."""
    language: str = ""
    """The language that it is marked with, if any."""
    foreign: bool = False
    """Whether that is known not to be the source language."""
    kept: bool = False
    """Whether it is code, or asks not to be translated."""
    sealed: bool = False
    """Whether nothing in it is translated, whatever its descendants ask for."""

    @property
    def translate(self) -> bool:
        return not (self.foreign or self.kept or self.sealed)

    def spells_like(self, other: "Scope") -> bool:
        """Return whether a reference or a line break means here what it means there."""
        return self.syntax is other.syntax and self.keeps_lines == other.keeps_lines


@dataclass(slots=True, eq=False)
class Element:
    name: str
    """Its tag's name. One that no tag can open or close, such as CDATA's, begins with `#`."""
    role: Role
    scope: Scope
    start: int
    content_start: int
    content_end: int
    end: int
    children: list["Element"] = field(default_factory=list)
    closed: bool = True
    """Whether it has its end tag, or needs none."""
    intact: bool = True
    """Whether it and all in it are closed, so that it means the same wherever it goes."""
    has_own_text: bool = False
    has_prose: bool = False
    """Whether any text in it is to be translated."""

    def content(self) -> Iterator["Element | Span"]:
        """Yield its children, and the spans of the texts around them."""
        at = self.content_start
        for child in self.children:
            if at < child.start:
                yield at, child.start
            yield child
            at = child.end
        if at < self.content_end:
            yield at, self.content_end

    def texts(self) -> Iterator[Span]:
        return (part for part in self.content() if isinstance(part, tuple))


class LanguageMark(NamedTuple):
    """The value of a `lang` attribute."""

    span: Span
    language: str | None
    """None if it is the whole page's, which changes to the target language whatever it says."""


class Tree:
    """A document's tree, which a reader builds by opening and closing elements in order."""

    def __init__(
        self,
        document: bytes,
        rules: TagRules,
        language: str | None = None,
        given: bool = False,
        limits: SizeLimits = NO_LIMITS,
    ) -> None:
        self.document: bytes | bytearray = document
        """A reader may put a copy here in which it has made spaces of what is no text."""
        self.rules, self.limits = rules, limits
        self.language = language
        """The source language, if it is known. Text that is marked with another is then kept."""
        self.given = given
        """Whether the markup is for a given translation, which has words for all that is shown."""
        self.root = Element("#root", Role.BLOCK, Scope(), 0, 0, len(document), len(document))
        self.stack = [self.root]
        self.asides: list[Element] = []
        """Texts inside markup, such as an image's description. Each is translated on its own."""
        self.language_marks: list[LanguageMark] = []
        self._size = 0

    def open(
        self, name: str, role: Role, tag: Span, attributes: Attributes = _NO_ATTRIBUTES
    ) -> Element:
        """Open an element inside the current one, and decide whether its content is translated."""
        if len(self.stack) > MAX_DEPTH:
            raise SizeError("text", MAX_DEPTH, "levels of markup")
        element = self.add(role, *tag)
        element.name, element.scope = name, self._scope_of(name, attributes)
        self.stack.append(element)
        return element

    def close(self, at: int, end: int | None) -> Element:
        """Close the current element with the end tag from `at` to `end`, or without one."""
        element = self.stack.pop()
        element.closed, element.content_end = end is not None, at
        element.end = at if end is None else end
        element.intact = element.closed and all(child.intact for child in element.children)
        element.has_own_text = not all(_BLANK.fullmatch(self.document, *t) for t in element.texts())
        element.has_prose = (element.scope.translate and element.has_own_text) or any(
            child.has_prose for child in element.children
        )
        return element

    def add(self, role: Role, start: int, end: int) -> Element:
        """Add an element that is all markup, such as a comment or a stray end tag."""
        element = self._new(role, self.stack[-1].scope, start, end, end)
        element.intact = role is not Role.STRAY
        self.stack[-1].children.append(element)
        return element

    def add_word(self, start: int, end: int, delimiter: int = 0) -> None:
        """Add code or a variable, with so many bytes at each end that a reader does not see."""
        word = self.add(Role.WORD, start, end)
        word.content_start, word.content_end = start + delimiter, end - delimiter

    def open_aside(self, at: int, syntax: Syntax, keeps_lines: bool = False) -> None:
        """Open an aside, in the language of the current element."""
        scope = self.stack[-1].scope._replace(syntax=syntax, keeps_lines=keeps_lines)
        self.stack.append(self._new(Role.BLOCK, scope, at, at, at))

    def close_aside(self, at: int) -> None:
        self.add_aside(self.close(at, at))

    def add_aside(self, element: Element) -> None:
        """Have the content of a closed element translated on its own."""
        if element.has_prose and not self.given:
            self.asides.append(element)

    def _new(self, role: Role, scope: Scope, start: int, content_start: int, end: int) -> Element:
        self._size += 1
        if self._size > self.limits.elements:
            raise SizeError("text", self.limits.elements, "elements")
        return Element("#", role, scope, start, content_start, end, end)

    def _scope_of(self, name: str, attributes: Attributes) -> Scope:
        scope = inherited = self.stack[-1].scope
        if name in self.rules.ignore or name in _PROGRAMS:
            return scope._replace(sealed=True)
        if name in (_CODE_BLOCKS if self.given else _CODE):
            scope = scope._replace(kept=True)
        if attributes:
            asked = value_of(attributes, "translate", "its:translate", default="inherit")
            if asked == "no" or "notranslate" in value_of(attributes, "class").split():
                scope = scope if self.given else scope._replace(kept=True)
            elif asked in ("yes", ""):
                scope = scope._replace(kept=False)
            scope = self._with_language(scope, name, attributes)
        return inherited if scope == inherited else scope

    def _with_language(self, scope: Scope, name: str, attributes: Attributes) -> Scope:
        """Return the scope with the language that the attributes give, and note their marks."""
        for key in ("lang", "xml:lang"):
            mark = attributes.get(key)
            if mark and _LANGUAGE_TAG.fullmatch(mark.value):
                language = None if name in _WHOLE_PAGE else language_of(mark.value) or mark.value
                if not (scope.kept or scope.sealed):
                    self.language_marks.append(LanguageMark(mark.span, language))
                if language:
                    foreign = self.language not in (None, language)
                    scope = scope._replace(language=language, foreign=foreign)
        return scope

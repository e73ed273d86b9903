"""Find XML elements by their byte offsets, and replace stretches of a file.

A file that is edited in this way keeps every other byte, which no XML serialiser would promise.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import AnyStr, NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape

from model.errors import DataError
from model.markup.tree import MAX_DEPTH
from model.text.spans import Span

MAX_ELEMENTS, MAX_ELEMENT_BYTES = 100_000, 8 * 2**20
"""Of one element that is read whole, such as a paragraph with its drawings. Set by judgement.

The bytes also bound any one tag or comment, which expat reads again with each chunk.
"""
_CHUNK_BYTES = 2**17
"""The elements of one chunk are held at a time, and take some twenty times its size."""

_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_NAME = re.compile(rb"<([^\s/>]+)")
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""The characters that XML 1.0 cannot hold, even as references."""
_IN_ATTRIBUTE = {'"': "&quot;", "'": "&apos;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_ATTRIBUTE = re.compile(rb"""\s(?P<name>[^\s=]++)\s*+=\s*+(?P<quoted>"[^"]*+"|'[^']*+')""")

Edit = tuple[Span, bytes]
"""A stretch of a file, and what is to replace it."""


@dataclass(slots=True, eq=False)
class Element:
    data: bytes = field(repr=False)
    """The whole document, which all offsets index."""
    name: str
    attributes: dict[str, str]
    start: int
    line: int
    """The line that its start tag begins on."""
    content_end: int = 0
    end: int = 0
    children: list["Element | str"] = field(default_factory=list)
    """Its elements and its texts, with references resolved. A long text may come in parts."""

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def start_tag(self) -> Span:
        tag = _START_TAG.match(self.data, self.start)
        assert tag, "expat has checked it"
        return tag.span()

    @property
    def content(self) -> Span:
        """The span between its tags. For `<a/>`, that is the empty span after the tag."""
        return self.start_tag[1], self.content_end

    @property
    def end_tag(self) -> Span:
        """The span of its end tag, which is empty for `<a/>`."""
        return self.content_end, self.end

    @property
    def written_name(self) -> bytes:
        """Its name as the document spells it, with the document's own prefix."""
        name = _NAME.match(self.data, self.start)
        assert name, "expat has checked it"
        return name[1]

    @property
    def written_prefix(self) -> str:
        """The document's own prefix for its namespace, with the colon if there is one."""
        return "".join(self.written_name.decode().rpartition(":")[:2])

    @property
    def written_tags(self) -> tuple[bytes, bytes]:
        """A start tag and an end tag to put content between, even if it is written as `<a/>`."""
        start_tag = self.data[slice(*self.start_tag)]
        if start_tag.endswith(b"/>"):
            start_tag = start_tag[:-2].rstrip() + b">"
        return start_tag, b"</" + self.written_name + b">"

    @property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    @property
    def text(self) -> str:
        """All the text in it, that of its descendants too."""
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def find(self, name: str, *further: str) -> "Element | None":
        """Return its first child of this name, or what `further` names lead to from there."""
        for child in self.children:
            if not isinstance(child, str) and child.name == name:
                return child.find(*further) if further else child
        return None

    def value_span(self, attribute: str) -> Span | None:
        """Return the span of an attribute's value, between the quotes, if it has the attribute."""
        # Declarations of namespaces are in the tag, but not always among the attributes.
        written = _ATTRIBUTE.finditer(self.data, *self.start_tag)
        matches = (match for match in written if match["name"].partition(b":")[0] != b"xmlns")
        names = (name for name in self.attributes if name.partition(":")[0] != "xmlns")
        for name, match in zip(names, matches, strict=True):
            if name == attribute:
                return match.start("quoted") + 1, match.end("quoted") - 1
        return None


def read_elements(
    data: bytes,
    name: str,
    wanted: Callable[[Element], bool],
    prefixes: Mapping[str, str] | None = None,
) -> Iterator[tuple[Element, Sequence[Element]]]:
    """Yield each outermost element that is `wanted`, whole, with its ancestors from the root down.

    `data` must be UTF-8, whatever it declares, and `name` is what a message calls it. `wanted` sees
    an element's name and attributes. Nothing else is kept, so ancestors come without children.

    `prefixes` maps each namespace to the prefix that names then have, whichever the document uses.
    Without it, names are as they are written.
    """
    reader = _Reader(data, name, wanted, prefixes)
    for offset in range(0, len(data) + 1, _CHUNK_BYTES):
        reader.feed(offset)
        yield from reader.found
        reader.found.clear()


def splice(text: AnyStr, edits: Iterable[tuple[Span, AnyStr]]) -> AnyStr:
    """Return `text` with each span replaced. The spans may come in any order, but not overlap."""
    parts: list[AnyStr] = []
    read = 0
    for (start, end), replacement in sorted(edits, key=lambda edit: edit[0]):
        assert read <= start <= end, "edits overlap"
        parts += text[read:start], replacement
        read = end
    parts.append(text[read:])
    return text[:0].join(parts)


def with_attributes(start_tag: bytes, attributes: Mapping[str, str]) -> bytes:
    """Return a start tag with these attributes, whose values need no escaping, and its others."""
    missing = {name.encode(): f'"{value}"'.encode() for name, value in attributes.items()}
    edits = [
        (found.span("quoted"), missing.pop(found["name"]))
        for found in _ATTRIBUTE.finditer(start_tag)
        if found["name"] in missing
    ]
    added = b"".join(b" " + name + b"=" + value for name, value in missing.items())
    return splice(start_tag, edits)[:-1] + added + b">"


def escaped(text: str, in_attribute: bool = False) -> str:
    """Return text as XML. What XML cannot hold, and a memory may have, becomes a space."""
    return escape(NOT_XML.sub(" ", text), _IN_ATTRIBUTE if in_attribute else {})


class _Reader:
    def __init__(
        self,
        data: bytes,
        name: str,
        wanted: Callable[[Element], bool],
        prefixes: Mapping[str, str] | None,
    ) -> None:
        self.found: list[tuple[Element, Sequence[Element]]] = []
        self._data, self._name, self._wanted = data, name, wanted
        self._ancestors: tuple[Element, ...] = ()
        self._open: list[Element] = []
        """The wanted element that is being read, and those that are open inside it."""
        self._elements_read = 0

        @lru_cache(maxsize=1024)
        def with_prefix(expanded: str) -> str:
            namespace, _, local = expanded.rpartition(" ")
            prefix = (prefixes or {}).get(namespace, namespace)
            return f"{prefix}:{local}" if prefix else local

        self._with_prefix = with_prefix
        separator = None if prefixes is None else " "
        self._parser = parser = expat.ParserCreate("utf-8", separator, intern=None)
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        # Under a DTD that is not read, such as XHTML's, `&nbsp;` would otherwise be dropped.
        parser.SkippedEntityHandler = lambda entity, _: self._text(html.unescape(f"&{entity};"))
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._declaration

    def feed(self, offset: int) -> None:
        """Parse the chunk that begins at `offset`."""
        end = offset + _CHUNK_BYTES
        try:
            self._parser.Parse(self._data[offset:end], end > len(self._data))
        except expat.ExpatError as error:
            raise DataError(f"{self._name} is not well-formed XML: {error}") from error
        start = self._open[0].start if self._open else self._parser.CurrentByteIndex
        if offset - start > MAX_ELEMENT_BYTES:
            self._refuse(f"over the limit of {MAX_ELEMENT_BYTES:,} bytes in one paragraph or tag")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        with_prefix = self._with_prefix
        if attributes:
            attributes = {with_prefix(key): value for key, value in attributes.items()}
        start, line = self._parser.CurrentByteIndex, self._parser.CurrentLineNumber
        element = Element(self._data, with_prefix(name), attributes, start, line)
        if len(self._ancestors) + len(self._open) >= MAX_DEPTH:
            self._refuse(f"over the limit of {MAX_DEPTH} levels of markup")
        if self._open:
            self._elements_read += 1
            if self._elements_read > MAX_ELEMENTS:
                self._refuse(
                    f"over the limit of {MAX_ELEMENTS:,} elements in one paragraph or unit"
                )
            self._open[-1].children.append(element)
            self._open.append(element)
        elif self._wanted(element):
            self._elements_read = 0
            self._open.append(element)
        else:
            self._ancestors += (element,)

    def _end(self, _: str) -> None:
        if not self._open:
            self._ancestors = self._ancestors[:-1]
            return
        element = self._open.pop()
        # Expat stands at the end tag, or just after an element that has none.
        element.content_end = element.end = at = self._parser.CurrentByteIndex
        if element.children or not self._data.endswith(b"/>", 0, at):
            element.end = self._data.index(b">", at) + 1
        if not self._open:
            self.found.append((element, self._ancestors))

    def _text(self, text: str) -> None:
        if self._open:
            self._open[-1].children.append(text)

    def _declaration(self, *_: object) -> None:
        self._refuse("a DTD that declares entities or attributes is not supported")

    def _refuse(self, cause: str) -> NoReturn:
        raise DataError(f"{self._name}, line {self._parser.CurrentLineNumber}: {cause}")

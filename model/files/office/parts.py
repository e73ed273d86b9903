"""Translate the XML parts of an office file.

Each part is read twice in the same way: first to collect its segments, and then to write it with
their translations. So nothing but the segments is held in between, however much markup there is.
"""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from model.errors import SizeError
from model.files.archive import Archive
from model.files.base import Extraction, Segment
from model.files.office.items import Item, Kind
from model.files.office.language_tags import LanguageTags
from model.files.office.paragraphs import stretches_of
from model.files.office.segments import MarkedText
from model.files.splicing import MAX_ELEMENT_BYTES, Edit, Element, escaped, read_elements
from model.results import Result
from model.text.spans import Span

_Translate = Callable[[Segment], str]

_CHUNK_BYTES = 2**20
_IDENTIFYING = re.compile(rb'(?<=>)[^<]++|:(?:embed|href|instr)="[^"]*+"')
_IDENTITY_CHARACTERS = 100
"""Enough to tell the objects of one sentence apart. Set by judgement."""


class Dialect(ABC):
    """How one kind of XML holds its text. An instance reads one part once, from start to end."""

    prefixes: ClassVar[Mapping[str, str]]
    """The prefix that the names below have for each namespace."""
    paragraphs: ClassVar[frozenset[str]]
    plain_texts: ClassVar[frozenset[str]] = frozenset()
    """Elements that hold text without formatting."""
    descriptions: ClassVar[frozenset[str]] = frozenset()
    """Elements whose attributes `title` and `descr` describe a picture."""
    kept: ClassVar[frozenset[str]] = frozenset()
    """Elements in which nothing is translated."""

    def wanted(self, element: Element) -> bool:
        """Return whether an element must be read whole."""
        name = element.name
        return name in self.paragraphs or name in self.plain_texts or name in self.descriptions

    def is_kept(self, element: Element) -> bool:
        return element.name in self.kept

    @abstractmethod
    def read(self, paragraph: Element) -> list[Item]:
        """Return all of a paragraph's content, but for what a new text would make stale."""

    @abstractmethod
    def spell(self, text: str, paragraph: Element, after_space: bool) -> str:
        """Return the XML for an escaped text, to go inside the markup of its formatting."""


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    dialect: Callable[[], Dialect]
    location: str
    """Where a person would look for its text. `{}` stands for the number of the paragraph."""


def extract_parts(archive: Archive, parts: Sequence[Part], tags: LanguageTags) -> Extraction:
    """Collect the segments of `parts`. One that is stored twice, as in a text box, counts once."""
    segments: dict[Segment, None] = {}
    characters = 0
    with_text = set()

    def collect(part: Part, segment: Segment) -> str:
        nonlocal characters
        with_text.add(part.name)
        if segment not in segments:
            segments[segment] = None
            characters += segment.characters
        archive.file.limits.check(segments=len(segments), characters=characters)
        return segment.text

    for part in parts:
        for _ in _PartWriter(archive, part, partial(collect, part)).chunks():
            pass

    def merge(results: Sequence[Result], target: str) -> bytes:
        texts = {segment: result.text for segment, result in zip(segments, results, strict=True)}
        retag = tags.changer({result.source for result in results}, target)

        def content(part: Part) -> Iterable[bytes]:
            return map(retag, _PartWriter(archive, part, texts.__getitem__).chunks())

        changes = {name: partial(_retagged, archive, name, retag) for name in tags.parts}
        changes |= {part.name: partial(content, part) for part in parts if part.name in with_text}
        return archive.rewritten(changes)

    return Extraction([*segments], merge)


def _retagged(archive: Archive, name: str, retag: Callable[[bytes], bytes]) -> Iterable[bytes]:
    data = archive.read_xml(name)
    return map(retag, _in_chunks(data, 0, len(data)))


def _in_chunks(data: bytes, start: int, end: int) -> Iterator[bytes]:
    """Yield a stretch of XML in chunks that end before a tag, so that no large copy is made."""
    while (cut := data.find(b"<", start + _CHUNK_BYTES, end)) >= 0:
        yield data[start:cut]
        start = cut
    yield data[start:end]


class _PartWriter:
    """Writes one part, with each of its segments replaced by what `translate` returns."""

    def __init__(self, archive: Archive, part: Part, translate: _Translate) -> None:
        self._data, self._label = archive.read_xml(part.name), archive.label(part.name)
        self._dialect, self._translate = part.dialect(), translate
        self._limits, self._join_lines = archive.file.limits, archive.file.join_lines
        self._location_pattern = self._location = part.location

    def chunks(self) -> Iterator[bytes]:
        """Yield the part in chunks, none of which ends within a tag."""
        dialect, data = self._dialect, self._data
        read = number = 0
        found = read_elements(data, self._label, dialect.wanted, dialect.prefixes)
        for element, ancestors in found:
            if any(ancestor.name in dialect.kept for ancestor in ancestors):
                continue
            number += element.name in dialect.paragraphs
            self._location = self._location_pattern.format(number)
            if edits := self._edits(element):
                yield from _in_chunks(data, read, element.start)
                yield self._copy(element.span, edits)
                read = element.end
        yield from _in_chunks(data, read, len(data))

    def _edits(self, element: Element) -> list[Edit]:
        """Return the edits within an element, in order. Notes and text boxes nest paragraphs."""
        dialect = self._dialect
        if dialect.is_kept(element):
            return []
        edits = [
            edit
            for child in element.children
            if not isinstance(child, str) and (child.children or child.name in dialect.descriptions)
            for edit in self._edits(child)
        ]
        if element.name in dialect.paragraphs:
            if items := self._translated(dialect.read(element)):
                return [(element.content, _joined(self._write(items, element, edits)))]
        elif element.name in dialect.plain_texts and not element.elements:
            return [*self._plain_edit(element.content, element.text)]
        elif element.name in dialect.descriptions:
            for name in ("title", "descr"):
                if span := element.value_span(name):
                    edits += self._plain_edit(span, element.attributes[name], in_attribute=True)
            edits.sort()
        return edits

    def _plain_edit(self, span: Span, text: str, in_attribute: bool = False) -> Iterator[Edit]:
        if any(map(str.isalpha, text)):
            translation = self._translate(Segment(text, self._location))
            if translation != text:
                yield span, escaped(translation, in_attribute).encode()

    def _translated(self, items: Sequence[Item]) -> list[Item] | None:
        """Return a paragraph's items in translation, or None if that changes nothing."""
        if not (characters := sum(len(item.text) for item in items)):
            return None
        self._limits.check(characters=characters)
        translated: list[Item] = []
        changed = False
        for has_text, stretch in stretches_of(items, self._join_lines):
            if has_text:
                marked = MarkedText(stretch)
                embedded = tuple(map(self._identity, marked.objects))
                segment = Segment(marked.text, self._location, marked.format, embedded=embedded)
                translation = self._translate(segment)
                if translation != marked.text:
                    translated += marked.items(translation)
                    changed = True
                    continue
            translated += stretch
        return translated if changed else None

    def _identity(self, item: Item) -> str:
        """Return what an object has in common with its copy in a translated document.

        That is a field's instruction, a picture's reference, or else the text, as of code.
        """
        members = [*_ungrouped([item])]
        spans = (span for member in members for span in member.xml)
        found = (match[0] for span in spans for match in _IDENTIFYING.finditer(self._data, *span))
        identity = b"".join(found).decode() or "".join(member.text for member in members)
        return identity[:_IDENTITY_CHARACTERS]

    def _write(
        self, items: Sequence[Item], paragraph: Element, edits: Sequence[Edit]
    ) -> Iterator[bytes]:
        """Yield the XML of a paragraph's items. `edits` are those of what is nested in it."""
        after_space = True
        for item in _ungrouped(items):
            if item.text:
                text = escaped(item.text)
                yield from (self._copy(span, edits) for span in item.formatting.opening)
                yield self._dialect.spell(text, paragraph, after_space).encode()
                yield from (self._copy(span, edits) for span in item.formatting.closing)
                after_space = text.endswith(" ")
            else:
                yield from (self._copy(span, edits) for span in item.xml)
                after_space &= item.kind is not Kind.OBJECT

    def _copy(self, span: Span, edits: Sequence[Edit]) -> bytes:
        """Return a stretch of the part, with those of the `edits` that lie in it."""
        chunks: list[bytes] = []
        read = span[0]
        first, last = (bisect_left(edits, at, key=lambda edit: edit[0][0]) for at in span)
        for (start, end), replacement in edits[first:last]:
            chunks += self._data[read:start], replacement
            read = end
        return b"".join([*chunks, self._data[read : span[1]]])


def _joined(chunks: Iterable[bytes]) -> bytes:
    """Return a new paragraph, which repeats a run's formatting for each of the run's parts."""
    paragraph = bytearray()
    for chunk in chunks:
        paragraph += chunk
        if len(paragraph) > MAX_ELEMENT_BYTES:
            raise SizeError("file", MAX_ELEMENT_BYTES, "bytes in one translated paragraph")
    return bytes(paragraph)


def _ungrouped(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield from _ungrouped(item.members) if item.members else [item]

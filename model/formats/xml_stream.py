"""Stream the repeated elements of an XML file, so that its size does not matter."""

from collections.abc import Iterator, Set
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from model.errors import DataError
from model.formats.compression import opened
from model.formats.encoding import Encoding, declared_xml_encoding

MAX_DEPTH = 200
"""Keeps code that recurses over a unit well within Python's recursion limit."""
MAX_UNIT_BYTES = 16 * 2**20
"""Set by judgement. It bounds memory, since a unit is held whole."""
_CHUNK_BYTES = 2**16


class Unit(NamedTuple):
    element: Element
    ancestors: tuple[Element, ...]
    """From the root down. They have their attributes, but no content."""
    line: int


def read_units(path: Path, encoding: str | None, names: Set[str]) -> Iterator[Unit]:
    """Yield each outermost element that has one of `names`, which may be as `parent/child`.

    Elements lose their prefixes and attributes keep theirs, as in `xml:lang`. No DTD is read.
    """
    collector = _Collector(path, names)
    try:
        with opened(path) as file:
            head = file.peek(_CHUNK_BYTES)
            found = Encoding.of(head, str(path), encoding, declared_xml_encoding(head))
            file.read(len(found.mark))
            # Expat itself knows only UTF-8, UTF-16 and the encodings of one byte a character.
            for text in found.decode(iter(partial(file.read, _CHUNK_BYTES), b""), str(path)):
                yield from collector.feed(text)
            yield from collector.feed("")
    except expat.ExpatError as error:
        raise DataError(f"{path} is not well-formed XML: {error}") from error


class _Collector:
    """Builds a tree for each unit from expat's events, and keeps nothing else."""

    def __init__(self, path: Path, names: Set[str]) -> None:
        self._path, self._names = path, names
        self._ancestors: list[Element] = []
        self._finished: list[Unit] = []
        self._builder = TreeBuilder()
        self._depth = 0  # Within the open unit.
        self._line = self._first_byte = 0  # Where that began.
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = self._refuse_declaration
        parser.SkippedEntityHandler = self._refuse_reference

    def feed(self, chunk: str) -> list[Unit]:
        """Parse a chunk, which is empty at the end, and return the units that it finishes."""
        self._parser.Parse(chunk, not chunk)
        if self._depth and self._parser.CurrentByteIndex - self._first_byte > MAX_UNIT_BYTES:
            raise DataError(
                f"{self._path}, line {self._line}: a unit is over the limit of "
                f"{MAX_UNIT_BYTES:,} bytes"
            )
        finished, self._finished = self._finished, []
        return finished

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._ancestors) + self._depth >= MAX_DEPTH:
            raise DataError(f"{self._path} nests elements over {MAX_DEPTH} deep")
        if ":" in name:
            name = name.rpartition(":")[2]
        if not self._depth:
            parent = self._ancestors[-1].tag if self._ancestors else ""
            if name not in self._names and f"{parent}/{name}" not in self._names:
                self._ancestors.append(Element(name, attributes))
                return
            parser, self._builder = self._parser, TreeBuilder()
            self._line, self._first_byte = parser.CurrentLineNumber, parser.CurrentByteIndex
            parser.CharacterDataHandler = self._builder.data
        self._depth += 1
        self._builder.start(name, attributes)

    def _end(self, name: str) -> None:
        if not self._depth:
            self._ancestors.pop()
            return
        self._depth -= 1
        element = self._builder.end(name)
        if not self._depth:
            self._parser.CharacterDataHandler = None
            self._finished.append(Unit(element, tuple(self._ancestors), self._line))

    def _refuse_declaration(self, *_: object) -> NoReturn:
        raise DataError(f"{self._path} declares entities, which are never expanded")

    def _refuse_reference(self, name: str, _: bool) -> NoReturn:
        line = self._parser.CurrentLineNumber
        raise DataError(f"{self._path}, line {line}: the entity &{name[:40]}; is not defined")

"""Read a corpus in XML. Its content tells whether it is TMX, XLIFF or TBX."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from model.corpus import tbx, tmx, xliff
from model.corpus.entries import CorpusOptions, Entry
from model.errors import DataError
from model.formats.tbx import CONCEPTS
from model.formats.varieties import LanguageError, serves
from model.formats.xml_stream import Unit, read_units

_SAMPLE_UNITS = 1_000
"""How many units are read ahead to learn a file's languages, so that the rest can be streamed."""


class _Format(Protocol):
    def tags_of(self, unit: Unit) -> list[str]: ...
    def entries_of(self, unit: Unit, options: CorpusOptions) -> Iterator[Entry]: ...


_FORMATS: dict[str, _Format] = {"tmx": tmx, "xliff": xliff, "martif": tbx, "tbx": tbx}
"""The format of each root element."""
_UNITS = frozenset(["tmx/header", "tu", "trans-unit", "unit", *CONCEPTS])


def read_entries(path: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the entries of a file. Refuse it at the end if it lacks a wanted language."""
    units = _units(path, options.encoding)
    sample = list(islice(units, _SAMPLE_UNITS))
    options = options.among(_tags(sample))
    found, has_ours = set[str](), False
    for format, unit in chain(sample, units):
        for entry in format.entries_of(unit, options):
            has_ours = has_ours or any(entry.pair)
            yield entry
        if not has_ours:
            found.update(format.tags_of(unit))
    served = {
        each for each in options.wanted for tag in found if serves(tag, each, options.offered)
    }
    if found and not has_ours and served != {*options.wanted}:
        raise LanguageError(path, sorted(found), options.wanted)


def read_tags(path: Path, known: Sequence[str], encoding: str | None) -> list[str]:
    """Return the language tags of a file's first units, the source's first."""
    return _tags(islice(_units(path, encoding), _SAMPLE_UNITS))


def _units(path: Path, encoding: str | None) -> Iterator[tuple[_Format, Unit]]:
    for unit in read_units(path, encoding, _UNITS):
        root = (*unit.ancestors, unit.element)[0].tag
        if root in _FORMATS:
            yield _FORMATS[root], unit
        elif unit.element.tag != "unit":  # Which any other XML may have.
            raise DataError(f"{path} is not TMX, XLIFF or TBX: its root is <{root}>")


def _tags(units: Iterable[tuple[_Format, Unit]]) -> list[str]:
    return list(dict.fromkeys(tag for format, unit in units for tag in format.tags_of(unit) if tag))

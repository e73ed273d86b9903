"""Fill in the missing targets of an XLIFF 1.2 or 2 file, and mark them for review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from model.errors import DataError, SizeError
from model.files.base import Extraction, InputFile, Segment
from model.files.content import Transcoded, transcode
from model.files.splicing import Element, read_elements, splice, with_attributes
from model.files.xliff.blanks import Blank, blanks_of, location_of
from model.formats.encoding import declared_xml_encoding
from model.languages import language_of
from model.results import Result

MAX_CODES = 100_000
"""In the sources to translate. Each takes some 150 bytes until the file is merged."""

_PREFIXES = {
    **{f"urn:oasis:names:tc:xliff:document:{v}": "" for v in ("1.0", "1.1", "1.2", "2.0", "2.2")},
    "http://www.w3.org/XML/1998/namespace": "xml",
}


class _LanguageAttributes(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class _Filling:
    content: Transcoded
    blanks: Sequence[Blank]
    declared_target: str | None
    unlabelled: Mapping[Element, str]
    """The elements that must be given the target language, each with the name of its attribute."""

    def merge(self, results: Sequence[Result], language: str) -> bytes:
        remaining, tag = iter(results), self.declared_target or language
        edits = [edit for blank in self.blanks for edit in blank.fill(remaining, tag)]
        for element, name in self.unlabelled.items():
            edits.append((element.start_tag, with_attributes(element.written_tags[0], {name: tag})))
        return self.content.encode(splice(self.content.data, edits))


def extract(file: InputFile) -> Extraction:
    content = transcode(file, declared_xml_encoding(file.data))
    blanks: list[Blank] = []
    segments: list[Segment] = []
    holders: dict[Element, _LanguageAttributes] = {}
    codes = 0
    for unit, ancestors in _units(content.data, file.name):
        location = location_of(unit)
        for blank in blanks_of(unit, ancestors):
            blanks.append(blank)
            segments += (text.segment(location) for text in blank.texts)
            holders.setdefault(*_language_holder(unit, ancestors))
            file.limits.check_entries(len(segments))
            if (codes := codes + sum(len(text.tags) for text in blank.texts)) > MAX_CODES:
                raise SizeError("file", MAX_CODES, "inline codes")
    source = _only_tag({e.attributes.get(n.source, "") for e, n in holders.items()}, "source", file)
    target = _only_tag({e.attributes.get(n.target, "") for e, n in holders.items()}, "target", file)
    unlabelled = {
        holder: names.target
        for holder, names in holders.items()
        if not holder.attributes.get(names.target)
    }
    return Extraction(
        segments,
        _Filling(content, blanks, target, unlabelled).merge,
        source=language_of(source) if source else None,
        target=language_of(target) if target else None,
    )


def _units(data: bytes, name: str) -> Iterator[tuple[Element, Sequence[Element]]]:
    """Yield each `trans-unit`, or `unit` of XLIFF 2, with its ancestors."""
    has_root = False

    def is_unit(element: Element) -> bool:
        nonlocal has_root
        if not has_root and element.name != "xliff":
            raise DataError(f"{name} is not XLIFF 1.2 or 2: its root is <{element.name[:100]}>")
        has_root = True
        return element.name in ("trans-unit", "unit")

    return read_elements(data, name, is_unit, _PREFIXES)


def _language_holder(
    unit: Element, ancestors: Sequence[Element]
) -> tuple[Element, _LanguageAttributes]:
    """Return the element that names a unit's languages, and the attributes in which it does."""
    if unit.name == "unit":
        return ancestors[0], _LanguageAttributes("srcLang", "trgLang")
    file = next((each for each in ancestors if each.name == "file"), ancestors[0])
    return file, _LanguageAttributes("source-language", "target-language")


def _only_tag(tags: set[str], side: str, file: InputFile) -> str | None:
    """Return the one language tag of a side, if it is named. Refuse several languages."""
    named = sorted(tag for tag in tags if language_of(tag))
    if len({*map(language_of, named)}) > 1:
        raise DataError(
            f"{file.name} has untranslated units in several {side} languages "
            f"({', '.join(named[:10])}); make a file for each"
        )
    return named[0] if named else None

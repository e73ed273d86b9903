"""Fill in the missing targets of an XLIFF 1.2 or 2 file, and mark them for review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from model.errors import DataError
from model.files.base import Extraction, InputFile
from model.files.encoding import Decoded, decode
from model.files.splicing import Element, read_elements, splice
from model.files.xliff.blanks import Blank, blanks_of
from model.files.xliff.codes import CodedText
from model.files.xliff.tags import Tag, with_attributes
from model.formats.lines import declared_xml_encoding
from model.languages import language_of
from model.results import Result

_PREFIXES = {
    **{f"urn:oasis:names:tc:xliff:document:{v}": "" for v in ("1.0", "1.1", "1.2", "2.0", "2.2")},
    "http://www.w3.org/XML/1998/namespace": "xml",
}


@dataclass(frozen=True)
class _Filling:
    decoded: Decoded
    blanks: Sequence[Blank]
    declared_target: str | None
    unlabelled: Mapping[Tag, str]
    """The tags that must be given the target language, each with the name of its attribute."""

    def merge(self, results: Sequence[Result], language: str) -> bytes:
        remaining, tag = iter(results), self.declared_target or language
        edits = [edit for blank in self.blanks for edit in blank.fill(remaining, tag)]
        for (span, written), name in self.unlabelled.items():
            edits.append((span, with_attributes(written, {name: tag})))
        text = splice(self.decoded.text.encode(), edits).decode()
        return self.decoded.encode(text, "xmlcharrefreplace")


def extract(file: InputFile) -> Extraction:
    decoded = decode(file, declared_xml_encoding(file.data))
    blanks: list[Blank] = []
    unlabelled: dict[Tag, str] = {}
    sources: set[str] = set()
    targets: set[str] = set()
    for unit, ancestors, line in _units(decoded.text.encode(), file.name):
        if found := [*blanks_of(unit, ancestors, line)]:
            blanks += found
            holder, source_name, target_name = _language_holder(unit, ancestors)
            sources.add(holder.attributes.get(source_name, ""))
            targets.add(holder.attributes.get(target_name, ""))
            if not holder.attributes.get(target_name):
                unlabelled[Tag.of(holder)] = target_name
            file.limits.check(segments=len(blanks))
    source, target = _only_tag(sources, "source", file), _only_tag(targets, "target", file)
    texts = (part for blank in blanks for part in blank.content if isinstance(part, CodedText))
    return Extraction(
        [text.segment for text in texts],
        _Filling(decoded, blanks, target, unlabelled).merge,
        source=language_of(source) if source else None,
        target=language_of(target) if target else None,
    )


def _units(data: bytes, name: str) -> Iterator[tuple[Element, Sequence[Element], int]]:
    """Yield each `trans-unit`, or `unit` of XLIFF 2, with its ancestors and its line."""
    has_root, line, counted = False, 1, 0

    def is_unit(element: Element) -> bool:
        nonlocal has_root
        if not has_root and element.name != "xliff":
            raise DataError(f"{name} is not XLIFF 1.2 or 2: its root is <{element.name[:100]}>")
        has_root = True
        return element.name in ("trans-unit", "unit")

    for unit, ancestors in read_elements(data, name, is_unit, _PREFIXES):
        line, counted = line + data.count(b"\n", counted, unit.start), unit.start
        yield unit, ancestors, line


def _language_holder(unit: Element, ancestors: Sequence[Element]) -> tuple[Element, str, str]:
    """Return the element that names a unit's languages, and the names of its two attributes."""
    if unit.name == "unit":
        return ancestors[0], "srcLang", "trgLang"
    file = next((each for each in ancestors if each.name == "file"), ancestors[0])
    return file, "source-language", "target-language"


def _only_tag(tags: set[str], side: str, file: InputFile) -> str | None:
    """Return the one language tag of a side, if it is named. Refuse several languages."""
    named = sorted(tag for tag in tags if language_of(tag))
    if len({*map(language_of, named)}) > 1:
        raise DataError(
            f"{file.name} has untranslated units in several {side} languages "
            f"({', '.join(named)}); make a file for each"
        )
    return named[0] if named else None

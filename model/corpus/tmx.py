"""Read the units of a TMX translation memory."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from model.corpus.entries import FOREIGN, UNAPPROVED, UNTRANSLATED, CorpusOptions, Entry
from model.corpus.inline_codes import plain_texts
from model.corpus.review import trados_flaw
from model.formats.varieties import distance, serves
from model.formats.xml_stream import Unit
from model.languages import language_of

_MACHINE = "MT!"
"""The author that Trados and Wordfast give to a machine's translation."""


def tags_of(unit: Unit) -> list[str]:
    """Return the language tags of a `tu`, or the source's tag that the `header` gives."""
    if unit.element.tag == "header":
        source = unit.element.get("srclang", "")
        return [source] if language_of(source) else []  # It may be `*all*`.
    return [_tag(variant) for variant in unit.element.findall("tuv")]


def entries_of(unit: Unit, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the one entry of a `tu`."""
    element = unit.element
    if element.tag == "header":
        return
    variants = [(_tag(variant), variant) for variant in element.findall("tuv")]
    source = _segment(variants, options.wanted[0], options.offered)
    target = _segment(variants, options.wanted[1], options.offered)
    if source is None or target is None:
        yield Entry(flaw=UNTRANSLATED if len(variants) == 1 else FOREIGN)
    else:
        pair = plain_texts(source, target, options.keep_tags)
        yield Entry(pair, _flaw(element), unit.line, element.get("tuid", ""))


def _tag(variant: Element) -> str:
    return variant.get("xml:lang") or variant.get("lang") or ""


def _segment(
    variants: list[tuple[str, Element]], wanted: str, offered: frozenset[str]
) -> Element | None:
    """Return the `seg` that suits a language best: one with text, in the closest variety."""
    segments = [
        (tag, segment)
        for tag, variant in variants
        if serves(tag, wanted, offered) and (segment := variant.find("seg")) is not None
    ]
    if len(segments) > 1:
        segments.sort(key=lambda each: (not any(each[1].itertext()), distance(each[0], wanted)))
    return segments[0][1] if segments else None


def _flaw(unit: Element) -> str | None:
    for prop in unit.findall("prop"):
        if prop.get("type") == "x-ConfirmationLevel":
            return trados_flaw(prop.text)
    last_author = unit.get("changeid") or unit.get("creationid")
    return UNAPPROVED if last_author == _MACHINE else None

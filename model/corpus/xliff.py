"""Read the segments of a bilingual document in XLIFF 1.2 or 2."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from model.corpus.entries import FOREIGN, UNTRANSLATED, CorpusOptions, Entry
from model.corpus.inline_codes import plain_texts
from model.corpus.review import tracking_flaw, trados_flaw, xliff_flaw
from model.formats.xml_stream import Unit

_INDENTED_LINE = re.compile(r"\n[ \t]+")


class _Segment(NamedTuple):
    source: Element | None
    target: Element | None
    flaw: str | None = None


def tags_of(unit: Unit) -> list[str]:
    """Return the language tags of a unit, the source's first."""
    return [tag for tag in _tags(unit) if tag]


def entries_of(unit: Unit, options: CorpusOptions) -> Iterator[Entry]:
    """Yield an entry for each segment of a `trans-unit`, or of a `unit` of XLIFF 2."""
    element, tags = unit.element, _tags(unit)
    if not options.oriented(tags, ("", "")):
        yield Entry(flaw=FOREIGN)
        return
    data = {each.get("id", ""): each.text or "" for each in element.iterfind("originalData/data")}
    keeps_lines = _inherited(unit, "xml:space") == "preserve"
    for source, target, marked_flaw in _segments(element):
        if source is None or target is None or _inherited(unit, "translate") == "no":
            yield Entry(flaw=UNTRANSLATED)
            continue
        pair = plain_texts(source, target, options.keep_tags, data)
        if not (keeps_lines or source.get("xml:space") == "preserve"):
            pair = unwrapped(pair[0]), unwrapped(pair[1])
        flaw = marked_flaw or tracking_flaw(source, target)
        yield Entry(options.oriented(tags, pair) or pair, flaw, unit.line, element.get("id", ""))


def unwrapped(text: str) -> str:
    """Return a text without the line breaks that only lay out the XML: those before an indent."""
    return _INDENTED_LINE.sub(" ", text)


def _inherited(unit: Unit, *names: str) -> str | None:
    elements = unit.element, *reversed(unit.ancestors)
    return next(filter(None, (each.get(name) for each in elements for name in names)), None)


def _tags(unit: Unit) -> tuple[str | None, str | None]:
    def own_tag(name: str) -> str | None:
        child = unit.element.find(name)
        return None if child is None else child.get("xml:lang")

    return (
        _inherited(unit, "source-language", "srcLang") or own_tag("source"),
        _inherited(unit, "target-language", "trgLang") or own_tag("target"),
    )


def _segments(unit: Element) -> Iterator[_Segment]:
    for parent in unit.findall("segment") if unit.tag == "unit" else [unit]:
        source, target = parent.find("source"), parent.find("target")
        flaw = None if target is None else xliff_flaw(parent, target)
        sources, targets = _marked_segments(parent.find("seg-source")), _marked_segments(target)
        if not (sources and targets):
            yield _Segment(source, target, flaw)
            continue
        # Trados confirms each segment. It writes the id `1 a` of a split one as `1_x0020_a` too.
        trados_flaws = {
            each.get("id", "").replace(" ", "_x0020_"): trados_flaw(each.get("conf"))
            for each in parent.iterfind("seg-defs/seg")
        }
        for key, marker in sources.items():
            yield _Segment(marker, targets.get(key), flaw or trados_flaws.get(key))


def _marked_segments(element: Element | None) -> dict[str, Element]:
    """Return the segments that XLIFF 1.2 marks within an element, by their ids."""
    markers = () if element is None else element.iter("mrk")
    return {marker.get("mid", ""): marker for marker in markers if marker.get("mtype") == "seg"}

"""Find the targets that an XLIFF unit lacks, and write them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from model.corpus.review import UNTRANSLATED_STATES
from model.files.splicing import Edit, Element, escaped, with_attributes
from model.files.tagged import TaggedText
from model.files.xliff.codes import read_source
from model.results import Result
from model.text.spans import Span

_APPROVED_STATES = frozenset(["reviewed", "signed-off", "final"])
_MAX_INDENTATION = 200
"""How many bytes before a source are searched for its indentation, which a new target copies."""
_MAX_SHARED_LENGTH = 200
"""How much is read of a unit's id and of its original data, which many segments may refer to."""


@dataclass(frozen=True, slots=True)
class Blank:
    """A target that is to be written."""

    span: Span
    """Of the old target, or the empty span where a new one goes."""
    indentation: bytes
    start_tag: bytes
    """An empty `xml:lang` in it is to be given the target language."""
    content: Sequence[bytes | TaggedText]
    end_tag: bytes
    segment_tag: tuple[Span, bytes] | None
    """The span and the bytes of the start tag of its `segment`, where XLIFF 2 has the state."""

    @property
    def texts(self) -> list[TaggedText]:
        return [part for part in self.content if isinstance(part, TaggedText)]

    def fill(self, results: Iterator[Result], language: str) -> Iterator[Edit]:
        """Yield the edits that write the target, taking a result for each of its texts."""
        content, origins = [], set()
        for part in self.content:
            if isinstance(part, bytes):
                content.append(part)
            else:
                result = next(results)
                content.append(part.with_translation(result.text).write(escaped).encode())
                origins.add(result.origin)
        origin = "leveraged-tm" if origins - {"copy"} == {"memory"} else "leveraged-mt"
        attributes = {"xml:lang": language} if b'xml:lang=""' in self.start_tag else {}
        if self.segment_tag:
            state = {"state": "initial", "subState": f"luong:{origin}"}
            span, written = self.segment_tag
            yield span, with_attributes(written, state)
        else:
            attributes |= {"state": "needs-review-translation", "state-qualifier": origin}
        start_tag = with_attributes(self.start_tag, attributes)
        yield self.span, b"".join([self.indentation, start_tag, *content, self.end_tag])


def blanks_of(unit: Element, ancestors: Sequence[Element]) -> Iterator[Blank]:
    """Yield the targets of a unit that are to be written."""
    if _inherited("translate", unit, *reversed(ancestors)) == "no":
        return
    originals = found.elements if (found := unit.find("originalData")) else []
    data = {each.attributes.get("id", ""): each.text[:_MAX_SHARED_LENGTH] for each in originals}
    parents = [e for e in unit.elements if e.name == "segment"] if unit.name == "unit" else [unit]
    for parent in parents:
        source, target = parent.find("seg-source") or parent.find("source"), parent.find("target")
        if not source or not (gaps := _gaps(parent, source, target)):
            continue
        keeps_lines = _inherited("xml:space", source, unit, *reversed(ancestors)) == "preserve"
        texts = [(gap, read_source(text, keeps_lines, data)) for gap, text in gaps]
        is_partly_done = target and target.start < gaps[0][0].start < target.end
        content = _content(target if target and is_partly_done else source, texts)
        segment_tag = (parent.start_tag, parent.written_tags[0]) if parent is not unit else None
        yield _blank(parent.find("source") or source, source, target, content, segment_tag)


def location_of(unit: Element) -> str:
    name = unit.attributes.get("id", "")[:_MAX_SHARED_LENGTH]
    return f"line {unit.line}" + (name and f" (unit {name})")


def _gaps(
    parent: Element, source: Element, target: Element | None
) -> list[tuple[Element, Element]]:
    """Return what is untranslated, as pairs of an element to fill and the source for it.

    The elements to fill are those of `source`, which the target then copies, unless the target has
    some of its segments already.
    """
    state = (target.attributes.get("state") if target else None) or parent.attributes.get("state")
    if parent.attributes.get("approved") == "yes" or state in _APPROVED_STATES:
        return []
    sources = _marked_segments(source) if source.name == "seg-source" else {}
    if target and target.text.strip():
        is_copy = target.text.split() == source.text.split()
        if not (is_copy and state in UNTRANSLATED_STATES):
            empty = {key: e for key, e in _marked_segments(target).items() if not e.children}
            return [(marker, sources[key]) for key, marker in empty.items() if key in sources]
    if not source.text.strip() and (not source.elements or (target and target.elements)):
        return []
    return [(each, each) for each in sources.values() or [source]]


def _marked_segments(parent: Element) -> dict[str, Element]:
    """Return the segments that XLIFF 1.2 marks within an element, by their ids and in order."""
    found: dict[str, Element] = {}
    for child in parent.elements:
        if child.name == "mrk" and child.attributes.get("mtype") == "seg":
            found[child.attributes.get("mid", f"at {child.start}")] = child
        else:
            found |= _marked_segments(child)
    return found


def _content(
    template: Element, texts: Sequence[tuple[Element, TaggedText]]
) -> list[bytes | TaggedText]:
    """Return an element's content, with that of some of its descendants, or its own, replaced."""
    data, (read, end) = template.data, template.content
    content: list[bytes | TaggedText] = []
    for element, text in texts:
        if element is template:
            return [text]
        start_tag, end_tag = element.written_tags
        content += data[read : element.start] + start_tag, text, end_tag
        read = element.end
    return [*content, data[read:end]]


def _blank(
    source: Element,
    previous: Element,
    target: Element | None,
    content: Sequence[bytes | TaggedText],
    segment_tag: tuple[Span, bytes] | None,
) -> Blank:
    """Return a blank in place of `target`, or else a new one that follows `previous`."""
    if target:
        start_tag, end_tag = target.written_tags
        return Blank(target.span, b"", start_tag, content, end_tag, segment_tag)
    # The source's tags have the right prefix and `xml:space`, but not the right language.
    name = source.written_name
    new_name = name.removesuffix(source.name.encode()) + b"target"
    start_tag, end_tag = (tag.replace(name, new_name, 1) for tag in source.written_tags)
    if "xml:lang" in source.attributes:
        start_tag = with_attributes(start_tag, {"xml:lang": ""})
    before = source.data[max(source.start - _MAX_INDENTATION, 0) : source.start]
    indentation = re.search(rb"(?:\r\n|\r|\n)?[ \t]*\Z", before)
    assert indentation, "all of it is optional"
    return Blank((previous.end,) * 2, indentation[0], start_tag, content, end_tag, segment_tag)


def _inherited(attribute: str, *elements: Element) -> str | None:
    return next(filter(None, (each.attributes.get(attribute) for each in elements)), None)

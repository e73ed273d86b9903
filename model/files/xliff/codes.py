"""Read an XLIFF source as a text with tags, one for each of its inline codes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from model.corpus.inline_codes import CLOSING_CODES, CODES, OPENING_CODES, is_line_break
from model.corpus.xliff import unwrapped
from model.files.splicing import Element
from model.files.tagged import Tag, TaggedText, paired
from model.text.protected import compile_pattern
from model.text.spans import Span

_ENCLOSING = frozenset(["g", "pc", "mrk"])
_ORIGINAL_TAG = re.compile(r"<(/?)([\w:.-]+)(?:\s[^<>]*)?(?<!/)>")
_POSITIONAL = compile_pattern("(?&positional_placeholder)")


def read_source(source: Element, keeps_lines: bool, original_data: Mapping[str, str]) -> TaggedText:
    """Read an element's content. `original_data` has what XLIFF 2's codes stand for."""
    texts, tags, length = [], [], 0
    for part in _parts(source, original_data):
        if isinstance(part, Tag):
            tags.append(part._replace(at=length))
        else:
            texts.append(part if keeps_lines else unwrapped(part))
            length += len(texts[-1])
    return TaggedText("".join(texts), _paired(tags))


def _paired(tags: Sequence[Tag]) -> list[Tag]:
    """Pair the codes. One that has no properly nested partner keeps its order.

    If that is the tag of an element, all the codes do, or else the XML might not be well formed.
    """
    settled = paired(tags)
    unpaired = {n for n, tag in enumerate(tags) if tag.role != settled[n].role}
    all_ordered = any(tags[n].spelling.startswith("</") for n in unpaired)
    return [
        tag._replace(is_ordered=True) if all_ordered or n in unpaired else tag
        for n, tag in enumerate(settled)
    ]


def _parts(parent: Element, data: Mapping[str, str]) -> Iterator[str | Tag]:
    """Yield an element's texts and codes. What is not to be translated is one code."""
    # An `sm` with translate="no" begins a span, which the `em` that refers to it ends.
    markers = {e.attributes.get("startRef"): e for e in parent.elements if e.name == "em"}
    kept_until: Element | None = None
    for child in parent.children:
        if kept_until:
            kept_until = None if child is kept_until else kept_until
        elif isinstance(child, str):
            yield child
        elif (end := markers.get(child.attributes.get("id"))) and _keeps_span(child, end):
            yield Tag(0, _spelling(parent, (child.start, end.end)), "", "alone")
            kept_until = end
        elif child.name in _ENCLOSING and child.children and not _is_kept(child):
            name, is_ordered = f"at {child.start}", _cannot_move(child)
            yield Tag(0, _spelling(child, child.start_tag), name, "start", is_ordered)
            yield from _parts(child, data)
            yield Tag(0, _spelling(child, child.end_tag), name, "end", is_ordered)
        else:
            yield _code(child, data)


def _code(element: Element, data: Mapping[str, str]) -> Tag:
    get = element.attributes.get
    original = (element.text if element.name in CODES else "") or data.get(get("dataRef", ""), "")
    original = original or get("equiv-text") or get("equiv") or ""
    name = f"id {get('startRef') or get('rid') or get('id')}"
    role: Literal["start", "end", "alone"] = "alone"
    if element.name in (*OPENING_CODES, "sm") or get("pos") == "open":
        role = "start"
    elif element.name in (*CLOSING_CODES, "em") or get("pos") == "close":
        role = "end"
    elif is_line_break(element.attributes, original):
        name = "br"
    elif tag := _ORIGINAL_TAG.fullmatch(original):  # Angular has `<b>` and `</b>` as two `x`.
        name, role = f"<{tag[2]}>", "end" if tag[1] else "start"
    is_ordered = _cannot_move(element) or bool(_POSITIONAL.fullmatch(original))
    return Tag(0, _spelling(element, element.span), name, role, is_ordered)


def _spelling(element: Element, span: Span) -> str:
    return element.data[slice(*span)].decode()


def _is_kept(element: Element) -> bool:
    attributes = element.attributes
    return attributes.get("translate") == "no" or attributes.get("mtype") == "protected"


def _keeps_span(start: Element, end: Element) -> bool:
    return start.name == "sm" and _is_kept(start) and start.start < end.start


def _cannot_move(element: Element) -> bool:
    return element.attributes.get("canReorder", "yes") != "yes"

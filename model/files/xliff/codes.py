"""Give the pipeline an XLIFF segment as simple markup, and put the inline codes back afterwards.

A pair of codes becomes a `<g>` around its words, and any other code an `<x/>`. Each has a number,
by which it is replaced with its bytes in the source.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from model.corpus.inline_codes import CLOSING_CODES, CODES, OPENING_CODES, is_line_break
from model.corpus.xliff import unwrapped
from model.files.base import Segment
from model.files.splicing import Element, escaped
from model.markup import TagRules
from model.text.protected import compile_pattern

_ENCLOSING = frozenset(["g", "pc", "mrk"])
_RULES = TagRules(splitting=frozenset(["br"]), non_splitting=frozenset(["g", "x"]))
_OUR_TAG = re.compile(r'<(?:g|x|br) n="(\d+)"/?>|</g>')
_ORIGINAL_TAG = re.compile(r"<(/?)([\w:.-]+)(?:\s[^<>]*)?(?<!/)>")
_POSITIONAL = compile_pattern("(?&positional_placeholder)")


class _Code(NamedTuple):
    written: bytes
    role: Literal["opens", "closes", "alone", "breaks"]
    key: str = ""
    """What pairs it with the code at the other end of its span."""
    is_ordered: bool = False
    """Whether it must keep its order among the others that must."""


@dataclass(frozen=True, slots=True)
class CodedText:
    """A source's text, with the codes that have been taken out of it."""

    segment: Segment
    _codes: Sequence[_Code]
    _ends: Mapping[int, int]
    """For each code that opens a pair, the index of the one that closes it."""

    @classmethod
    def read(
        cls, source: Element, location: str, keeps_lines: bool, original_data: Mapping[str, str]
    ) -> "CodedText":
        """Read an element's content. `original_data` has what XLIFF 2's codes stand for."""
        parts = [
            part if keeps_lines or isinstance(part, _Code) else unwrapped(part)
            for part in _parts(source, original_data)
        ]
        codes = [part for part in parts if isinstance(part, _Code)]
        if not codes:
            return cls(Segment("".join(map(str, parts)), location), [], {})
        ends = _pair_up(codes)
        tags = iter(_our_tags(codes, ends))
        text = "".join(next(tags) if isinstance(p, _Code) else escaped(p) for p in parts)
        return cls(Segment(text, location, "xml", _RULES), codes, ends)

    @property
    def code_count(self) -> int:
        return len(self._codes)

    def write(self, translation: str) -> bytes:
        """Return the content of a target, given the translation of `segment`."""
        if not self._codes:
            return escaped(translation).encode()
        order = self._order_in(translation)
        if len(order) == len(self._codes) and not self._is_allowed(order):
            order.sort()  # The places stay where the links put them, and are filled in order.
        texts = [text.encode() for text in _OUR_TAG.split(translation)[::2]]
        codes = [*(self._codes[index].written for index in order), b""]
        return b"".join(text + code for text, code in zip(texts, codes, strict=True))

    def _order_in(self, translation: str) -> list[int]:
        """Return the index of the code that each tag of a translation stands for."""
        order: list[int] = []
        unclosed: list[int] = []
        for tag in _OUR_TAG.finditer(translation):
            order.append(index := int(tag[1]) if tag[1] else self._ends[unclosed.pop()])
            if index in self._ends:
                unclosed.append(index)
        return order

    def _is_allowed(self, order: Sequence[int]) -> bool:
        """Return whether the codes that depend on their order have kept it.

        The end of a span whose other end is elsewhere, or that overlaps another, is one of those.
        """
        paired = {*self._ends, *self._ends.values()}
        ordered = [
            index
            for index in order
            if self._codes[index].is_ordered
            or (self._codes[index].role in ("opens", "closes") and index not in paired)
        ]
        return ordered == sorted(ordered)


def _parts(parent: Element, data: Mapping[str, str]) -> Iterator[str | _Code]:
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
            yield _Code(parent.data[child.start : end.end], "alone")
            kept_until = end
        elif child.name in _ENCLOSING and child.children and not _is_kept(child):
            key, is_ordered = f"at {child.start}", _cannot_move(child)
            yield _Code(child.data[slice(*child.start_tag)], "opens", key, is_ordered)
            yield from _parts(child, data)
            yield _Code(child.data[slice(*child.end_tag)], "closes", key, is_ordered)
        else:
            yield _code(child, data)


def _code(element: Element, data: Mapping[str, str]) -> _Code:
    get, written = element.attributes.get, element.data[slice(*element.span)]
    original = (element.text if element.name in CODES else "") or data.get(get("dataRef", ""), "")
    original = original or get("equiv-text") or get("equiv") or ""
    key = get("startRef") or get("rid") or get("id") or ""
    is_ordered = _cannot_move(element) or bool(_POSITIONAL.fullmatch(original))
    if element.name in (*OPENING_CODES, "sm") or get("pos") == "open":
        return _Code(written, "opens", key, is_ordered)
    if element.name in (*CLOSING_CODES, "em") or get("pos") == "close":
        return _Code(written, "closes", key, is_ordered)
    if is_line_break(element.attributes, original):
        return _Code(written, "breaks")
    if tag := _ORIGINAL_TAG.fullmatch(original):  # Angular has `<b>` and `</b>` as two `x`.
        return _Code(written, "closes" if tag[1] else "opens", f"<{tag[2]}>", is_ordered)
    return _Code(written, "alone", is_ordered=is_ordered)


def _is_kept(element: Element) -> bool:
    attributes = element.attributes
    return attributes.get("translate") == "no" or attributes.get("mtype") == "protected"


def _keeps_span(start: Element, end: Element) -> bool:
    return start.name == "sm" and _is_kept(start) and start.start < end.start


def _cannot_move(element: Element) -> bool:
    return element.attributes.get("canReorder", "yes") != "yes"


def _pair_up(codes: Sequence[_Code]) -> dict[int, int]:
    """Return the indices of the pairs that nest properly. Of two that overlap, one is left out."""
    ends: dict[int, int] = {}
    unclosed: list[int] = []
    by_key: dict[str, list[int]] = {}
    for index, code in enumerate(codes):
        if code.role == "opens":
            unclosed.append(index)
            by_key.setdefault(code.key, []).append(index)
        elif code.role == "closes" and by_key.get(code.key):
            start = by_key[code.key][-1]
            while unclosed and unclosed[-1] >= start:
                by_key[codes[unclosed.pop()].key].pop()
            ends[start] = index
    return ends


def _our_tags(codes: Sequence[_Code], ends: Mapping[int, int]) -> Iterator[str]:
    closing = set(ends.values())
    for index, code in enumerate(codes):
        if index in ends:
            yield f'<g n="{index}">'
        elif index in closing:
            yield "</g>"
        else:
            yield f'<{"br" if code.role == "breaks" else "x"} n="{index}"/>'

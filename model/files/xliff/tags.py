"""Edit the start tags of XML elements, and leave their other bytes as they are."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from model.files.splicing import Element, splice
from model.text.spans import Span

_ATTRIBUTE = re.compile(rb"""(?P<name>[^\s=<]++)\s*+=\s*+(?P<value>"[^"]*+"|'[^']*+')""")


class Tag(NamedTuple):
    """A start tag, which may be given attributes."""

    span: Span
    written: bytes

    @classmethod
    def of(cls, element: Element) -> "Tag":
        return cls(element.start_tag, element.data[slice(*element.start_tag)])


def tags_of(element: Element) -> tuple[bytes, bytes]:
    """Return an element's start tag and end tag, even if it is written as `<a/>`."""
    start_tag = Tag.of(element).written
    if start_tag.endswith(b"/>"):
        start_tag = start_tag[:-2].rstrip() + b">"
    return start_tag, b"</" + element.written_name + b">"


def with_attributes(start_tag: bytes, attributes: Mapping[str, str]) -> bytes:
    """Return a start tag with these attributes, whose values need no escaping, and its others."""
    missing = {name.encode(): f'"{value}"'.encode() for name, value in attributes.items()}
    edits = [
        (found.span("value"), missing.pop(found["name"]))
        for found in _ATTRIBUTE.finditer(start_tag)
        if found["name"] in missing
    ]
    added = b"".join(b" " + name + b"=" + value for name, value in missing.items())
    return splice(start_tag, edits)[:-1] + added + b">"

"""Find the attributes of a start tag, and tell which of them a reader sees."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from model.markup import syntax
from model.markup.syntax import Syntax
from model.text.spans import Span

_NAME = re.compile(r"<[^\s/>]*+", re.ASCII)
_ATTRIBUTE = re.compile(
    r"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""", re.ASCII
)
_SYNTAX_OF_GROUP = {2: syntax.DOUBLE_QUOTED, 3: syntax.SINGLE_QUOTED, 4: syntax.UNQUOTED}

# These follow the HTML standard's list of translatable attributes, and WAI-ARIA's.
_VISIBLE = {"alt", "placeholder", "title"} | {
    f"aria-{name}"
    for name in ("description", "label", "placeholder", "roledescription", "valuetext")
}
_VISIBLE_ON = {"th": "abbr", "table": "summary"} | dict.fromkeys(
    ("optgroup", "option", "track"), "label"
)
_BUTTON_TYPES = ("button", "reset", "submit")
_VISIBLE_META = re.compile(r"description|keywords|(?:og|twitter):(?:title|description|image:alt)")

_NEEDED = {
    *("class", "translate", "its:translate", "lang", "xml:lang", "xml:space"),
    *("aria-hidden", "content", "name", "property", "type", "value"),
    *_VISIBLE,
    *_VISIBLE_ON.values(),
}
"""No other attribute is kept, so a picture in a `src` costs nothing."""


class Attribute(NamedTuple):
    value: str
    """As it is written, in lower case. Only its ASCII characters are meaningful."""
    span: Span
    """The value's span in the document, without its quotes."""
    syntax: Syntax


Attributes = Mapping[str, Attribute]


def read_attributes(tag: str, offset: int) -> Attributes:
    """Return the attributes of a start tag, which has a character for each of its bytes."""
    attributes: dict[str, Attribute] = {}
    name = _NAME.match(tag)
    assert name, "it is a tag"
    for match in _ATTRIBUTE.finditer(tag, name.end()):
        if (key := match[1].lower()) in _NEEDED and key not in attributes:
            group = match.lastindex or 1
            start, end = match.span(group) if group > 1 else (match.end(), match.end())
            written = _SYNTAX_OF_GROUP.get(group, syntax.UNQUOTED)
            span = offset + start, offset + end
            attributes[key] = Attribute(tag[start:end].lower(), span, written)
    return attributes


def value_of(attributes: Attributes, *names: str, default: str = "") -> str:
    """Return the value of the first of these attributes that is there."""
    return next((attributes[name].value for name in names if name in attributes), default)


def visible_attributes(element: str, attributes: Attributes) -> Iterator[Attribute]:
    """Yield those of an HTML element's attributes that are shown or read out."""
    own = _VISIBLE_ON.get(element)
    if element == "input" and value_of(attributes, "type") in _BUTTON_TYPES:
        own = "value"
    elif element == "meta" and _VISIBLE_META.fullmatch(value_of(attributes, "name", "property")):
        own = "content"
    elif element == "link":  # Its title names a style sheet.
        return
    for name, attribute in attributes.items():
        if attribute.value and (name in _VISIBLE or name == own):
            yield attribute

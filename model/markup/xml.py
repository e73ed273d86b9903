"""Read XML documents and fragments into a tree.

Expat checks the text and finds the tags. It is never shown the DTD, so it has no entity to expand
and nothing to fetch.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from xml.parsers import expat

from model.errors import RequestError
from model.markup.html import read_html_into
from model.markup.tree import CDATA, Element, Role, Syntax, TagRules, Text
from model.text.spans import Span

_COMMENT = r"<!--(?>.*?-->)|<\?(?>.*?\?>)"  # Or a processing instruction.
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_DTD = rf"""\[(?:{_COMMENT}|{_QUOTED}|(?!<!--|<\?)[^\]"'])*+\]"""
_PROLOG = re.compile(
    r"\ufeff?(?:\s*+<\?xml\s[^<>]*\?>)?"
    rf"""(?P<doctype>(?:\s|{_COMMENT})*+<!DOCTYPE\s(?:{_QUOTED}|[^\[>"'])*+(?:{_DTD}\s*+)?>)?""",
    re.DOTALL,
)
_LOOKS_LIKE_HTML = re.compile(r"</[A-Za-z][A-Za-z0-9]*+>|<(?:br|img)[\s/>]")
_NEWLINE = re.compile(r"\r\n?|\n")
_HANDLERS = (
    "StartElement",
    "EndElement",
    "StartCdataSection",
    "EndCdataSection",
    "CharacterData",
    "Comment",
    "ProcessingInstruction",
)


class _Event(NamedTuple):
    handler: str
    start: int
    arguments: tuple[Any, ...]


def read_xml(document: str, rules: TagRules) -> Element:
    # Text outside all elements is a message with some tags in it, not a file that was wrapped.
    root = Element("", Role.BLOCK, (0, 0), len(document), keeps_lines=True)
    stack = [root]
    for handler, span, arguments in _events(document):
        parent = stack[-1]
        match handler:
            case "StartElement":
                name, attributes = arguments
                stack.append(parent.open(name, Role.BLOCK, span, attributes, rules))
                space = attributes.get("xml:space")
                inherited = parent is not root and parent.keeps_lines
                stack[-1].keeps_lines = space == "preserve" if space else inherited
            case "StartCdataSection":
                stack.append(parent.open_cdata(span))
            case "EndElement" | "EndCdataSection":
                stack.pop().close(span[0], span)
            case "CharacterData" if parent.name != CDATA:
                parent.children.append(Text.of(document, *span, Syntax.XML))
            case "CharacterData" if _LOOKS_LIKE_HTML.search(document, *span):
                read_html_into(parent, document, span, rules)  # As in a news feed.
            case "CharacterData":
                parent.keeps_lines = True
                parent.children.append(Text.of(document, *span, Syntax.CDATA))
            case _:
                parent.add(Role.HIDDEN, *span)
    root.close(len(document), None)
    _infer_roles(root, document, rules)
    return root


def _infer_roles(parent: Element, document: str, rules: TagRules) -> None:
    """Decide which descendants are inline elements, since XML does not say.

    One is inline if it has text beside it, or shares a line with its siblings inside one that has.
    """
    children = [child for child in parent.elements if child.name not in ("", CDATA)]
    texts = (document[c.start : c.end] for c in parent.children if isinstance(c, Text))
    mixed = parent.has_own_text or any(c.name == CDATA and c.has_prose for c in parent.elements)
    inline = mixed or (parent.role is Role.INLINE and not any(map(_NEWLINE.search, texts)))
    for child in children:
        if child.name not in rules.splitting and (inline or child.name in rules.non_splitting):
            # An empty one may be anything: a placeholder, a footnote, a line break.
            child.role = Role.INLINE if child.children or not child.translate else Role.OBJECT
            child.keeps_lines |= parent.keeps_lines and mixed
        _infer_roles(child, document, rules)


def _events(document: str) -> Iterator[tuple[str, Span, tuple[Any, ...]]]:
    """Yield expat's events after the prolog, with spans in code points and each text whole."""
    prolog = _PROLOG.match(document)
    assert prolog, "all of it is optional"
    # Where there is a DTD that it has not read, expat lets unknown entities pass.
    opening = b'<!DOCTYPE _ SYSTEM ""><_>' if prolog["doctype"] else b"<_>"
    body = document[prolog.end() :].encode(errors="surrogatepass")
    parser = expat.ParserCreate("utf-8")
    events: list[_Event] = []
    unclosed: list[_Event] = []
    read, position = 0, prolog.end()

    def locate(index: int) -> int:
        """Convert a byte index of the parser's to an offset in `document`. It only moves on."""
        nonlocal read, position
        passed = body[read : max(index - len(opening), 0)]
        read, position = read + len(passed), position + len(passed.decode(errors="ignore"))
        return position

    def recorder(handler: str) -> Callable[..., None]:
        def record(*arguments: Any) -> None:
            event = _Event(handler, locate(parser.CurrentByteIndex), arguments)
            if handler == "StartElement":
                unclosed.append(event)
            elif handler == "EndElement":
                if not unclosed:
                    raise _malformed(document, event.start, "mismatched tag")
                unclosed.pop()
            if not (handler == "CharacterData" and events and events[-1].handler == handler):
                events.append(event)

        return record

    parser.Parse(opening)
    for handler in _HANDLERS:
        setattr(parser, f"{handler}Handler", recorder(handler))
    parser.SkippedEntityHandler = recorder("CharacterData")
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        # The outer element is left open, so even a well-formed text ends in this one error.
        if error.code != expat.errors.codes[expat.errors.XML_ERROR_NO_ELEMENTS]:
            cause = expat.errors.messages[error.code].replace(
                "not well-formed (invalid token)", "a character that cannot stand there"
            )
            raise _malformed(document, locate(parser.ErrorByteIndex), cause) from error
    if unclosed:
        name = unclosed[-1].arguments[0]
        raise _malformed(document, unclosed[-1].start, f"<{name[:40]}> is never closed")
    for event, following in pairwise([*events, _Event("", len(document), ())]):
        yield event.handler, (event.start, following.start), event.arguments


def _malformed(document: str, at: int, cause: str) -> RequestError:
    lines = _NEWLINE.split(document[:at])
    where = f"line {len(lines)}, column {len(lines[-1]) + 1}"
    return RequestError("text", f"is not well-formed XML: {cause} at {where}")

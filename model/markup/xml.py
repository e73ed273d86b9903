"""Read XML documents and fragments into a tree.

A pattern finds the tags, so that XML which is not well-formed can be read too. Expat then checks
the text. It is never shown the DTD, so it has no entity to expand and nothing to fetch.
"""

import re
import sys
from xml.parsers import expat

from model.errors import RequestError
from model.markup import syntax
from model.markup.attributes import read_attributes, value_of
from model.markup.chunks import count_line_breaks
from model.markup.html import HtmlReader
from model.markup.tree import Element, Role, Tree
from model.text.spans import Span

_COMMENT = rb"<!--(?>.*?-->)|<\?(?>.*?\?>)"  # Or a processing instruction.
_QUOTED = rb""""[^"]*+"|'[^']*+'"""
_DTD = rb"""\[(?:%b|%b|(?!<!--|<\?)[^\]"'])*+\]""" % (_COMMENT, _QUOTED)
_PROLOG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s*+<\?xml\s[^<>]*\?>)?"
    rb"""(?P<doctype>(?:\s|%b)*+<!DOCTYPE\s(?:%b|[^\[>"'])*+(?:%b\s*+)?>)?"""
    % (_COMMENT, _QUOTED, _DTD),
    re.DOTALL,
)
_MARKUP = re.compile(
    rb"""
      <!-- .*? (?: --> | \Z ) | <\? .*? (?: \?> | \Z )
    | <!\[CDATA\[ (?P<cdata> .*? ) (?: \]\]> | \Z )
    | < (?P<closing> /? ) (?P<name> [A-Za-z_:\x80-\xff] [\w:.\x80-\xff-]*+ ) (?= [\s/>] )
        (?: [^<>"']++ | "[^<"]*+" | '[^<']*+' )*+ >
    """,
    re.VERBOSE | re.DOTALL,
)
_LOOKS_LIKE_HTML = re.compile(rb"</[A-Za-z][A-Za-z0-9]*+>|<(?:br|img)[\s/>]")
_NEWLINE = re.compile(rb"\r\n?|\n")
_CDATA = "#cdata"
_OFTEN_UNCLOSED = (b"br", b"hr", b"img")
_FEED_BYTES = 2**20
"""How much expat is given at a time, since it copies what it is given."""


def read_xml(tree: Tree) -> None:
    prolog = _PROLOG.match(tree.document)
    assert prolog, "all of it is optional"
    # Text outside all elements is a message with some tags in it, not a file that was wrapped.
    tree.root.scope = tree.root.scope._replace(
        syntax=syntax.XML, keeps_lines=tree.rules.keeps_lines
    )
    tree.add(Role.BLOCK, *prolog.span())
    fault = _read_elements(tree, prolog.end())
    if not tree.rules.lenient:
        _check(tree.document, prolog.end(), has_dtd=bool(prolog["doctype"]))
        if fault:
            raise _malformed(tree.document, *fault)
    _infer_roles(tree.root, tree)


def _read_elements(tree: Tree, start: int) -> tuple[int, str] | None:
    """Build the tree. Return the offset and the description of a tag without a partner, if any."""
    document, stack, fault = tree.document, tree.stack, None
    always_empty = [name for name in _OFTEN_UNCLOSED if b"</" + name not in document]
    for match in _MARKUP.finditer(document, start):
        tag, name = match.span(), sys.intern((match["name"] or b"").decode(errors="replace"))
        if match["cdata"] is not None:
            _read_cdata(tree, tag, match.span("cdata"))
        elif not name:
            tree.add(Role.HIDDEN, *tag)
        elif not match["closing"]:
            _open(tree, name, tag)
            is_empty = tree.rules.lenient and match["name"] in always_empty
            if is_empty or document.endswith(b"/>", *tag):
                tree.close(tag[1], tag[1])
        elif stack[-1].name == name:
            tree.close(*tag)
        else:
            fault = fault or (tag[0], "mismatched tag")
            if any(element.name == name for element in stack):
                while stack[-1].name != name:
                    tree.close(tag[0], None)
                tree.close(*tag)
            else:
                tree.add(Role.STRAY, *tag)
    if len(stack) > 1:
        fault = fault or (stack[-1].start, f"<{stack[-1].name[:40]}> is never closed")
    while stack:
        tree.close(len(document), None)
    return fault


def _open(tree: Tree, name: str, tag: Span) -> None:
    attributes = dict(read_attributes(tree.document[slice(*tag)].decode("latin-1"), tag[0]))
    if name != "html":
        attributes.pop("lang", None)  # It may mean anything, such as a programming language.
    is_outermost = len(tree.stack) == 1
    element = tree.open(name, Role.BLOCK, tag, attributes)
    if space := value_of(attributes, "xml:space", default="default" if is_outermost else ""):
        element.scope = element.scope._replace(keeps_lines=space == "preserve")


def _read_cdata(tree: Tree, section: Span, content: Span) -> None:
    element = tree.open(_CDATA, Role.INLINE, (section[0], content[0]))
    if _LOOKS_LIKE_HTML.search(tree.document, *content):  # As in a news feed.
        element.scope = element.scope._replace(syntax=syntax.HTML, keeps_lines=False)
        reader = HtmlReader(tree)
        reader.read(*content)
        reader.finish(content[1])
    else:
        keeps_lines = tree.rules.keeps_lines
        element.scope = element.scope._replace(syntax=syntax.CDATA, keeps_lines=keeps_lines)
    tree.close(content[1], section[1])


def _infer_roles(parent: Element, tree: Tree) -> None:
    """Decide which descendants are inline elements, since XML does not say.

    One is inline if it has text beside it, or shares a line with its siblings inside one that has.
    """
    rules = tree.rules
    mixed = parent.has_own_text or any(c.name == _CDATA and c.has_prose for c in parent.children)
    inline = mixed or (
        parent.role is Role.INLINE
        and not any(_NEWLINE.search(tree.document, *text) for text in parent.texts())
    )
    for child in parent.children:
        if child.name.startswith("#"):
            continue
        is_inline = child.name in rules.non_splitting or (inline and child.name != "br")
        if is_inline and child.name not in rules.splitting:
            # An empty one may be anything, such as a placeholder or a footnote.
            is_empty = child.content_start == child.content_end and child.scope.translate
            child.role = Role.OBJECT if is_empty else Role.INLINE
            if parent.scope.keeps_lines and mixed:
                child.scope = child.scope._replace(keeps_lines=True)
        if child.children:
            _infer_roles(child, tree)


def _check(document: bytes | bytearray, start: int, has_dtd: bool) -> None:
    """Have expat check all after the prolog, as the content of an element that is never closed."""
    # Where there is a DTD that it has not read, expat lets unknown entities pass.
    opening = b'<!DOCTYPE _ SYSTEM ""><_>' if has_dtd else b"<_>"
    parser = expat.ParserCreate("utf-8")
    try:
        parser.Parse(opening)
        for at in range(start, len(document), _FEED_BYTES):
            parser.Parse(document[at : at + _FEED_BYTES])
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        if error.code != expat.errors.codes[expat.errors.XML_ERROR_NO_ELEMENTS]:
            cause = expat.errors.messages[error.code].replace(
                "not well-formed (invalid token)", "a character that cannot stand there"
            )
            at = start + max(parser.ErrorByteIndex - len(opening), 0)
            raise _malformed(document, at, cause) from error


def _malformed(document: bytes | bytearray, at: int, cause: str) -> RequestError:
    line_start = max(document.rfind(b"\n", 0, at), document.rfind(b"\r", 0, at)) + 1
    column = len(document[line_start:at].decode(errors="ignore")) + 1
    where = f"line {count_line_breaks(document, (0, at)) + 1}, column {column}"
    return RequestError("text", f"is not well-formed XML: {cause} at {where}")

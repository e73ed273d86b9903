"""Read HTML into a tree, accepting whatever browsers accept.

turbohtml finds the tags. Its tree is no use here, since it moves and clones elements and does not
say where a text stood. So this module follows the standard's tree construction, just far enough to
know where each element ends.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple

from turbohtml import Token, TokenType, tokenize, unescape

from model.markup.tree import Element, Role, Syntax, TagRules, Text
from model.text.spans import Span


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These sets follow the HTML standard's parsing rules and its default style sheet.
_VOID = _names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param "
    "source track wbr"
)
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_SECTIONS = _HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search "
    "section summary table ul xmp"
)
_CELLS = _names("caption colgroup td th")
_ROW_GROUPS = _names("tbody tfoot thead")
_BLOCKS = (
    _SECTIONS
    | _CELLS
    | _ROW_GROUPS
    | _names(
        "body br col datalist frame frameset head html legend marquee noembed noframes noscript "
        "optgroup option select template textarea title tr"
    )
)
_OBJECTS = _names("audio canvas embed iframe image img input meter object progress video")
_HIDDEN = _names("area base link meta param rp rt script source style track wbr")
_RAW = _names("iframe noembed noframes plaintext script style xmp")
"""Elements whose content is not HTML, and in which nothing can be escaped."""
_ONLY_TEXT = _RAW | _names("textarea title")
_KEEPS_LINES = _names("listing pre textarea")
_CONTROLS = _names("a button label")
_TABLE_PARTS = _CELLS | _ROW_GROUPS | {"tr"}

_FOREIGN = _names("math svg")
_FOREIGN_INLINE = _FOREIGN | _names("a textpath tspan")
_HOLDS_HTML = _names("annotation-xml desc foreignobject mi mn mo ms mtext title")
_LEAVES_FOREIGN = _HEADINGS | _names(
    "b big blockquote body br center code dd div dl dt em embed head hr i img li listing menu meta "
    "nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)

_TABLE = _names("table template")
_SCOPE = _TABLE | _names("applet caption desc foreignobject marquee object td th")
_END_SCOPES = dict.fromkeys(_TABLE_PARTS | _TABLE, _TABLE) | {"li": _SCOPE | _names("ol ul")}
_CONTAINERS = _BLOCKS | _FOREIGN | _OBJECTS
_LIST = (_SECTIONS | _SCOPE) - _names("address div p")
# A start tag in the first set ends an open element in the second, unless one in the third is open
# inside that.
_IMPLIED_END_TAGS = (
    (_names("li"), _names("li"), _LIST),
    (_names("dd dt"), _names("dd dt"), _LIST),
    (_SECTIONS, _names("p"), _SCOPE | {"button"}),
    (_HEADINGS, _HEADINGS, _BLOCKS),
    (_TABLE_PARTS, _CELLS, _TABLE),
    (_ROW_GROUPS | {"tr"}, _names("tr"), _TABLE),
    (_ROW_GROUPS, _ROW_GROUPS, _TABLE),
    (_names("optgroup option"), _names("option"), _names("datalist select")),
    (_names("optgroup"), _names("optgroup"), _names("select")),
    (_names("rb rp rt"), _names("rb rp rt"), _names("ruby")),
    (_names("a"), _names("a"), _BLOCKS),
    (_names("button"), _names("button"), _SCOPE),
    (_SECTIONS | {"body"}, _names("head"), _names("noscript template")),
)

_NEWLINE = re.compile(r"\r\n?|\n")
_NOT_TEXT = re.compile(r"<!\[CDATA\[(?P<cdata>.*?)\]\]>|</>|<(?:/?[A-Za-z]|!).*", re.DOTALL)
"""What the tokeniser leaves among the text: CDATA in SVG, `</>`, and a tag that never ends."""


def read_html(document: str, rules: TagRules) -> Element:
    root = Element("", Role.BLOCK, (0, 0), len(document))
    read_html_into(root, document, (0, len(document)), rules)
    root.close(len(document), None)
    return root


def read_html_into(parent: Element, document: str, span: Span, rules: TagRules) -> None:
    """Read the HTML in `span` of a document, and add it to the children of `parent`."""
    lowered = TagRules(*(frozenset(map(str.lower, names)) for names in astuple(rules)))
    _Reader(parent, document, lowered).read(*span)


def _tokens(document: str, start: int, end: int) -> Iterator[tuple[Token, Span]]:
    """Yield each token other than text, with its span.

    The tokeniser counts in lines and columns, and folds CR LF into one character.
    """
    lines = [start, *(match.end() for match in _NEWLINE.finditer(document, start, end))]
    for token in tokenize(document[start:end], capture_source=True):
        if token.type != TokenType.TEXT and (source := token.source):
            first = lines[token.line - 1] + token.col
            if breaks := source.count("\n"):
                last = lines[token.line - 1 + breaks] + len(source.rpartition("\n")[2])
            else:
                last = first + len(source)
            yield token, (first, last)


class _Reader:
    def __init__(self, root: Element, document: str, rules: TagRules) -> None:
        self.document = document
        self.rules = rules
        self.stack = [root]
        self.open: Counter[str] = Counter()
        self.foreign: set[Element] = set()
        """Elements whose children are SVG or MathML."""
        self.ended: set[Element] = set()
        """Elements whose end tag came too early. They close as soon as their children have."""

    def read(self, position: int, end: int) -> None:
        for token, tag in _tokens(self.document, position, end):
            self._text(position, tag[0])
            position = tag[1]
            if token.type == TokenType.START_TAG:
                self._start(token, tag)
            elif token.type == TokenType.END_TAG:
                self._end(token.tag or "", tag)
            else:
                self.stack[-1].add(Role.HIDDEN, *tag)
        self._text(position, end)
        self._close_from(1, end)
        self._separate_controls(self.stack[0])

    def _text(self, start: int, end: int) -> None:
        parent = self.stack[-1]
        if parent.name not in _ONLY_TEXT or self.foreign.intersection(self.stack[-2:]):
            for match in _NOT_TEXT.finditer(self.document, start, end):
                parent.children.append(Text.of(self.document, start, match.start(), Syntax.HTML))
                if match["cdata"]:
                    first, last = match.span("cdata")
                    section = parent.open_cdata((match.start(), first))
                    section.children.append(Text.of(self.document, first, last, Syntax.CDATA))
                    section.close(last, (last, match.end()))
                else:
                    parent.add(Role.HIDDEN, *match.span())
                start = match.end()
        if start < end:
            parent.children.append(Text.of(self.document, start, end, Syntax.HTML))

    def _start(self, token: Token, tag: Span) -> None:
        name = token.tag or ""
        while name in _LEAVES_FOREIGN and self.stack[-1] in self.foreign:
            self._close_from(len(self.stack) - 1, tag[0])
        foreign = name in _FOREIGN or self.stack[-1] in self.foreign
        if not foreign:
            for starts, ends, within in _IMPLIED_END_TAGS:
                if name in starts and (index := self._find(ends, within)):
                    self._close_from(index, tag[0])
        attributes = dict(token.attrs or ())
        element = self.stack[-1].open(name, self._role(name, foreign), tag, attributes, self.rules)
        element.keeps_lines |= name in _KEEPS_LINES
        if name in _RAW:
            element.sealed, element.translate = True, False
        is_empty = token.self_closing if foreign else name in _VOID
        if is_empty:
            element.close(tag[1], (tag[1], tag[1]))
            return
        self.stack.append(element)
        self.open[name] += 1
        if foreign and name not in _HOLDS_HTML:
            self.foreign.add(element)

    def _role(self, name: str, foreign: bool) -> Role:
        if name in self.rules.splitting:
            return Role.BLOCK
        if name in _HIDDEN:
            return Role.HIDDEN
        if name in _OBJECTS:
            return Role.OBJECT
        if name in self.rules.non_splitting and name not in _ONLY_TEXT:
            return Role.OBJECT if name in _VOID else Role.INLINE
        block = name not in _FOREIGN_INLINE if foreign else name in _BLOCKS
        return Role.BLOCK if block else Role.INLINE

    def _end(self, name: str, tag: Span) -> None:
        names = _HEADINGS if name in _HEADINGS else frozenset({name})
        index = self._find(names, _END_SCOPES.get(name, _SCOPE))
        if not index:
            self.stack[-1].add(Role.BLOCK if name in _BLOCKS else Role.STRAY, *tag)
        elif self._must_stay_open(index):
            self.ended.add(self.stack[index])
            self.stack[-1].add(Role.STRAY, *tag)
        else:
            self._close_from(index, tag[0], tag)

    def _must_stay_open(self, index: int) -> bool:
        """Return whether an element's end tag comes while a block or a kept element in it is open.

        Examples are `<b><p>one</b> two` and `<b><code>one</b> two`.
        """
        element = self.stack[index]
        return element.name not in _CONTAINERS and any(
            inner.name in _SECTIONS or (element.translate and not inner.translate)
            for inner in self.stack[index + 1 :]
        )

    def _find(self, names: frozenset[str], within: frozenset[str]) -> int:
        """Return the depth of the innermost open element with one of `names`, or 0.

        The search stops at an element that is named in `within`.
        """
        if any(self.open[name] for name in names):
            for index in range(len(self.stack) - 1, 0, -1):
                element = self.stack[index]
                if element.name in names and element not in self.ended:
                    return index
                if element.name in within:
                    break
        return 0

    def _close_from(self, index: int, at: int, tag: Span | None = None) -> None:
        """Close `stack[index]`, with `tag` if it has one, and all that is open in it."""
        while len(self.stack) > index or self.stack[-1] in self.ended:
            element = self.stack.pop()
            self.open[element.name] -= 1
            element.close(at, tag if len(self.stack) == index else None)
            at = element.end
            self._settle_role(element)
            self._separate_controls(element)

    def _settle_role(self, element: Element) -> None:
        """Change the role of a closed element if its content shows that it is not prose."""
        if element.role is Role.INLINE and element.name not in self.rules.non_splitting:
            if element.name == "svg" and not any(map(_draws_text, element.elements)):
                element.role = Role.OBJECT  # An icon. Its title is like an image's `alt`.
            elif element.name == "sup" and not self._has_letters(element):
                element.role = Role.OBJECT  # A footnote or a power, which is no part of the word.

    def _separate_controls(self, parent: Element) -> None:
        """Make blocks of links or buttons with no words around them. They are a menu."""
        children = [child for child in parent.elements if child.has_prose]
        if (
            len(children) > 1
            and parent.role is Role.BLOCK
            and all(child.name in _CONTROLS or child.role is Role.BLOCK for child in children)
            and not any(self._has_letters(c) for c in parent.children if isinstance(c, Text))
        ):
            for child in children:
                if child.name not in self.rules.non_splitting:
                    child.role = Role.BLOCK

    def _has_letters(self, node: Element | Text) -> bool:
        if isinstance(node, Text):
            return any(map(str.isalpha, unescape(self.document[node.start : node.end])))
        return node.role is not Role.OBJECT and any(map(self._has_letters, node.children))


def _draws_text(element: Element) -> bool:
    """Return whether an SVG element shows any text that is to be translated."""
    if element.name in ("desc", "metadata", "title") or not element.has_prose:
        return False
    return element.has_own_text or any(map(_draws_text, element.elements))

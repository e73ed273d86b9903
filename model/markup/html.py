"""Read HTML into a tree, accepting whatever browsers accept.

turbohtml finds the tags. Its tree is no use here, since it moves and clones elements and does not
say where a text stood. So this module follows the standard's tree construction, just far enough to
know where each element ends.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from html import unescape

from turbohtml import Token, Tokenizer, TokenType

from model.markup import syntax
from model.markup.attributes import Attributes, read_attributes, value_of, visible_attributes
from model.markup.ordinals import ENDING
from model.markup.templates import add_code, add_value, mask_code
from model.markup.tree import Element, Role, Tree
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
_PHRASING = _names(
    "a abbr acronym b bdi bdo big button cite code data del dfn em font i ins kbd label map mark "
    "nobr output picture q rb ruby s samp slot small span strike strong sub sup time tt u var"
)
_STANDARD = _BLOCKS | _OBJECTS | _HIDDEN | _PHRASING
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

_ICON_NAMES = _names("mat-icon md-icon q-icon v-icon")
_ICON_CLASS = re.compile(r"(?<!\S)(?:material-(?:icons|symbols)|google-symbols)")

_NOT_TEXT = re.compile(rb"<!\[CDATA\[(?P<cdata>.*?)\]\]>|</>|<(?:/?[A-Za-z]|!).*", re.S)
"""What the tokeniser leaves among the text: CDATA in SVG, `</>`, and a tag that never ends."""
_XHTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<\?xml\s|.{0,1024}?<html\s[^>]*?/1999/xhtml", re.S)
_EMPTY_RAW_TAG = re.compile(rf"<(?=(?:{'|'.join(sorted(_ONLY_TEXT))})\b[^<>]*+(?<=/)>).".encode())
_ON_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")
_FEED_BYTES = 2**18
"""How much the tokeniser is given at a time, since it copies what it is given."""
_SAMPLE_BYTES = 1000
"""How much of a text is looked at to tell what it is."""


def read_html(tree: Tree) -> None:
    reader = HtmlReader(tree, is_xhtml=bool(_XHTML.match(tree.document)))
    reader.read(0, len(tree.document))
    reader.finish(len(tree.document))


class HtmlReader:
    """Adds stretches of HTML to the element of a tree that is open at first."""

    def __init__(self, tree: Tree, is_xhtml: bool = False) -> None:
        self.tree, self.stack = tree, tree.stack
        self.is_xhtml = is_xhtml
        """Whether any element can be empty, as in `<title/>`."""
        self.depth = len(tree.stack)
        rules = tree.rules
        self.ignore, self.splitting, self.non_splitting = (
            frozenset(map(str.lower, names))
            for names in (rules.ignore, rules.splitting, rules.non_splitting)
        )
        self.open: Counter[str] = Counter()
        self.foreign: set[Element] = set()
        """Open elements whose children are SVG or MathML."""
        self.ended: set[Element] = set()
        """Elements whose end tag came too early. They close as soon as their children have."""

    def read(self, start: int, end: int, begins_block: bool = False) -> None:
        """Read a stretch. With `begins_block`, its first tag ends a sentence whatever it is."""
        position = start
        for token in self._tokens(start, end):
            if token.type == TokenType.TEXT or not (source := token.source):
                continue
            tag_start = start + token.col
            if position < tag_start:
                self._text(position, tag_start)
            else:
                tag_start = position  # One number object less to keep.
            tag = tag_start, (position := tag_start + len(source))
            if token.type == TokenType.END_TAG:
                self._end(token.tag or "", tag)
            else:
                is_start = token.type == TokenType.START_TAG
                element = self._start(token, tag) if is_start else self.tree.add(Role.HIDDEN, *tag)
                if begins_block:
                    element.role = Role.BLOCK
            begins_block = False
        self._text(position, end)

    def close_inside(self, element: Element, at: int) -> None:
        """Close whatever HTML has left open inside an element that another reader opened."""
        self._close_from(self.stack.index(element) + 1, at)

    def finish(self, at: int) -> None:
        self._close_from(self.depth, at)
        self._separate_controls(self.tree.close(at, at) if self.depth == 1 else self.stack[-1])

    def _tokens(self, start: int, end: int) -> Iterator[Token]:
        """Tokenise a stretch as one line of Latin-1, so that columns are byte offsets."""
        html = mask_code(self.tree.document[start:end])
        if self.is_xhtml and _EMPTY_RAW_TAG.search(html):
            html = _EMPTY_RAW_TAG.sub(b"<x", html)  # Else all after `<script/>` would be a script.
        tokenizer = Tokenizer(capture_source=True, capture_attributes=False)
        for at in range(0, len(html), _FEED_BYTES):
            line = html[at : at + _FEED_BYTES].translate(_ON_ONE_LINE)
            yield from tokenizer.feed(line.decode("latin-1"))
        yield from tokenizer.close()

    def _text(self, start: int, end: int) -> None:
        """Add what is not text in a stretch that the tokeniser took for text."""
        tree, parent = self.tree, self.stack[-1]
        if parent.name in _RAW and not self.foreign.intersection(self.stack[-2:]):
            return
        if parent.name not in _ONLY_TEXT or self.foreign.intersection(self.stack[-2:]):
            offset = start
            for match in _NOT_TEXT.finditer(mask_code(tree.document[start:end])):
                first, last = offset + match.start(), offset + match.end()
                add_code(tree, start, first)
                if match["cdata"]:
                    section = tree.open("#cdata", Role.INLINE, (first, first + len("<![CDATA[")))
                    section.scope = section.scope._replace(syntax=syntax.CDATA)
                    tree.close(last - len("]]>"), last)
                else:
                    tree.add(Role.HIDDEN, first, last)
                start = last
        add_code(tree, start, end)

    def _start(self, token: Token, tag: Span) -> Element:
        name = token.tag or ""
        if self.is_xhtml and token.self_closing:  # Its initial may have been hidden.
            name = chr(self.tree.document[tag[0] + 1]).lower() + name[1:]
        name = sys.intern(name)
        while name in _LEAVES_FOREIGN and self.stack[-1] in self.foreign:
            self._close_from(len(self.stack) - 1, tag[0])
        foreign = name in _FOREIGN or self.stack[-1] in self.foreign
        if not foreign:
            for starts, ends, within in _IMPLIED_END_TAGS:
                if name in starts and (index := self._find(ends, within)):
                    self._close_from(index, tag[0])
        attributes = read_attributes(token.source or "", tag[0])
        element = self.tree.open(name, self._role(name, foreign), tag, attributes)
        if name in self.ignore:
            element.scope = element.scope._replace(sealed=True)
        for attribute in visible_attributes(name, attributes):
            add_value(self.tree, attribute.span, attribute.syntax)
        if _is_icon(name, attributes):
            element.role, element.scope = Role.OBJECT, element.scope._replace(sealed=True)
        elif name in _RAW:
            element.scope = element.scope._replace(sealed=True)
        elif name in _KEEPS_LINES:
            element.scope = element.scope._replace(keeps_lines=True)
        # Browsers ignore the slash of `<x/>`, but a tag that HTML lacks is meant as a placeholder.
        may_self_close = foreign or self.is_xhtml or name not in _STANDARD
        if (token.self_closing and may_self_close) or (name in _VOID and not foreign):
            return self.tree.close(tag[1], tag[1])
        self.open[name] += 1
        if foreign and name not in _HOLDS_HTML:
            self.foreign.add(element)
        return element

    def _role(self, name: str, foreign: bool) -> Role:
        if name in self.splitting:
            return Role.BLOCK
        if name in _HIDDEN:
            return Role.HIDDEN
        if name in _OBJECTS:
            return Role.OBJECT
        if name in self.non_splitting and name not in _ONLY_TEXT:
            return Role.OBJECT if name in _VOID else Role.INLINE
        block = name not in _FOREIGN_INLINE if foreign else name in _BLOCKS
        return Role.BLOCK if block else Role.INLINE

    def _end(self, name: str, tag: Span) -> None:
        names = _HEADINGS if name in _HEADINGS else frozenset({name})
        index = self._find(names, _END_SCOPES.get(name, _SCOPE))
        if not index:
            self.tree.add(Role.BLOCK if name in _BLOCKS else Role.STRAY, *tag).intact = False
        elif self._must_stay_open(index):
            self.ended.add(self.stack[index])
            self.tree.add(Role.STRAY, *tag)
        else:
            self._close_from(index, *tag)

    def _must_stay_open(self, index: int) -> bool:
        """Return whether an element's end tag comes while a block or a kept element in it is open.

        Examples are `<b><p>one</b> two` and `<b><code>one</b> two`.
        """
        element = self.stack[index]
        return element.name not in _CONTAINERS and any(
            inner.name in _SECTIONS or (element.scope.translate and not inner.scope.translate)
            for inner in self.stack[index + 1 :]
        )

    def _find(self, names: frozenset[str], within: frozenset[str]) -> int:
        """Return the depth of the innermost open element with one of `names`, or 0.

        The search stops at an element that is named in `within`, or that is not HTML's.
        """
        if any(self.open[name] for name in names):
            for index in range(len(self.stack) - 1, 0, -1):
                element = self.stack[index]
                if element.name in names and element not in self.ended:
                    return index
                if element.name in within or element.name.startswith("#"):
                    break
        return 0

    def _close_from(self, index: int, at: int, end: int | None = None) -> None:
        """Close `stack[index]`, with the end tag up to `end` if it has one, and all open in it."""
        while len(self.stack) > index or self.stack[-1] in self.ended:
            element = self.tree.close(at, end if len(self.stack) == index + 1 else None)
            self.open[element.name] -= 1
            self.foreign.discard(element)
            at = element.end
            self._settle_role(element)
            self._separate_controls(element)

    def _settle_role(self, element: Element) -> None:
        """Change the role of a closed element if its content shows that it is no part of a word."""
        if element.role is Role.OBJECT:
            self.tree.add_aside(element)  # What is shown where a video, say, cannot be.
        elif element.role is Role.INLINE and element.name not in self.non_splitting:
            if element.name == "svg" and not any(map(_draws_text, element.children)):
                element.role = Role.OBJECT  # An icon. Its title is like an image's `alt`.
                self.tree.add_aside(element)
            elif element.name == "sup" and self._is_mark(element) and not self.tree.given:
                element.role = Role.OBJECT

    def _is_mark(self, superscript: Element) -> bool:
        """Return whether a superscript is a footnote's mark, a power or a sign such as `TM`."""
        start = superscript.start
        text, before = self._sample(superscript), self.tree.document[max(start - 1, 0) : start]
        if not any(map(str.isalpha, text)):
            return True
        is_ordinal = before.isdigit() and ENDING.fullmatch(text)
        return len(text.strip("[]()")) <= 2 and not is_ordinal

    def _separate_controls(self, parent: Element) -> None:
        """Make blocks of links or buttons with no words around them. They are a menu."""
        if parent.role is not Role.BLOCK or len(parent.children) < 2:
            return
        children = [child for child in parent.children if child.has_prose]
        if (
            len(children) > 1
            and all(child.name in _CONTROLS or child.role is Role.BLOCK for child in children)
            and not any(any(map(str.isalpha, self._sample(text))) for text in parent.texts())
        ):
            for child in children:
                if child.name not in self.non_splitting:
                    child.role = Role.BLOCK

    def _sample(self, part: Element | Span) -> str:
        """Return the beginning of a text, or of what an element says."""
        if isinstance(part, tuple):
            sample = self.tree.document[part[0] : min(part[1], part[0] + _SAMPLE_BYTES)]
            return unescape(sample.decode(errors="ignore"))
        parts = (p for p in part.content() if isinstance(p, tuple) or p.role is not Role.OBJECT)
        return "".join(map(self._sample, parts))[:_SAMPLE_BYTES]


def _is_icon(name: str, attributes: Attributes) -> bool:
    """Return whether an element is set in an icon font, which draws `home` as a house."""
    classes = value_of(attributes, "class")
    is_picture = name == "i" or (name == "span" and value_of(attributes, "aria-hidden") == "true")
    return (
        name in _ICON_NAMES
        or (is_picture and "icon" in classes)
        or bool(_ICON_CLASS.search(classes))
    )


def _draws_text(element: Element) -> bool:
    """Return whether an SVG element shows any text that is to be translated."""
    if element.name in ("desc", "metadata", "title") or not element.has_prose:
        return False
    return element.has_own_text or any(map(_draws_text, element.children))

"""Write a stretch of a paragraph as a segment, and read its translation back as items.

The commonest formatting has no tag, so it goes to any word that the translation adds:

    She has *read* the book.¹        She has <span id=0>read</span> the book.<wbr id=1>
"""

import html
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypeGuard

from model.files.office.items import Formatting, Item, Kind
from model.options import Format

_TOKEN = re.compile(r"<[^>]*>| |[^< ]+")
_NUMBER = re.compile(r"\d+")
_SPACE_REACH = 12
"""How many tokens a line break may move to find a space. Set by judgement."""


@dataclass(slots=True)
class _Element:
    """A pair of items with all that is between them, or a span of formatting, which has no pair."""

    children: list["_Node"]
    formatting: Formatting | None
    """That of its own text. If None, it has no text."""
    pair: tuple[Item, Item] | None = None


_Node = Item | _Element


class MarkedText:
    """A stretch of items as `text` in `format`, which is HTML only if it needs tags."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._tagged: list[_Node] = []
        """What each tag stands for, by its number."""
        nodes = _nest(iter(items))
        formatting = _commonest(nodes)
        assert formatting, "a stretch to translate has text"
        self._formatting = formatting
        markup = "".join(self._mark_up(nodes, formatting))
        self.format: Format = "html" if self._tagged else "text"
        self.text = markup if self._tagged else "".join(item.text for item in items)

    @property
    def objects(self) -> list[Item]:
        """The items that `text` has as images, in order."""
        return [n for n in self._tagged if isinstance(n, Item) and n.kind is Kind.OBJECT]

    def _mark_up(self, nodes: Sequence[_Node], inherited: Formatting) -> Iterator[str]:
        keyed = zip(_keys(nodes, inherited), nodes, strict=True)
        for key, group in groupby(keyed, itemgetter(0)):
            members = [node for _, node in group]
            if key != inherited.key:
                members = [_Element(members, members[0].formatting)]
            for node in members:
                if _is_text(node):
                    yield html.escape(node.text, quote=False)
                    continue
                number = len(self._tagged)
                self._tagged.append(node)
                if isinstance(node, _Element):
                    formatting = node.formatting or inherited
                    name = "sup" if formatting.superscript > inherited.superscript else "span"
                    yield f"<{name} id={number}>"
                    yield from self._mark_up(node.children, formatting)
                    yield f"</{name}>"
                elif node.kind is Kind.OBJECT:
                    yield f"<img id={number}>"
                else:
                    yield f"<wbr id={number}>" + " " * (node.kind is Kind.LINE_BREAK)

    def items(self, translation: str) -> list[Item]:
        """Return the items for a translation of `text`, which has the same tags."""
        if self.format == "text":
            return [Item.of_text(translation, self._formatting)]
        # A range that overlaps another has become two points, and its start must stay first.
        halves = (node for node in self._tagged if isinstance(node, Item) and node.pair is not None)
        items: list[Item] = []
        stack = [_Element([], self._formatting)]
        for is_tag, tokens in groupby(self._tokens(translation), lambda token: token[0] == "<"):
            if not is_tag:
                formatting = next(outer.formatting for outer in stack[::-1] if outer.formatting)
                items.append(Item.of_text(html.unescape("".join(tokens)), formatting))
                continue
            for node in map(self._node_of, tokens):
                if node is None:
                    items += (stack.pop().pair or ())[1:]
                elif isinstance(node, _Element):
                    stack.append(node)
                    items += (node.pair or ())[:1]
                else:
                    items.append(node if node.pair is None else next(halves))
        return items

    def _node_of(self, token: str) -> _Node | None:
        """Return what a token stands for, or None for an end tag or a text."""
        number = _NUMBER.search(token) if token.startswith("<") else None
        return self._tagged[int(number[0])] if number else None

    def _tokens(self, translation: str) -> list[str]:
        """Split a translation into tags, words and spaces. A line break takes a space's place."""
        tokens = _TOKEN.findall(translation)
        nodes = enumerate(map(self._node_of, tokens))
        breaks = [n for n, node in nodes if isinstance(node, Item) and node.kind is Kind.LINE_BREAK]
        for at in breaks:
            nearby = (at + sign * step for step in range(1, _SPACE_REACH) for sign in (1, -1))
            space = next((n for n in nearby if 0 <= n < len(tokens) and tokens[n] == " "), at)
            tokens[at], tokens[space] = "", tokens[at]
        return [token for token in tokens if token]


def _nest(items: Iterator[Item]) -> list[_Node]:
    """Return the nodes up to the first end that has no start, which is the last of them."""
    nodes: list[_Node] = []
    for item in items:
        if item.kind in (Kind.OPEN, Kind.RANGE_START):
            *children, end = _nest(items)
            assert isinstance(end, Item)
            if children:
                nodes.append(_Element(children, _commonest(children), (item, end)))
            else:
                nodes.append(Item.group(Kind.POINT, (item, end)))
        else:
            nodes.append(item)
            if item.kind in (Kind.CLOSE, Kind.RANGE_END):
                break
    return nodes


def _is_text(node: _Node) -> TypeGuard[Item]:
    return isinstance(node, Item) and node.kind is Kind.TEXT


def _commonest(nodes: Sequence[_Node]) -> Formatting | None:
    """Return the formatting that most often returns after another, or else has the most text.

    That of a link counts only if there is no text outside links.
    """
    texts = [node for node in nodes if _is_text(node)]
    if not texts:
        return next((n.formatting for n in nodes if isinstance(n, _Element) and n.formatting), None)
    sizes: Counter[Hashable] = Counter()
    for item in texts:
        sizes[item.formatting.key] += len(item.text.strip())
    turns = Counter(key for key, _ in groupby(item.formatting.key for item in texts))
    return max(
        (item.formatting for item in texts),
        key=lambda f: (not f.superscript, turns[f.key], sizes[f.key]),
    )


def _keys(nodes: Sequence[_Node], inherited: Formatting) -> list[Hashable]:
    """Return the key of the formatting that each node is to stand in.

    Spaces, points, objects and pairs stand in a span only if it goes on after them.
    """
    keys = [inherited.key] * len(nodes)
    texts = [(n, node) for n, node in enumerate(nodes) if _is_text(node) and node.text.strip()]
    for index, text in texts:
        keys[index] = text.formatting.key
    for (first, _), (last, _) in pairwise(texts):
        if keys[first] == keys[last]:
            keys[first:last] = [keys[first]] * (last - first)
    return keys

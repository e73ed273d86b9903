"""Project the tags of one sentence onto its translation, by the word links.

The tags are nested into a forest, and each element is given one range of the target, inside its
parent's and apart from its siblings'. So the structure survives whatever the links say. They only
choose among the placements that keep it.

An element's *gain* from a target unit is the weight of the unit's links to the element's content,
less that of its links to the rest of the source. With links of weight 1:

    She has <b>read the old</b> book.

                   Sie   hat   das   alte   Buch   gelesen   .
    linked to      She   has   the   old    book   read      .
    gain for <b>   -1    -1    +1    +1     -1     +1        -1

Each element first takes an *anchor*, the best unit of its best run, here `das`. Then it grows for
as long as that clearly raises its gain. Reaching `gelesen` would cost as much as it gains, so:

    Sie hat <b>das alte</b> Buch gelesen.

Its children are then placed in the same way within its range. A *point*, which is a tag or an
element without text, goes beside the translation of the word that it touched.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from model.markup.chunks import LINE_ENDS, Chunk, ChunkType
from model.markup.ordinals import find_ending, is_ending
from model.markup.tree import Scope
from model.markup.units import Side, UnitLinks, Weights, refine
from model.text.spans import Span

MAX_TAGS = 500
"""With more tags in one sentence, they keep their order and are placed by position alone.

Set by judgement. It bounds the time of placing by links, which grows with tags times words.
"""

_GROWTH_COST = 0.2
"""What a unit must gain for an element to grow over it, so that an unlinked article stays outside.

On the glossary dev set, 0.1 to 0.3 did equally well, and 0 placed a fifteenth fewer exactly.
"""
_LINE_BREAK_GAIN = 3.0
"""How many links a line break in a translation outweighs as the end of a block. By judgement."""
_FREE = (ChunkType.EMBEDDED, ChunkType.POINT, ChunkType.MARKER)
"""The tags that need no partner."""


class Tag(NamedTuple):
    """A chunk of markup, with its offset in the plain text."""

    chunk: Chunk
    at: int

    @property
    def type(self) -> ChunkType:
        return self.chunk.type


Placed = tuple[int, Chunk]
"""An offset in the translation, and the tag that goes there."""


@dataclass(slots=True, eq=False)
class _Node:
    """An element, or a tag that stands alone."""

    opening: Tag
    closing: Tag | None = None
    children: list["_Node"] = field(default_factory=list)
    source: range = range(0)
    """The source units that it covers."""
    embeds: list["_Node"] = field(default_factory=list)
    """The embedded elements that it holds, or itself if it is one, in the order of the target."""
    target: range = range(0)
    """The target units that it is given. It is empty until then, and stays so for a point."""
    min_units: int = 0
    """The fewest units that leave no element in it empty."""

    @property
    def fixed(self) -> bool:
        """Whether it is a tag that no other may pass: a fixed one, or one without its partner."""
        return self.closing is None and self.opening.type not in _FREE


def place_tags(tags: Sequence[Tag], words: UnitLinks) -> list[Placed]:
    """Return a sentence's tags with their offsets in the translation, in the order of writing."""
    if not tags:
        return []
    if len(tags) > MAX_TAGS:
        return list(_by_position(tags, words.source, words.target))
    tags, contents, endings = [*tags], [], []
    for index, (first, last) in enumerate(pairwise(tags)):
        if (first.type, last.type) == (ChunkType.OPEN, ChunkType.CLOSE) and first.at < last.at:
            content = first.at, last.at
            if not is_ending(words.source.text, content):
                contents.append(content)
            elif ending := find_ending(words, content):
                endings.append((content, ending))
            else:  # The translation has no ending to raise, so the element is left empty.
                tags[index] = Tag(first.chunk, last.at)
    links = refine(words, [tag.at for tag in tags], contents, endings)
    return _Placer(links).place(_nest(tags))


def range_finder(words: UnitLinks) -> Callable[[range], range]:
    """Return the function that gives the target words for a lone element around source words."""
    return _Placer(refine(words)).range_for


def _by_position(tags: Sequence[Tag], source: Side, target: Side) -> Iterator[Placed]:
    """Place each tag proportionally between the ends and the `EMBEDDED` characters around it."""

    def landmarks(side: Side) -> list[int]:
        edges = [edge for at in side.embedded()[:embeds] for edge in (at, at + 1)]
        return [side.units[0][0] - 1, *edges, side.units[-1][1] + 1]

    embeds = sum(tag.type is ChunkType.EMBEDDED for tag in tags)
    edges = [edge for unit in target.units for edge in unit]
    source_landmarks, target_landmarks = landmarks(source), landmarks(target)
    passed = 0
    for tag in tags:
        start, end = source_landmarks[passed : passed + 2]
        first, last = target_landmarks[passed : passed + 2]
        if tag.type is ChunkType.EMBEDDED:
            passed += 2
            yield last, tag.chunk
        else:
            at = first + (tag.at - start) * (last - first) // max(end - start, 1)
            yield min(edges[min(bisect_left(edges, at), len(edges) - 1)], last), tag.chunk


def _nest(tags: Sequence[Tag]) -> list[_Node]:
    """Pair the tags into a forest of elements.

    A tag whose partner is in another sentence, or beyond a fixed tag, stands alone.
    """
    forest: list[_Node] = []
    stack: list[_Node] = []

    def unnest_open() -> None:
        for node in stack:
            forest.extend(node.children)
            node.children = []
        stack.clear()

    for tag in tags:
        if tag.type is ChunkType.CLOSE and stack:
            stack.pop().closing = tag
            continue
        if tag.type is ChunkType.FIXED or tag.type in LINE_ENDS:
            unnest_open()
        node = _Node(tag)
        (stack[-1].children if stack else forest).append(node)
        if tag.type is ChunkType.OPEN:
            stack.append(node)
    unnest_open()
    return forest


class _Placer:
    """Places the tags of one sentence. Ranges count units, and spans count characters."""

    def __init__(self, links: UnitLinks) -> None:
        self.source, self.target, self.weights = links.source, links.target, links.weights
        # Row i has each target unit's links to the first i source units: (source + 1, target).
        self.sums = np.vstack([np.zeros(len(self.target)), links.weights.cumsum(axis=0)])
        self.source_words = [i for i in range(len(self.source)) if self.source.is_word(i)]
        self.target_words = [j for j in range(len(self.target)) if self.target.is_word(j)]
        # The target units that are `EMBEDDED` characters.
        self.embedded = [self.target.before(at) for at in self.target.embedded()]
        gaps = enumerate(pairwise(self.target.units), 1)
        self.line_starts = [j for j, (a, b) in gaps if "\n" in self.target.text[a[1] : b[0]]]
        self.placed: list[Placed] = []

    def place(self, forest: list[_Node]) -> list[Placed]:
        """Place all the tags. Fixed ones cut the sentence into stretches that keep their order."""
        fixed = [node for node in forest if node.fixed]
        stretches: list[list[_Node]] = [[]]
        for node in forest:
            self._measure(node)
            if node.fixed:
                stretches.append([])
            else:
                stretches[-1].append(node)

        # Each embedded element gets an `EMBEDDED` character of its own, in the order of the links.
        embeds = [_embeds_in_order(nodes) for nodes in stretches]
        del self.embedded[sum(map(len, embeds)) :]  # A given translation may have its own.
        for embed, unit in zip(chain(*embeds), self.embedded, strict=True):
            embed.target = range(unit, unit + 1)

        # Cut the target where each fixed tag goes, and fill the stretch before it.
        bounds = [0, *(node.source.start for node in fixed), len(self.source)]
        sources = [range(*pair) for pair in pairwise(bounds)]
        first, at = 0, self.target.units[0][0]
        for index, (nodes, source) in enumerate(zip(stretches, sources, strict=True)):
            last, end = len(self.target), self.target.units[-1][1]
            if index < len(fixed):
                passed = sum(map(len, embeds[: index + 1]))
                later = sum(map(bool, sources[index + 1 :]))
                last = self._stretch_end(source, first, passed, later, fixed[index].opening.type)
                end = max(at, self._gap_offset(last, self._leans_left(fixed[index])))
            self._fill(nodes, source, range(first, last), (at, end))
            if index < len(fixed):
                self.placed.append((end, fixed[index].opening.chunk))
            first, at = last, end
        return self.placed

    def range_for(self, source: range) -> range:
        """Return the target units for an element around `source`, if it is the only one."""
        tag = Tag(Chunk(ChunkType.OPEN, "", Scope()), 0)
        node = _Node(tag, tag, source=source, min_units=1)
        self._assign_ranges([node], range(len(self.source)), range(len(self.target)))
        return node.target

    def _measure(self, node: _Node) -> None:
        """Set a node's source units, embedded elements and least size, and its descendants'."""
        start = self.source.before(node.opening.at)
        if node.opening.type is ChunkType.EMBEDDED:
            links = self.weights[start, self.embedded]
            unit = self.embedded[int(links.argmax())]
            node.source, node.target = range(start, start + 1), range(unit, unit + 1)
            node.embeds = [node]
        else:
            node.source = range(start, self.source.before((node.closing or node.opening).at))
            for child in node.children:
                self._measure(child)
            node.embeds = _embeds_in_order(node.children)
        node.min_units = max(bool(node.source), sum(child.min_units for child in node.children))

    def _gains(self, source: range) -> Weights:
        """Return each target unit's link weight from inside `source`, less that from outside."""
        inside = self.sums[source.stop] - self.sums[source.start]
        gains: Weights = inside - (self.sums[-1] - inside)
        return gains

    def _stretch_end(
        self, source: range, first: int, embeds_before: int, stretches_after: int, by: ChunkType
    ) -> int:
        """Return the target unit before which the stretch for `source` ends."""
        # The cut must leave each `EMBEDDED` character in its own stretch.
        low = max(first, self.embedded[embeds_before - 1] + 1 if embeds_before else 0)
        high = [*self.embedded, len(self.target)][embeds_before]
        if not source:
            return low
        if not stretches_after:
            return high
        # If there is room, leave a unit for this stretch and for each later one that has text.
        low = min(max(low, first + 1), high)
        high = max(low, min(high, len(self.target) - stretches_after))
        if by in LINE_ENDS and self.target_words:  # A line never holds only the final stop.
            high = max(low, min(high, self.target_words[-1]))
        scores = _prefix_sums(self._gains(range(source.stop)))
        if by in LINE_ENDS:  # A given translation that has lines shows where its blocks end.
            scores[self.line_starts] += _LINE_BREAK_GAIN
        return low + int(scores[low : high + 1].argmax())

    def _fill(self, nodes: list[_Node], source: range, target: range, room: Span) -> None:
        """Place siblings and their descendants within their parent.

        The parent has the units `source` and `target`, and the span `room` of the translation.
        """
        with_text = [node for node in nodes if node.source]
        self._assign_ranges(with_text, source, target)
        units = self.target.units
        spans = {
            node: (units[node.target.start][0], units[node.target.stop - 1][1])
            for node in with_text
            if node.target
        }
        # What has no text, or found no unit free, goes into a gap between units.
        points = [node for node in nodes if node not in spans]
        offsets = {n: self._point_offset(n, source, target, room, with_text) for n in points}
        # Those that may pair up in ways that we cannot see keep their order.
        ordered = [node for node in points if node.opening.type is not ChunkType.POINT]
        offsets |= zip(ordered, sorted(offsets[node] for node in ordered), strict=True)
        spans |= {node: (at, at) for node, at in offsets.items()}
        for node in sorted(nodes, key=spans.__getitem__):
            start, end = spans[node]
            self.placed.append((start, node.opening.chunk))
            if node.closing:
                self._fill(node.children, node.source, node.target, (start, end))
                self.placed.append((end, node.closing.chunk))

    def _assign_ranges(self, nodes: list[_Node], source: range, target: range) -> None:
        """Give siblings disjoint ranges of `target`. Those with the strongest links go first."""
        free = np.zeros(len(self.target) + 1, dtype=bool)  # The last is a wall at both ends.
        free[target.start : target.stop] = True

        def take(node: _Node, units: range) -> None:
            node.target = units
            free[units.start : units.stop] = False

        gains = {node: self._gains(node.source) for node in nodes if node.closing}
        strongest_first = sorted(gains, key=lambda node: -gains[node].max())

        # 1. A node with embedded elements must cover their characters.
        for node in nodes:
            if node.embeds:
                take(node, range(node.embeds[0].target.start, node.embeds[-1].target.stop))

        # 2. Each other element gets one unit, so that no sibling's growth can leave it empty.
        for node in strongest_first:
            if not node.embeds and free.any():
                unit = self._anchor(node, gains[node], free[:-1])
                take(node, range(unit, unit + 1))

        # 3. Each grows into the free units on either side of it.
        for node in strongest_first:
            if node.target:
                start, stop = node.target.start, node.target.stop
                while free[start - 1]:
                    start -= 1
                while free[stop]:
                    stop += 1
                take(node, self._grow(node, gains[node], range(start, stop), source))

    def _anchor(self, node: _Node, gains: Weights, free: np.ndarray) -> int:
        """Return the best unit of the best free run, or else the free unit nearest its links."""
        inside = self.sums[node.source.stop] - self.sums[node.source.start]
        # An element with a word in it is anchored on a word, if one is free.
        if _among(self.source_words, node.source) and free[self.target_words].any():
            allowed = np.zeros_like(free)
            allowed[self.target_words] = free[self.target_words]
        else:
            allowed = free
        # Find the run of highest total gain. A taken unit costs more than any run can gain.
        totals = _prefix_sums(np.where(free, gains, -np.abs(gains).sum() - 1))
        stop = int((totals - np.minimum.accumulate(totals)).argmax())
        start = int(totals[: stop + 1].argmin())
        if allowed[start:stop].any():
            return start + int(np.where(allowed, gains, -np.inf)[start:stop].argmax())
        # Distance only breaks ties between equally linked units.
        distances = np.abs(np.arange(len(free)) - inside.argmax())
        return int(np.where(allowed, inside - 1e-6 * distances, -np.inf).argmax())

    def _grow(self, node: _Node, gains: Weights, room: range, parent: range) -> range:
        """Return the best range within `room` that includes the node's anchor."""
        if node.source == parent:
            return room
        # Extend each end as far as gives the highest total gain.
        anchor, totals = node.target, _prefix_sums(gains - _GROWTH_COST)
        start = anchor.start - int(totals[room.start : anchor.start + 1][::-1].argmin())
        stop = anchor.stop + int(totals[anchor.stop : room.stop + 1].argmax())
        # An element that has all of its parent's words gets all the words that are free.
        own_words = _among(self.source_words, node.source)
        available = _among(self.target_words, room)
        if own_words and available and own_words == _among(self.source_words, parent):
            start, stop = min(start, available[0]), max(stop, available[-1] + 1)
        # It begins or ends with punctuation only if the original does.
        if own_words and (words := _among(self.target_words, range(start, stop))):
            if own_words[0] == node.source.start:
                start = min(words[0], anchor.start)
            if own_words[-1] == node.source.stop - 1:
                stop = max(words[-1] + 1, anchor.stop)
        # Leave room for the elements inside it.
        stop = min(max(stop, start + node.min_units), room.stop)
        return range(max(min(start, stop - node.min_units), room.start), stop)

    def _point_offset(
        self, node: _Node, source: range, target: range, room: Span, siblings: list[_Node]
    ) -> int:
        """Return the offset for a node without text.

        That is beside the translation of the unit that it touches, but inside no sibling.
        """
        if not target or node.source.start <= source.start:
            return room[0]
        if node.source.start >= source.stop:
            return room[1]
        left = self._leans_left(node)
        neighbour = node.source.start - 1 if left else node.source.start
        links = self.weights[neighbour, target.start : target.stop]
        # The neighbour's translation is the units with at least half of its strongest link.
        strong = target.start + np.flatnonzero(links >= links.max() / 2)
        unit = int(strong[-1] if left else strong[0])
        units = range(unit, unit + 1)
        for sibling in siblings:
            if sibling.target and neighbour in sibling.source:
                units = sibling.target
                break
            if unit in sibling.target:
                units = sibling.target
        return self._gap_offset(units.stop if left else units.start, left)

    def _leans_left(self, node: _Node) -> bool:
        """Return whether a tag belongs with the unit before it, and not with the one after."""
        index, at = node.source.start, node.opening.at
        if index in (0, len(self.source)):
            return index > 0
        if self.source.units[index][0] != at:
            return True
        touches = self.source.units[index - 1][1] == at
        return touches and (self.source.is_word(index - 1) or not self.source.is_word(index))

    def _gap_offset(self, unit: int, left: bool) -> int:
        """Return the offset of the left or the right end of the gap before a target unit."""
        if unit == len(self.target) or (left and unit):
            return self.target.units[unit - 1][1]
        return self.target.units[unit][0]


def _embeds_in_order(siblings: Sequence[_Node]) -> list[_Node]:
    """Return the embedded elements in the order of their links, keeping each node's together."""
    holders = [node for node in siblings if node.embeds]
    holders.sort(key=lambda node: fmean(embed.target.start for embed in node.embeds))
    return [embed for node in holders for embed in node.embeds]


def _prefix_sums(gains: Weights) -> Weights:
    """Return the sum of the gains before each unit, and last the sum of them all."""
    return np.concatenate([[0.0], gains.cumsum()])


def _among(indices: list[int], units: range) -> list[int]:
    """Return those of the sorted `indices` that lie in `units`."""
    return indices[bisect_left(indices, units.start) : bisect_left(indices, units.stop)]

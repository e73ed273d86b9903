"""Where the marks of one sentence go in its translation.

The marks are nested into a forest, and each element is given one range of the target, inside its
parent's and apart from its siblings'. So the structure survives whatever the links say; they only
choose among the placements that keep it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from statistics import fmean

import numpy as np

from model.markup.layout import Kind, Mark
from model.markup.tree import Span
from model.markup.units import Links, Side, Weights, refine

MAX_MARKS = 500
"""With more in one sentence, they keep their order and go by position."""

OUTSIDE = 1.0
"""What a link from outside an element counts against a unit, where one from inside counts 1."""

Placed = tuple[int, Mark]
"""A mark, and its offset in the translation."""


@dataclass(slots=True, eq=False)
class _Node:
    """An element, or a mark that stands alone."""

    opening: Mark
    closing: Mark | None = None
    children: list["_Node"] = field(default_factory=list)
    source: range = range(0)
    """Its units."""
    atoms: list["_Node"] = field(default_factory=list)
    """All that it has or is, in the order of the target."""
    target: range = range(0)
    needs: int = 0
    """The fewest units that leave no element in it empty."""

    @property
    def fixed(self) -> bool:
        return self.closing is None and self.opening.kind not in (Kind.ATOM, Kind.POINT)


def place(marks: Sequence[Mark], words: Links) -> list[Placed]:
    """In the order in which they are to be written."""
    if len(marks) > MAX_MARKS:
        return list(_by_position(marks, words.source, words.target))
    contents = [
        (first.at, last.at)
        for first, last in pairwise(marks)
        if (first.kind, last.kind) == (Kind.OPEN, Kind.CLOSE) and first.at < last.at
    ]
    return _Placer(refine(words, [mark.at for mark in marks], contents)).place(_nest(marks))


def _by_position(marks: Sequence[Mark], source: Side, target: Side) -> Iterator[Placed]:
    def landmarks(side: Side) -> list[int]:
        edges = [edge for at in side.objects()[:atoms] for edge in (at, at + 1)]
        return [side.units[0][0] - 1, *edges, side.units[-1][1] + 1]

    atoms = sum(mark.kind is Kind.ATOM for mark in marks)
    edges = [edge for unit in target.units for edge in unit]
    ours, theirs = landmarks(source), landmarks(target)
    passed = 0
    for mark in marks:
        (start, end), (first, last) = ours[passed : passed + 2], theirs[passed : passed + 2]
        if mark.kind is Kind.ATOM:
            passed += 2
            yield last, mark
        else:
            at = first + (mark.at - start) * (last - first) // max(end - start, 1)
            yield min(edges[min(bisect_left(edges, at), len(edges) - 1)], last), mark


def _nest(marks: Sequence[Mark]) -> list[_Node]:
    """A tag whose partner is in another sentence, or beyond a fixed mark, stands alone."""
    forest: list[_Node] = []
    stack: list[_Node] = []

    def give_up() -> None:
        for node in stack:
            forest.extend(node.children)
            node.children = []
        stack.clear()

    for mark in marks:
        if mark.kind is Kind.CLOSE and stack:
            stack.pop().closing = mark
            continue
        if mark.kind is Kind.FIXED:
            give_up()
        node = _Node(mark)
        (stack[-1].children if stack else forest).append(node)
        if mark.kind is Kind.OPEN:
            stack.append(node)
    give_up()
    return forest


class _Placer:
    def __init__(self, links: Links) -> None:
        self.source, self.target, self.weights = links.source, links.target, links.weights
        self.sums = np.vstack([np.zeros(len(self.target)), links.weights.cumsum(axis=0)])
        self.source_words = [i for i in range(len(self.source)) if self.source.is_word(i)]
        self.target_words = [j for j in range(len(self.target)) if self.target.is_word(j)]
        self.objects = [self.target.before(at) for at in self.target.objects()]
        self.placed: list[Placed] = []

    def place(self, forest: list[_Node]) -> list[Placed]:
        """Fixed marks cut the sentence into stretches, which keep their order."""
        fixed = [node for node in forest if node.fixed]
        stretches: list[list[_Node]] = [[]]
        for node in forest:
            self._measure(node)
            if node.fixed:
                stretches.append([])
            else:
                stretches[-1].append(node)
        atoms = [_atoms_in_order(nodes) for nodes in stretches]
        for atom, unit in zip(chain(*atoms), self.objects, strict=False):
            atom.target = range(unit, unit + 1)

        bounds = [0, *(node.source.start for node in fixed), len(self.source)]
        sources = [range(*pair) for pair in pairwise(bounds)]
        first, at = 0, self.target.units[0][0]
        for index, (nodes, source) in enumerate(zip(stretches, sources, strict=True)):
            last, end = len(self.target), self.target.units[-1][1]
            if index < len(fixed):
                passed = sum(map(len, atoms[: index + 1]))
                last = self._cut(source, first, passed, sum(map(bool, sources[index + 1 :])))
                end = max(at, self._offset(last, self._leans_left(fixed[index])))
            self._fill(nodes, source, range(first, last), (at, end))
            if index < len(fixed):
                self.placed.append((end, fixed[index].opening))
            first, at = last, end
        return self.placed

    def _measure(self, node: _Node) -> None:
        start = self.source.before(node.opening.at)
        if node.opening.kind is Kind.ATOM:
            links = self.weights[start, self.objects]
            unit = self.objects[int(links.argmax())]
            node.source, node.target = range(start, start + 1), range(unit, unit + 1)
            node.atoms = [node]
        else:
            node.source = range(start, self.source.before((node.closing or node.opening).at))
            for child in node.children:
                self._measure(child)
            node.atoms = _atoms_in_order(node.children)
        node.needs = max(bool(node.source), sum(child.needs for child in node.children))

    def _gains(self, source: range) -> Weights:
        """For each target unit, how much speaks for its belonging with `source`."""
        inside = self.sums[source.stop] - self.sums[source.start]
        gains: Weights = inside - OUTSIDE * (self.sums[-1] - inside)
        return gains

    def _cut(self, source: range, first: int, atoms_before: int, stretches_after: int) -> int:
        """The target unit before which the stretch for `source` ends."""
        low = max(first, self.objects[atoms_before - 1] + 1 if atoms_before else 0)
        high = [*self.objects, len(self.target)][atoms_before]
        if not source:
            return low
        if not stretches_after:
            return high
        low = min(max(low, first + 1), high)
        high = max(low, min(high, len(self.target) - stretches_after))
        scores = _running(self._gains(range(source.stop)))
        return low + int(scores[low : high + 1].argmax())

    def _fill(self, nodes: list[_Node], source: range, target: range, room: Span) -> None:
        """Place siblings, whose parent has the units `source` and `target`, and the span `room`."""
        solid = [node for node in nodes if node.source]
        self._share(solid, source, target)
        units = self.target.units
        spans = {
            node: (units[node.target.start][0], units[node.target.stop - 1][1])
            for node in solid
            if node.target
        }
        points = [node for node in nodes if node not in spans]
        offsets = [self._point(node, source, target, room, solid) for node in points]
        # Points may pair up in ways that we cannot see, so they keep their order.
        spans |= {node: (at, at) for node, at in zip(points, sorted(offsets), strict=True)}
        for node in sorted(nodes, key=spans.__getitem__):
            start, end = spans[node]
            self.placed.append((start, node.opening))
            if node.closing:
                self._fill(node.children, node.source, node.target, (start, end))
                self.placed.append((end, node.closing))

    def _share(self, nodes: list[_Node], source: range, target: range) -> None:
        """Give siblings their ranges: first a foothold for each, then what each can gain."""
        free = np.zeros(len(self.target) + 1, dtype=bool)  # The last is a wall at both ends.
        free[target.start : target.stop] = True

        def take(node: _Node, units: range) -> None:
            node.target = units
            free[units.start : units.stop] = False

        gains = {node: self._gains(node.source) for node in nodes if node.closing}
        keenest = sorted(gains, key=lambda node: -gains[node].max())
        for node in nodes:
            if node.atoms:
                take(node, range(node.atoms[0].target.start, node.atoms[-1].target.stop))
        for node in keenest:
            if not node.atoms and free.any():
                unit = self._foothold(node, gains[node], free[:-1])
                take(node, range(unit, unit + 1))
        for node in keenest:
            if node.target:
                start, stop = node.target.start, node.target.stop
                while free[start - 1]:
                    start -= 1
                while free[stop]:
                    stop += 1
                take(node, self._grow(node, gains[node], range(start, stop), source))

    def _foothold(self, node: _Node, gains: Weights, free: np.ndarray) -> int:
        """The best unit of the best free run, or else the free unit nearest to its links."""
        inside = self.sums[node.source.stop] - self.sums[node.source.start]
        if _among(self.source_words, node.source) and free[self.target_words].any():
            allowed = np.zeros_like(free)
            allowed[self.target_words] = free[self.target_words]
        else:
            allowed = free
        running = _running(np.where(free, gains, -np.abs(gains).sum() - 1))
        stop = int((running - np.minimum.accumulate(running)).argmax())
        start = int(running[: stop + 1].argmin())
        if allowed[start:stop].any():
            return start + int(np.where(allowed, gains, -np.inf)[start:stop].argmax())
        distances = np.abs(np.arange(len(free)) - inside.argmax())
        return int(np.where(allowed, inside - 1e-6 * distances, -np.inf).argmax())

    def _grow(self, node: _Node, gains: Weights, room: range, parent: range) -> range:
        """The best range within `room` that has the node's foothold."""
        if node.source == parent:
            return room
        held, running = node.target, _running(gains)
        start = held.start - int(running[room.start : held.start + 1][::-1].argmin())
        stop = held.stop + int(running[held.stop : room.stop + 1].argmax())
        ours, available = _among(self.source_words, node.source), _among(self.target_words, room)
        if ours and available and ours == _among(self.source_words, parent):
            start, stop = min(start, available[0]), max(stop, available[-1] + 1)
        # It begins or ends with punctuation only if the original does.
        if ours and (words := _among(self.target_words, range(start, stop))):
            if ours[0] == node.source.start:
                start = min(words[0], held.start)
            if ours[-1] == node.source.stop - 1:
                stop = max(words[-1] + 1, held.stop)
        stop = min(max(stop, start + node.needs), room.stop)
        return range(max(min(start, stop - node.needs), room.start), stop)

    def _point(
        self, node: _Node, source: range, target: range, room: Span, siblings: list[_Node]
    ) -> int:
        """Beside the translation of the unit that it touches, but inside no sibling."""
        if not target or node.source.start <= source.start:
            return room[0]
        if node.source.start >= source.stop:
            return room[1]
        left = self._leans_left(node)
        neighbour = node.source.start - left
        links = self.weights[neighbour, target.start : target.stop]
        strong = target.start + np.flatnonzero(links >= links.max() / 2)
        unit = int(strong[-1] if left else strong[0])
        units = range(unit, unit + 1)
        for sibling in siblings:
            if sibling.target and neighbour in sibling.source:
                units = sibling.target
                break
            if unit in sibling.target:
                units = sibling.target
        return self._offset(units.stop if left else units.start, left)

    def _leans_left(self, node: _Node) -> bool:
        """Whether a mark belongs with the unit before it, and not with the one after."""
        index, at = node.source.start, node.opening.at
        if index in (0, len(self.source)):
            return index > 0
        if self.source.units[index][0] != at:
            return True
        touches = self.source.units[index - 1][1] == at
        return touches and (self.source.is_word(index - 1) or not self.source.is_word(index))

    def _offset(self, unit: int, left: bool) -> int:
        """Of the gap before a target unit: its left end or its right."""
        if unit == len(self.target) or (left and unit):
            return self.target.units[unit - 1][1]
        return self.target.units[unit][0]


def _atoms_in_order(siblings: Sequence[_Node]) -> list[_Node]:
    """As the links order them, except that the atoms of one element stay together."""
    holders = [node for node in siblings if node.atoms]
    holders.sort(key=lambda node: fmean(atom.target.start for atom in node.atoms))
    return [atom for node in holders for atom in node.atoms]


def _running(gains: Weights) -> Weights:
    """The sum of the gains before each unit, and of them all."""
    return np.concatenate([[0.0], gains.cumsum()])


def _among(indices: list[int], units: range) -> list[int]:
    return indices[bisect_left(indices, units.start) : bisect_left(indices, units.stop)]

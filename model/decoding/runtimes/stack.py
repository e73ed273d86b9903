"""Stack the arrays of a batch's sentences, and keep them stacked while sentences come and go."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LANES = 16
"""The floats in the widest vector register, which has 512 bits.

Rows are padded to a multiple of this, so that a softmax sums in the same order at any width.
"""
_MIN_USED = 0.75
"""A stack is made anew when its widest array fills less of its width. Set by judgement."""

Array = NDArray[Any]


class Padding(NamedTuple):
    axis: int | None
    """The axis whose size differs between sentences, if there is one."""
    filler: float = 0


class Stacks:
    """One stack for each of the arrays that a sentence has."""

    def __init__(self, paddings: Sequence[Padding]) -> None:
        self._stacks = [_Stack(padding) for padding in paddings]
        self._sentences: Sequence[Sequence[Array]] = ()
        self._stacked: list[Array] = []

    def of(self, sentences: Sequence[Sequence[Array]]) -> list[Array]:
        """Return the stacked arrays of `sentences`. One that has kept its place is not copied."""
        before, self._sentences = self._sentences, sentences
        changed = [
            index
            for index, sentence in enumerate(sentences)
            if index >= len(before) or sentence is not before[index]
        ]
        if changed or len(sentences) != len(before):
            parts = zip(self._stacks, zip(*sentences, strict=True), strict=True)
            self._stacked = [stack.update(arrays, changed) for stack, arrays in parts]
        return self._stacked


class _Stack:
    """Arrays whose first axis is 1, padded and joined along that axis, with room for more."""

    def __init__(self, padding: Padding) -> None:
        self._padding = padding
        self._buffer: Array = np.empty(0)

    def update(self, arrays: Sequence[Array], changed: Sequence[int]) -> Array:
        axis, filler = self._padding
        if axis is None:
            return np.concatenate(arrays)
        width = LANES * math.ceil(max([array.shape[axis] for array in arrays]) / LANES)
        if not self._suits(len(arrays), axis, width):
            shape = [len(arrays) + len(arrays) // 4, *arrays[0].shape[1:]]
            shape[axis] = width
            self._buffer, changed = np.empty(shape, arrays[0].dtype), range(len(arrays))
        for index in changed:
            [array], padded = arrays[index], self._buffer[index]
            padded.fill(filler)
            padded[tuple(map(slice, array.shape))] = array
        return self._buffer[: len(arrays)]

    def _suits(self, count: int, axis: int, width: int) -> bool:
        if count > len(self._buffer):
            return False
        present: int = self._buffer.shape[axis]
        return _MIN_USED * present <= width <= present

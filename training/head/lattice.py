"""Run forward-backward on batches, for the HMM aligner of Vogel, Ney and Tillmann (1996).

Each word of one side (there are J) is explained by a word of the other (there are I), or by none.
The explaining position moves by jumps, whose odds depend on their distance alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats

Flags = NDArray[np.bool_]

MAX_JUMP = 12
"""Longer jumps share the odds of this one."""
NULL_PROBABILITY = 0.15
"""The prior probability that a word has no counterpart."""

_BATCH_CELLS = 2**19
"""Bounds the size of a batch's arrays, in pairs of words."""


def first_jumps() -> Floats:
    """Return the initial odds of jumps from -MAX_JUMP to MAX_JUMP, which favour the next word."""
    distances = np.arange(-MAX_JUMP, MAX_JUMP + 1, dtype=np.float32)
    odds: Floats = 1 / (1 + np.abs(distances - 1)) ** 2
    return odds


def batches(sizes: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    """Yield the indices of pairs that are alike in both lengths."""
    alike = defaultdict(list)
    for index, (rows, columns) in enumerate(sizes):
        alike[rows // 4 + 1, columns // 4 + 1].append(index)
    for (rows, columns), indices in alike.items():
        size = _BATCH_CELLS // (16 * rows * columns) + 1
        yield from (indices[start : start + size] for start in range(0, len(indices), size))


def posteriors(
    explained: Floats, alone: Floats, rows: Flags, columns: Flags, jumps: Floats
) -> tuple[Floats, Floats]:
    """Return the posterior of each link (B, I, J), and the expected count of each jump.

    `explained` (B, I, J) is the likelihood of word j given word i, and `alone` (B, J) its
    likelihood given none. A word with no counterpart leaves the position where it was.
    `rows` (B, I) and `columns` (B, J) tell words from padding.
    """
    sentences, height, width = explained.shape
    within = columns.T[:, :, None]
    kinds = (np.arange(height) - np.arange(-1, height)[:, None]).clip(
        -MAX_JUMP, MAX_JUMP
    ) + MAX_JUMP
    opening, odds = jumps[kinds[0]], jumps[kinds[1:]]
    share = 1 / (rows.astype(np.float32) @ odds.T)  # A sentence's jumps stay within it.
    # (J, B, I) from here on. Past its end, a sentence stays where it is at no cost.
    moving = (
        (1 - NULL_PROBABILITY) * np.ascontiguousarray(explained.transpose(2, 0, 1)) * rows * within
    )
    staying = np.where(within, NULL_PROBABILITY * alone.T[:, :, None], np.float32(1))

    # The forward pass, scaled by `totals` so that nothing underflows.
    linked, before = np.empty_like(moving), np.empty_like(moving)
    totals = np.empty_like(staying)
    here = opening * rows / (opening * rows).sum(axis=1, keepdims=True)
    for j in range(width):
        before[j] = here * share
        linked[j] = (before[j] @ odds if j else here) * moving[j]
        here = linked[j] + here * staying[j]
        totals[j] = here.sum(axis=1, keepdims=True)
        here /= totals[j]

    # The backward pass turns `linked` into posteriors.
    after = np.ones((sentences, height), np.float32)
    for j in reversed(range(width)):
        after /= totals[j]
        linked[j] *= after
        moving[j] *= after
        after = (moving[j] @ odds.T) * share + after * staying[j]

    taken = odds * (before[1:].reshape(-1, height).T @ moving[1:].reshape(-1, height))
    counts = np.bincount(kinds[1:].ravel(), taken.ravel(), len(jumps))
    return linked.transpose(1, 2, 0), counts.astype(np.float32)

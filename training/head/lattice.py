"""The hidden Markov model of Vogel, Ney and Tillmann (1996), over batches of sentence pairs.

Each word of one side (there are J) is explained by a word of the other (there are I), or by none.
The explaining position moves by jumps, whose odds depend on their distance alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats

Flags = NDArray[np.bool_]

REACH = 12
"""Longer jumps share the odds of this one."""
UNEXPLAINED = 0.15
"""The chance that a word has no counterpart, before anything is known of it."""

_BATCH_CELLS = 2**19


def first_jumps() -> Floats:
    """The odds of a jump by -REACH to REACH: mostly to the next word."""
    distances = np.arange(-REACH, REACH + 1, dtype=np.float32)
    odds: Floats = 1 / (1 + np.abs(distances - 1)) ** 2
    return odds


def batches(sizes: Iterable[tuple[int, int]]) -> Iterator[list[int]]:
    """The indices of pairs that are alike in both lengths."""
    alike = defaultdict(list)
    for index, (rows, columns) in enumerate(sizes):
        alike[rows // 4 + 1, columns // 4 + 1].append(index)
    for (rows, columns), indices in alike.items():
        size = _BATCH_CELLS // (16 * rows * columns) + 1
        yield from (indices[start : start + size] for start in range(0, len(indices), size))


def posteriors(
    explained: Floats, alone: Floats, rows: Flags, columns: Flags, jumps: Floats
) -> tuple[Floats, Floats]:
    """The chance of each link (B, I, J), and how often each jump was taken, by forward-backward.

    `explained` (B, I, J) is the likelihood of word j given word i, and `alone` (B, J) its
    likelihood given none. A word with no counterpart leaves the position where it was.
    `rows` (B, I) and `columns` (B, J) tell words from padding.
    """
    sentences, height, width = explained.shape
    within = columns.T[:, :, None]
    kinds = (np.arange(height) - np.arange(-1, height)[:, None]).clip(-REACH, REACH) + REACH
    opening, odds = jumps[kinds[0]], jumps[kinds[1:]]
    share = 1 / (rows.astype(np.float32) @ odds.T)  # A sentence's jumps stay within it.
    # (J, B, I) from here on. Past its end, a sentence stays where it is at no cost.
    moving = (1 - UNEXPLAINED) * np.ascontiguousarray(explained.transpose(2, 0, 1)) * rows * within
    staying = np.where(within, UNEXPLAINED * alone.T[:, :, None], np.float32(1))

    linked, before = np.empty_like(moving), np.empty_like(moving)
    totals = np.empty_like(staying)
    here = opening * rows / (opening * rows).sum(axis=1, keepdims=True)
    for j in range(width):
        before[j] = here * share
        linked[j] = (before[j] @ odds if j else here) * moving[j]
        here = linked[j] + here * staying[j]
        totals[j] = here.sum(axis=1, keepdims=True)
        here /= totals[j]

    after = np.ones((sentences, height), np.float32)
    for j in reversed(range(width)):
        after /= totals[j]
        linked[j] *= after
        moving[j] *= after
        after = (moving[j] @ odds.T) * share + after * staying[j]

    taken = odds * (before[1:].reshape(-1, height).T @ moving[1:].reshape(-1, height))
    counts = np.bincount(kinds[1:].ravel(), taken.ravel(), len(jumps))
    return linked.transpose(1, 2, 0), counts.astype(np.float32)

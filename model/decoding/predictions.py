"""Pick out of a step's scores the few that search can use.

A step scores hundreds of pieces for each hypothesis, and one or two are near enough to the best to
matter. They are found for the whole batch by a few array operations. What is left is so little
that each sentence's search can be plain Python.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.decoding.runtimes.base import Runtime, Step
from model.decoding.runtimes.stack import LANES
from model.text.vocabulary import ALL_SLOTS, END

_LOWEST = np.finfo(np.float32).min
"""Is above minus infinity, the score of what may not be written."""


class Predictions(NamedTuple):
    """A step's outputs, with the scores that search reads most as Python's numbers."""

    step: Step
    candidates: Sequence[Sequence[tuple[float, int]]]
    """For each row, the log-probability and the column of its best *ordinary* pieces: those that
    are neither special, nor slots, nor banned."""
    endings: Sequence[float]
    """For each row, the log-probability of the end piece."""


def ordinary_mask(runtime: Runtime, banned: Set[int]) -> Floats:
    """Return what to add to each column: 0 if its piece is ordinary, and else minus infinity.

    No piece of a sentence's own shortlist is banned, so those columns, and their padding, have 0.
    """
    by_piece, frequent = np.zeros(runtime.vocabulary_size, np.float32), runtime.frequent_pieces
    by_piece[: ALL_SLOTS.stop] = by_piece[np.fromiter(banned, int)] = -np.inf
    mask = np.zeros(runtime.vocabulary_size + LANES, np.float32)
    mask[: len(frequent)] = by_piece[frequent]
    return mask


def predict(step: Step, ordinary: Floats, margins: Floats, beam_size: int) -> Predictions:
    """Find each row's candidates: all that are within its margin and could be in the beam.

    `ordinary` (R, C) has the log-probabilities of the ordinary pieces, and `margins` is (R).
    """
    rows, width = ordinary.shape
    floors = np.maximum(ordinary.max(axis=1) - margins, _LOWEST)
    is_near = ordinary >= floors[:, None]
    if np.count_nonzero(is_near) > 2 * beam_size * rows and beam_size < width:
        # So many are worth a partial sort, which leaves just those that fit into the beam.
        crowded = np.count_nonzero(is_near, axis=1) > beam_size
        scores = ordinary[crowded]
        is_near[crowded] = scores >= np.partition(scores, -beam_size)[:, -beam_size, None]
    [cells] = is_near.ravel().nonzero()
    candidates: list[list[tuple[float, int]]] = [[] for _ in range(rows)]
    for cell, log_prob in zip(cells.tolist(), ordinary.take(cells).tolist(), strict=True):
        candidates[cell // width].append((log_prob, cell % width))
    return Predictions(step, candidates, step.log_probs[:, END].tolist())

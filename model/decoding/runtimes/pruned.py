"""The int8 graphs of a bundle that has a shortlist: the fast path.

The step runs on the live hypotheses alone, and its output layer scores only a sentence's shortlist.
Each sentence brings its own columns of the output layer. A shortlist that the batch shared would
make a result depend on its neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from model.arrays import Ints
from model.decoding.jobs import Job
from model.decoding.runtimes.base import Encoded, Rows, Runtime, Step, from_grid, grid_of
from model.decoding.runtimes.stack import Padding
from model.shortlist import Shortlist
from model.text.vocabulary import PAD

INT8_MATRICES = ("table", "key_matrix", "value_matrix")
"""A sentence's own matrices. Quantising makes them int8, and appends the scales of their columns to
the encoder's outputs and to the step's inputs."""
ENCODER_INPUTS = ("source", "own")
ENCODER_OUTPUTS = ("keys", "values", "state", "bias", *INT8_MATRICES)
STEP_INPUTS = (
    *("pieces", "parents", "state", "position", "rows", "cells"),
    *("mask", "bias", *INT8_MATRICES),
)

_ROWS, _COLUMNS, _FIXED = Padding(1), Padding(2), Padding(None)
_LOGITS = Padding(2, -np.inf)
"""For what is added before a softmax, which then gives the padding nothing."""


@dataclass(kw_only=True)
class PrunedRuntime(Runtime):
    shortlist: Shortlist

    paddings: ClassVar[Sequence[Padding]] = (
        *(_LOGITS, _LOGITS),  # The mask and the bias,
        *(_COLUMNS, _COLUMNS, _ROWS),  # the matrices,
        *(_COLUMNS, _COLUMNS, _FIXED),  # and their scales.
    )

    @cached_property
    def frequent_pieces(self) -> Ints:
        return self.shortlist.frequent

    def encode(self, job: Job) -> Encoded:
        source, mask = np.array([job.source]), np.zeros((1, 1, len(job.source)), np.float32)
        own = self.shortlist.for_sentence(job.source, job.target or ())
        keys, values, state, *matrices = self.run_encoder(source, own)
        columns = np.concatenate([self.frequent_pieces, own])
        return Encoded(state[0], (mask, *matrices), columns, keys[0], values[0])

    def step(self, rows: Rows, memory: Sequence[NDArray[Any]]) -> Step:
        inputs = rows.pieces, rows.parents, rows.state, rows.positions, *grid_of(rows.counts)
        return Step(*self.run_step(*inputs, *memory))


class Format1PrunedRuntime(PrunedRuntime):
    """Runs the pruned graphs that the first release stored, which take float keys and a full beam.

    `luong export` gives such a bundle today's graphs.
    """

    paddings = (_ROWS, _ROWS, _FIXED, _LOGITS, _COLUMNS, _COLUMNS)

    def encode(self, job: Job) -> Encoded:
        source, length = np.array([job.source]), np.array([len(job.source)])
        own = self.shortlist.for_sentence(job.source, job.target or ())
        keys, values, state, *output_layer = self.run_encoder(source, length, own)
        columns = np.concatenate([self.frequent_pieces, own])
        return Encoded(state[0], (keys, values, length, *output_layer), columns, keys[0], values[0])

    def step(self, rows: Rows, memory: Sequence[NDArray[Any]]) -> Step:
        grid = grid_of(rows.counts)
        pieces = np.full(grid.rows.shape, PAD)  # The graph skips a cell whose piece is padding.
        pieces.put(grid.cells, rows.pieces)
        inputs = pieces, rows.positions, rows.parents[grid.rows], rows.state[:, None]
        return from_grid(self.run_step(*inputs, *memory), grid)

"""The interface that search runs a model through, over any graphs with the exported signatures.

A `Runtime` does three things: `encode` reads one sentence, `step` predicts the next piece of every
live hypothesis in a batch, and `links` runs the alignment head.

Shapes use S for the sentences of a batch, R for the *rows*, which are their live hypotheses, K for
the most rows that one sentence has, L for the padded source and A for the size of the attentional
state `ht`. C counts the *columns* of the output layer. Here a column is its piece, and with a
shortlist it is not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from model.decoding.jobs import Job, PieceLinks
from model.decoding.runtimes.stack import Padding

ENCODER_INPUTS = ("source", "lengths")
ENCODER_OUTPUTS = ("keys", "values", "state")
STEP_INPUTS = ("pieces", "position", "state", "keys", "values", "lengths")
STEP_OUTPUTS = ("log_probs", "attention", "centers", "next_state")
HEAD_INPUTS = ("source", "target", "keys", "values", "attentional", "attention")
HEAD_OUTPUTS = ("links",)

Graph = Callable[..., Sequence[NDArray[Any]]]


@dataclass(frozen=True, slots=True, eq=False)
class Encoded:
    """What the encoder made of one sentence."""

    state: Floats
    """(1, n): the decoder's first state."""
    memory: Sequence[NDArray[Any]]
    """What every step reads, in the order of `Runtime.paddings`. The first axis of each is 1."""
    columns: Ints
    """(C): the piece in each column of the output layer."""
    keys: Floats
    """(source, hidden size), for the alignment head."""
    values: Floats
    """(source, A), likewise."""

    def columns_of(self, pieces: Sequence[int]) -> list[int]:
        """Return the column of each piece, or 0, which is that of padding, if it has none."""
        order = self.columns.argsort()
        nearest = order.take(self.columns.searchsorted(pieces, sorter=order), mode="clip")
        found: list[int] = np.where(self.columns[nearest] == pieces, nearest, 0).tolist()
        return found


class Rows(NamedTuple):
    """The live hypotheses of a batch, sentence by sentence."""

    pieces: Ints
    """(R): the last piece of each."""
    parents: Ints
    """(R): the back-pointers, which are rows of `state`."""
    state: Floats
    """(rows before, n): the decoder's state, as the last step or the encoder left it."""
    counts: tuple[int, ...]
    """(S): how many rows each sentence has."""
    positions: Ints
    """(S): how many pieces each sentence's hypotheses have written."""


class Step(NamedTuple):
    """What the decoder made of each row."""

    log_probs: Floats
    """(R, C)"""
    attention: Floats
    """(R, L)"""
    centers: Floats
    """(R): the centres of local attention."""
    state: Floats
    """(R, n). Its last A numbers are `ht`."""


class Grid(NamedTuple):
    """The way between the rows and a full beam (S, K), which products with a source need."""

    rows: Ints
    """(S, K): the row in each cell. A cell that a sentence does not need repeats a row."""
    cells: Ints
    """(R): the cell of each row, counted through (S, K) as one axis."""


@lru_cache(maxsize=256)
def grid_of(counts: tuple[int, ...]) -> Grid:
    """Return the grid for sentences with so many rows each.

    K is at least 2, because a float product with one row sums in another order than with several.
    """
    is_needed = np.arange(max(2, *counts)) < np.array(counts)[:, None]
    return Grid(is_needed.cumsum().reshape(is_needed.shape) - 1, np.flatnonzero(is_needed))


@dataclass
class Runtime:
    """Graphs that score the whole vocabulary. It keeps no state, so threads can share it."""

    run_encoder: Graph
    run_step: Graph
    vocabulary_size: int
    run_head: Graph | None = None
    """The alignment head's graph, if the bundle has one."""

    paddings: ClassVar[Sequence[Padding]] = (Padding(1), Padding(1), Padding(None))
    """How each part of `Encoded.memory` is padded. Here they are keys, values and the length."""

    @cached_property
    def frequent_pieces(self) -> Ints:
        """The pieces of the columns that all sentences have. They come first, ascending."""
        return np.arange(self.vocabulary_size)

    def encode(self, job: Job) -> Encoded:
        """Encode one source.

        Never several: the int8 encoder takes its scales from its input, and a result must not
        depend on its batch.
        """
        length = np.array([len(job.source)])
        keys, values, state = self.run_encoder(np.array([job.source]), length)
        return Encoded(state[0], (keys, values, length), self.frequent_pieces, keys[0], values[0])

    def step(self, rows: Rows, memory: Sequence[NDArray[Any]]) -> Step:
        """Predict each row's next piece. `memory` is that of all the sentences, stacked."""
        grid = grid_of(rows.counts)
        state = rows.state[rows.parents[grid.rows]]
        return from_grid(
            self.run_step(rows.pieces[grid.rows], rows.positions, state, *memory), grid
        )

    def links(
        self, job: Job, encoded: Encoded, target: Sequence[int], ht: Floats, attention: Floats
    ) -> PieceLinks | None:
        """Return the head's links (target, plain source), or None if there is no head."""
        if self.run_head is None:
            return None
        plain = slice(None) if job.plain is None else job.plain
        source, keys, values = (
            np.array(job.source)[plain],
            encoded.keys[plain],
            encoded.values[plain],
        )
        [weights] = self.run_head(source, np.array(target), keys, values, ht, attention)
        return PieceLinks.of(weights)


def from_grid(outputs: Sequence[Floats], grid: Grid) -> Step:
    """Return the rows of a step's outputs, each of which has the shape (S, K, ...)."""
    return Step(*(each.reshape(grid.rows.size, *each.shape[2:])[grid.cells] for each in outputs))

"""The interface that search runs a model through, over any graphs with the exported signatures.

A `Runtime` does three things:

- It decodes: `encode` starts a batch, `step` predicts one piece, and `reorder` follows the beam.
- It says which piece each *column* of a step's output stands for: `frequent_pieces`, `pieces_of`
  and `columns_of`. Here a column is its piece, and with a shortlist it is not.
- It runs the alignment head: `links`.

Shapes use S for the unfinished sentences, K for the beam, C for the columns, L for the padded
source, and A for the size of the attentional state `ht`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from model.decoding.jobs import Job, PieceLinks

ENCODER_INPUTS = ("source", "lengths")
ENCODER_OUTPUTS = ("keys", "values", "state")
STEP_INPUTS = ("pieces", "position", "state", "keys", "values", "lengths")
STEP_OUTPUTS = ("log_probs", "attention", "centers", "next_state")
HEAD_INPUTS = ("source", "target", "keys", "values", "attentional", "attention")
HEAD_OUTPUTS = ("links",)

LANES = 16
"""The floats in the widest vector register, which has 512 bits.

Rows are padded to a multiple of this, so that a softmax sums in the same order at any width.
"""

Graph = Callable[..., Sequence[NDArray[Any]]]


class Encoded(NamedTuple):
    """The encoder's outputs for one sentence. The first axis of each is 1."""

    keys: Floats
    values: Floats
    state: Floats


@dataclass
class Decoding:
    """A batch that is being decoded. The hypotheses of a sentence share its keys and values."""

    state: Floats
    """(S, K, n): the decoder's state, as the last step left it."""
    parents: Ints
    """(S, K): the back-pointers, which index the first two axes of `state` as one."""
    keys: Floats
    """(S, L, hidden size)"""
    values: Floats
    """(S, L, A)"""
    lengths: Ints
    """(S)"""
    encoded: Sequence[Encoded]
    """The encoder's outputs for every job, finished or not. The alignment head reads them."""

    def keep(self, rows: Ints) -> None:
        """Drop every sentence but those in `rows`. The next step gathers `state` by `parents`."""
        self.keys, self.values, self.lengths = take_rows(rows, self.keys, self.values, self.lengths)

    def attentional_states(self) -> Floats:
        """Return the last step's `ht` (S * K, A), which is the tail of the state."""
        size = self.values.shape[2]
        return self.state[:, :, -size:].copy().reshape(-1, size)


@dataclass
class Runtime:
    """Graphs that score the whole vocabulary. It keeps no state, so threads can share it."""

    run_encoder: Graph
    run_step: Graph
    vocabulary_size: int
    run_head: Graph | None = None
    """The alignment head's graph, if the bundle has one."""

    def encode(self, jobs: Sequence[Job]) -> Decoding:
        """Encode the sources, and return the batch as it is before the first step.

        Sentences are encoded one at a time, because the int8 encoder takes its scales from its
        input, and a result must not depend on its batch.
        """
        lengths = np.array([len(job.source) for job in jobs])
        encoded = [
            self.run_encoder(np.array([job.source]), lengths[row : row + 1])
            for row, job in enumerate(jobs)
        ]
        return start_decoding(encoded, lengths)

    def step(self, decoding: Decoding, pieces: Ints, position: int) -> Sequence[Floats]:
        """Feed `pieces` (S, K) to the decoder, and predict the target's piece at `position`.

        Returns the log-probabilities (S, K, C), the attention (S, K, L) and its centres (S, K).
        They mean nothing for a hypothesis whose piece is padding.
        """
        state = decoding.state.reshape(-1, decoding.state.shape[2])[decoding.parents]
        positions = np.full(len(pieces), position)
        *outputs, decoding.state = self.run_step(
            pieces, positions, state, decoding.keys, decoding.values, decoding.lengths
        )
        return outputs

    def reorder(self, decoding: Decoding, parents: Ints, rows: Ints | None) -> None:
        """Set the back-pointers for the next step, and keep only the `rows`, if given."""
        decoding.parents = parents
        if rows is not None:
            decoding.keep(rows)

    def frequent_pieces(self) -> Ints:
        """Return the pieces of the columns that all sentences have. They come first, ascending."""
        return np.arange(self.vocabulary_size)

    def pieces_of(self, decoding: Decoding, columns: Ints) -> Ints:
        """Return the piece in each of `columns` (S, K)."""
        return columns

    def columns_of(self, decoding: Decoding, pieces: Ints) -> Ints:
        """Return the column (S) of each of `pieces` (S, 1), or 0 for a piece that has none."""
        return pieces[:, 0]

    def links(
        self,
        decoding: Decoding,
        job_index: int,
        job: Job,
        target: Sequence[int],
        attentional: Floats,
        attention: Floats,
    ) -> PieceLinks | None:
        """Return the head's links (target, plain source), or None if there is no head."""
        if self.run_head is None:
            return None
        encoded = decoding.encoded[job_index]
        plain = slice(None) if job.plain is None else job.plain
        source = np.array(job.source)[plain]
        keys, values = encoded.keys[0][plain], encoded.values[0][plain]
        [weights] = self.run_head(source, np.array(target), keys, values, attentional, attention)
        return PieceLinks.of(weights)


def start_decoding(outputs: Sequence[Sequence[NDArray[Any]]], lengths: Ints) -> Decoding:
    """Make a batch, with one hypothesis for each sentence, from each one's encoder outputs."""
    encoded = [Encoded(*each) for each in outputs]
    return Decoding(
        state=np.concatenate([each.state for each in encoded]),
        parents=np.arange(len(lengths))[:, None],
        keys=pad_and_stack([each.keys for each in encoded], axis=1),
        values=pad_and_stack([each.values for each in encoded], axis=1),
        lengths=lengths,
        encoded=encoded,
    )


def pad_and_stack(rows: Sequence[NDArray[Any]], axis: int, filler: float = 0) -> NDArray[Any]:
    """Join arrays along their first axis, which is 1. Pad `axis` to a multiple of `LANES`."""
    shape = [len(rows), *rows[0].shape[1:]]
    shape[axis] = math.ceil(max(row.shape[axis] for row in rows) / LANES) * LANES
    stack = np.full(shape, filler, rows[0].dtype)
    for padded, [row] in zip(stack, rows, strict=True):
        padded[tuple(map(slice, row.shape))] = row
    return stack


def compact_rows(unfinished: NDArray[np.bool_]) -> Ints:
    """Return the indices of the unfinished rows, in the order that moves the fewest of them.

    The last rows fill the gaps, and all others stay where they are.
    """
    rows = np.flatnonzero(unfinished)
    order = np.arange(len(rows))
    order[~unfinished[: len(rows)]] = rows[rows >= len(rows)]
    return order


def take_rows(rows: Ints, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Return `array[rows]` of each array, made in place by copying only the rows that move."""
    moved = np.flatnonzero(rows != np.arange(len(rows)))
    for array in arrays:
        array[moved] = array[rows[moved]]
    return [array[: len(rows)] for array in arrays]

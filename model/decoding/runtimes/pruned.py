"""The int8 graphs of a bundle that has a shortlist: the fast path.

The output layer scores only a sentence's shortlist, and the LSTM skips the rows of the beam that
hold no hypothesis. Each sentence brings its own columns of the output layer. A shortlist that the
batch shared would make a result depend on its neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from model.decoding.jobs import Job
from model.decoding.runtimes.base import Decoding, Runtime, pad_and_stack, start_decoding, take_rows
from model.shortlist import Shortlist

ENCODER_INPUTS = ("source", "lengths", "own")
ENCODER_OUTPUTS = ("keys", "values", "state", "bias", "table")
STEP_INPUTS = (
    "pieces",
    "position",
    "origins",
    "state",
    "keys",
    "values",
    "lengths",
    "bias",
    "table",
)
"""Quantising adds the table's `scales` to the encoder's outputs and to these inputs."""


@dataclass
class PrunedDecoding(Decoding):
    """A batch in which each sentence has its own columns of the output layer, padded to N."""

    bias: Floats
    """(S, 1, N): minus infinity for padding."""
    table: NDArray[np.int8]
    """(S, A, N): the weights."""
    scales: Floats
    """(S, 1, N): the scale of each column's weights."""
    shortlists: Ints
    """(S, C): the piece in each column. The frequent pieces come before the sentence's own."""

    def keep(self, rows: Ints) -> None:
        super().keep(rows)
        self.bias, self.table, self.scales, self.shortlists = take_rows(
            rows, self.bias, self.table, self.scales, self.shortlists
        )


@dataclass(kw_only=True)
class PrunedRuntime(Runtime):
    shortlist: Shortlist

    def encode(self, jobs: Sequence[Job]) -> PrunedDecoding:
        lengths = np.array([len(job.source) for job in jobs])
        own_pieces = [self.shortlist.for_sentence(job.source, job.target or ()) for job in jobs]
        outputs = [
            self.run_encoder(np.array([job.source]), lengths[row : row + 1], own_pieces[row])
            for row, job in enumerate(jobs)
        ]
        keys, values, states, biases, tables, scales = zip(*outputs, strict=True)
        shortlists = [np.concatenate([self.frequent_pieces(), own])[None] for own in own_pieces]
        return PrunedDecoding(
            **vars(start_decoding([*zip(keys, values, states, strict=True)], lengths)),
            bias=pad_and_stack(biases, axis=2, filler=-np.inf),
            table=pad_and_stack(tables, axis=2),
            scales=pad_and_stack(scales, axis=2),
            shortlists=pad_and_stack(shortlists, axis=1),
        )

    def step(self, decoding: Decoding, pieces: Ints, position: int) -> Sequence[Floats]:
        assert isinstance(decoding, PrunedDecoding)
        *outputs, decoding.state = self.run_step(
            pieces,
            np.array([position]),
            decoding.parents,
            decoding.state,
            decoding.keys,
            decoding.values,
            decoding.lengths,
            decoding.bias,
            decoding.table,
            decoding.scales,
        )
        return outputs

    def frequent_pieces(self) -> Ints:
        return self.shortlist.frequent

    def pieces_of(self, decoding: Decoding, columns: Ints) -> Ints:
        assert isinstance(decoding, PrunedDecoding)
        return decoding.shortlists[np.arange(len(columns))[:, None], columns]

    def columns_of(self, decoding: Decoding, pieces: Ints) -> Ints:
        assert isinstance(decoding, PrunedDecoding)
        columns: Ints = (decoding.shortlists == pieces).argmax(axis=1)
        return columns

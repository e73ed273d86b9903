"""The int8 graphs of a bundle that has a lexicon: the fast path.

The output layer scores a sentence's shortlist alone, and the LSTM runs only the places of the beam
that hold a hypothesis. Each sentence brings its own columns of the output layer, so that, unlike a
list that a batch shares, they make no result depend on its neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Ints
from model.decoding.jobs import Job
from model.decoding.runtimes.base import Decoding, Runtime, begin, stacked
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
"""Quantising adds the table's `scales` to the encoder's outputs, and to these."""


@dataclass(kw_only=True)
class PrunedRuntime(Runtime):
    lexicon: Shortlist

    def encode(self, jobs: Sequence[Job]) -> Decoding:
        lengths = np.array([len(job.source) for job in jobs])
        owns = [self.lexicon.own(job.source, job.target or ()) for job in jobs]
        encoded = [
            self.run_encoder(np.array([job.source]), lengths[row : row + 1], owns[row])
            for row, job in enumerate(jobs)
        ]
        decoding = begin([outputs[:3] for outputs in encoded], lengths)
        _, _, _, biases, tables, scales = zip(*encoded, strict=True)
        decoding.sources += (
            stacked(biases, axis=2, filler=-np.inf),
            stacked(tables, axis=2),
            stacked(scales, axis=2),
            stacked([np.concatenate([self.shared(), own])[None] for own in owns], axis=1),
        )
        return decoding

    def step(self, decoding: Decoding, pieces: Ints, position: int) -> Sequence[Floats]:
        *outputs, decoding.state = self.run_step(
            pieces, np.array([position]), decoding.origins, decoding.state, *decoding.sources[:-1]
        )
        return outputs

    def shared(self) -> Ints:
        return self.lexicon.common

    def pieces(self, decoding: Decoding, columns: Ints) -> Ints:
        listed: Ints = decoding.sources[-1]
        return listed[np.arange(len(columns))[:, None], columns]

    def columns(self, decoding: Decoding, pieces: Ints) -> Ints:
        columns: Ints = (decoding.sources[-1] == pieces).argmax(axis=1)
        return columns

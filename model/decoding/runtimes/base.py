"""`encode`, `step` and `reorder`, over any two graphs with the exported inputs and outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from model.decoding.jobs import Job

ENCODER_INPUTS = ("source", "lengths")
ENCODER_OUTPUTS = ("keys", "values", "state")
STEP_INPUTS = ("pieces", "position", "state", "keys", "values", "lengths")
STEP_OUTPUTS = ("log_probs", "attention", "centers", "next_state")
HEAD_INPUTS = ("source", "target", "keys", "values", "attentional", "attention")
HEAD_OUTPUTS = ("links",)

LANES = 16
"""Rows are padded to whole vector registers, so that a softmax sums in one order at any width."""

Graph = Callable[..., Sequence[NDArray[Any]]]


@dataclass(slots=True)
class Decoding:
    """A batch under way. Only `state` has a beam axis: hypotheses share their sentence's source."""

    state: Floats
    """(sentences, beam, n), as the last step left it."""
    origins: Ints
    """(sentences, beam): the place in `state` that each hypothesis goes on from."""
    sources: list[NDArray[Any]]
    """What the step reads of each sentence that is still going, padded and stacked."""
    encoded: Sequence[Sequence[NDArray[Any]]]
    """The encoder's outputs for every sentence."""


@dataclass
class Runtime:
    """A step scores *columns*. Here they are the pieces; a subclass may score only some."""

    run_encoder: Graph
    run_step: Graph
    vocabulary_size: int
    run_head: Graph | None = None
    """The alignment head's graph, if the bundle has one."""

    def encode(self, jobs: Sequence[Job]) -> Decoding:
        """One sentence at a time, because the int8 encoder takes its scales from its input."""
        lengths = np.array([len(job.source) for job in jobs])
        encoded = [
            self.run_encoder(np.array([job.source]), lengths[row : row + 1])
            for row, job in enumerate(jobs)
        ]
        return begin(encoded, lengths)

    def step(self, decoding: Decoding, pieces: Ints, position: int) -> Sequence[Floats]:
        """Read `pieces` (sentences, beam), and predict the target's piece at `position`.

        Returns log-probabilities (sentences, beam, columns), attention (sentences, beam, source)
        and its centres (sentences, beam). For a place that reads padding they mean nothing.
        """
        state = decoding.state.reshape(-1, decoding.state.shape[2])[decoding.origins]
        positions = np.full(len(pieces), position)
        *outputs, decoding.state = self.run_step(pieces, positions, state, *decoding.sources)
        return outputs

    def reorder(self, decoding: Decoding, origins: Ints, rows: Ints | None) -> None:
        """Go on from `origins`, with only the sentences in `rows` if it is given."""
        decoding.origins = origins
        if rows is not None:
            moved = np.flatnonzero(rows != np.arange(len(rows)))
            for part in decoding.sources:
                part[moved] = part[rows[moved]]
            decoding.sources = [part[: len(rows)] for part in decoding.sources]

    def shared(self) -> Ints:
        """The pieces of the columns that every sentence has, which come first and ascend."""
        return np.arange(self.vocabulary_size)

    def pieces(self, decoding: Decoding, columns: Ints) -> Ints:
        """The piece in each of `columns` (sentences, beam)."""
        return columns

    def columns(self, decoding: Decoding, pieces: Ints) -> Ints:
        """The column (sentences) of `pieces` (sentences, 1), or 0 for a piece that has none."""
        return pieces[:, 0]

    def seen(self, decoding: Decoding) -> Floats:
        """What the head reads of a step: `ht` (places, A), which is the end of the state."""
        width = decoding.encoded[0][1].shape[2]
        return decoding.state[:, :, -width:].copy().reshape(-1, width)

    def link(
        self,
        decoding: Decoding,
        row: int,
        job: Job,
        target: Sequence[int],
        attentional: Floats,
        attention: Floats,
    ) -> Floats | None:
        """Return the links (target, plain source) of the job that was encoded in `row`."""
        if self.run_head is None:
            return None
        [keys], [values], *_ = decoding.encoded[row]
        plain = slice(None) if job.plain is None else job.plain
        source, keys, values = np.array(job.source)[plain], keys[plain], values[plain]
        return self.run_head(source, np.array(target), keys, values, attentional, attention)[0]


def begin(encoded: Sequence[Sequence[NDArray[Any]]], lengths: Ints) -> Decoding:
    keys, values, states = ([outputs[n] for outputs in encoded] for n in range(3))
    sources = [stacked(keys, axis=1), stacked(values, axis=1), lengths]
    return Decoding(np.concatenate(states), np.arange(len(lengths))[:, None], sources, encoded)


def stacked(rows: Sequence[NDArray[Any]], axis: int, filler: float = 0) -> NDArray[Any]:
    """Join arrays along their first axis, which is 1, with `axis` padded to one width."""
    shape = [len(rows), *rows[0].shape[1:]]
    shape[axis] = -(-max(row.shape[axis] for row in rows) // LANES) * LANES
    stack = np.full(shape, filler, rows[0].dtype)
    for place, [row] in zip(stack, rows, strict=True):
        place[tuple(map(slice, row.shape))] = row
    return stack

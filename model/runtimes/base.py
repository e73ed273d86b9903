"""`encode`, `step` and `reorder`, over any two graphs with the exported inputs and outputs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

ENCODER_INPUTS = ("source", "lengths")
ENCODER_OUTPUTS = ("keys", "values", "state")
STEP_INPUTS = ("pieces", "position", "state", "keys", "values", "lengths")
STEP_OUTPUTS = ("log_probs", "attention", "centers", "next_state")
HEAD_INPUTS = ("source", "target", "keys", "values", "attentional", "attention")
HEAD_OUTPUTS = ("links",)

_LANES = 16
"""Sources are padded to whole vector registers, so a softmax sums in one order at any width."""


class Decoding(NamedTuple):
    """A batch under way. Only `state` has a beam axis: hypotheses share their sentence's source."""

    state: Floats
    """(sentences, beam, n)"""
    keys: Floats
    values: Floats
    lengths: Ints


class Step(NamedTuple):
    log_probs: Floats
    """(sentences, beam, vocabulary)"""
    attention: Floats
    """(sentences, beam, source)"""
    centers: Floats
    """(sentences, beam)"""
    decoding: Decoding


class Runtime(ABC):
    run_head: Callable[..., Sequence[Floats]] | None = None
    """The alignment head's graph, if the bundle has one."""

    @abstractmethod
    def run_encoder(self, *inputs: NDArray[Any]) -> Sequence[Floats]: ...

    @abstractmethod
    def run_step(self, *inputs: NDArray[Any]) -> Sequence[Floats]: ...

    def encode(self, sources: Sequence[Sequence[int]]) -> Decoding:
        """One sentence at a time, because the int8 encoder takes its scales from its input."""
        lengths = np.array([len(source) for source in sources], np.int64)
        keys, values, states = zip(
            *(
                self.run_encoder(np.array([source], np.int64), lengths[row : row + 1])
                for row, source in enumerate(sources)
            ),
            strict=True,
        )
        width = -(-int(lengths.max()) // _LANES) * _LANES
        return Decoding(np.concatenate(states), _stack(keys, width), _stack(values, width), lengths)

    def step(self, decoding: Decoding, pieces: Ints, position: int) -> Step:
        """Read `pieces` (sentences, beam), and predict the target's piece at `position`."""
        positions = np.full_like(decoding.lengths, position)
        log_probs, attention, centers, state = self.run_step(pieces, positions, *decoding)
        return Step(log_probs, attention, centers, decoding._replace(state=state))

    def reorder(self, decoding: Decoding, rows: Ints, parents: Ints) -> Decoding:
        """Keep the sentences in `rows`, ascending. Hypothesis k continues `parents[:, k]`."""
        state, keys, values, lengths = decoding
        if len(rows) < len(state):
            keys, values, lengths = keys[rows], values[rows], lengths[rows]
        return Decoding(state[rows[:, None], parents], keys, values, lengths)

    def seen(self, decoding: Decoding) -> Floats:
        """What the head reads of a step: `ht` (sentences, beam, A), the end of the state."""
        return decoding.state[:, :, -decoding.values.shape[2] :].copy()

    def link(
        self,
        encoded: Decoding,
        row: int,
        source: Sequence[int],
        target: Sequence[int],
        attentional: Floats,
        attention: Floats,
    ) -> Floats | None:
        """The links (target, source) of one sentence of `encoded`, which sees no other."""
        if self.run_head is None:
            return None
        keys, values = encoded.keys[row, : len(source)], encoded.values[row, : len(source)]
        inputs = np.array(source), np.array(target), keys, values, attentional, attention
        return self.run_head(*inputs)[0]


def _stack(sentences: Sequence[Floats], width: int) -> Floats:
    stacked = np.zeros((len(sentences), width, sentences[0].shape[2]), np.float32)
    for row, sentence in zip(stacked, sentences, strict=True):
        row[: sentence.shape[1]] = sentence[0]
    return stacked

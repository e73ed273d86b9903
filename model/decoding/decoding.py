"""Decode one sentence, a step at a time: what beam search and forced decoding have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.decoding.constraints import Owed
from model.decoding.jobs import Hypothesis, Job, Trace
from model.decoding.predictions import Predictions
from model.decoding.runtimes.base import Encoded, Runtime
from model.text.annotations.markers import fold_attention, fold_centers
from model.text.vocabulary import BEGIN

_intern = cache(int)
"""Return one shared `int` for each piece. Copies would be a third of what a long search keeps."""


@dataclass(slots=True)
class Prefix:
    """A hypothesis as far as it has been written. Its parent is the same less its last piece."""

    piece: int
    log_prob: float
    """The sum over all its pieces."""
    parent: "Prefix | None"
    parent_index: int
    """Which of the sentence's rows the parent was, in the step that predicted `piece`."""
    owed: Owed
    ending: tuple[int, ...] = ()
    """The last few pieces, by which beam search finds hypotheses to recombine."""


class Details(NamedTuple):
    """What a finished hypothesis is to come with."""

    attention: bool = False
    links: bool = False
    """The alignment head's links, or else the attention if the model has no head."""


class Decoding(ABC):
    """One sentence in a batch. It is done when no hypothesis is `live`."""

    beam_size = 1
    margin = 0.0
    """How far behind a row's best piece another may be, and still be of use."""
    banned_columns: Sequence[int] = ()

    def __init__(self, runtime: Runtime, job: Job, encoded: Encoded, details: Details) -> None:
        self.runtime, self.job, self.encoded, self.details = runtime, job, encoded, details
        self.live = [Prefix(BEGIN, 0.0, None, 0, Owed.at_start(job))]
        """The hypotheses that the next step extends, best first."""
        self.position = 0
        """How many pieces each of them has written."""
        # For each step so far, the numbers of this sentence's rows. They are copies, since a view
        # would keep those of the whole batch.
        self._attention: list[Floats] = []
        self._centers: list[Floats] = []
        self._attentional: list[Floats] = []

    def advance(self, predictions: Predictions, first_row: int) -> None:
        """Take one step. The live hypotheses were the rows of `predictions` from `first_row` on."""
        step, rows = predictions.step, slice(first_row, first_row + len(self.live))
        self._attention.append(step.attention[rows, : len(self.job.source)].copy())
        if self.details.attention or self.details.links:
            self._centers.append(step.centers[rows].copy())
        if self.details.links:
            self._attentional.append(step.state[rows, -self.encoded.values.shape[1] :].copy())
        self.position += 1
        self.live = self._extend(predictions, first_row)

    @abstractmethod
    def _extend(self, predictions: Predictions, first_row: int) -> list[Prefix]:
        """Return the next live hypotheses, which have `position` pieces."""

    @abstractmethod
    def hypotheses(self) -> list[Hypothesis]:
        """Return the finished hypotheses, best first."""

    def _backtrack(self, last: Prefix) -> Hypothesis:
        """Follow a finished hypothesis back to the start, and gather what lies on the way."""
        path, prefix = [], last
        while prefix.parent:
            path.append(prefix)
            prefix = prefix.parent
        path.reverse()

        def gather(steps: Sequence[Floats]) -> Floats:
            return np.array([rows[on.parent_index] for rows, on in zip(steps, path, strict=False)])

        job, pieces = self.job, [_intern(prefix.piece) for prefix in path]
        attention = fold_attention(gather(self._attention), job.plain)
        totals = np.array([0.0, *(prefix.log_prob for prefix in path)])
        links = None
        if self.details.links:
            links = self.runtime.links(
                job, self.encoded, pieces, gather(self._attentional), attention
            )
        shows_attention = self.details.attention or (self.details.links and links is None)
        return Hypothesis(
            pieces,
            last.log_prob,
            attention if shows_attention else None,
            fold_centers(gather(self._centers), job.plain) if shows_attention else None,
            links,
            attended=attention.argmax(axis=1).tolist(),
            forced_slots=last.owed.forced_slots,
            of_fallback=job.is_fallback,
            trace=Trace.of((totals[1:] - totals[:-1]).astype(np.float32), attention),
        )

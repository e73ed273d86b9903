"""How much text and time go into fitting an alignment head."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

MAX_LABELLED_PIECES = 400_000
"""Target pieces in all examples: some 16,000 pairs, whose traces take 0.8 GB at default size."""
TEACHER_DATA_FACTOR = 6
"""A teacher that learns from the text gets this many times as much of it as it labels."""

_SHARE_OF_RUN, _MAX_SECONDS = 0.12, 600
"""The head's share of a run's time or work, and the most time that it gets. Set by judgement."""
_RELATIVE_COST = 1.5
"""Labelling, tracing and learning one piece costs about as much as training on this many."""


def head_seconds(run_seconds: float | None) -> float:
    """Return how much of a run's time is kept for the head. It is infinite without a limit."""
    return min(_SHARE_OF_RUN * run_seconds, _MAX_SECONDS) if run_seconds else math.inf


@dataclass(frozen=True)
class HeadBudget:
    pieces: int = MAX_LABELLED_PIECES
    """How many target pieces to label. A smaller corpus gets more epochs."""
    deadline: float = math.inf
    """A time of `time.monotonic`. The nearer it is, the fewer the examples and the epochs."""
    seed: int = 1

    @classmethod
    def after_training(cls, trained_pieces: int, deadline: float, seed: int) -> "HeadBudget":
        """Return the budget for a network that was just trained on so many target pieces."""
        pieces = math.ceil(_SHARE_OF_RUN * trained_pieces / _RELATIVE_COST)
        return cls(min(MAX_LABELLED_PIECES, pieces), deadline, seed)

    def time_spent(self) -> Iterator[float]:
        """Yield the share that is spent of the time from the first `next` to the deadline."""
        began = time.monotonic()
        while True:
            yield (time.monotonic() - began) / max(self.deadline - began, 1e-9)

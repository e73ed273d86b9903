"""Constrained decoding: say which pieces a hypothesis may write next.

These constraints, and not the model, keep protected spans whole. Each slot of the source is
*pending* until the hypothesis writes it.

- A slot may be written only while it is pending, and the end piece only when none is.
- A hypothesis that has just enough room left for its pending slots and the end may write nothing
  else. One that would rather end than go on has its length limit cut to that room.
- A slot that has a suffix in the source, such as a percent sign, must be followed by that suffix.
- Padding, the begin piece and banned pieces are never written, and the end piece is never first.

The special pieces and the slots are the first pieces of every vocabulary and shortlist, so each of
them is its own column of the output layer.
"""

import math
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

from model.decoding.jobs import Job
from model.decoding.predictions import Predictions
from model.decoding.runtimes.base import Encoded
from model.text.vocabulary import ALL_SLOTS, BEGIN, END

_SLOTS = frozenset(ALL_SLOTS)
_WANTS_TO_END = math.log(0.5)
"""Above this log-probability, the end piece is likelier than all other pieces together."""


class Owed(NamedTuple):
    """What the constraints must remember of one hypothesis."""

    slots: frozenset[int]
    """Those that are pending."""
    max_length: int
    forced_slots: int = 0
    """How many slots it wrote because it had no room for anything else."""

    @classmethod
    def at_start(cls, job: Job) -> "Owed":
        return cls(_SLOTS.intersection(job.source), job.max_length)


Choice = tuple[float, int, Owed]
"""A piece's log-probability and column, and what a hypothesis owes once it has written it."""


class Constraints:
    """The constraints on one sentence's hypotheses."""

    def __init__(self, job: Job, encoded: Encoded, banned: Set[int]) -> None:
        self._suffixes = _required_suffixes(job, encoded, banned)

    def choices(
        self, last: int, owed: Owed, length: int, predictions: Predictions, row: int
    ) -> list[Choice]:
        """Return what may follow the piece `last`. `length` counts the piece being chosen."""
        min_length, ending = length + len(owed.slots), predictions.endings[row]
        has_room = min_length < owed.max_length
        if has_room and last in self._suffixes:
            suffix = self._suffixes[last]
            return [(predictions.step.log_probs.item(row, suffix), suffix, owed)]
        if owed.slots and last != BEGIN and ending > _WANTS_TO_END:
            owed, has_room = owed._replace(max_length=min_length), False

        choices = []
        if has_room:
            for log_prob, column in predictions.candidates[row]:
                choices.append((log_prob, column, owed))
        for slot in owed.slots:
            after = Owed(owed.slots - {slot}, owed.max_length, owed.forced_slots + (not has_room))
            choices.append((predictions.step.log_probs.item(row, slot), slot, after))
        if not owed.slots and last != BEGIN:
            choices.append((ending, END, owed))
        return choices


def _required_suffixes(job: Job, encoded: Encoded, banned: Set[int]) -> dict[int, int]:
    """Return the column that must follow each slot that has a suffix.

    A banned piece after a slot in the source is part of what the slot stands for, such as a percent
    sign, and is shown to the model for the sake of grammar. A model that is made to write it too
    does not spell it out as a word.
    """
    return {
        slot: column
        for slot, piece in pairwise(job.source)
        if slot in _SLOTS and piece in banned
        for column in encoded.columns_of([piece])
        if column
    }

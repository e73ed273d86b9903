"""Constrained decoding: rule out the pieces that a hypothesis may not write next.

These constraints, and not the model, keep protected spans whole. Each slot of the source is
*pending* until the hypothesis writes it.

- A slot may be written only while it is pending, and the end piece only when none is.
- A hypothesis that has just enough room left for its pending slots and the end may write nothing
  else. One that would rather end than go on has its length limit cut to that room.
- A slot that has a suffix in the source, such as a percent sign, must be followed by that suffix.
- Padding, the begin piece and banned pieces are never written, and the end piece is never first.

Shapes are as in `beam`: S sentences, K hypotheses each, C columns. The special pieces and the slots
are the first pieces of every vocabulary and shortlist, so each of them is its own column.
"""

from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np

from model.arrays import Floats, Ints
from model.decoding.jobs import Job
from model.text.vocabulary import ALL_SLOTS, BEGIN, END, PAD

_SLOT_COLUMNS = slice(ALL_SLOTS.start, ALL_SLOTS.stop)
_SLOT_BITS = 1 << np.array(ALL_SLOTS)
_ORDINARY = ALL_SLOTS.stop
"""The first piece after the slots. Clipping to it makes it stand for all ordinary pieces."""
_WANTS_TO_END = np.log(0.5)
"""Above this log-probability, the end piece is likelier than all other pieces together."""
_PENDING_SLOT_PENALTY = 2.5
"""What each pending slot takes off a hypothesis's log-probability while it is in the beam.

Without it the beam fills with hypotheses that skip a number, cannot end, and ramble. Tuned on
newstest2013. A finished hypothesis has no pending slot, so its score is the model's own.
"""


class SlotConstraints:
    """The constraints of one batch, with what they must remember of each hypothesis."""

    def __init__(
        self, jobs: Sequence[Job], beam_size: int, frequent: Ints, banned: Set[int]
    ) -> None:
        """`frequent` has the pieces of the first columns, ascending. No later one is `banned`."""
        # Without a penalty, a beam of one is plain greedy search.
        self.slot_penalty = np.float32(_PENDING_SLOT_PENALTY if beam_size > 1 else 0)
        slots = [sum({1 << piece for piece in job.source if piece in ALL_SLOTS}) for job in jobs]
        self._has_slots = any(slots)
        self._pending = np.array(slots)[:, None]
        """(S, K): a bit for each pending slot."""
        self._max_lengths = np.array([[job.max_length] for job in jobs])
        """(S, K), or (S, 1) if the batch has no slots, since then no limit is ever cut."""
        self._least_max_length = int(self._max_lengths.min())
        self._forced_slots = np.zeros_like(self._max_lengths)
        """(S, K): how many slots each hypothesis wrote because it had no room for anything else."""
        self._required_suffixes = _required_suffixes(jobs, frequent, banned)
        never = {PAD, BEGIN, *banned, *(() if self._has_slots else ALL_SLOTS)}
        self._banned_columns = _shortlist_columns(frequent, [*never])

    def initial_scores(self) -> Floats:
        """Return each sentence's starting score (S, 1), which has a penalty for each slot."""
        scores: Floats = -self.slot_penalty * np.bitwise_count(self._pending).astype(np.float32)
        return scores

    def forced_slots(self, beam_index: int) -> int:
        return int(self._forced_slots.item(beam_index)) if self._has_slots else 0

    def apply(self, log_probs: Floats, pieces: Ints, position: int) -> None:
        """Mask in `log_probs` (S, K, C) what may not follow `pieces` (S, K).

        A pending slot also gets its penalty back, as a reward for writing it.
        """
        # A suffix is a banned piece, so its log-probability is saved before the bans erase it.
        suffixes = self._suffixes_due(log_probs, pieces, position)
        banned = self._banned_columns if position else [*self._banned_columns, END]
        log_probs[:, :, banned] = -np.inf
        if suffixes:
            (rows, hypotheses, columns), saved = suffixes
            log_probs[rows, hypotheses] = -np.inf
            log_probs[rows, hypotheses, columns] = saved

        length = position + 1
        if self._has_slots:
            self._apply_slots(log_probs, length)
        elif length >= self._least_max_length:
            log_probs[self._max_lengths[:, 0] <= length, :, END + 1 :] = -np.inf

    def advance(self, parents: Ints, pieces: Ints, rows: Ints | None) -> None:
        """Follow the back-pointers `parents` (S, K), and strike off the slots among `pieces`.

        `rows` has the sentences that go on, if any has left the batch.
        """
        if rows is not None and self._required_suffixes is not None:
            self._required_suffixes = self._required_suffixes[rows]
        if self._has_slots:
            self._pending = self._pending.take(parents) & ~(1 << np.minimum(pieces, _ORDINARY))
            self._max_lengths = self._max_lengths.take(parents)
            self._forced_slots = self._forced_slots.take(parents)
        elif rows is not None:
            self._max_lengths = self._max_lengths[rows]

    def _apply_slots(self, log_probs: Floats, length: int) -> None:
        """Apply the rules for slots and for length. `length` counts the piece being chosen."""
        num_pending = np.bitwise_count(self._pending).astype(np.int64)  # (S, K)
        has_pending, min_lengths = num_pending > 0, num_pending + length
        end_log_probs = log_probs[:, :, END]
        wants_to_end = has_pending & (end_log_probs > _WANTS_TO_END)
        self._max_lengths = np.where(wants_to_end, min_lengths, self._max_lengths)
        end_log_probs[has_pending] = -np.inf

        is_pending = self._pending[:, :, None] & _SLOT_BITS  # (S, K, slots)
        reward = np.where(is_pending, self.slot_penalty, np.float32(-np.inf))
        log_probs[:, :, _SLOT_COLUMNS] += reward

        out_of_room = self._max_lengths <= min_lengths
        if np.count_nonzero(out_of_room):
            log_probs[:, :, _ORDINARY:][out_of_room] = -np.inf
            self._forced_slots = self._forced_slots + (out_of_room & has_pending)

    def _suffixes_due(
        self, log_probs: Floats, pieces: Ints, position: int
    ) -> tuple[tuple[Ints, Ints, Ints], Floats] | None:
        """Return the cells of `log_probs` where a suffix is due and fits, and their values."""
        if self._required_suffixes is None:
            return None
        due = np.take_along_axis(self._required_suffixes, np.minimum(pieces, _ORDINARY), axis=1)
        has_room = self._max_lengths - (position + 1) > np.bitwise_count(self._pending)
        rows, hypotheses = np.nonzero((due > 0) & has_room)
        cells = rows, hypotheses, due[rows, hypotheses]
        return cells, log_probs[cells]


def _required_suffixes(jobs: Sequence[Job], frequent: Ints, banned: Set[int]) -> Ints | None:
    """Return the column that must follow each piece, or 0 if none must. None if no job has any.

    The shape is (jobs, `_ORDINARY` + 1). A banned piece after a slot in the source is part of what
    the slot stands for, such as a percent sign, and is shown to the model for the sake of grammar.
    A model that is made to write it too does not spell it out as a word.
    """
    suffixes = None
    for row, job in enumerate(jobs):
        for slot, piece in pairwise(job.source):
            if piece in banned and slot in ALL_SLOTS:
                if suffixes is None:
                    suffixes = np.zeros((len(jobs), _ORDINARY + 1), np.int64)
                columns = _shortlist_columns(frequent, [piece])
                suffixes[row, slot] = columns[0] if len(columns) else 0
    return suffixes


def _shortlist_columns(frequent: Ints, pieces: Sequence[int]) -> Ints:
    """Return the column of each piece, leaving out the pieces that are not among `frequent`."""
    columns = frequent.searchsorted(pieces).clip(max=len(frequent) - 1)
    found: Ints = columns[frequent[columns] == pieces]
    return found

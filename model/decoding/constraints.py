"""What a hypothesis may write next. These rules, and not the model, keep protected spans whole.

A slot is allowed only while it is unspent, and the end only when all are. A hypothesis with just
enough room for its slots and the end may write nothing else, and one that would rather end than go
on is given no more room than that.
"""

from collections.abc import Sequence, Set
from itertools import pairwise

import numpy as np

from model.arrays import Floats, Ints
from model.decoding.jobs import Job
from model.text.vocabulary import ALL_SLOTS, BEGIN, END, PAD

_SLOTS = slice(ALL_SLOTS.start, ALL_SLOTS.stop)
_BITS = 1 << np.array(ALL_SLOTS)
_EVEN_ODDS = np.log(0.5)
_DEBT = 2.5
"""What an unspent slot counts against a hypothesis in the beam, as a log-probability.

Without it the beam fills with hypotheses that skip a number, cannot end, and ramble. Tuned on
newstest2013. A finished hypothesis owes nothing, so its score is the model's own.
"""


class Rules:
    def __init__(self, jobs: Sequence[Job], beam_size: int, shared: Ints, banned: Set[int]) -> None:
        """`shared` has the pieces of the first columns, ascending. No later column is `banned`."""
        self.debt = np.float32(_DEBT if beam_size > 1 else 0)  # A beam of one is plainly greedy.
        self._signs = _signs(jobs, shared, banned)
        slots = [sum({1 << piece for piece in job.source if piece in ALL_SLOTS}) for job in jobs]
        self._unspent = np.array(slots)[:, None]
        """A bit for each slot."""
        self._limits = np.array([[job.max_length] for job in jobs])
        self._overlooked = np.zeros_like(self._limits)
        """How many slots it has written for want of room."""
        self._has_slots, self._shortest = any(slots), int(self._limits.min())
        never = {PAD, BEGIN, *banned, *(() if self._has_slots else ALL_SLOTS)}
        self._never = _columns(shared, [*never])

    def debts(self) -> Floats:
        """What each hypothesis is behind by, for the slots that it has yet to write."""
        debts: Floats = -self.debt * np.bitwise_count(self._unspent).astype(np.float32)
        return debts

    def forced_slots(self, place: int) -> int:
        return int(self._overlooked.item(place)) if self._has_slots else 0

    def apply(self, log_probs: Floats, pieces: Ints, position: int) -> None:
        """Rule out what may not follow `pieces`, and reward a slot with its debt."""
        due = self._signs_due(log_probs, pieces, position) if self._signs is not None else None
        log_probs[:, :, self._never if position else [*self._never, END]] = -np.inf
        if due:
            cells, odds = due
            log_probs[cells[:2]] = -np.inf
            log_probs[cells] = odds
        if not self._has_slots:
            if position + 1 >= self._shortest:
                log_probs[self._limits[:, 0] <= position + 1, :, END + 1 :] = -np.inf
            return

        owed, ends = np.bitwise_count(self._unspent).astype(np.int64), log_probs[:, :, END]
        owing, least = owed > 0, owed + (position + 1)
        self._limits = np.where(owing & (ends > _EVEN_ODDS), least, self._limits)
        full = self._limits <= least
        ends[owing] = -np.inf
        unspent = self._unspent[:, :, None] & _BITS
        log_probs[:, :, _SLOTS] += np.where(unspent, self.debt, np.float32(-np.inf))
        if np.count_nonzero(full):
            log_probs[:, :, _SLOTS.stop :][full] = -np.inf
            self._overlooked = self._overlooked + (full & owing)

    def advance(self, origins: Ints, pieces: Ints, rows: Ints | None) -> None:
        """Each place now has the hypothesis from `origins`, which has written its piece."""
        if rows is not None and self._signs is not None:
            self._signs = self._signs[rows]
        if self._has_slots:
            self._unspent = self._unspent.take(origins) & ~(1 << np.minimum(pieces, _SLOTS.stop))
            self._limits = self._limits.take(origins)
            self._overlooked = self._overlooked.take(origins)
        elif rows is not None:
            self._limits = self._limits[rows]

    def _signs_due(
        self, log_probs: Floats, pieces: Ints, position: int
    ) -> tuple[tuple[Ints, ...], Floats]:
        """Where in `log_probs` a sign is due and has room, and the model's odds for it."""
        assert self._signs is not None
        due = np.take_along_axis(self._signs, np.minimum(pieces, _SLOTS.stop), axis=1)
        roomy = self._limits - (position + 1) > np.bitwise_count(self._unspent)
        rows, places = np.nonzero((due > 0) & roomy)
        cells = rows, places, due[rows, places]
        return cells, log_probs[cells]


def _signs(jobs: Sequence[Job], shared: Ints, banned: Set[int]) -> Ints | None:
    """(jobs, pieces up to the last slot and one for all others): the column that must follow, or 0.

    A banned piece after a slot is part of what the slot stands for, such as a percent sign, shown
    for the sake of the grammar. Made to write it too, the model does not put it in words.
    """
    signs = None
    for row, job in enumerate(jobs):
        for slot, piece in pairwise(job.source):
            if piece in banned and slot in ALL_SLOTS:
                if signs is None:
                    signs = np.zeros((len(jobs), _SLOTS.stop + 1), np.int64)
                signs[row, slot] = _columns(shared, [piece]).sum()
    return signs


def _columns(shared: Ints, pieces: Sequence[int]) -> Ints:
    """Of those of `pieces` that have one."""
    columns = shared.searchsorted(pieces).clip(max=len(shared) - 1)
    found: Ints = columns[shared[columns] == pieces]
    return found

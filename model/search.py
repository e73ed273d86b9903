"""Batched beam search, for any runtime.

Nothing here mixes one sentence's numbers with another's, and every limit is the sentence's own,
so a result does not depend on the batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.runtimes.base import Floats, Ints, Runtime
from model.text.vocabulary import ALL_SLOTS, BEGIN, END

_SLOTS = slice(ALL_SLOTS.start, ALL_SLOTS.stop)
_SLOT_PIECES = np.array(ALL_SLOTS)


@dataclass(frozen=True, slots=True)
class Job:
    """One sentence to translate."""

    source: Sequence[int]
    """Its pieces, the end piece included. Each slot among them is written exactly once."""
    max_length: int
    """Of the target, the end piece included."""


@dataclass(frozen=True, slots=True)
class Hypothesis:
    pieces: list[int]
    """The last is the end piece."""
    log_prob: float
    attention: Floats | None = None
    """(target, source), if traced."""
    centers: Floats | None = None

    @property
    def score(self) -> float:
        """What hypotheses are ranked by: the mean, so that a short one has no advantage."""
        return self.log_prob / len(self.pieces)


class _Trace(NamedTuple):
    """One step of the search, kept to walk back through."""

    jobs: Ints
    """(sentences): the job in each row, ascending."""
    pieces: Ints
    """(sentences, beam): what each hypothesis read."""
    parents: Ints
    """(sentences, beam): its place in the step before."""
    attention: Floats | None
    centers: Floats | None


class _Ending(NamedTuple):
    score: float
    log_prob: float
    position: int
    place: int


def beam_search(
    runtime: Runtime,
    jobs: Sequence[Job],
    beam_size: int,
    *,
    banned: Sequence[int] = (),
    trace: bool = False,
) -> list[list[Hypothesis]]:
    """Up to `beam_size` hypotheses for each job, best first. With `trace`, the best has attention.

    A sentence leaves the batch when `beam_size` hypotheses have ended and none that is alive has
    a better mean than the best of them.
    """
    decoding = runtime.encode([job.source for job in jobs])
    active = np.arange(len(jobs))
    limits = np.array([job.max_length for job in jobs])
    unspent = np.array([[np.isin(_SLOT_PIECES, job.source)] for job in jobs])
    # One hypothesis to begin with: a full beam of them would all choose alike.
    pieces = np.full((len(jobs), 1), BEGIN, np.int64)
    parents = np.zeros_like(pieces)
    totals = np.zeros((len(jobs), 1), np.float32)
    banned_pieces = np.array(banned, np.int64)
    history: list[_Trace] = []
    endings: list[list[_Ending]] = [[] for _ in jobs]
    ended, best = np.zeros(len(jobs), np.int64), np.full(len(jobs), -np.inf)

    while len(active):
        position = len(history)
        log_probs, attention, centers, decoding = runtime.step(decoding, pieces, position)
        history.append(
            _Trace(active, pieces, parents, *((attention, centers) if trace else (None, None)))
        )
        log_probs[:, :, banned_pieces] = -np.inf
        _constrain(log_probs, unspent, limits[active] - position, may_end=position > 0)
        # Twice the beam, so that it stays full even if every hypothesis could end here.
        totals, parents, pieces = _best_continuations(log_probs, totals, 2 * beam_size)
        del log_probs  # The largest array by far; the next step can have its memory.

        ends = pieces == END
        for row, rank in np.argwhere((ends & np.isfinite(totals))[:, :beam_size]).tolist():
            job, log_prob = active[row], float(totals[row, rank])
            endings[job].append(
                _Ending(log_prob / (position + 1), log_prob, position, parents[row, rank])
            )
            ended[job] += 1
            best[job] = max(best[job], endings[job][-1].score)

        totals[ends] = -np.inf
        alive = np.argsort(ends, axis=1, kind="stable")[:, :beam_size]
        leader = totals.max(axis=1).astype(np.float64) / (position + 1)
        done = np.isinf(leader) | ((ended[active] >= beam_size) & (leader <= best[active]))
        rows = np.flatnonzero(~done)
        kept = rows[:, None], alive[rows]
        totals, parents, pieces = totals[kept], parents[kept], pieces[kept]
        unspent = unspent[rows[:, None], parents] & (pieces[:, :, None] != _SLOT_PIECES)
        decoding = runtime.reorder(decoding, rows, parents)
        active = active[rows]

    return [
        [
            _walk_back(history, job, ending, len(jobs[job].source) if trace and not rank else 0)
            for rank, ending in enumerate(
                sorted(found, key=lambda ending: -ending.score)[:beam_size]
            )
        ]
        for job, found in enumerate(endings)
    ]


def _constrain(log_probs: Floats, unspent: NDArray[np.bool_], room: Ints, *, may_end: bool) -> None:
    """Allow a slot only while it is unspent, and the end only when all are.

    A hypothesis with just enough `room` left for its slots and the end may write nothing else.
    """
    owed = unspent.sum(axis=2)
    log_probs[:, :, _SLOTS][~unspent] = -np.inf
    log_probs[:, :, END][(owed > 0) | (not may_end)] = -np.inf
    log_probs[:, :, _SLOTS.stop :][owed + 1 >= room[:, None]] = -np.inf
    log_probs[:, :, :END] = -np.inf


def _best_continuations(log_probs: Floats, totals: Floats, count: int) -> tuple[Floats, Ints, Ints]:
    """The total, the parent and the piece of each sentence's `count` best, in order.

    For so few, repeated `argmax` is quicker than a partition, needs no array of indices as large
    as the candidates, and breaks ties the same way everywhere.
    """
    size = log_probs.shape[2]
    log_probs += totals[:, :, None]
    candidates = log_probs.reshape(len(totals), -1)
    rows = np.arange(len(totals))
    best, chosen = np.empty((len(rows), count), np.float32), np.empty((len(rows), count), np.int64)
    for rank in range(count):
        chosen[:, rank] = places = candidates.argmax(axis=1)
        best[:, rank] = candidates[rows, places]
        candidates[rows, places] = -np.inf
    return best, chosen // size, chosen % size


def _walk_back(history: Sequence[_Trace], job: int, ending: _Ending, width: int) -> Hypothesis:
    """Follow the beam's pointers from an ending to the start, with `width` columns of attention."""
    pieces, weights, centers = [END], [], []
    place = ending.place
    for step in history[ending.position :: -1]:
        row = step.jobs.searchsorted(job)
        pieces.append(int(step.pieces[row, place]))
        if width and step.attention is not None and step.centers is not None:
            weights.append(step.attention[row, place, :width])
            centers.append(step.centers[row, place])
        place = step.parents[row, place]
    traced = (np.array(weights[::-1]), np.array(centers[::-1])) if width else ()
    return Hypothesis(pieces[-2::-1], ending.log_prob, *traced)

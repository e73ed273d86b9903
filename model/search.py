"""Batched beam search, for any runtime.

Nothing here mixes one sentence's numbers with another's, and every limit is the sentence's own,
so a result does not depend on the batch.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.jobs import Hypothesis, Job
from model.runtimes.base import Floats, Ints, Runtime
from model.text.vocabulary import ALL_SLOTS, BEGIN, END, PAD

_SLOTS = slice(ALL_SLOTS.start, ALL_SLOTS.stop)
_SLOT_PIECES = np.array(ALL_SLOTS)
_EVEN_ODDS = np.log(0.5)
_SLOT_DEBT = 2.5
"""What an unspent slot counts against a hypothesis in the beam, as a log-probability.

Without it the beam fills with hypotheses that skip a number, cannot end, and ramble. Tuned on
newstest2013. A finished hypothesis owes nothing, so its score is the model's own.
"""


class _Beam(NamedTuple):
    """The hypotheses of each sentence in the batch. Every array begins (sentences, beam)."""

    pieces: Ints
    """The last of each."""
    parents: Ints
    """Its place in the beam before that piece."""
    totals: Floats
    """Its log-probability; minus infinity for an empty place."""
    unspent: NDArray[np.bool_]
    """(sentences, beam, slots)"""
    room: Ints
    """How many more pieces it may write, the end included."""
    overlooked: Ints
    """How many slots it has written for want of room."""


class _Trace(NamedTuple):
    """One step of the search, kept to walk back through."""

    jobs: Ints
    """(sentences): the job in each row, ascending."""
    beam: _Beam
    attended: Ints
    """(sentences, beam): the source piece with the most attention."""
    seen: tuple[Floats, ...]
    """If traced: the attention, its centres, and what the alignment head reads of the state."""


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
    trace: int = 0,
    link: bool = False,
) -> list[list[Hypothesis]]:
    """Up to `beam_size` hypotheses for each job, best first.

    The first `trace` of them have their attention and, with `link`, the alignment head's links.
    A sentence leaves the batch when `beam_size` hypotheses have ended and none that is alive has
    a better mean than the best of them.
    """
    encoded = decoding = runtime.encode([job.source for job in jobs])
    active = np.arange(len(jobs))
    # One hypothesis to begin with: a full beam of them would all choose alike.
    beam = _Beam(
        pieces=np.full((len(jobs), 1), BEGIN, np.int64),
        parents=np.zeros((len(jobs), 1), np.int64),
        totals=np.zeros((len(jobs), 1), np.float32),
        unspent=np.array([[np.isin(_SLOT_PIECES, job.source)] for job in jobs]),
        room=np.array([[job.max_length] for job in jobs]),
        overlooked=np.zeros((len(jobs), 1), np.int64),
    )
    never = np.array([PAD, BEGIN, *banned])
    signs = _signs(jobs, frozenset(banned))
    history: list[_Trace] = []
    endings: list[list[_Ending]] = [[] for _ in jobs]
    ended, best = np.zeros(len(jobs), np.int64), np.full(len(jobs), -np.inf)

    while len(active):
        position = len(history)
        log_probs, attention, centers, decoding = runtime.step(decoding, beam.pieces, position)
        seen = (attention, centers, runtime.seen(decoding)) if trace else ()
        history.append(_Trace(active, beam, attention.argmax(axis=2), seen))
        due = _signs_due(beam, signs[active], log_probs) if signs.any() else None
        log_probs[:, :, never if position else [*never, END]] = -np.inf
        if due:
            places, odds = due
            log_probs[places[:2]] = -np.inf
            log_probs[places] = odds
        candidates = _extend(beam, log_probs, beam_size)
        del log_probs  # The largest array by far; the next step can have its memory.

        ends = candidates.pieces == END
        finished = (ends & np.isfinite(candidates.totals))[:, :beam_size]
        for row, rank in np.argwhere(finished).tolist():
            job, log_prob = active[row], float(candidates.totals[row, rank])
            score = log_prob / (position + 1)
            endings[job].append(_Ending(score, log_prob, position, candidates.parents[row, rank]))
            ended[job], best[job] = ended[job] + 1, max(best[job], score)

        candidates.totals[ends] = -np.inf
        leader = candidates.totals.max(axis=1).astype(np.float64) / (position + 1)
        done = np.isinf(leader) | ((ended[active] >= beam_size) & (leader <= best[active]))
        rows = np.flatnonzero(~done)
        alive = np.argsort(ends[rows], axis=1, kind="stable")[:, :beam_size]
        beam = _Beam._make(np.asarray(part)[rows[:, None], alive] for part in candidates)
        decoding = runtime.reorder(decoding, rows, beam.parents)
        active = active[rows]

    def hypothesis(job: int, ending: _Ending, traced: bool) -> Hypothesis:
        found, steps = _walk_back(history, job, ending, traced)
        if not traced:
            return found
        source, (weights, centers, states) = jobs[job].source, steps
        weights = weights[:, : len(source)]
        links = runtime.link(encoded, job, source, found.pieces, states, weights) if link else None
        return replace(found, attention=weights, centers=centers, links=links)

    ranked = (sorted(found, key=lambda ending: -ending.score)[:beam_size] for found in endings)
    return [
        [hypothesis(job, ending, rank < trace) for rank, ending in enumerate(found)]
        for job, found in enumerate(ranked)
    ]


def _signs(jobs: Sequence[Job], banned: Set[int]) -> Ints:
    """(jobs, pieces up to the last slot, and one for all others): what must follow each, or 0.

    A banned piece after a slot is part of what the slot stands for, such as a percent sign, shown
    for the sake of the grammar. Made to write it too, the model does not put it in words.
    """
    signs = np.zeros((len(jobs), _SLOTS.stop + 1), np.int64)
    for row, job in enumerate(jobs):
        for slot, piece in pairwise(job.source):
            if piece in banned and slot in ALL_SLOTS:
                signs[row, slot] = piece
    return signs


def _signs_due(beam: _Beam, signs: Ints, log_probs: Floats) -> tuple[tuple[Ints, ...], Floats]:
    """Where in `log_probs` a sign is due and has room, and the model's odds for it."""
    due = np.take_along_axis(signs, beam.pieces.clip(max=_SLOTS.stop), axis=1)
    rows, places = np.nonzero((due > 0) & (beam.room > beam.unspent.sum(axis=2) + 1))
    index = rows, places, due[rows, places]
    return index, log_probs[index]


def _extend(beam: _Beam, log_probs: Floats, beam_size: int) -> _Beam:
    """The best ways to go on: twice the beam, so that it stays full even if half of them end.

    A slot is allowed only while it is unspent, and the end only when all are. A hypothesis with
    just enough room for its slots and the end may write nothing else, and one that would rather
    end than go on is given no more room than that.
    """
    owed = beam.unspent.sum(axis=2)
    room = np.where((owed > 0) & (log_probs[:, :, END] > _EVEN_ODDS), owed + 1, beam.room)
    log_probs[:, :, _SLOTS][~beam.unspent] = -np.inf
    log_probs[:, :, END][owed > 0] = -np.inf
    full = room <= owed + 1
    log_probs[:, :, _SLOTS.stop :][full] = -np.inf

    debt = np.float32(_SLOT_DEBT if beam_size > 1 else 0)  # A beam of one is plain greedy search.
    log_probs[:, :, _SLOTS] += debt
    log_probs += (beam.totals - debt * owed.astype(np.float32))[:, :, None]
    merits, parents, pieces = _top(log_probs, 2 * beam_size)
    origins = np.arange(len(parents))[:, None], parents
    unspent = beam.unspent[origins] & (pieces[:, :, None] != _SLOT_PIECES)
    totals = merits + debt * unspent.sum(axis=2, dtype=np.float32)
    overlooked = (beam.overlooked + (full & (owed > 0)))[origins]
    return _Beam(pieces, parents, totals, unspent, room[origins] - 1, overlooked)


def _top(merits: Floats, count: int) -> tuple[Floats, Ints, Ints]:
    """The merit, the hypothesis and the piece of each sentence's `count` best, in order.

    For so few, repeated `argmax` is quicker than a partition, needs no array of indices as large
    as the candidates, and breaks ties the same way everywhere.
    """
    size, rows = merits.shape[2], np.arange(len(merits))
    candidates = merits.reshape(len(rows), -1)
    best, chosen = np.empty((len(rows), count), np.float32), np.empty((len(rows), count), np.int64)
    for rank in range(count):
        chosen[:, rank] = places = candidates.argmax(axis=1)
        best[:, rank] = candidates[rows, places]
        candidates[rows, places] = -np.inf
    return best, chosen // size, chosen % size


def _walk_back(
    history: Sequence[_Trace], job: int, ending: _Ending, traced: bool
) -> tuple[Hypothesis, list[Floats]]:
    """Follow the beam's pointers from an ending to the start: the hypothesis, and what was seen."""
    pieces, attended, seen = [END], [], []
    last, place = history[ending.position], ending.place
    overlooked = last.beam.overlooked.item(last.jobs.searchsorted(job), place)
    for step in history[ending.position :: -1]:
        row = step.jobs.searchsorted(job)
        pieces.append(step.beam.pieces.item(row, place))
        attended.append(step.attended.item(row, place))
        if traced:
            seen.append([part[row, place] for part in step.seen])
        place = step.beam.parents.item(row, place)
    found = Hypothesis(
        pieces[-2::-1], ending.log_prob, attended=attended[::-1], overlooked=overlooked
    )
    return found, [np.array(part) for part in zip(*seen[::-1], strict=True)]

"""Batched beam search, for any runtime.

Each step has five stages, which are the methods that `beam_search` calls in its loop:

1. *score*: run the decoder, apply the constraints, and add each hypothesis's running score.
2. *select*: take the best extensions of each sentence as its next beam.
3. *finish*: record the hypotheses that may end here.
4. *prune*: drop the hypotheses that are far behind, and the sentences that are done.
5. *advance*: make the decoder's state and the constraints follow the back-pointers.

Shapes use S for the unfinished sentences, K for the beam, C for the columns of the output layer
(the vocabulary, or a shortlist of it) and L for the padded source. A *beam index* counts through
(S, K) as one axis. K is 1 at the first step, since a full beam of equal hypotheses would all
choose alike.

The beam is ranked by the sum of log-probabilities, as its hypotheses are of one length. Finished
hypotheses are ranked with length normalisation, by their mean.

Nothing mixes one sentence's numbers with another's, and every limit is the sentence's own, so a
result does not depend on its batch. A step is a few dozen array operations, whatever S and K are.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from model.decoding.constraints import SlotConstraints
from model.decoding.jobs import Hypothesis, Job, Trace
from model.decoding.runtimes.base import Runtime, compact_rows
from model.text.annotations.markers import fold_attention, fold_centers
from model.text.vocabulary import ALL_SLOTS, BEGIN, END, PAD

MARGIN = 1.0
"""The pruning threshold: a hypothesis is dropped when its log-probability is this far behind.

Tuned on newstest2013. The int8 decoder skips the rows of the beam that this leaves empty.
"""

_intern = cache(int)
"""Return one shared `int` for each piece. Copies would be a third of what a long search keeps."""


class _Step(NamedTuple):
    """What one step leaves for backtracking. Each array is read by beam index."""

    pieces: Ints
    """(S, K): the piece that each hypothesis fed to the decoder."""
    parents: Ints
    """(S, K): the back-pointers, which are beam indices of the step before."""
    totals: Floats
    """(S, K): the running score of each hypothesis, with that piece."""
    attention: Floats
    """(S * K, L)"""
    centers: Floats | None
    """(S * K): the centres of local attention. Kept only if attention or links are asked for."""
    head_inputs: Floats | None
    """(S * K, A): the attentional states, for the alignment head. Kept likewise."""


class _Finished(NamedTuple):
    """A hypothesis that has written the end piece, and where backtracking starts for it."""

    score: float
    """The length-normalised log-probability."""
    log_prob: float
    position: int
    beam_index: int
    forced_slots: int


def beam_search(
    runtime: Runtime,
    jobs: Sequence[Job],
    beam_size: int,
    *,
    num_hypotheses: int = 1,
    margin: float = MARGIN,
    banned: Set[int] = frozenset(),
    return_attention: bool = False,
    return_links: bool = False,
) -> list[list[Hypothesis]]:
    """Return up to `num_hypotheses` hypotheses for each job, best first.

    With `return_attention` they have their attention. With `return_links` they have the alignment
    head's links, or their attention if the model has no head. No hypothesis has a `banned` piece,
    except as the suffix of a slot.
    """
    beams = _Beams(
        runtime, jobs, beam_size, num_hypotheses, margin, banned, return_attention, return_links
    )
    for position in count():
        scores = beams.score(position)
        end_scores, thresholds = beams.select(scores)
        beams.finish(end_scores, thresholds, position)
        rows = beams.prune(thresholds, position)
        if rows is not None and not len(rows):
            break
        beams.advance(rows)
    return [beams.hypotheses(job_index) for job_index in range(len(jobs))]


class _Beams:
    """The beams of one batch, and the hypotheses that have finished."""

    def __init__(
        self,
        runtime: Runtime,
        jobs: Sequence[Job],
        beam_size: int,
        num_hypotheses: int,
        margin: float,
        banned: Set[int],
        return_attention: bool,
        return_links: bool,
    ) -> None:
        self.runtime, self.jobs = runtime, jobs
        self.beam_size, self.num_hypotheses = beam_size, num_hypotheses
        self.return_attention, self.return_links = return_attention, return_links
        self.decoding = runtime.encode(jobs)
        self.constraints = SlotConstraints(jobs, beam_size, runtime.frequent_pieces(), banned)
        self.job_bans = np.array([*zip_longest(*(job.banned for job in jobs), fillvalue=PAD)])
        """(n, jobs): the pieces that each job bans for itself, padded to one number."""
        self.history: list[_Step] = []
        self.finished: list[list[_Finished]] = [[] for _ in jobs]

        # These have a row for each unfinished sentence.
        self.job_indices = np.arange(len(jobs))
        """(S)"""
        self.parents = np.arange(len(jobs))[:, None]
        """(S, K): the back-pointers."""
        self.pieces = np.full_like(self.parents, BEGIN)
        """(S, K): the last piece of each hypothesis, or padding if it has been pruned."""
        self.totals = self.constraints.initial_scores()
        """(S, K): each log-probability less the penalties for pending slots, the best last."""
        self.margins = np.float32(margin) - self.totals.clip(min=-self.constraints.slot_penalty)
        """(S, 1): with slots it is one penalty wider, so that being a slot behind is not fatal."""
        self.score_to_beat = np.full(len(jobs), -np.inf)
        """(S): the best finished score, once `num_hypotheses` have finished."""

    def score(self, position: int) -> Floats:
        """Return the score (S, K, C) of extending each hypothesis by each column."""
        runtime, decoding, pieces = self.runtime, self.decoding, self.pieces
        scores, attention, centers = runtime.step(decoding, pieces, position)
        attention = attention.reshape(pieces.size, -1)
        kept: tuple[Floats, Floats] | tuple[None, None] = None, None
        if self.return_attention or self.return_links:
            kept = centers.ravel(), decoding.attentional_states()
        self.history.append(_Step(pieces, self.parents, self.totals, attention, *kept))

        self.constraints.apply(scores, pieces, position)
        for bans in self.job_bans:
            columns = runtime.columns_of(decoding, bans[self.job_indices, None])
            scores[np.arange(len(columns)), :, columns] = -np.inf
        scores += self.totals[:, :, None]
        return scores

    def select(self, scores: Floats) -> tuple[Floats, Floats]:
        """Make the best extensions the new beam.

        Returns the score (S, K) of ending each hypothesis of the old beam, and each sentence's
        pruning threshold (S, 1). Endings are set aside first, so they take no room in the beam.
        """
        end_scores = scores[:, :, END].copy()
        scores[:, :, END] = -np.inf
        self.totals, self.parents, columns = _top_k(scores, self.beam_size)
        self.pieces = self.runtime.pieces_of(self.decoding, columns)
        return end_scores, self.totals[:, -1:] - self.margins

    def finish(self, end_scores: Floats, thresholds: Floats, position: int) -> None:
        """Record each ending that would have made it into the new beam and survived pruning."""
        good_enough = end_scores > np.maximum(self.totals[:, :1], thresholds)
        for beam_index in good_enough.ravel().nonzero()[0].tolist():
            row, log_prob = beam_index // end_scores.shape[1], end_scores.item(beam_index)
            score = log_prob / (position + 1)
            forced_slots = self.constraints.forced_slots(beam_index)
            finished = self.finished[self.job_indices[row]]
            finished.append(_Finished(score, log_prob, position, beam_index, forced_slots))
            if len(finished) >= self.num_hypotheses:
                self.score_to_beat[row] = max(finished).score

    def prune(self, thresholds: Floats, position: int) -> Ints | None:
        """Drop the hypotheses under the threshold, and return the rows of the sentences to go on.

        A sentence is done when no live hypothesis has a better mean than `score_to_beat`. None
        means that all go on, which is the usual case and needs no copying.
        """
        pruned = self.totals <= thresholds
        self.pieces[pruned], self.totals[pruned] = PAD, -np.inf
        unfinished = self.totals[:, -1] > self.score_to_beat * (position + 1)
        return compact_rows(unfinished) if np.count_nonzero(unfinished) < len(unfinished) else None

    def advance(self, rows: Ints | None) -> None:
        """Keep only the sentences in `rows`, if given, and follow the back-pointers."""
        if rows is not None:
            self.job_indices, self.score_to_beat = self.job_indices[rows], self.score_to_beat[rows]
            self.parents, self.pieces = self.parents[rows], self.pieces[rows]
            self.totals, self.margins = self.totals[rows], self.margins[rows]
        self.constraints.advance(self.parents, self.pieces, rows)
        self.runtime.reorder(self.decoding, self.parents, rows)

    def hypotheses(self, job_index: int) -> list[Hypothesis]:
        """Return a job's best finished hypotheses, best first."""
        ranked = sorted(self.finished[job_index], key=lambda finished: -finished.score)
        return [self._backtrack(job_index, each) for each in ranked[: self.num_hypotheses]]

    def _backtrack(self, job_index: int, finished: _Finished) -> Hypothesis:
        """Follow the back-pointers from an ending to the start, and gather what lies on the way."""
        job, beam_index = self.jobs[job_index], finished.beam_index
        path: list[tuple[_Step, int]] = []
        for step in reversed(self.history[: finished.position + 1]):
            path.append((step, beam_index))
            beam_index = step.parents.item(beam_index)
        path.reverse()

        # A step holds the piece that it read, which is the one that the step before wrote.
        pieces = [*(_intern(step.pieces.item(index)) for step, index in path[1:]), END]
        width = len(job.source)
        attention = np.array([step.attention[index, :width] for step, index in path])
        attention = fold_attention(attention, job.plain)
        totals = np.array([*(step.totals.item(index) for step, index in path), finished.log_prob])
        log_probs = (totals[1:] - totals[:-1]).astype(np.float32)
        if totals[0]:  # Writing a slot lifted its penalty, which is no part of its probability.
            log_probs[[piece in ALL_SLOTS for piece in pieces]] -= self.constraints.slot_penalty
        hypothesis = Hypothesis(
            pieces,
            finished.log_prob,
            attended=attention.argmax(axis=1).tolist(),
            forced_slots=finished.forced_slots,
            of_fallback=job.is_fallback,
            trace=Trace.of(log_probs, attention),
        )
        links = None
        if self.return_links:
            states = np.array([s.head_inputs[i] for s, i in path if s.head_inputs is not None])
            links = self.runtime.links(self.decoding, job_index, job, pieces, states, attention)
        if self.return_attention or (self.return_links and links is None):
            centers = np.array([s.centers[i] for s, i in path if s.centers is not None])
            centers = fold_centers(centers, job.plain)
            return replace(hypothesis, attention=attention, centers=centers, links=links)
        return hypothesis if links is None else replace(hypothesis, links=links)


def _top_k(scores: Floats, k: int) -> tuple[Floats, Ints, Ints]:
    """Return the score, the beam index and the column of each sentence's `k` best extensions.

    `scores` is (S, K, C), and may be overwritten. Each result is (S, k), with the best last.
    """
    by_sentence, flat = scores.reshape(len(scores), -1), scores.ravel()
    if len(scores) == 1 and k < len(flat):
        # For one sentence, call overhead dominates, so use a single `argpartition`.
        cells = by_sentence.argpartition(-k)[:, -k:]
        cells = cells[0, flat[cells].argsort()]
        best = flat[cells]
    else:
        # For a batch, `k` passes of `argmax` are quicker, and need no array of indices.
        best = np.empty((len(scores), k), np.float32)
        cells = np.arange(0, len(flat), by_sentence.shape[1])[:, None].repeat(k, axis=1)
        for rank in reversed(range(k)):
            cells[:, rank] += by_sentence.argmax(axis=1)
            best[:, rank] = flat[cells[:, rank]]
            flat[cells[:, rank]] = -np.inf
    return best, *np.divmod(cells, scores.shape[2])

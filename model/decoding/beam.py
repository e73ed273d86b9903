"""Batched beam search, for any runtime.

Nothing here mixes one sentence's numbers with another's, and every limit is the sentence's own,
so a result does not depend on the batch. A step is a few dozen array operations, however many
hypotheses there are. Arrays begin (sentences, beam); a *place* indexes those two axes as one.
"""

from collections.abc import Sequence, Set
from dataclasses import replace
from functools import cache
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from model.decoding.constraints import Rules
from model.decoding.jobs import Hypothesis, Job
from model.decoding.runtimes.base import Runtime
from model.text.annotations.markers import fold_attention, fold_centers
from model.text.vocabulary import BEGIN, END, PAD

MARGIN = 1.0
"""A hypothesis is dropped when its log-probability is this far behind the best one's.

Tuned on newstest2013. The place that it leaves empty costs the network nothing.
"""

_shared = cache(int)
"""One object for each piece. Otherwise they are a third of what a long text's search keeps."""


class _Trace(NamedTuple):
    """One step of the search, kept to walk back through. Each array has a row for each place."""

    pieces: Ints
    """What it read."""
    origins: Ints
    """The place in the step before that it went on from."""
    attention: Floats
    seen: tuple[Floats, ...]
    """If traced: the attention's centres, and what the alignment head reads of the state."""


class _Ending(NamedTuple):
    score: float
    log_prob: float
    position: int
    place: int
    forced_slots: int


def beam_search(
    runtime: Runtime,
    jobs: Sequence[Job],
    beam_size: int,
    *,
    wanted: int = 1,
    margin: float = MARGIN,
    banned: Set[int] = frozenset(),
    trace: bool = False,
    link: bool = False,
) -> list[list[Hypothesis]]:
    """Up to `wanted` hypotheses for each job, best first.

    With `trace` they have their attention. With `link` they have the alignment head's links, or
    attention if there is no head. A sentence leaves the batch when enough have ended, and none that
    is alive has a better mean than the best of them.
    """
    decoding = runtime.encode(jobs)
    rules = Rules(jobs, beam_size, runtime.shared(), banned)
    # One hypothesis to begin with: a full beam of them would all choose alike.
    active, origins = np.arange(len(jobs)), np.arange(len(jobs))[:, None]
    pieces, totals = np.full_like(origins, BEGIN), rules.debts()
    margins = np.float32(margin) - totals.clip(min=-rules.debt)
    bans = np.array([*zip_longest(*(job.banned for job in jobs), fillvalue=PAD)])  # (n, jobs)
    history: list[_Trace] = []
    endings: list[list[_Ending]] = [[] for _ in jobs]
    to_beat = np.full(len(jobs), -np.inf)

    for position in count():
        merits, attention, centers = runtime.step(decoding, pieces, position)
        seen = (centers.ravel(), runtime.seen(decoding)) if trace or link else ()
        history.append(_Trace(pieces, origins, attention.reshape(pieces.size, -1), seen))
        rules.apply(merits, pieces, position)
        for ban in bans:
            merits[
                np.arange(len(active)), :, runtime.columns(decoding, ban[active, None])
            ] = -np.inf
        merits += totals[:, :, None]
        ends = merits[:, :, END].copy()
        merits[:, :, END] = -np.inf
        totals, origins, columns = _top(merits, beam_size)
        leaders = totals[:, -1]
        floor = leaders[:, None] - margins

        for place in (ends > np.maximum(totals[:, :1], floor)).ravel().nonzero()[0].tolist():
            row, log_prob = place // ends.shape[1], ends.item(place)
            found, score = endings[active[row]], log_prob / (position + 1)
            found.append(_Ending(score, log_prob, position, place, rules.forced_slots(place)))
            if len(found) >= wanted:
                to_beat[row] = max(found).score

        pieces, hopeless = runtime.pieces(decoding, columns), totals <= floor
        pieces[hopeless], totals[hopeless] = PAD, -np.inf
        rows = None
        if np.count_nonzero(going := leaders > to_beat * (position + 1)) < len(going):
            rows = packed(going)
            if not len(rows):
                break
            active, origins, pieces = active[rows], origins[rows], pieces[rows]
            totals, margins, to_beat = totals[rows], margins[rows], to_beat[rows]
        rules.advance(origins, pieces, rows)
        runtime.reorder(decoding, origins, rows)

    def hypothesis(job: int, ending: _Ending) -> Hypothesis:
        pieces, weights, seen = _walk_back(history, ending, len(jobs[job].source))
        weights = fold_attention(weights, jobs[job].plain)
        attended = weights.argmax(axis=1).tolist()
        found = Hypothesis(
            pieces,
            ending.log_prob,
            attended=attended,
            forced_slots=ending.forced_slots,
            of_fallback=jobs[job].is_fallback,
        )
        if not seen:
            return found
        centers, states = fold_centers(seen[0], jobs[job].plain), seen[1]
        links = runtime.link(decoding, job, jobs[job], pieces, states, weights) if link else None
        if links is not None and not trace:
            return replace(found, links=links)
        return replace(found, attention=weights, centers=centers, links=links)

    return [
        [hypothesis(job, ending) for ending in sorted(found, key=lambda e: -e.score)[:wanted]]
        for job, found in enumerate(endings)
    ]


def packed(going: np.ndarray) -> Ints:
    """The rows that go on. The last ones fill the gaps, so that the others need not be moved."""
    rows = np.flatnonzero(going)
    order = np.arange(len(rows))
    order[~going[: len(rows)]] = rows[rows >= len(rows)]
    return order


def _top(merits: Floats, size: int) -> tuple[Floats, Ints, Ints]:
    """The merit, the place and the column of each sentence's `size` best, the best last."""
    by_sentence, flat = merits.reshape(len(merits), -1), merits.ravel()
    # A lone sentence's time goes on the calls. In a batch, `argmax` reads candidates quicker.
    if len(merits) == 1 and size < len(flat):
        cells = by_sentence.argpartition(-size)[:, -size:]
        cells = cells[0, flat[cells].argsort()]
        best = flat[cells]
    else:
        best = np.empty((len(merits), size), np.float32)
        cells = np.arange(0, len(flat), by_sentence.shape[1])[:, None].repeat(size, axis=1)
        for rank in reversed(range(size)):
            cells[:, rank] += by_sentence.argmax(axis=1)
            best[:, rank] = flat[cells[:, rank]]
            flat[cells[:, rank]] = -np.inf
    return best, *np.divmod(cells, merits.shape[2])


def _walk_back(
    history: Sequence[_Trace], ending: _Ending, width: int
) -> tuple[list[int], Floats, list[Floats]]:
    """Follow the beam's pointers from an ending to the start: pieces, attention, what was seen."""
    steps, place, path = history[: ending.position + 1], ending.place, []
    for step in reversed(steps):
        path.append((step, place))
        place = step.origins.item(place)
    path.reverse()
    return (
        [*(_shared(step.pieces.item(place)) for step, place in path[1:]), END],
        np.array([step.attention[place, :width] for step, place in path]),
        [
            np.array([step.seen[n][place] for step, place in path])
            for n in range(len(steps[0].seen))
        ],
    )

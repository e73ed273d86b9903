"""Make the decoder write given translations, to see what it makes of them."""

from collections.abc import Sequence

import numpy as np

from model.arrays import Floats
from model.decoding.beam import packed
from model.decoding.jobs import Hypothesis, Job
from model.decoding.runtimes.base import Runtime
from model.text.annotations.markers import fold_attention, fold_centers
from model.text.vocabulary import BEGIN


def force(runtime: Runtime, jobs: Sequence[Job], *, link: bool) -> list[Hypothesis]:
    """What search would return for each job's `target`, had it found it: traced, and scored."""
    targets = [list(job.target or ()) for job in jobs]
    lengths, decoding = np.array([len(target) for target in targets]), runtime.encode(jobs)
    steps: list[list[tuple[float, Floats, Floats, Floats]]] = [[] for _ in jobs]
    active, pieces = np.arange(len(jobs)), np.full((len(jobs), 1), BEGIN)
    for position in range(lengths.max()):
        log_probs, attention, centers = runtime.step(decoding, pieces, position)
        pieces = np.array([[targets[job][position]] for job in active])
        chosen = log_probs[np.arange(len(active)), 0, runtime.columns(decoding, pieces)].tolist()
        seen = zip(chosen, attention[:, 0], centers[:, 0], runtime.seen(decoding), strict=True)
        for job, step in zip(active, seen, strict=True):
            steps[job].append(step)
        rows = packed(lengths[active] > position + 1)
        runtime.reorder(decoding, rows[:, None], rows)
        active, pieces = active[rows], pieces[rows]

    def hypothesis(job: int) -> Hypothesis:
        given, target = jobs[job], targets[job]
        scores, weights, centers, states = (
            np.array(part) for part in zip(*steps[job], strict=True)
        )
        weights = fold_attention(weights[:, : len(given.source)], given.plain)
        links = runtime.link(decoding, job, given, target, states, weights) if link else None
        return Hypothesis(
            target, float(scores.sum()), weights, fold_centers(centers, given.plain), links
        )

    return [hypothesis(job) for job in range(len(jobs))]

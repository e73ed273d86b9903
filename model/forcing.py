"""Make the decoder write given translations, to see what it makes of them."""

from collections.abc import Sequence

import numpy as np

from model.jobs import Hypothesis, Job
from model.runtimes.base import Floats, Runtime
from model.text.vocabulary import BEGIN


def force(runtime: Runtime, jobs: Sequence[Job], *, link: bool) -> list[Hypothesis]:
    """What search would return for each job's `target`, had it found it: traced, and scored."""
    targets = [list(job.target or ()) for job in jobs]
    encoded = decoding = runtime.encode([job.source for job in jobs])
    steps: list[list[tuple[float, Floats, Floats, Floats]]] = [[] for _ in jobs]
    active, pieces = list(range(len(jobs))), [BEGIN] * len(jobs)
    for position in range(max(map(len, targets))):
        log_probs, attention, centers, decoding = runtime.step(
            decoding, np.array(pieces)[:, None], position
        )
        pieces = [targets[job][position] for job in active]
        chosen = log_probs[np.arange(len(active)), 0, pieces].tolist()
        seen = zip(
            chosen, attention[:, 0], centers[:, 0], runtime.seen(decoding)[:, 0], strict=True
        )
        for job, step in zip(active, seen, strict=True):
            steps[job].append(step)
        rows = [row for row, job in enumerate(active) if position + 1 < len(targets[job])]
        decoding = runtime.reorder(
            decoding, np.array(rows, np.int64), np.zeros((len(rows), 1), np.int64)
        )
        active, pieces = [active[row] for row in rows], [pieces[row] for row in rows]

    def hypothesis(job: int) -> Hypothesis:
        source, target = jobs[job].source, targets[job]
        scores, weights, centers, states = (
            np.array(part) for part in zip(*steps[job], strict=True)
        )
        weights = weights[:, : len(source)]
        links = runtime.link(encoded, job, source, target, states, weights) if link else None
        return Hypothesis(target, float(scores.sum()), weights, centers, links)

    return [hypothesis(job) for job in range(len(jobs))]

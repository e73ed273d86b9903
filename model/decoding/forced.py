"""Forced decoding: feed the decoder a given translation, to score it and to align it."""

from collections.abc import Sequence

import numpy as np

from model.arrays import Floats
from model.decoding.jobs import Hypothesis, Job, Trace
from model.decoding.runtimes.base import Runtime, compact_rows
from model.text.annotations.markers import fold_attention, fold_centers
from model.text.vocabulary import BEGIN


def force(runtime: Runtime, jobs: Sequence[Job]) -> list[Hypothesis]:
    """Return each job's `target` as a hypothesis, with its log-probability, attention and links.

    The beam is one hypothesis wide, and a sentence leaves the batch when its target ends.
    """
    targets = [list(job.target or ()) for job in jobs]
    lengths, decoding = np.array([len(target) for target in targets]), runtime.encode(jobs)
    # For each job and position: the log-probability, attention, centre and attentional state.
    steps: list[list[tuple[float, Floats, Floats, Floats]]] = [[] for _ in jobs]
    job_indices, pieces = np.arange(len(jobs)), np.full((len(jobs), 1), BEGIN)
    for position in range(lengths.max()):
        log_probs, attention, centers = runtime.step(decoding, pieces, position)
        pieces = np.array([[targets[job_index][position]] for job_index in job_indices])
        columns = runtime.columns_of(decoding, pieces)
        chosen = log_probs[np.arange(len(columns)), 0, columns].tolist()
        states = decoding.attentional_states()
        outputs = zip(chosen, attention[:, 0], centers[:, 0], states, strict=True)
        for job_index, step in zip(job_indices, outputs, strict=True):
            steps[job_index].append(step)
        rows = compact_rows(lengths[job_indices] > position + 1)
        runtime.reorder(decoding, rows[:, None], rows)
        job_indices, pieces = job_indices[rows], pieces[rows]

    def hypothesis(job_index: int) -> Hypothesis:
        job, target = jobs[job_index], targets[job_index]
        log_probs, attention, centers, states = map(np.array, zip(*steps[job_index], strict=True))
        attention = fold_attention(attention[:, : len(job.source)], job.plain)
        links = runtime.links(decoding, job_index, job, target, states, attention)
        centers = fold_centers(centers, job.plain)
        trace = Trace.of(log_probs.astype(np.float32), attention)
        return Hypothesis(target, float(log_probs.sum()), attention, centers, links, trace=trace)

    return [hypothesis(job_index) for job_index in range(len(jobs))]

"""Find the hypotheses of any number of jobs: batch, decode, repair, and add the n-best lists."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from operator import itemgetter

from model.decoding.batching import make_batches
from model.decoding.beam import beam_search
from model.decoding.forced import force
from model.decoding.jobs import Hypothesis, Job
from model.decoding.options import SearchOptions
from model.decoding.retry import MAX_RETRIES, job_to_retry
from model.decoding.runtimes.base import Runtime
from model.text.vocabulary import Vocabulary

_SPARE_SEARCHED = 14
"""Hypotheses to search for beyond the alternatives asked for.

Those that outscore the best are of no use. With fewer to spare, one sentence in eleven was left
short of three alternatives.
"""
_SPARE_KEPT = 4
"""Runners-up to keep beyond those asked for, since different pieces can spell the same text."""

_REPAIR_BEAM, _REPAIR_MARGIN, _REPAIR_CANDIDATES = 6, 3.0, 8
"""The wider search for a sentence with faults. On newstest2013 a beam of 8 mended no more."""
_FAULT_PENALTY = 0.3
"""How much lower a candidate's score may be for each fault fewer. Set by judgement."""


@dataclass(frozen=True)
class Search:
    """One model's search, with one set of options."""

    runtime: Runtime
    vocabulary: Vocabulary
    options: SearchOptions
    margin: float
    """The beam's pruning threshold, as a log-probability."""

    def run(self, jobs: Sequence[Job], threads: int = 1) -> list[list[Hypothesis]]:
        """Return each job's hypotheses, best first. A job with a target gets that one alone."""
        batches = [{i: jobs[i] for i in batch} for batch in make_batches(jobs, self.options)]
        if threads == 1:
            results = [*map(self._run_batch, batches)]
        else:
            with ThreadPoolExecutor(threads) as pool:
                results = [*pool.map(self._run_batch, batches)]
        found = {index: ranked for result in results for index, ranked in result.items()}
        return [found[index] for index in range(len(jobs))]

    def _run_batch(self, batch: dict[int, Job]) -> dict[int, list[Hypothesis]]:
        """Decode one batch. Jobs and hypotheses are both keyed by the job's index."""
        found: dict[int, list[Hypothesis]] = {}
        if free := {index: job for index, job in batch.items() if not job.target}:
            found.update(zip(free, self._translate([*free.values()]), strict=True))
        if given := {index: job for index, job in batch.items() if job.target}:
            forced = force(self.runtime, [*given.values()])
            found.update(zip(given, ([hypothesis] for hypothesis in forced), strict=True))
        return found

    def _translate(self, jobs: list[Job]) -> list[list[Hypothesis]]:
        """Search for each job's translation. A job that is retried is replaced in `jobs`."""
        found = self._find_best(jobs, self.margin)
        for index, job in enumerate(jobs):
            jobs[index], found[index] = self._retry(job, found[index])
        self._repair(jobs, found)
        if self.options.num_alternatives:
            for job, ranked, others in zip(jobs, found, self._find_many(jobs), strict=True):
                if ranked:
                    ranked.extend(self._runners_up(job, ranked[0], others))
        return found

    def _find_best(self, jobs: Sequence[Job], margin: float) -> list[list[Hypothesis]]:
        return beam_search(
            self.runtime,
            jobs,
            self.options.beam_size,
            margin=margin,
            banned=self.vocabulary.unwritable,
            return_attention=self.options.return_attention,
            return_links=self.options.return_links,
        )

    def _retry(self, job: Job, ranked: list[Hypothesis]) -> tuple[Job, list[Hypothesis]]:
        """Search again while the best breaks the glossary or the formality. Return the last try.

        With a pronoun banned, nothing is pruned. The verb that agrees with it comes earlier, and
        the beam must still hold another form of that verb when the ban is met.
        """
        for _ in range(MAX_RETRIES):
            if not ranked or not (retry := job_to_retry(job, ranked[0], self.vocabulary)):
                break
            job, [ranked] = (
                retry,
                self._find_best([retry], math.inf if retry.banned else self.margin),
            )
        return job, ranked

    def _repair(self, jobs: Sequence[Job], found: list[list[Hypothesis]]) -> None:
        """Search more widely wherever the best hypothesis has faults, for one that has fewer."""
        faults = {
            index: count
            for index, (job, ranked) in enumerate(zip(jobs, found, strict=True))
            if job.faults and ranked and (count := job.faults(ranked[0]))
        }
        suspects = [*faults]
        wide = replace(self.options, beam_size=_REPAIR_BEAM)
        for batch in make_batches([jobs[index] for index in suspects], wide):
            indices = [suspects[row] for row in batch]
            candidates = beam_search(
                self.runtime,
                [jobs[index] for index in indices],
                _REPAIR_BEAM,
                num_hypotheses=_REPAIR_CANDIDATES,
                margin=_REPAIR_MARGIN,
                banned=self.vocabulary.unwritable,
                return_attention=self.options.return_attention,
                return_links=self.options.return_links,
            )
            for index, others in zip(indices, candidates, strict=True):
                [first] = found[index]
                found[index] = [self._least_faulty(jobs[index], first, faults[index], others)]

    def _least_faulty(
        self, job: Job, first: Hypothesis, most: int, others: Sequence[Hypothesis]
    ) -> Hypothesis:
        """Return `first`, which has `most` faults, or another with fewer that needs no retry."""
        assert job.faults
        better = [
            (other.score - _FAULT_PENALTY * count, other)
            for other in others
            if (count := job.faults(other)) < most and not job_to_retry(job, other, self.vocabulary)
        ]
        return max([(first.score - _FAULT_PENALTY * most, first), *better], key=itemgetter(0))[1]

    def _find_many(self, jobs: Sequence[Job]) -> list[list[Hypothesis]]:
        """Search without pruning for the candidates of the n-best lists.

        This is a second search, so that asking for alternatives does not change the translation.
        """
        return beam_search(
            self.runtime,
            jobs,
            self.options.beam_size,
            num_hypotheses=self.options.num_alternatives + _SPARE_SEARCHED,
            margin=math.inf,
            banned=self.vocabulary.unwritable,
            return_links=self.options.link_alternatives,
        )

    def _runners_up(
        self, job: Job, best: Hypothesis, others: Sequence[Hypothesis]
    ) -> list[Hypothesis]:
        """Return those of `others` that rank after `best` and would need no retry."""
        usable = [
            other
            for other in others
            if other.score <= best.score
            and other.pieces != best.pieces
            and not job_to_retry(job, other, self.vocabulary)
        ]
        return usable[: self.options.num_alternatives + _SPARE_KEPT]

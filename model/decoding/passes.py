"""Choose the passes that one job takes through the decoder: search, retry, repair and n-best.

The steps are written as generators. One yields a `Decoding` for a batch to run, and is sent its
hypotheses when that is done. So a second search joins the running batch as any sentence does.
"""

from collections.abc import Generator, Sequence
from operator import itemgetter

from model.decoding.beam import NO_PRUNING, Beam, BeamSettings, Pruning
from model.decoding.decoding import Decoding, Details
from model.decoding.forced import Forced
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

_REPAIR = BeamSettings(6, Pruning(margin=3.0), num_hypotheses=8)
"""The wider search for a sentence with faults. On newstest2013 a beam of 8 mended no more."""
_FAULT_PENALTY = 0.3
"""How much lower a candidate's score may be for each fault fewer. Set by judgement."""

Passes = Generator[Decoding, list[Hypothesis], list[Hypothesis]]


class JobDecoder:
    """Finds the hypotheses of one job."""

    def __init__(
        self,
        runtime: Runtime,
        vocabulary: Vocabulary,
        job: Job,
        options: SearchOptions,
        pruning: Pruning,
    ) -> None:
        self._runtime, self._vocabulary, self._options = runtime, vocabulary, options
        self._job, self._encoded = job, runtime.encode(job)
        details = Details(options.return_attention, options.return_links)
        self._settings = BeamSettings(options.beam_size, pruning, details=details)

    def passes(self) -> Passes:
        """Return the hypotheses, best first. A job with a target gets that one alone."""
        if self._job.target:
            return (yield Forced(self._runtime, self._job, self._encoded))
        ranked = yield from self._search_until_obeyed()
        if ranked:
            ranked = yield from self._repair(ranked[0])
            if self._options.num_alternatives:
                ranked += yield from self._runners_up(ranked[0])
        return ranked

    def _beam(self, settings: BeamSettings) -> Beam:
        return Beam(self._runtime, self._job, self._encoded, settings, self._vocabulary.unwritable)

    def _search_until_obeyed(self) -> Passes:
        """Search, and again while the best breaks the glossary or the formality.

        With a pronoun banned, nothing is pruned. The verb that agrees with it comes earlier, and
        the beam must still hold another form of that verb when the ban is met.
        """
        ranked = yield self._beam(self._settings)
        for _ in range(MAX_RETRIES):
            if not ranked or not (retry := job_to_retry(self._job, ranked[0], self._vocabulary)):
                break
            if retry.source != self._job.source:
                self._encoded = self._runtime.encode(retry)
            self._job = retry
            pruning = NO_PRUNING if retry.banned else self._settings.pruning
            ranked = yield self._beam(self._settings._replace(pruning=pruning))
        return ranked

    def _repair(self, first: Hypothesis) -> Passes:
        """If `first` has faults, search more widely for a hypothesis that has fewer."""
        faults = self._job.faults
        if not faults or not (most := faults(first)):
            return [first]
        others = yield self._beam(_REPAIR._replace(details=self._settings.details))
        better = [
            (other.score - _FAULT_PENALTY * count, other)
            for other in others
            if (count := faults(other)) < most and self._obeys(other)
        ]
        return [max([(first.score - _FAULT_PENALTY * most, first), *better], key=itemgetter(0))[1]]

    def _runners_up(self, best: Hypothesis) -> Passes:
        """Search without pruning for the hypotheses that rank after `best`.

        This is a second search, so that asking for alternatives does not change the translation.
        """
        options = self._options
        searched = options.num_alternatives + _SPARE_SEARCHED
        details = Details(links=options.link_alternatives)
        others: Sequence[Hypothesis] = yield self._beam(
            BeamSettings(options.beam_size, NO_PRUNING, searched, details)
        )
        usable = [
            other
            for other in others
            if other.score <= best.score and other.pieces != best.pieces and self._obeys(other)
        ]
        return usable[: options.num_alternatives + _SPARE_KEPT]

    def _obeys(self, hypothesis: Hypothesis) -> bool:
        return not job_to_retry(self._job, hypothesis, self._vocabulary)

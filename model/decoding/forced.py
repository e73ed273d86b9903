"""Forced decoding: feed the decoder a given translation, to score it and to align it."""

from model.decoding.decoding import Decoding, Details, Prefix
from model.decoding.jobs import Hypothesis, Job
from model.decoding.predictions import Predictions
from model.decoding.runtimes.base import Encoded, Runtime


class Forced(Decoding):
    """Writes a job's `target`, which becomes its one hypothesis, with attention and links."""

    def __init__(self, runtime: Runtime, job: Job, encoded: Encoded) -> None:
        super().__init__(runtime, job, encoded, Details(attention=True, links=True))
        self._target = job.target or ()
        self._columns = encoded.columns_of(self._target)
        [self._written] = self.live

    def hypotheses(self) -> list[Hypothesis]:
        return [self._backtrack(self._written)]

    def _extend(self, predictions: Predictions, first_row: int) -> list[Prefix]:
        before, index = self._written, self.position - 1
        log_prob = before.log_prob + predictions.step.log_probs.item(
            first_row, self._columns[index]
        )
        self._written = Prefix(self._target[index], log_prob, before, 0, before.owed)
        return [self._written] if self.position < len(self._target) else []

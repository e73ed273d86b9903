"""Beam search for one sentence, on any runtime.

The beam is ranked by the sum of log-probabilities, as its hypotheses are of one length. Finished
hypotheses are ranked with length normalisation, by their mean.

Each live hypothesis is a row of the decoder's products, so the beam is kept as narrow as the
sentence allows, in two ways:

- *Threshold pruning* drops a hypothesis that is far behind the best.
- *Recombination* drops one that ends in the same few pieces as a better one. The two would go on
  alike, and it would stay just behind for the rest of the sentence.
"""

import math
from collections.abc import Set
from typing import NamedTuple

from model.decoding.constraints import Constraints, Owed
from model.decoding.decoding import Decoding, Details, Prefix
from model.decoding.jobs import Hypothesis, Job
from model.decoding.predictions import Predictions
from model.decoding.runtimes.base import Encoded, Runtime
from model.text.vocabulary import END


class Pruning(NamedTuple):
    margin: float
    """A hypothesis is dropped when its log-probability is more than this behind the best."""
    recombine: int = 0
    """Hypotheses are recombined if they end in this many equal pieces. 0 means never."""


PRUNING = Pruning(margin=0.8, recombine=3)
"""The default, tuned on newstest2013 and `everyday`. docs/speed.md has what it costs in BLEU."""
NO_PRUNING = Pruning(math.inf)

_PENDING_SLOT_PENALTY = 2.5
"""What each pending slot takes off a hypothesis's log-probability while it is in the beam.

Without it the beam fills with hypotheses that skip a number, cannot end, and ramble. Tuned on
newstest2013. A finished hypothesis has no pending slot, so its score is the model's own.
"""


_Extension = tuple[float, int, int, float, Owed]
"""A hypothesis with one more piece: its rank, its parent's index, the piece's column, its
log-probability and what it owes. It is a plain tuple, since a step makes many."""


class BeamSettings(NamedTuple):
    size: int
    pruning: Pruning = PRUNING
    num_hypotheses: int = 1
    """The most finished hypotheses to return."""
    details: Details = Details()


class Beam(Decoding):
    """Searches for a job's translation. None has a `banned` piece, except as a slot's suffix."""

    def __init__(
        self, runtime: Runtime, job: Job, encoded: Encoded, settings: BeamSettings, banned: Set[int]
    ) -> None:
        super().__init__(runtime, job, encoded, settings.details)
        self.beam_size, self._num_hypotheses = settings.size, settings.num_hypotheses
        self.banned_columns = encoded.columns_of([*job.banned]) if job.banned else ()
        # Without a penalty, a beam of one is plain greedy search.
        is_greedy = settings.size == 1
        self.margin, self._recombine = Pruning(0.0) if is_greedy else settings.pruning
        self._slot_penalty = 0.0 if is_greedy else _PENDING_SLOT_PENALTY
        self._constraints = Constraints(job, encoded, banned)
        self._finished: list[tuple[float, Prefix]] = []
        """Each with its length-normalised log-probability."""
        self._score_to_beat = -math.inf
        """The best finished score, once `num_hypotheses` have finished."""

    def hypotheses(self) -> list[Hypothesis]:
        ranked = sorted(self._finished, key=lambda finished: -finished[0])
        return [self._backtrack(last) for _, last in ranked[: self._num_hypotheses]]

    def _extend(self, predictions: Predictions, first_row: int) -> list[Prefix]:
        """Rank all extensions, and go through them until the beam is full.

        An ending that is met on the way finishes its hypothesis, and takes no room in the beam.
        """
        penalty, extensions = self._slot_penalty, []
        for index, prefix in enumerate(self.live):
            for log_prob, column, owed in self._constraints.choices(
                prefix.piece, prefix.owed, self.position, predictions, first_row + index
            ):
                total = prefix.log_prob + log_prob
                extensions.append((total - penalty * len(owed.slots), index, column, total, owed))
        if not extensions:
            return []
        extensions.sort(reverse=True)

        best, _, _, _, best_owes = _best_unfinished(extensions)
        beam: list[Prefix] = []
        for rank, index, column, total, owed in extensions:
            # To be a slot behind the best must not be fatal, since that slot may be premature.
            if rank + penalty * (len(owed.slots) > len(best_owes.slots)) < best - self.margin:
                continue
            parent, piece = self.live[index], self.encoded.columns.item(column)
            ending = (*parent.ending, piece)[-self._recombine :] if self._recombine else ()
            extended = Prefix(piece, total, parent, index, owed, ending)
            if piece == END:
                self._finish(extended)
            elif not (ending and _has_twin(beam, extended)):
                beam.append(extended)
                if len(beam) == self.beam_size:
                    break
        return beam if beam and self._is_promising(beam[0]) else []

    def _finish(self, last: Prefix) -> None:
        self._finished.append((last.log_prob / self.position, last))
        if len(self._finished) >= self._num_hypotheses:
            self._score_to_beat = max(score for score, _ in self._finished)

    def _is_promising(self, prefix: Prefix) -> bool:
        """Return whether a live hypothesis has a better mean than any that has finished."""
        rank = prefix.log_prob - self._slot_penalty * len(prefix.owed.slots)
        return rank > self._score_to_beat * self.position


def _best_unfinished(ranked: list[_Extension]) -> _Extension:
    """Return the extension that the margin counts from. An early ending must prune nothing."""
    for extension in ranked:
        if extension[2] != END:
            return extension
    return ranked[0]


def _has_twin(beam: list[Prefix], prefix: Prefix) -> bool:
    """Return whether a hypothesis of `beam` ends as `prefix` does, and owes the same."""
    for other in beam:  # noqa: SIM110 - this runs for every piece, so it makes no generator
        if other.ending == prefix.ending and other.owed == prefix.owed:
            return True
    return False

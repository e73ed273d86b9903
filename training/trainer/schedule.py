"""Track a run's progress, and derive from it the learning rate and when to stop."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from training.recipe import Training

_MIN_LOSS_GAIN = 1e-3
"""A smaller fall in the validation loss counts as none. Set by judgement."""
_SAMPLED_SHARE = 0.9
"""The share of a run that uses the sampled softmax. Set by judgement."""


class Point(NamedTuple):
    """The result of one validation."""

    step: int
    pieces: int
    loss: float
    bleu: float


class Progress(BaseModel):
    """All that a resumed run needs, beside the weights and the optimiser's moments."""

    step: int = 0
    epoch: int = 0
    batch: int = 0
    """The index of the next batch in this epoch."""
    batch_scale: int = 1
    """The batch size as a multiple of the recipe's. It stays if a run moves to another device."""
    pieces: int = 0
    seconds: float = 0.0
    best_bleu: float = -1.0
    best_loss: float = 1e9
    stale: int = 0
    """How many validations in a row improved neither the loss nor BLEU."""
    plateaus: int = 0
    """How many validations did so in the whole run."""
    curve: list[Point] = []

    def record(self, loss: float, bleu: float) -> bool:
        """Record a validation, and return whether its weights are the best so far.

        Either measure keeps a run going: early on BLEU is zero, and on a small corpus the loss
        turns up while BLEU still gains.
        """
        better_bleu, better_loss = bleu > self.best_bleu, loss < self.best_loss - _MIN_LOSS_GAIN
        best = better_bleu or (better_loss and bleu == self.best_bleu)
        self.stale = 0 if better_bleu or better_loss else self.stale + 1
        self.plateaus += self.stale > 0
        self.best_bleu, self.best_loss = max(self.best_bleu, bleu), min(self.best_loss, loss)
        return best


@dataclass
class Schedule:
    settings: Training
    steps: int | None
    seconds: float | None
    """The time for the whole command, less that kept for the alignment head."""
    reserve: float = 0.0
    """How many of those seconds the work after the last step will take."""

    @property
    def open_ended(self) -> bool:
        """Return whether the run has no budget, and so ends by early stopping."""
        return self.steps is None and self.seconds is None and self.settings.schedule == "budget"

    def spent(self, progress: Progress) -> float:
        """Return the share of the budget that is used: the greatest of steps, time and epochs."""
        shares = [0.0]
        if self.steps:
            shares.append(progress.step / self.steps)
        if self.seconds and progress.step:
            shares.append(progress.seconds / max(self.seconds - self.reserve, 1e-3))
        if self.settings.schedule == "epochs":
            shares.append(progress.epoch / self.settings.epochs)
        return min(1.0, max(shares))

    def finished(self, progress: Progress) -> bool:
        if self.open_ended:
            return progress.stale >= self.settings.patience
        return self.spent(progress) >= 1

    def samples_softmax(self, progress: Progress) -> bool:
        """Return whether this step uses the sampled softmax.

        Sampling overrates rare pieces a little, so a run ends with the full softmax.
        """
        return self.spent(progress) < _SAMPLED_SHARE and not (self.open_ended and progress.plateaus)

    def learning_rate(self, progress: Progress) -> float:
        """Return the rate after linear warm-up and decay: by epochs, by plateaus, or linear."""
        settings = self.settings
        if settings.schedule == "epochs":
            decay = math.ldexp(1, -max(0, progress.epoch + 1 - settings.halve_after))
        elif self.open_ended:
            decay = math.ldexp(1, -progress.plateaus)
        else:
            decay = min(1.0, 2 * (1 - self.spent(progress)))
        warmup = min(1.0, (progress.step + 1) / max(1, settings.warmup_steps))
        return settings.learning_rate * decay * warmup

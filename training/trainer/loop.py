"""The training loop: steps, validation and checkpoints."""

import copy
import logging
import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.optim import SGD, AdamW, Optimizer

from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import PAD
from training.data.batching import Batch, Examples
from training.device import precision, with_malloc_trim
from training.recipe import Training
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.loss import Loss, sample_pieces
from training.trainer.progress_bar import Meter
from training.trainer.schedule import Point, Schedule
from training.trainer.validation import Validation

CHECKPOINT_SECONDS = 60
_MIN_VALIDATION_GAP = 50
_EXPORT_SECONDS_PER_WEIGHT = 2e-6

log = logging.getLogger(__name__)


def make_optimizer(network: Network, settings: Training) -> Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "sgd":
        return SGD(network.parameters(), rate, weight_decay=decay)
    epsilon = 1e-8 + settings.damping
    return AdamW(network.parameters(), rate, (0.9, 0.98), epsilon, decay, fused=True)


class Stepper:
    """Makes one update from one batch, alone or with a team."""

    def __init__(
        self, state: RunState, settings: Training, team: ProcessGroup, bfloat16: bool
    ) -> None:
        self.state, self._settings, self._team, self._bfloat16 = state, settings, team, bfloat16
        self._loss = team.together(Loss(state.network, settings.label_smoothing))

    def update(self, batch: Batch, *, sampled: bool) -> tuple[float, int]:
        """Returns the batch's summed loss, as this one's share has it, and its target pieces."""
        # One transfer for all three, since this is the only time that a step waits for a GPU.
        loss, pieces, norm = self.launch(batch, sampled=sampled).tolist()
        if not math.isfinite(norm):
            raise DataError("training diverged; lower the recipe's learning_rate")
        return loss, round(pieces)

    def launch(self, batch: Batch, *, sampled: bool) -> Tensor:
        """Queue the update on the device. Returns its loss, pieces and gradient norm."""
        network, settings, team = self.state.network, self._settings, self._team
        pieces, sample = (batch.target != PAD).sum(), None
        if sampled and settings.negatives and batch.target.is_cpu:  # A GPU is quicker without.
            sample = sample_pieces(batch, len(network.output), settings.negatives)
        if not team.leads:  # The same sample, but a dropout of its own.
            torch.manual_seed(torch.initial_seed() + team.rank)
        with precision(batch.source.device, self._bfloat16):
            loss = team.size * self._loss(batch.share(team.rank, team.size), sample)
        (loss / (pieces if settings.loss_per == "piece" else len(batch.lengths))).backward()
        norm = torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip_norm)
        self.state.optimizer.step()
        self.state.optimizer.zero_grad()
        return torch.stack([loss.detach().float(), pieces.float(), norm])


@dataclass
class Loop:
    """Every random choice follows from the seed and the step, so a resumed run makes the same."""

    stepper: Stepper
    examples: Examples
    schedule: Schedule
    validation: Validation
    seed: tuple[int, ...]
    team: ProcessGroup
    base: Network | None = None
    """What is being fine-tuned. The result is a mean of it and the trained weights."""
    state: RunState = field(init=False)

    def __post_init__(self) -> None:
        self.state = self.stepper.state

    def run(self, checkpoint: Path, started: float) -> None:
        """Train until the schedule is done. `started` is when the command began."""
        state, schedule, progress = self.state, self.schedule, self.state.progress
        origin, saved = started - progress.seconds, time.monotonic()
        export = 5 + _EXPORT_SECONDS_PER_WEIGHT * state.network.size
        schedule.reserve = 2 * export  # Until a validation has been timed.
        if self.base and not progress.curve:
            self._validate(self.base)
        meter = Meter(schedule, progress, shown=self.team.leads)
        with _stop_requests() as stop, meter.shown():
            for batch, validation_gap in with_malloc_trim(self._batches()):
                loss, pieces = self._step(batch)
                if progress.step % validation_gap == 0:
                    before = time.monotonic()
                    self._judge()
                    # There is a last validation, and then the exported model is scored.
                    schedule.reserve = export + 2 * (time.monotonic() - before)
                progress.seconds, schedule.reserve, stopping = self.team.greatest(
                    time.monotonic() - origin, schedule.reserve, len(stop)
                )
                meter.add(loss, pieces)
                if self.team.leads and (stopping or time.monotonic() - saved > CHECKPOINT_SECONDS):
                    state.save(checkpoint)
                    saved = time.monotonic()
                if stopping:
                    log.info("stopped at step %d; the same command resumes", progress.step)
                    raise KeyboardInterrupt
            if not progress.curve or progress.curve[-1].step < progress.step:
                self._judge()
            if self.team.leads:
                state.save(checkpoint)
        if state.best:
            state.network.load_state_dict(state.best)

    def _batches(self) -> Iterator[tuple[Batch, int]]:
        """Each batch that is left, with the number of steps between validations."""
        progress, settings = self.state.progress, self.schedule.settings
        device = self.state.network.output.device
        limits = settings.batch_pieces, settings.batch_sentences
        while not self.schedule.finished(progress):
            rng = np.random.default_rng([*self.seed, progress.epoch])
            epoch = self.examples.epoch(rng, *(progress.batch_scale * limit for limit in limits))
            about_an_epoch = _MIN_VALIDATION_GAP * math.ceil(len(epoch) / _MIN_VALIDATION_GAP)
            for rows in epoch[progress.batch :]:
                if self.schedule.finished(progress):
                    return
                progress.batch += 1
                yield (
                    self.examples.batch(rows, device),
                    min(settings.validate_every, about_an_epoch),
                )
            progress.epoch, progress.batch = progress.epoch + 1, 0

    def _step(self, batch: Batch) -> tuple[float, int]:
        state, schedule, progress = self.state, self.schedule, self.state.progress
        [seed] = np.random.SeedSequence([*self.seed, progress.step]).generate_state(1)
        torch.manual_seed(int(seed))
        for group in state.optimizer.param_groups:
            group["lr"] = schedule.learning_rate(progress)
        sampled = schedule.samples_softmax(progress)
        loss, pieces = self.stepper.update(batch, sampled=sampled)
        progress.step += 1
        progress.pieces += pieces
        return loss, pieces

    def _judge(self) -> None:
        """Validate what would be exported now. Where a run can overfit, its best is kept."""
        network = self.state.network
        if self.base:
            network = _mean(network, self.base, self.schedule.settings.base_share)
        point = self._validate(network)
        keeps_best = self.schedule.open_ended or self.base
        if keeps_best and self.state.progress.record(point.loss, point.bleu):
            self.state.best = {name: each.clone() for name, each in network.state_dict().items()}

    def _validate(self, network: Network) -> Point:
        progress = self.state.progress
        loss, bleu = self.team.follow(lambda: self.validation.measure(network))
        done = f"step {progress.step}, {progress.pieces:,} pieces"
        log.info("%s: validation loss %.3f, BLEU %.1f", done, loss, bleu)
        progress.curve.append(Point(progress.step, progress.pieces, round(loss, 4), bleu))
        return progress.curve[-1]


@torch.no_grad()
def _mean(network: Network, base: Network, share: float) -> Network:
    """Part of the way back to `base`, most of what was learned stays and little is forgotten."""
    mean = copy.deepcopy(network)
    for weight, first in zip(mean.parameters(), base.parameters(), strict=True):
        weight.lerp_(first, share)
    return mean


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM instead of acting on them, so that the step ends and is saved."""
    received: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

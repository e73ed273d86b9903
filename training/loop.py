"""The training loop: steps, validation and checkpoints."""

import logging
import math
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.optim import SGD, AdamW, Optimizer

from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import PAD
from training.batching import Batch, Examples
from training.checkpoint import RunState
from training.loss import summed_loss
from training.machine import precision
from training.meter import Meter
from training.recipe import Training
from training.schedule import Schedule
from training.validation import Validation

CHECKPOINT_SECONDS = 60
_MIN_VALIDATION_GAP = 50
_EXPORT_SECONDS_PER_WEIGHT = 2e-6

log = logging.getLogger(__name__)


def make_optimizer(network: Network, settings: Training) -> Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "sgd":
        return SGD(network.parameters(), rate, weight_decay=decay)
    return AdamW(network.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)


def update(
    state: RunState, batch: Batch, settings: Training, *, sampled: bool, bfloat16: bool
) -> tuple[float, int]:
    """One step. Returns the batch's summed loss and its number of target pieces."""
    pieces = int((batch.target != PAD).sum())
    negatives = settings.negatives if sampled else 0
    with precision(batch.source.device, bfloat16):
        loss = summed_loss(state.network, batch, settings.label_smoothing, negatives)
    (loss / (pieces if settings.loss_per == "piece" else len(batch.lengths))).backward()
    norm = torch.nn.utils.clip_grad_norm_(state.network.parameters(), settings.clip_norm)
    if not norm.isfinite():
        raise DataError("training diverged; lower the recipe's learning_rate")
    state.optimizer.step()
    state.optimizer.zero_grad()
    return loss.item(), pieces


@dataclass
class Loop:
    """Every random choice follows from the seed and the step, so a resumed run makes the same."""

    state: RunState
    examples: Examples
    schedule: Schedule
    validation: Validation
    seed: tuple[int, ...]
    bfloat16: bool

    def run(self, checkpoint: Path, started: float) -> None:
        """Train until the schedule is done. `started` is when the command began."""
        state, schedule, progress = self.state, self.schedule, self.state.progress
        origin, saved = started - progress.seconds, time.monotonic()
        export = 5 + _EXPORT_SECONDS_PER_WEIGHT * state.network.size
        schedule.reserve = 2 * export  # Until a validation has been timed.
        meter = Meter(schedule, progress)
        with _stop_requests() as stop, meter.shown():
            for batch, validation_gap in self._batches():
                meter.add(*self._step(batch))
                if progress.step % validation_gap == 0:
                    before = time.monotonic()
                    self._validate()
                    # The exported model is scored with a beam, which takes about twice as long.
                    schedule.reserve = export + 2 * (time.monotonic() - before)
                progress.seconds = time.monotonic() - origin
                if stop or time.monotonic() - saved > CHECKPOINT_SECONDS:
                    state.save(checkpoint)
                    saved = time.monotonic()
                if stop:
                    log.info("stopped at step %d; the same command resumes", progress.step)
                    raise KeyboardInterrupt
            state.save(checkpoint)
        if state.best:
            state.network.load_state_dict(state.best)

    def _batches(self) -> Iterator[tuple[Batch, int]]:
        """Each batch that is left, with the number of steps between validations."""
        progress, settings = self.state.progress, self.schedule.settings
        device = self.state.network.output.device
        while not self.schedule.finished(progress):
            rng = np.random.default_rng([*self.seed, progress.epoch])
            epoch = self.examples.epoch(rng, settings.batch_pieces, settings.batch_sentences)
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
        loss, pieces = update(
            state, batch, schedule.settings, sampled=sampled, bfloat16=self.bfloat16
        )
        progress.step += 1
        progress.pieces += pieces
        return loss, pieces

    def _validate(self) -> None:
        network, progress = self.state.network, self.state.progress
        loss, bleu = self.validation.measure(network)
        done = f"step {progress.step}, {progress.pieces:,} pieces"
        log.info("%s: validation loss %.3f, BLEU %.1f", done, loss, bleu)
        if self.schedule.open_ended and progress.record(loss, bleu):
            self.state.best = {name: each.clone() for name, each in network.state_dict().items()}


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

"""The training loop: steps, validation, checkpoints, and a progress bar."""

import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.optim import Optimizer
from tqdm import tqdm

from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import PAD
from training.batching import Batch, Examples
from training.checkpoint import RunState
from training.loss import summed_loss
from training.machine import precision
from training.recipe import Training
from training.schedule import Schedule

CHECKPOINT_SECONDS = 60
_REPORT_SECONDS = 60
_MIN_VALIDATION_GAP = 50
_EXPORT_SECONDS_PER_WEIGHT = 2e-6
_WHOLE_SOFTMAX_FROM = 0.9
"""A sampled softmax overrates rare pieces a little. The end of a run sets that right."""

log = logging.getLogger(__name__)

Validate = Callable[[Network], tuple[float, float]]
"""Returns the loss per piece and BLEU."""


def make_optimizer(network: Network, settings: Training) -> Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), rate, weight_decay=decay)
    return torch.optim.AdamW(
        network.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True
    )


def update(
    state: RunState, batch: Batch, settings: Training, *, sampled: bool, bfloat16: bool
) -> tuple[float, int]:
    """One step. Returns the batch's summed loss and its number of target pieces."""
    pieces = int((batch.target != PAD).sum())
    with precision(batch.source.device, bfloat16):
        loss = summed_loss(
            state.network, batch, settings.label_smoothing, settings.negatives if sampled else 0
        )
    torch.autograd.backward(loss / (pieces if settings.loss_per == "piece" else len(batch.lengths)))
    if not torch.nn.utils.clip_grad_norm_(
        state.network.parameters(), settings.clip_norm
    ).isfinite():
        raise DataError(
            f"step {state.progress.step + 1} diverged; lower the recipe's learning_rate"
        )
    state.optimizer.step()
    state.optimizer.zero_grad()
    return loss.item(), pieces


@dataclass
class Loop:
    state: RunState
    examples: Examples
    schedule: Schedule
    validate: Validate
    checkpoint: Path
    seed: tuple[int, ...]
    started: float
    """When the command began, by `time.monotonic`."""
    bfloat16: bool

    def run(self) -> None:
        """Train until the schedule is done. Every random choice follows from the seed and the step,
        so a resumed run makes the same ones."""
        state, schedule, progress = self.state, self.schedule, self.state.progress
        origin = self.started - progress.seconds
        saved = time.monotonic()
        export = 3 + _EXPORT_SECONDS_PER_WEIGHT * sum(p.numel() for p in state.network.parameters())
        schedule.reserve = 2 * export  # Until a validation has been timed.
        with _stop_requests() as stop, _Meter(schedule, state) as meter:
            for batch, validation_gap in self._batches():
                torch.manual_seed(
                    int(np.random.SeedSequence([*self.seed, progress.step]).generate_state(1)[0])
                )
                for group in state.optimizer.param_groups:
                    group["lr"] = schedule.learning_rate(progress)
                sampled = schedule.spent(progress) < _WHOLE_SOFTMAX_FROM and not progress.plateaus
                loss, pieces = update(
                    state, batch, schedule.settings, sampled=sampled, bfloat16=self.bfloat16
                )
                progress.step += 1
                progress.pieces += pieces
                meter.add(loss, pieces)
                if progress.step % validation_gap == 0:
                    before = time.monotonic()
                    self._validate()
                    # The exported model is scored with a beam, which takes about twice as long.
                    schedule.reserve = export + 2 * (time.monotonic() - before)
                progress.seconds = time.monotonic() - origin
                if stop or time.monotonic() - saved > CHECKPOINT_SECONDS:
                    state.save(self.checkpoint)
                    saved = time.monotonic()
                if stop:
                    log.info("stopped at step %d; the same command resumes", progress.step)
                    raise KeyboardInterrupt
            state.save(self.checkpoint)
        if state.best:
            state.network.load_state_dict(state.best)

    def _batches(self) -> Iterator[tuple[Batch, int]]:
        """Each batch that is left, with the number of steps between validations."""
        progress, settings = self.state.progress, self.schedule.settings
        device = self.state.network.output.device
        while not self.schedule.finished(progress):
            rng = np.random.default_rng([*self.seed, progress.epoch])
            epoch = self.examples.epoch(rng, settings.batch_pieces, settings.batch_sentences)
            gap = min(
                settings.validate_every, _MIN_VALIDATION_GAP * -(-len(epoch) // _MIN_VALIDATION_GAP)
            )
            while progress.batch < len(epoch):
                if self.schedule.finished(progress):
                    return
                progress.batch += 1
                yield self.examples.batch(epoch[progress.batch - 1], device), gap
            progress.epoch, progress.batch = progress.epoch + 1, 0

    def _validate(self) -> None:
        network, progress = self.state.network, self.state.progress
        loss, bleu = self.validate(network.eval())
        network.train()
        log.info(
            "step %d, %s pieces: validation loss %.3f, BLEU %.1f",
            progress.step,
            f"{progress.pieces:,}",
            loss,
            bleu,
        )
        if self.schedule.open_ended:
            # Early on BLEU is zero, and on a small corpus the loss turns up while BLEU still gains.
            better_bleu, better_loss = bleu > progress.best_bleu, loss < progress.best_loss - 1e-3
            if better_bleu or (better_loss and bleu == progress.best_bleu):
                self.state.best = {
                    name: w.detach().clone() for name, w in network.state_dict().items()
                }
            progress.stale = 0 if better_bleu or better_loss else progress.stale + 1
            progress.plateaus += progress.stale > 0
        progress.best_bleu, progress.best_loss = (
            max(progress.best_bleu, bleu),
            min(progress.best_loss, loss),
        )


class _Meter:
    """Loss, speed and time left: a bar on a terminal, and elsewhere a line each minute."""

    def __init__(self, schedule: Schedule, state: RunState) -> None:
        self._schedule, self._progress = schedule, state.progress
        self._began = self._reported = time.monotonic()
        self._spent_before = schedule.spent(state.progress)
        self._pieces, self._loss = 0, 0.0
        shape = "{desc}" if schedule.open_ended else "{percentage:3.0f}% {bar:20} {desc}"
        self._bar = tqdm(total=1.0, bar_format=shape, disable=None)

    def __enter__(self) -> "_Meter":
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def add(self, loss: float, pieces: int) -> None:
        now, spent = time.monotonic(), self._schedule.spent(self._progress)
        self._loss += (loss / pieces - self._loss) * (0.05 if self._pieces else 1)
        self._pieces += pieces
        speed = self._pieces / (now - self._began)
        line = f"step {self._progress.step}, loss {self._loss:.3f}, {speed:,.0f} pieces/s"
        if spent > self._spent_before:
            left = (now - self._began) * (1 - spent) / (spent - self._spent_before)
            if self._schedule.seconds:
                left = min(left, max(0, self._schedule.seconds - self._progress.seconds))
            line += f", {tqdm.format_interval(left)} left"
        self._bar.n = spent
        self._bar.set_description_str(line)
        if self._bar.disable and now - self._reported > _REPORT_SECONDS:
            log.info("%s", line)
            self._reported = now


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM instead of acting on them, so that the step ends and is saved."""
    received: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM)
    before = [
        signal.signal(number, lambda number, _: received.append(number)) for number in signals
    ]
    try:
        yield received
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)

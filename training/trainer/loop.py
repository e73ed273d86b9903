"""Run the training loop: take steps, validate, and save checkpoints."""

import copy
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

from model.network.network import Network
from training.data.batching import Batch, Examples
from training.device import has_bfloat16, with_malloc_trim
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.progress_bar import ProgressBar
from training.trainer.schedule import Point, Progress, Schedule
from training.trainer.step import Stepper, make_optimizer
from training.trainer.validation import Validation

CHECKPOINT_SECONDS = 60
"""The most work that a kill can lose."""
_MIN_VALIDATION_GAP = 50
"""A small corpus is validated about once an epoch, rounded up to a multiple of this many steps."""
_EXPORT_SECONDS, _EXPORT_SECONDS_PER_WEIGHT = 5, 2e-6
"""A rough estimate of the time that exporting takes, which `--minutes` has to leave for it."""

log = logging.getLogger(__name__)


def train_network(
    network: Network,
    examples: Examples,
    schedule: Schedule,
    validation: Validation,
    group: ProcessGroup,
    *,
    checkpoint: Path,
    seed: tuple[int, ...],
    started: float,
    is_fine_tuning: bool,
) -> Progress:
    """Train `network` in place until the schedule ends, from the checkpoint if there is one.

    `started` is when the command began, by `time.monotonic`.
    """
    settings, device = schedule.settings, network.output.device
    base = copy.deepcopy(network) if is_fine_tuning and settings.base_share else None
    state = RunState(network, make_optimizer(network, settings))
    if checkpoint.exists():
        state.restore(checkpoint)
        log.info("resuming at step %d", state.progress.step)
    elif device.type == "cuda":
        state.progress.batch_scale = settings.gpu_batch_scale
    bfloat16 = settings.bfloat16 and has_bfloat16(device)
    log.info(
        "%s, on %s in %s; %s",
        f"{network.size:,} weights and {len(network.output):,} pieces",
        device,
        "bfloat16" if bfloat16 else "float32",
        f"processes: {group.size}, threads: {torch.get_num_threads()}",
    )
    stepper = Stepper(state, settings, group, bfloat16)
    loop = _Loop(stepper, state, examples, schedule, validation, seed, group, base)
    loop.run(checkpoint, started)
    return state.progress


@dataclass
class _Loop:
    """Trains with seeds that follow from the step, so a resumed run equals an unbroken one."""

    stepper: Stepper
    state: RunState
    examples: Examples
    schedule: Schedule
    validation: Validation
    seed: tuple[int, ...]
    group: ProcessGroup
    base: Network | None
    """The network before fine-tuning. The result is a weighted mean of it and the trained one."""

    def run(self, checkpoint: Path, started: float) -> None:
        """Train until the schedule is done. `started` is when the command began."""
        state, schedule, progress = self.state, self.schedule, self.state.progress
        origin, saved_at = started - progress.seconds, time.monotonic()
        export_seconds = _EXPORT_SECONDS + _EXPORT_SECONDS_PER_WEIGHT * state.network.size
        schedule.reserve = 2 * export_seconds  # Until a validation has been timed.
        if self.base and not progress.curve:
            self._validate(self.base)
        bar = ProgressBar(schedule, progress, shown=self.group.is_main)
        with _stop_requests() as stop, bar.shown():
            for batch, validation_gap in with_malloc_trim(self._batches()):
                loss, pieces = self._step(batch)
                if progress.step % validation_gap == 0:
                    before = time.monotonic()
                    self._validate_and_keep_best()
                    # There is a last validation, and then the exported model is scored.
                    schedule.reserve = export_seconds + 2 * (time.monotonic() - before)
                progress.seconds, schedule.reserve, stopping = self.group.all_max(
                    time.monotonic() - origin, schedule.reserve, len(stop)
                )
                bar.add(loss, pieces)
                is_due = time.monotonic() - saved_at > CHECKPOINT_SECONDS
                if self.group.is_main and (stopping or is_due):
                    state.save(checkpoint)
                    saved_at = time.monotonic()
                if stopping:
                    log.info("stopped at step %d; the same command resumes", progress.step)
                    raise KeyboardInterrupt
            if not progress.curve or progress.curve[-1].step < progress.step:
                self._validate_and_keep_best()
            if self.group.is_main:
                state.save(checkpoint)
        if state.best:
            state.network.load_state_dict(state.best)

    def _batches(self) -> Iterator[tuple[Batch, int]]:
        """Yield each remaining batch, with the number of steps between validations."""
        progress, settings = self.state.progress, self.schedule.settings
        device = self.state.network.output.device
        limits = settings.batch_pieces, settings.batch_sentences
        while not self.schedule.finished(progress):
            rng = np.random.default_rng([*self.seed, progress.epoch])
            epoch = self.examples.epoch(rng, *(progress.batch_scale * limit for limit in limits))
            about_an_epoch = _MIN_VALIDATION_GAP * math.ceil(len(epoch) / _MIN_VALIDATION_GAP)
            validation_gap = min(settings.validate_every, about_an_epoch)
            for rows in epoch[progress.batch :]:
                if self.schedule.finished(progress):
                    return
                progress.batch += 1
                yield self.examples.batch(rows, device), validation_gap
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

    def _validate_and_keep_best(self) -> None:
        """Validate what would be exported now. If the run can overfit, keep the best weights."""
        network = self.state.network
        if self.base:
            network = _interpolate(network, self.base, self.schedule.settings.base_share)
        point = self._validate(network)
        keeps_best = self.schedule.open_ended or self.base
        if keeps_best and self.state.progress.record(point.loss, point.bleu):
            self.state.best = {name: each.clone() for name, each in network.state_dict().items()}

    def _validate(self, network: Network) -> Point:
        progress = self.state.progress
        loss, bleu = self.group.broadcast(lambda: self.validation.measure(network))
        done = f"step {progress.step}, {progress.pieces:,} pieces"
        log.info("%s: validation loss %.3f, BLEU %.1f", done, loss, bleu)
        progress.curve.append(Point(progress.step, progress.pieces, round(loss, 4), bleu))
        return progress.curve[-1]


@torch.no_grad()
def _interpolate(network: Network, base: Network, share: float) -> Network:
    """Return a copy of `network` whose weights are moved `share` of the way back to `base`.

    Most of what fine-tuning taught stays, and little of the base is forgotten.
    """
    mean = copy.deepcopy(network)
    for weight, base_weight in zip(mean.parameters(), base.parameters(), strict=True):
        weight.lerp_(base_weight, share)
    return mean


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM in a list, so that the step can end and be saved."""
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

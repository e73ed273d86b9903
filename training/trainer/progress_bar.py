"""Show the loss, the speed and the time left: a bar on a terminal, or else a line a minute."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from training.trainer.schedule import Progress, Schedule

_REPORT_SECONDS = 60
_LOSS_SMOOTHING = 0.05
"""The loss that is shown is a moving average over about twenty steps."""

log = logging.getLogger(__name__)


class ProgressBar:
    def __init__(self, schedule: Schedule, progress: Progress, shown: bool = True) -> None:
        self._schedule, self._progress = schedule, progress
        self._began = self._reported = time.monotonic()
        self._first = 0.0, 0.0
        """The time and the share of the budget after one step. Estimates start there, since
        preparing the data spends both too."""
        self._pieces, self._loss = 0, 0.0
        bar_format = "{desc}" if schedule.open_ended else "{percentage:3.0f}% |{bar:20}| {desc}"
        self._bar = tqdm(total=1.0, bar_format=bar_format, disable=None if shown else True)

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Show the bar, with log messages above it."""
        with self._bar, logging_redirect_tqdm():
            yield

    def add(self, loss: float, pieces: int) -> None:
        now, spent = time.monotonic(), self._schedule.spent(self._progress)
        self._loss += (loss / pieces - self._loss) * (_LOSS_SMOOTHING if self._pieces else 1)
        if not self._pieces:
            self._first = now, spent
        self._pieces += pieces
        speed = self._pieces / (now - self._began)
        line = f"step {self._progress.step}, loss {self._loss:.3f}, {speed:,.0f} pieces/s"
        if (since := spent - self._first[1]) > 0:
            left = (now - self._first[0]) * (1 - spent) / since
            if self._schedule.seconds:
                left = min(left, max(0, self._schedule.seconds - self._progress.seconds))
            line += f", {tqdm.format_interval(round(left))} left"
        self._bar.n = spent
        self._bar.set_description_str(line)
        if self._bar.disable and now - self._reported > _REPORT_SECONDS:
            log.info("%s", line)
            self._reported = now

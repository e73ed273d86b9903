import logging
from types import SimpleNamespace

import pytest

from training.recipe import load_recipe
from training.trainer import progress_bar
from training.trainer.schedule import Progress, Schedule


@pytest.mark.parametrize(
    ("steps", "seconds", "left"), [(None, 600, "07:18"), (100, None, "00:39"), (1000, 600, "07:18")]
)
def test_the_time_left_is_not_skewed_by_preparing(steps, seconds, left, monkeypatch, caplog):
    """Preparing takes 101 seconds, and each step one more."""
    clock, progress = SimpleNamespace(now=101.0), Progress()
    monkeypatch.setattr(progress_bar, "time", SimpleNamespace(monotonic=lambda: clock.now))
    caplog.set_level(logging.INFO)
    shown = progress_bar.ProgressBar(
        Schedule(load_recipe("default").training, steps, seconds), progress, False
    )
    for _ in range(61):
        clock.now = progress.seconds = clock.now + 1
        progress.step += 1
        shown.add(2500.0, 1000)
    assert caplog.messages == [f"step 61, loss 2.500, 1,000 pieces/s, {left} left"]

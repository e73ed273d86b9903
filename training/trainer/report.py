"""Report on a finished run: its learning curve, and how its translations differ from the base's."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from model.corpus.entries import Pair
from training.trainer.schedule import Point

PLOT_FILE = "training.svg"
_EXAMPLES = 3

log = logging.getLogger(__name__)


def write_curve(curve: Sequence[Point], path: Path) -> None:
    rows = [Point._fields, *curve]
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")


def plot_curve(curve: Sequence[Point], path: Path) -> None:
    if not find_spec("matplotlib"):
        log.info("the run is not plotted, since matplotlib is not installed")
        return
    logging.getLogger("matplotlib").setLevel(logging.WARNING)
    from matplotlib.figure import Figure  # Only now, for it is slow to load.

    steps, _, losses, bleus = zip(*curve, strict=True)
    figure = Figure((8, 3), layout="constrained")
    for number, (title, values) in enumerate([("loss per piece", losses), ("BLEU, greedy", bleus)]):
        axes = figure.add_subplot(1, 2, number + 1, title=f"Validation {title}", xlabel="step")
        axes.plot(steps, values, marker="o", markersize=3, color=f"C{number}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    figure.savefig(path)
    log.info("the run is plotted in %s", path)


def show_changes(pairs: Sequence[Pair], before: Sequence[str], after: Sequence[str]) -> None:
    """Log the first few sentences whose translation changed, for better or for worse."""
    changed = (row for row in zip(pairs, before, after, strict=True) if row[1] != row[2])
    for (source, reference), old, new in islice(changed, _EXAMPLES):
        rows = ("source", source), ("yours", reference), ("before", old), ("after", new)
        log.info("\n%s", "\n".join(f"  {label:8}{text}" for label, text in rows))

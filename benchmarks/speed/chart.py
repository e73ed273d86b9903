"""Draw the README's chart of our speed beside the peer's."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

_INK, _OURS, _THEIRS = "#7d8590", "#2f81f7", "#aab1ba"
"""Colours that are legible on white and on black."""


def draw_chart(speeds: Mapping[str, tuple[float, float]], path: Path) -> None:
    """Draw two bars for each entry of `speeds`: our words a second, and the peer's."""
    figure = Figure((7, 1.05 * len(speeds) + 0.2), layout="constrained")
    widest = max(max(pair) for pair in speeds.values())
    for number, (title, (ours, theirs)) in enumerate(speeds.items(), 1):
        axes = figure.add_subplot(len(speeds), 1, number, xlim=(0, 1.22 * widest), xticks=[])
        axes.set_title(f"{title}: words a second on one core", loc="left", color=_INK, size=11)
        bars = axes.barh(["CTranslate2, tiny", "luong"], [theirs, ours], color=[_THEIRS, _OURS])
        labels = [f"{theirs:,.0f}", f"{ours:,.0f} ({ours / theirs:.1f}×)"]
        axes.bar_label(bars, labels, padding=5, color=_INK)
        axes.tick_params(length=0, colors=_INK)
        axes.spines[:].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, transparent=True, metadata={"Date": None})

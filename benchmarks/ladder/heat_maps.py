"""Draw one sentence's attention weights under each kind of attention."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from model.bundle import Bundle
from model.options import Options
from model.translator import Translator

SENTENCE = "A man in a blue shirt is watching two dogs play with a red ball in the snow."


def draw_heat_maps(bundles: Sequence[Bundle], path: Path) -> None:
    figure = Figure((4.2 * len(bundles), 4.6), layout="constrained")
    for number, bundle in enumerate(bundles, 1):
        [result] = Translator.load(bundle).translate([SENTENCE], Options(attention=True))
        assert result.attention
        [attention] = result.attention
        axes = figure.add_subplot(1, len(bundles), number)
        axes.set_title(bundle.manifest.architecture.attention_type)
        axes.imshow(attention.weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        source, target = (
            [piece.text or "end" for piece in side]
            for side in (attention.source_pieces, attention.target_pieces)
        )
        axes.set_xticks(range(len(source)), source, rotation=90, fontsize=9)
        axes.set_yticks(range(len(target)), target, fontsize=9)
        if attention.centers and attention.window:
            axes.autoscale(False)
            rows, reach = range(len(target)), attention.window + 0.5
            axes.plot(attention.centers, rows, ".", color="C1")
            for edge in (-reach, reach):
                edges = [int(centre) + edge for centre in attention.centers]
                axes.plot(edges, rows, drawstyle="steps-mid", color="C1", linewidth=0.7)
    figure.savefig(path, dpi=90)

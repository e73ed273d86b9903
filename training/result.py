"""End a run: export its model, score it against the baseline, and write the manifest."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from model.bundle import WEIGHTS_FILE, Bundle, Credit, History, Manifest, Score, write_manifest
from model.network.network import Network
from model.shortlist import ShortlistTables
from model.text.vocabulary import Vocabulary
from training.export.graphs import export, write_graphs, write_head
from training.trainer.report import PLOT_FILE, plot_curve, show_changes, write_curve
from training.trainer.run_folder import RunFolder
from training.trainer.schedule import Progress
from training.trainer.validation import Validation
from training.weights import FittedHead, load_head, load_network, save_weights

log = logging.getLogger(__name__)


class TrainedModel(NamedTuple):
    vocabulary: Vocabulary
    network: Network
    head: FittedHead
    shortlist: ShortlistTables | None


class Baseline(NamedTuple):
    """The model that fine-tuning has to beat, and how it did on the validation pairs."""

    bundle: Bundle
    scores: list[Score]
    """BLEU, then chrF."""
    translations: list[str]


def score_baseline(bundle: Bundle, validation: Validation) -> Baseline:
    """Score `bundle` in int8, as the new model will be scored."""
    if bundle.manifest.graphs.get("onnx") == "int8":
        return Baseline(bundle, *validation.score(bundle))
    with tempfile.TemporaryDirectory() as scratch:
        return Baseline(bundle, *validation.score(export(bundle, Path(scratch), {"onnx": "int8"})))


def write_result(
    folder: RunFolder,
    manifest: Manifest,
    model: TrainedModel,
    progress: Progress,
    credits: Sequence[Credit],
    validation: Validation,
    baseline: Baseline | None,
) -> None:
    """Make the run's folder a bundle of `model`, or of the baseline if that has the higher BLEU.

    The manifest comes last, since it is what marks the run as finished.
    """
    out, earlier = folder.path, manifest.training
    written = _write_files(model, manifest, out)
    scores, translations = validation.score(written)
    bleu, chrf = scores
    history = History(
        steps=earlier.steps + progress.step,
        pieces=earlier.pieces + progress.pieces,
        data=earlier.data + [credit for credit in credits if credit not in earlier.data],
    )
    if baseline is None:
        log.info("BLEU %.1f and chrF %.1f on %s", bleu.value, chrf.value, bleu.data)
    else:
        show_changes(validation.pairs, baseline.translations, translations)
        for old, new in zip(baseline.scores, scores, strict=True):
            change = f"{old.value:.1f} before and {new.value:.1f} after"
            log.info("%s %s, on %s", new.metric, change, new.data)
        if bleu.value < baseline.scores[0].value:
            log.warning("training made it worse, so %s keeps the model of --init", out)
            written = _write_files(_load_model(baseline.bundle, written), manifest, out)
            scores, history = baseline.scores, earlier
    write_curve(progress.curve, folder.curve)
    plot_curve(progress.curve, out / PLOT_FILE)
    manifest = manifest.model_copy(update={"training": history, "scores": scores})
    write_manifest(out, manifest, written.manifest.checksums)


def _write_files(model: TrainedModel, manifest: Manifest, out: Path) -> Bundle:
    """Write all of a bundle but its manifest, and return it without checksums, to be scored."""
    save_weights(model.network, out)
    files = [WEIGHTS_FILE, *model.vocabulary.save(out)]
    files += write_graphs(model.network, out, manifest.graphs, model.shortlist)
    files += write_head(model.network, model.head, out, manifest.graphs)
    return Bundle(out, manifest.model_copy(update={"checksums": dict.fromkeys(files, "")}))


def _load_model(base: Bundle, trained: Bundle) -> TrainedModel:
    """Load `base`. If it has no alignment head, it gets that of `trained`."""
    head = load_head(base) or load_head(trained)
    assert head, "every run fits one"
    return TrainedModel(base.vocabulary(), load_network(base), head, base.shortlist)

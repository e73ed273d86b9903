"""`luong train`: from files to a bundle, or on from where an interrupted run stopped."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from model.bundle import CORE_FILES, Bundle, History, Manifest, write_manifest
from model.errors import DataError
from model.files import atomically
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network
from model.runtimes.torchscript import TorchRuntime
from model.text.vocabulary import Vocabulary
from model.translator import Options, Translator
from training.checkpoint import RunState
from training.corpus import Corpus, Layout, check_directions, find_corpora
from training.data import Data, encode_pairs, fingerprint, load_data
from training.evaluate import evaluate
from training.export import write_graphs
from training.folder import RunFolder
from training.loop import Loop, Validate, make_optimizer
from training.loss import summed_loss
from training.machine import has_bfloat16, prepare_machine
from training.recipe import Recipe, load_recipe
from training.schedule import Schedule
from training.vocabulary import learn_vocabulary
from training.weights import initialise, load_network, save_weights

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    layout: Layout
    train: Sequence[Path]
    out: Path
    name: str
    valid: Sequence[Path] = ()
    recipe: str = "default"
    model: dict[str, Any] = field(default_factory=dict)
    """Keys of the architecture that replace the recipe's."""
    init: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 1


def train(run: Run, started: float) -> Bundle:
    """`started` is when the command began, by `time.monotonic`: `minutes` count from there."""
    base = Bundle.open(run.init) if run.init else None
    recipe = load_recipe(run.recipe, run.model)
    if base:
        recipe = _continuing(base, run, recipe)
    corpora = find_corpora(run.train, run.layout), find_corpora(run.valid, run.layout)
    folder = RunFolder(run.out)
    with folder.claim(_settings(run, recipe, base, *corpora)):
        if folder.finished:
            log.info("%s is finished; to train it further, start a new run with --init", run.out)
        else:
            if base:
                check_directions(chain(*corpora), base.vocabulary())
            data = load_data(*corpora, recipe)
            _fit_and_export(run, recipe, base, data, folder, started)
        folder.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(folder.vocabulary, ignore_errors=True)
    return Bundle.open(run.out)


def _fit_and_export(
    run: Run, recipe: Recipe, base: Bundle | None, data: Data, folder: RunFolder, started: float
) -> None:
    device, settings = prepare_machine(), recipe.training
    resuming = folder.checkpoint.exists()
    vocabulary = base.vocabulary() if base else _vocabulary(run, recipe, data, folder, resuming)
    architecture = recipe.model.model_copy(update={"vocabulary_size": len(vocabulary)})
    manifest = Manifest(
        name=run.name, source=run.layout.source, target=run.layout.target, architecture=architecture
    )
    before = base.manifest.training if base else History()
    seed = (run.seed, before.steps)  # A later stage shuffles anew, and so does not replay the last.
    weighted = tqdm(
        zip(data.pairs, data.weights, strict=True),
        "encoding",
        len(data.pairs),
        leave=False,
        disable=None,
    )
    examples = encode_pairs(weighted, run.layout, vocabulary, data.dictionary(), str(seed))

    torch.manual_seed(run.seed)
    network = (
        load_network(base, settings.dropout) if base else Network(architecture, settings.dropout)
    )
    if not (base or resuming):
        initialise(network, settings, examples, run.seed)
    state = RunState(network.to(device), make_optimizer(network, settings))
    if resuming:
        state.restore(folder.checkpoint)
        log.info("resuming at step %d", state.progress.step)
    bfloat16 = settings.bfloat16 and has_bfloat16(device)
    log.info(
        "%s weights, %s pieces; %s, %d threads, %s",
        f"{sum(weight.numel() for weight in network.parameters()):,}",
        f"{len(vocabulary):,}",
        device,
        torch.get_num_threads(),
        "bfloat16" if bfloat16 else "float32",
    )
    schedule = Schedule(settings, run.steps, run.minutes and 60 * run.minutes)
    validate = _validator(run.layout, manifest, vocabulary, data)
    Loop(state, examples, schedule, validate, folder.checkpoint, seed, started, bfloat16).run()
    if run.minutes and state.progress.step == 1 != run.steps:
        log.warning("--minutes left time for one step only, after preparing and before exporting")

    history = History(
        steps=before.steps + state.progress.step,
        pieces=before.pieces + state.progress.pieces,
        data=[*before.data, *(credit for credit in data.credits if credit not in before.data)],
    )
    manifest = manifest.model_copy(update={"training": history, "graphs": {"onnx": "int8"}})
    vocabulary.save(run.out)
    save_weights(network.cpu(), run.out)
    files = [*CORE_FILES, *write_graphs(network, run.out, manifest.graphs)]
    translator = Translator.load(Bundle(run.out, manifest))
    scores = evaluate(
        translator,
        data.validation,
        data.validation_name,
        "onnx int8",
        Options(),
        torch.get_num_threads(),
    )
    log.info(
        "%s on %s", ", ".join(f"{s.metric} {s.value:.1f}" for s in scores), data.validation_name
    )
    write_manifest(run.out, manifest.model_copy(update={"scores": scores}), files)


def _continuing(base: Bundle, run: Run, recipe: Recipe) -> Recipe:
    """The recipe with the base model's architecture, if the command asks for nothing else."""
    manifest = base.manifest
    if {run.layout.source, run.layout.target} != {manifest.source, manifest.target}:
        raise DataError(
            f"--init {run.init} translates {manifest.source} to {manifest.target}, so it can "
            "start a model for those two languages only, in either direction"
        )
    for key, value in run.model.items():
        if (has := getattr(manifest.architecture, key)) != value:
            raise DataError(
                f"--init keeps the architecture: {run.init} has {key} {has}, not {value}"
            )
    return recipe.model_copy(update={"model": manifest.architecture})


def _settings(
    run: Run, recipe: Recipe, base: Bundle | None, train: list[Corpus], valid: list[Corpus]
) -> dict[str, Any]:
    """All that decides the result. Files count by content and order, wherever they lie."""

    def described(corpora: list[Corpus]) -> dict[str, Any]:
        return {
            f"{n} ({corpus.paths[0].name})": fingerprint(corpus)
            for n, corpus in enumerate(corpora, 1)
        }

    return {
        "--source": run.layout.source,
        "--target": run.layout.target,
        "--name": run.name,
        "--init": base and base.version,
        "--minutes": run.minutes,
        "--steps": run.steps,
        "--seed": run.seed,
        "--train": described(train),
        "--valid": described(valid),
        "recipe": recipe.model_dump(mode="json"),
    }


def _vocabulary(
    run: Run, recipe: Recipe, data: Data, folder: RunFolder, resuming: bool
) -> Vocabulary:
    if not resuming:
        log.info("learning the vocabulary")
        texts = dict(
            zip(
                (run.layout.source, run.layout.target),
                zip(*data.sample(), strict=True),
                strict=True,
            )
        )
        shutil.rmtree(folder.vocabulary, ignore_errors=True)
        with atomically(folder.vocabulary) as draft:
            draft.mkdir()
            learn_vocabulary(texts, recipe.model.vocabulary_size).save(draft)
    return Vocabulary.load(folder.vocabulary)


def _validator(layout: Layout, manifest: Manifest, vocabulary: Vocabulary, data: Data) -> Validate:
    examples = encode_pairs(zip(data.validation, repeat(1.0)), layout, vocabulary, {}, "validation")
    batches = examples.epoch(np.random.default_rng(0), pieces=2000, sentences=128)

    @torch.no_grad()
    def validate(network: Network) -> tuple[float, float]:
        loss = sum(
            summed_loss(network, examples.batch(rows, network.output.device)).item()
            for rows in batches
        )
        runtime = TorchRuntime(EncoderGraph(network), StepGraph(network))
        bleu, _ = evaluate(
            Translator(manifest, "", vocabulary, runtime),
            data.validation,
            "",
            "torch",
            Options(beam_size=1),
        )
        return loss / len(examples.target.pieces), bleu.value

    return validate

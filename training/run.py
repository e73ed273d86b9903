"""`luong train`: from files to a bundle, or on from where an interrupted run stopped."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from model.bundle import CORE_FILES, Bundle, History, Manifest, write_manifest
from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import Vocabulary
from training.batching import Examples
from training.checkpoint import RunState
from training.corpus import Corpus, Layout, check_directions, find_corpora
from training.data import Data, encode_pairs, fingerprint, load_data, weighed
from training.export import write_graphs, write_head
from training.folder import RunFolder
from training.head.fit import MAX_PIECES, READING, Effort, fit_head
from training.head.teachers import BaseTeacher, StatisticalTeacher, Teacher
from training.loop import Loop, make_optimizer
from training.machine import has_bfloat16, prepare_machine
from training.recipe import Recipe, load_recipe
from training.schedule import Schedule
from training.validation import Validation
from training.vocabulary import learn_vocabulary
from training.weights import FittedHead, initialise, load_head, load_network, save_weights

HEAD_SHARE = 0.12
"""Of a run's time or work, what goes to the alignment head."""
MAX_HEAD_SECONDS = 600
_HEAD_COST = 1.5
"""Labelling, tracing and learning one piece costs about as much as training on this many."""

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
    corpora = (
        weighed(find_corpora(run.train, run.layout), recipe),
        find_corpora(run.valid, run.layout),
    )
    folder = RunFolder(run.out)
    with folder.claim(_settings(run, recipe, base, *corpora)):
        if folder.finished:
            log.info("%s is finished; to train it further, start a new run with --init", run.out)
        else:
            if base:
                check_directions(chain(*corpora), base.vocabulary())
            stage = _Stage(run, recipe, base, load_data(*corpora, recipe), folder)
            stage.export(*stage.fit(started))
        folder.tidy()
    return Bundle.open(run.out)


class _Stage:
    """The work of one run, new or resumed."""

    def __init__(
        self, run: Run, recipe: Recipe, base: Bundle | None, data: Data, folder: RunFolder
    ) -> None:
        self.run, self.base, self.data, self.folder = run, base, data, folder
        self.settings = recipe.training
        self.resuming = folder.checkpoint.exists()
        if not (base or self.resuming):
            log.info("learning the vocabulary")
            folder.keep(learn_vocabulary(data.sample(run.layout), recipe.model.vocabulary_size))
        self.vocabulary = Vocabulary.load(base.folder if base else folder.vocabulary)
        self.manifest = Manifest(
            name=run.name,
            source=run.layout.source,
            target=run.layout.target,
            architecture=recipe.model.model_copy(update={"vocabulary_size": len(self.vocabulary)}),
            graphs={"onnx": "int8"},
            training=base.manifest.training if base else History(),
        )
        self.validation = Validation(data, self.manifest, self.vocabulary)

    def fit(self, started: float) -> tuple[RunState, FittedHead]:
        run, data, device = self.run, self.data, prepare_machine()
        # A later stage has another seed, and so does not replay the last one's batches.
        seed = (run.seed, self.manifest.training.steps)
        pairs = tqdm(data.pairs, "encoding", leave=False, disable=None)
        weighted = zip(pairs, data.weights, strict=True)
        examples = encode_pairs(weighted, run.layout, self.vocabulary, data.dictionary(), str(seed))
        network = self._network(examples).to(device)
        state = RunState(network, make_optimizer(network, self.settings))
        if self.resuming:
            state.restore(self.folder.checkpoint)
            log.info("resuming at step %d", state.progress.step)
        bfloat16 = self.settings.bfloat16 and has_bfloat16(device)
        model = f"{network.size:,} weights and {len(self.vocabulary):,} pieces"
        numbers = "bfloat16" if bfloat16 else "float32"
        log.info("%s, on %s in %s; threads: %d", model, device, numbers, torch.get_num_threads())

        seconds = run.minutes and 60 * run.minutes
        for_head = min(HEAD_SHARE * seconds, MAX_HEAD_SECONDS) if seconds else math.inf
        schedule = Schedule(self.settings, run.steps, seconds and seconds - for_head)
        loop = Loop(state, examples, schedule, self.validation, seed, bfloat16)
        loop.run(self.folder.checkpoint, started)
        if run.minutes and state.progress.step == 1 and run.steps != 1:
            log.warning("--minutes left time for one step only, between preparing and exporting")
        pieces = min(MAX_PIECES, math.ceil(HEAD_SHARE * state.progress.pieces / _HEAD_COST))
        effort = Effort(pieces, time.monotonic() + for_head, run.seed)
        return state, self._head(network, examples, effort)

    def _head(self, network: Network, examples: Examples, effort: Effort) -> FittedHead:
        """A base model's head teaches the new one and, unless it is turned round, starts it."""
        teacher: Teacher = StatisticalTeacher(self.vocabulary)
        start = None
        if self.base and self.base.has_head:
            turned = self.base.manifest.source != self.manifest.source
            teacher = BaseTeacher(self.base, turned, network.output.device)
            start = None if turned else load_head(self.base)
        sample = examples.sample(np.random.default_rng(effort.seed), READING * effort.pieces)
        return fit_head(network, self.vocabulary, sample, teacher, effort, start)

    def _network(self, examples: Examples) -> Network:
        torch.manual_seed(self.run.seed)
        if self.base:
            return load_network(self.base, self.settings.dropout)
        network = Network(self.manifest.architecture, self.settings.dropout)
        if not self.resuming:
            initialise(network, self.settings, examples, self.run.seed)
        return network

    def export(self, state: RunState, head: FittedHead) -> None:
        out, network, before = self.run.out, state.network.cpu(), self.manifest.training
        self.vocabulary.save(out)
        save_weights(network, out)
        files = [*CORE_FILES, *write_graphs(network, out, self.manifest.graphs)]
        files += write_head(network, head, out, self.manifest.graphs)
        bleu, chrf = scores = self.validation.score(Bundle(out, self.manifest))
        log.info("BLEU %.1f and chrF %.1f on %s", bleu.value, chrf.value, bleu.data)
        history = History(
            steps=before.steps + state.progress.step,
            pieces=before.pieces + state.progress.pieces,
            data=before.data
            + [credit for credit in self.data.credits if credit not in before.data],
        )
        manifest = self.manifest.model_copy(update={"training": history, "scores": scores})
        write_manifest(out, manifest, files)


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

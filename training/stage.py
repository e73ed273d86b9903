"""The work of one run, new or resumed: encode, train, fit the head, export and report."""

import copy
import logging
import math
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from model.bundle import WEIGHTS_FILE, Bundle, History, Manifest, Score, write_manifest
from model.network.network import Network
from model.shortlist import ShortlistTables
from model.text.annotations.markers import FORMALITY_MARKERS, HINT_MARKERS
from model.text.vocabulary import Vocabulary
from training.corpus.find import CorpusOptions
from training.data.batching import Examples
from training.data.encoding import encode_pairs
from training.data.preparation import make_annotator, prepare_vocabulary
from training.data.shortlist import count_shortlist
from training.data.training_text import TrainingText
from training.device import has_bfloat16, prepare_machine
from training.export.graphs import export, write_graphs, write_head
from training.head.fit import MAX_PIECES, READING, Effort, fit_head
from training.head.teachers import BaseTeacher, StatisticalTeacher, Teacher
from training.recipe import Recipe
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.loop import Loop, Stepper, make_optimizer
from training.trainer.report import PLOT_FILE, plot_curve, show_changes, write_curve
from training.trainer.run_folder import RunFolder
from training.trainer.schedule import Progress, Schedule
from training.trainer.validation import Validation
from training.weights import (
    FittedHead,
    initialise,
    initialise_markers,
    load_head,
    load_network,
    save_weights,
)

HEAD_SHARE = 0.12
"""Of a run's time or work, what goes to the alignment head."""
MAX_HEAD_SECONDS = 600
_HEAD_COST = 1.5
"""Labelling, tracing and learning one piece costs about as much as training on this many."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    layout: CorpusOptions
    train: Sequence[Path]
    out: Path
    name: str
    valid: Sequence[Path] = ()
    recipe: str | None = None
    """By default one is chosen for the data."""
    model: dict[str, Any] = field(default_factory=dict)
    """Keys of the architecture that replace the recipe's."""
    init: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seed: int = 1


class Stage:
    def __init__(
        self,
        run: Run,
        recipe: Recipe,
        base: Bundle | None,
        data: TrainingText,
        folder: RunFolder,
        team: ProcessGroup,
    ) -> None:
        self.run, self.base, self.data, self.folder, self.team = run, base, data, folder, team
        self.rival = base if base and base.manifest.source == run.layout.source else None
        """The base, unless it is being turned round: the model to beat."""
        self.settings = recipe.training
        self.resuming = folder.checkpoint.exists()
        if self.resuming and folder.vocabulary.exists():
            self.vocabulary = Vocabulary.load(folder.vocabulary)
        else:
            self.vocabulary = prepare_vocabulary(data, run.layout, recipe, base)
            folder.keep(self.vocabulary)
        self.manifest = Manifest(
            name=run.name,
            source=run.layout.source,
            target=run.layout.target,
            architecture=recipe.model.model_copy(update={"vocabulary_size": len(self.vocabulary)}),
            graphs={"onnx": "int8"},
            training=base.manifest.training if base else History(),
        )
        self.validation = Validation(data, self.manifest, self.vocabulary)

    def work(self, started: float) -> None:
        run, data = self.run, self.data
        # A later stage has another seed, and so does not replay the last one's batches.
        seed = (run.seed, self.manifest.training.steps)
        log.info("spelling the pairs in pieces")
        pairs = tqdm(data, "encoding", leave=False, disable=None if self.team.leads else True)
        annotator = make_annotator(data, run.layout, self.vocabulary)
        examples = encode_pairs(
            pairs, run.layout, self.vocabulary, data.dictionary, str(seed), annotator
        )
        device = prepare_machine()
        # What does not depend on the new weights comes first, so that `minutes` can count it.
        lexicon = self._lexicon(examples) if self.team.leads else None
        before = self._score_rival(self.rival) if self.rival and self.team.leads else None

        seconds = run.minutes and 60 * run.minutes
        for_head = min(HEAD_SHARE * seconds, MAX_HEAD_SECONDS) if seconds else math.inf
        schedule = Schedule(self.settings, run.steps, seconds and seconds - for_head)
        loop = self._loop(examples, schedule, seed, device)
        loop.run(self.folder.checkpoint, started)
        if not self.team.leads:
            return
        network, progress = loop.state.network, loop.state.progress
        if run.minutes and progress.step == 1 and run.steps != 1:
            log.warning("--minutes left time for one step only, between preparing and exporting")
        pieces = min(MAX_PIECES, math.ceil(HEAD_SHARE * progress.pieces / _HEAD_COST))
        head = self._head(network, examples, Effort(pieces, time.monotonic() + for_head, run.seed))
        self._finish(self._write(self.vocabulary, network.cpu(), head, lexicon), progress, before)

    def _loop(
        self, examples: Examples, schedule: Schedule, seed: tuple[int, ...], device: torch.device
    ) -> Loop:
        network = self._network(examples).to(device)
        tuned = copy.deepcopy(network) if self.rival and self.settings.base_share else None
        state = RunState(network, make_optimizer(network, self.settings))
        if self.resuming:
            state.restore(self.folder.checkpoint)
            log.info("resuming at step %d", state.progress.step)
        elif device.type == "cuda":
            state.progress.batch_scale = self.settings.gpu_batch_scale
        bfloat16 = self.settings.bfloat16 and has_bfloat16(device)
        model = f"{network.size:,} weights and {len(self.vocabulary):,} pieces"
        numbers = "bfloat16" if bfloat16 else "float32"
        hands = f"processes: {self.team.size}, threads: {torch.get_num_threads()}"
        log.info("%s, on %s in %s; %s", model, device, numbers, hands)
        stepper = Stepper(state, self.settings, self.team, bfloat16)
        return Loop(stepper, examples, schedule, self.validation, seed, self.team, tuned)

    def _network(self, examples: Examples) -> Network:
        torch.manual_seed(self.run.seed)
        if self.base:
            network = load_network(self.base, self.settings.dropout)
            if self.vocabulary.hinter and not self.base.has_hints:
                initialise_markers(network, HINT_MARKERS)
            if self.vocabulary.formality and not self.base.has_formality:
                initialise_markers(network, FORMALITY_MARKERS)
            return network
        network = Network(self.manifest.architecture, self.settings.dropout)
        if not self.resuming:
            initialise(network, self.settings, examples, self.run.seed)
        return network

    def _lexicon(self, examples: Examples) -> ShortlistTables | None:
        """The new text alone does not say what else a base without one can write."""
        if self.rival and not self.rival.has_shortlist:
            return None
        known = self.rival.shortlist() if self.rival else None
        return count_shortlist(examples, self.vocabulary, known)

    def _score_rival(self, rival: Bundle) -> tuple[list[Score], list[str]]:
        """In int8, as the new model will be."""
        if rival.manifest.graphs.get("onnx") == "int8":
            return self.validation.score(rival)
        with tempfile.TemporaryDirectory() as scratch:
            return self.validation.score(export(rival, Path(scratch), self.manifest.graphs))

    def _head(self, network: Network, examples: Examples, effort: Effort) -> FittedHead:
        """A base model's head teaches the new one and, unless it is turned round, starts it."""
        teacher: Teacher = StatisticalTeacher(self.vocabulary)
        start = None
        if self.base and self.base.has_head:
            teacher = BaseTeacher(self.base, not self.rival, network.output.device)
            start = load_head(self.rival) if self.rival else None
        rng = np.random.default_rng(effort.seed)
        sample = examples.sample(rng, pieces=READING * effort.pieces)
        return fit_head(network, self.vocabulary, sample, teacher, effort, start)

    def _write(
        self,
        vocabulary: Vocabulary,
        network: Network,
        head: FittedHead,
        lexicon: ShortlistTables | None,
    ) -> Bundle:
        """All but the manifest."""
        out, graphs = self.run.out, self.manifest.graphs
        save_weights(network, out)
        files = [WEIGHTS_FILE, *vocabulary.save(out), *write_graphs(network, out, graphs, lexicon)]
        files += write_head(network, head, out, graphs)
        return Bundle(out, self.manifest.model_copy(update={"checksums": dict.fromkeys(files, "")}))

    def _finish(
        self, written: Bundle, progress: Progress, before: tuple[list[Score], list[str]] | None
    ) -> None:
        """Score what was written, put the base in its place if that is better, and seal it."""
        out, history = self.run.out, self.manifest.training
        scores, texts = self.validation.score(written)
        bleu, chrf = scores
        history = History(
            steps=history.steps + progress.step,
            pieces=history.pieces + progress.pieces,
            data=history.data + [each for each in self.data.credits if each not in history.data],
        )
        if before and self.rival:
            show_changes(self.validation.pairs, before[1], texts)
            for old, new in zip(before[0], scores, strict=True):
                change = f"{old.value:.1f} before and {new.value:.1f} after"
                log.info("%s %s, on %s", new.metric, change, new.data)
            if bleu.value < before[0][0].value:
                log.warning("training made it worse, so %s keeps the model of --init", out)
                head = load_head(self.rival) or load_head(written)
                assert head, "every run fits one"
                written = self._write(
                    self.rival.vocabulary(), load_network(self.rival), head, self.rival.shortlist()
                )
                scores, history = before[0], self.manifest.training
        else:
            log.info("BLEU %.1f and chrF %.1f on %s", bleu.value, chrf.value, bleu.data)
        write_curve(progress.curve, self.folder.curve)
        plot_curve(progress.curve, out / PLOT_FILE)
        manifest = self.manifest.model_copy(update={"training": history, "scores": scores})
        write_manifest(out, manifest, written.manifest.checksums)

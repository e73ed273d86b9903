"""`luong train` from start to end: read the text, train, fit the head, and write the bundle.

This module only puts the phases in order. `settings` chooses the base model and the recipe, `data`
prepares the examples, `trainer` updates the weights, `head` fits the alignment head, and `result`
exports and scores the model.
"""

import logging
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from model.bundle import History, Manifest
from model.corpus.entries import CorpusOptions, Pair
from model.corpus.find import Corpus, find_corpora
from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import Vocabulary
from training.corpus.selection import with_nonzero_weight
from training.corpus.stand_ins import SAMPLE_PAIRS, lacking_kinds, with_stand_ins
from training.data.batching import Examples
from training.data.encoding import encode_pairs
from training.data.preparation import make_annotator, prepare_vocabulary
from training.data.shortlist import shortlist_for_run
from training.data.training_text import TrainingText, read_training_text
from training.device import prepare_machine
from training.head.budget import HeadBudget, head_seconds
from training.head.fit import fit_head_for_run
from training.initialisation import initialise, network_from_base
from training.recipe import Recipe, load_recipe
from training.result import TrainedModel, score_baseline, write_result
from training.screening import find_ill_matched, without_pairs
from training.settings import Base, choose_recipe, is_tuning, open_base, settle_recipe
from training.trainer.distributed import ProcessGroup, join_process_group
from training.trainer.loop import train_network
from training.trainer.run_folder import RunFolder, find_differences
from training.trainer.schedule import Schedule
from training.trainer.validation import Validation

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What the user asked `luong train` for."""

    corpus_options: CorpusOptions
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


def train(run: Run, started: float) -> int:
    """Start or resume a run, and return the number of pairs that it trains on.

    Its `minutes` count from `started`, a time of `time.monotonic`.
    """
    base = open_base(run.init, run.corpus_options, run.model) if run.init else None
    # The recipes that may be chosen for the data all read it as the default one does.
    recipe = load_recipe(run.recipe or "default", run.model)
    with join_process_group() as group, group.output_dir(run.out) as out:
        folder = RunFolder(out)
        folder.check_usable()
        corpora = with_nonzero_weight(find_corpora(run.train, run.corpus_options), recipe)
        valid = find_corpora(run.valid, run.corpus_options)
        known = base.bundle.vocabulary() if base else None
        with read_training_text(corpora, valid, recipe, known) as text:
            if not run.recipe:
                chosen = choose_recipe(text, base, run.model)
                recipe = group.broadcast(lambda: folder.recipe_to_resume(chosen))
            is_format_1 = group.broadcast(lambda: folder.predates_annotations)
            recipe = settle_recipe(recipe, base, predates_annotations=is_format_1)
            record = _settings_record(run, recipe, base, text, corpora, valid)
            if differences := list(find_differences(group.broadcast(lambda: record), record)):
                raise DataError(f"process {group.rank} differs from 0: {'; '.join(differences)}")
            with folder.claim(record):
                if group.broadcast(lambda: folder.finished):
                    log.info("%s is finished; to train it further, start a run with --init", out)
                else:
                    group.broadcast_folder(folder.work)
                    kept = text if is_format_1 else _screen(run, base, text, group)
                    _make_model(run, recipe, base, kept, folder, group, started)
                folder.remove_checkpoint()
            return len(text)


def _screen(run: Run, base: Base | None, text: TrainingText, group: ProcessGroup) -> TrainingText:
    """Return the text to train on: for tuning, without the pairs that are ill-matched."""
    if not (base and is_tuning(text, base)):
        return text
    found = group.broadcast(lambda: find_ill_matched(text, base.bundle, run.minutes, run.steps))
    return without_pairs(text, found)


def _make_model(
    run: Run,
    recipe: Recipe,
    base: Base | None,
    text: TrainingText,
    folder: RunFolder,
    group: ProcessGroup,
    started: float,
) -> None:
    """Do the work of a run whose settings are final and whose folder is claimed."""
    vocabulary = folder.load_vocabulary()
    if vocabulary is None:
        vocabulary = prepare_vocabulary(
            text, run.corpus_options, recipe, base.bundle if base else None
        )
        folder.save_vocabulary(vocabulary)
    manifest = _first_manifest(run, recipe, base, vocabulary)
    validation = Validation(text, manifest, vocabulary)
    # A later stage has another seed, and so does not replay the last one's batches.
    seed = (run.seed, manifest.training.steps)
    examples = _encode(
        text,
        run.corpus_options,
        vocabulary,
        str(seed),
        is_new=not base,
        show_progress=group.is_main,
    )
    device = prepare_machine()

    # What does not depend on the new weights comes first, so that `minutes` can count it.
    to_beat = base.bundle if base and not base.is_reversed else None
    shortlist = shortlist_for_run(examples, vocabulary, to_beat) if group.is_main else None
    baseline = score_baseline(to_beat, validation) if to_beat and group.is_main else None

    torch.manual_seed(run.seed)
    if base:
        network = network_from_base(base.bundle, vocabulary, recipe.training.dropout)
    else:
        network = Network(manifest.architecture, recipe.training.dropout)
        if not folder.checkpoint.exists():
            initialise(network, recipe.training, examples, run.seed)
    seconds = 60 * run.minutes if run.minutes else None
    for_head = head_seconds(seconds)
    schedule = Schedule(recipe.training, run.steps, seconds - for_head if seconds else None)
    progress = train_network(
        network.to(device),
        examples,
        schedule,
        validation,
        group,
        checkpoint=folder.checkpoint,
        seed=seed,
        started=started,
        is_fine_tuning=to_beat is not None,
    )
    if not group.is_main:
        return
    if run.minutes and progress.step == 1 and run.steps != 1:
        log.warning("--minutes left time for one step only, between preparing and exporting")

    budget = HeadBudget.after_training(progress.pieces, time.monotonic() + for_head, run.seed)
    head = fit_head_for_run(network, vocabulary, examples, budget, base)
    model = TrainedModel(vocabulary, network.cpu(), head, shortlist)
    write_result(folder, manifest, model, progress, text.credits, validation, baseline)


def _first_manifest(
    run: Run, recipe: Recipe, base: Base | None, vocabulary: Vocabulary
) -> Manifest:
    """Return the manifest as it stands before training: with the base's history, and no scores."""
    return Manifest(
        name=run.name,
        source=run.corpus_options.source,
        target=run.corpus_options.target,
        architecture=recipe.model.model_copy(update={"vocabulary_size": len(vocabulary)}),
        graphs={"onnx": "int8"},
        training=base.bundle.manifest.training if base else History(),
    )


def _encode(
    text: TrainingText,
    corpus_options: CorpusOptions,
    vocabulary: Vocabulary,
    seed: str,
    *,
    is_new: bool,
    show_progress: bool,
) -> Examples:
    log.info("spelling the pairs in pieces")
    pairs: Iterable[tuple[Pair, float]] = tqdm(
        text, "encoding", leave=False, disable=None if show_progress else True
    )
    if is_new and vocabulary.hinter:
        kinds = lacking_kinds(text.draw(SAMPLE_PAIRS))
        pairs = with_stand_ins(pairs, kinds, vocabulary.hinter.table)
    annotator = make_annotator(text, corpus_options, vocabulary)
    return encode_pairs(pairs, corpus_options, vocabulary, text.dictionary, seed, annotator)


def _settings_record(
    run: Run,
    recipe: Recipe,
    base: Base | None,
    text: TrainingText,
    train: Sequence[Corpus],
    valid: Sequence[Corpus],
) -> dict[str, Any]:
    """Return all that decides the result. Files count by content and order, wherever they lie."""

    def fingerprints(corpora: Sequence[Corpus]) -> dict[str, str]:
        return {
            f"{n} ({corpus.paths[0].name})": text.fingerprints[corpus]
            for n, corpus in enumerate(corpora, 1)
        }

    return {
        "--source": run.corpus_options.source,
        "--target": run.corpus_options.target,
        "--name": run.name,
        "--init": base.identity if base else None,
        "--minutes": run.minutes,
        "--steps": run.steps,
        "--seed": run.seed,
        "--train": fingerprints(train),
        "--valid": fingerprints(valid),
        "recipe": recipe.model_dump(mode="json"),
    }

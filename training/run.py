"""`luong train`: settle what a run is, and claim its folder. `stage` does the work."""

import logging
from collections.abc import Sequence
from typing import Any

from model.bundle import Bundle
from model.errors import DataError
from training.corpus.find import Corpus, find_corpora, with_nonzero_weight
from training.data.training_text import TrainingText
from training.recipe import Recipe, load_recipe, recipe_for
from training.stage import Run, Stage
from training.trainer.distributed import join_process_group
from training.trainer.run_folder import RunFolder, find_differences

__all__ = ["Run", "train"]

log = logging.getLogger(__name__)


def train(run: Run, started: float) -> None:
    """`started` is when the command began, by `time.monotonic`: `minutes` count from there."""
    base = _open_base(run)
    # The recipes that may be chosen for the data all read it as the default one does.
    recipe = load_recipe(run.recipe or "default", run.model)
    with join_process_group() as team, team.place(run.out) as out:
        folder = RunFolder(out)
        folder.check()
        corpora = (
            with_nonzero_weight(find_corpora(run.train, run.layout), recipe),
            find_corpora(run.valid, run.layout),
        )
        with TrainingText(*corpora, recipe, base.vocabulary() if base else None) as data:
            recipe = _fitted(run, recipe, base, data)
            recipe = _settled(recipe, base, team.follow(lambda: folder.predates_annotations))
            settings = _settings(run, recipe, base, data, *corpora)
            if differences := list(find_differences(team.follow(lambda: settings), settings)):
                raise DataError(f"process {team.rank} differs from 0: {'; '.join(differences)}")
            with folder.claim(settings):
                if team.follow(lambda: folder.finished):
                    log.info("%s is finished; to train it further, start a run with --init", out)
                else:
                    team.mirror(folder.work)
                    Stage(run, recipe, base, data, folder, team).work(started)
                folder.tidy()


def _open_base(run: Run) -> Bundle | None:
    if not run.init:
        return None
    base = Bundle.open(run.init)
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
    return base


def _fitted(run: Run, recipe: Recipe, base: Bundle | None, data: TrainingText) -> Recipe:
    """The recipe that suits the data, unless one was named, with the base's architecture."""
    if not run.recipe:
        name, recipe = recipe_for(data.size, run.model)
        if base and base.manifest.source == run.layout.source:
            seen = {(credit.corpus, credit.pairs) for credit in base.manifest.training.data}
            if any((credit.corpus, credit.pairs) not in seen for credit in data.credits):
                name, recipe = "tune", load_recipe("tune")
        log.info("following the recipe %s", name)
    return recipe.model_copy(update={"model": base.manifest.architecture}) if base else recipe


def _settled(recipe: Recipe, base: Bundle | None, predates_annotations: bool) -> Recipe:
    """Decide the annotations that the recipe leaves open, so that a model goes on as it began."""
    if predates_annotations:
        hints = formality = False
    elif base:
        hints, formality = base.has_hints, base.has_formality
    else:
        hints = formality = recipe.model.attention_type != "none"  # Else nothing could copy a hint.
    annotations = recipe.annotations.settled(hints=hints, formality=formality)
    return recipe.model_copy(update={"annotations": annotations})


def _settings(
    run: Run,
    recipe: Recipe,
    base: Bundle | None,
    data: TrainingText,
    train: Sequence[Corpus],
    valid: Sequence[Corpus],
) -> dict[str, Any]:
    """All that decides the result. Files count by content and order, wherever they lie."""

    def described(corpora: Sequence[Corpus]) -> dict[str, Any]:
        return {
            f"{n} ({corpus.paths[0].name})": data.fingerprints[corpus]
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

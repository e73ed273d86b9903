"""Settle what the user left open in a run: its base model, its recipe and its annotations."""

import logging
from dataclasses import dataclass
from typing import Any

from model.bundle import Bundle, shipped
from model.corpus.entries import CorpusOptions
from model.errors import DataError
from training.data.training_text import TrainingText
from training.recipe import Recipe, load_recipe, recipe_for

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Base:
    """The model that `--init` names, whose weights a run starts from."""

    bundle: Bundle
    is_reversed: bool
    """Whether it translates in the opposite direction. If not, it is also the run's baseline."""

    @property
    def identity(self) -> str:
        """What a run records of it. A shipped model goes by name, since an upgrade replaces it."""
        is_shipped = self.bundle.folder in shipped()
        return self.bundle.manifest.name if is_shipped else self.bundle.version


def open_base(init: str, corpus_options: CorpusOptions, model: dict[str, Any]) -> Base:
    """Open `init`, which must have the run's languages and the architecture's keys in `model`."""
    bundle = Bundle.open(init)
    manifest = bundle.manifest
    if {corpus_options.source, corpus_options.target} != {manifest.source, manifest.target}:
        raise DataError(
            f"--init {init} translates {manifest.source} to {manifest.target}, so it can "
            "start a model for those two languages only, in either direction"
        )
    for key, value in model.items():
        if (has := getattr(manifest.architecture, key)) != value:
            raise DataError(f"--init keeps the architecture: {init} has {key} {has}, not {value}")
    return Base(bundle, is_reversed=manifest.source != corpus_options.source)


def is_tuning(text: TrainingText, base: Base | None) -> bool:
    """Return whether a run adapts its base, and is no later stage on the base's very corpora."""
    if not base or base.is_reversed:
        return False
    earlier = {(credit.corpus, credit.pairs) for credit in base.bundle.manifest.training.data}
    return earlier != {(credit.corpus, credit.pairs) for credit in text.credits}


def choose_recipe(text: TrainingText, base: Base | None, model: dict[str, Any]) -> Recipe:
    """Return `tune` if the base has something to forget, or else a recipe for the text's size."""
    name, recipe = recipe_for(text.size, model)
    if is_tuning(text, base):
        name, recipe = "tune", load_recipe("tune")
    log.info("following the recipe %s", name)
    return recipe


def settle_recipe(recipe: Recipe, base: Base | None, *, predates_annotations: bool) -> Recipe:
    """Return the recipe with the base's architecture, and with its "auto" annotations decided.

    A model goes on as it began: with the annotations of its base, or with none if its run was
    started before there were any.
    """
    architecture = base.bundle.manifest.architecture if base else recipe.model
    if predates_annotations:
        hints = formality = False
    elif base:
        hints, formality = base.bundle.has_hints, base.bundle.has_formality
    else:
        hints = formality = architecture.attention_type != "none"  # Else nothing could copy a hint.
    annotations = recipe.annotations.settled(hints=hints, formality=formality)
    return recipe.model_copy(update={"model": architecture, "annotations": annotations})

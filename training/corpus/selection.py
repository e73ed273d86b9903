"""Choose the corpora that a recipe trains on."""

import logging
from collections.abc import Iterable

from model.corpus.find import Corpus
from training.recipe import Recipe

log = logging.getLogger(__name__)


def with_nonzero_weight(corpora: Iterable[Corpus], recipe: Recipe) -> list[Corpus]:
    """Return the corpora that the recipe gives a weight. The others are never read."""
    kept = []
    for corpus in corpora:
        if recipe.rule(corpus.paths[0])[1].weight:
            kept.append(corpus)
        else:
            log.info("%s: left out, since the recipe gives it no weight", corpus)
    return kept

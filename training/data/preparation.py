"""Learn what a run needs before its first step: pieces, hints and the formality classifier."""

import logging

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.text.annotations import formality
from model.text.annotations.hints import Hinter
from model.text.vocabulary import Vocabulary
from training.data.annotation import Annotator
from training.data.formality import Labeller, learn_formality
from training.data.hints.learn import learn_hints
from training.data.training_text import TrainingText
from training.data.vocabulary import learn_vocabulary
from training.recipe import Recipe

log = logging.getLogger(__name__)


def prepare_vocabulary(
    data: TrainingText, corpus_options: CorpusOptions, recipe: Recipe, base: Bundle | None
) -> Vocabulary:
    """Return a new run's vocabulary. A base's pieces stay, and its tables are added to."""
    if base:
        vocabulary = base.vocabulary()
        if base.manifest.source != corpus_options.source:  # Its tables are for the other direction.
            vocabulary.hinter = vocabulary.formality = None
    else:
        log.info("learning the vocabulary")
        sides = zip(*data.sample(), strict=True)
        texts = dict(zip((corpus_options.source, corpus_options.target), sides, strict=True))
        vocabulary = learn_vocabulary(texts, recipe.model.vocabulary_size)

    wanted = recipe.annotations
    if wanted.hints:
        log.info("learning the hints")
        cases = vocabulary.cases[corpus_options.source], vocabulary.cases[corpus_options.target]
        known = vocabulary.hinter.table if vocabulary.hinter else None
        table = learn_hints(data, len(data), cases, wanted.min_links, known, data.given_hints)
        vocabulary.hinter = Hinter(table)
    else:
        vocabulary.hinter = None
    if wanted.formality and corpus_options.target == formality.LANGUAGE:
        labeller = _labeller(data, corpus_options, vocabulary)
        vocabulary.formality = learn_formality(data, labeller, vocabulary.formality)
    else:
        vocabulary.formality = None
    return vocabulary


def make_annotator(
    data: TrainingText, corpus_options: CorpusOptions, vocabulary: Vocabulary
) -> Annotator:
    labeller = _labeller(data, corpus_options, vocabulary) if vocabulary.formality else None
    return Annotator(vocabulary, data.dictionary, labeller)


def _labeller(
    data: TrainingText, corpus_options: CorpusOptions, vocabulary: Vocabulary
) -> Labeller:
    return Labeller(
        (pair for pair, _ in data), corpus_options.source, vocabulary.cases[corpus_options.target]
    )

"""`luong head`: a copy of a finished model, with a new alignment head."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

from model.bundle import Bundle
from training.corpus.find import CorpusOptions, find_corpora, with_nonzero_weight
from training.data.encoding import encode_pairs
from training.data.training_text import TrainingText
from training.device import prepare_machine
from training.export.graphs import check_free, export
from training.head.fit import MAX_PIECES, READING, Effort, fit_head
from training.head.teachers import BertTeacher, StatisticalTeacher
from training.recipe import Recipe
from training.weights import load_network

_PIECES_PER_PAIR = 16
"""Fewer than prose has, so that enough pairs are encoded."""


def refit_head(
    bundle: Bundle,
    files: Sequence[Path],
    layout: CorpusOptions,
    recipe: Recipe,
    bert: bool,
    out: Path,
) -> Bundle:
    check_free(out)
    vocabulary, device = bundle.vocabulary(), prepare_machine()
    corpora = with_nonzero_weight(find_corpora(files, layout), recipe)
    teacher = BertTeacher(vocabulary, device) if bert else StatisticalTeacher(vocabulary)
    wanted = MAX_PIECES * (1 if bert else READING) // _PIECES_PER_PAIR
    with TrainingText(corpora, [], recipe, vocabulary) as data:
        pairs = data.draw(wanted)
    examples = encode_pairs(zip(pairs, repeat(1.0)), layout, vocabulary, {}, "")
    head = fit_head(load_network(bundle).to(device), vocabulary, examples, teacher, Effort())
    return export(bundle, out, bundle.manifest.graphs, head)

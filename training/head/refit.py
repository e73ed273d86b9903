"""Copy a finished model with a new alignment head, for `luong head`."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.corpus.find import find_corpora
from training.corpus.selection import with_nonzero_weight
from training.data.encoding import encode_pairs
from training.data.training_text import read_training_text
from training.device import prepare_machine
from training.export.graphs import check_free, export
from training.head.budget import MAX_LABELLED_PIECES, TEACHER_DATA_FACTOR, HeadBudget
from training.head.fit import fit_head
from training.head.teachers import BertTeacher, StatisticalTeacher
from training.recipe import Recipe
from training.weights import load_network

_PIECES_PER_PAIR = 16
"""A low estimate for prose, so that enough pairs are encoded."""


def refit_head(
    bundle: Bundle,
    files: Sequence[Path],
    corpus_options: CorpusOptions,
    recipe: Recipe,
    bert: bool,
    out: Path,
) -> Bundle:
    check_free(out)
    vocabulary, device = bundle.vocabulary(), prepare_machine()
    corpora = with_nonzero_weight(find_corpora(files, corpus_options), recipe)
    teacher = BertTeacher(vocabulary, device) if bert else StatisticalTeacher(vocabulary)
    wanted = MAX_LABELLED_PIECES * (1 if bert else TEACHER_DATA_FACTOR) // _PIECES_PER_PAIR
    with read_training_text(corpora, [], recipe, vocabulary) as text:
        pairs = text.draw(wanted)
    examples = encode_pairs(zip(pairs, repeat(1.0)), corpus_options, vocabulary, {}, "")
    head = fit_head(load_network(bundle).to(device), vocabulary, examples, teacher, HeadBudget())
    return export(bundle, out, bundle.manifest.graphs, head)

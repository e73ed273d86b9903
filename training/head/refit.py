"""`luong head`: a copy of a finished model, with a new alignment head."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

from model.bundle import Bundle
from training.corpus import Layout, find_corpora, weighed
from training.data import Data
from training.encoding import encode_pairs
from training.export import check_free, export
from training.head.fit import MAX_PIECES, READING, Effort, fit_head
from training.head.teachers import BertTeacher, StatisticalTeacher
from training.machine import prepare_machine
from training.recipe import Recipe
from training.weights import load_network

_PIECES_PER_PAIR = 16
"""Fewer than prose has, so that enough pairs are encoded."""


def refit_head(
    bundle: Bundle, files: Sequence[Path], layout: Layout, recipe: Recipe, bert: bool, out: Path
) -> Bundle:
    check_free(out)
    vocabulary, device = bundle.vocabulary(), prepare_machine()
    corpora = weighed(find_corpora(files, layout), recipe)
    teacher = BertTeacher(vocabulary, device) if bert else StatisticalTeacher(vocabulary)
    wanted = MAX_PIECES * (1 if bert else READING) // _PIECES_PER_PAIR
    with Data(corpora, [], recipe, vocabulary) as data:
        pairs = data.draw(wanted)
    examples = encode_pairs(zip(pairs, repeat(1.0)), layout, vocabulary, {}, "")
    head = fit_head(load_network(bundle).to(device), vocabulary, examples, teacher, Effort())
    return export(bundle, out, bundle.manifest.graphs, head)

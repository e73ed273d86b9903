"""The pruned graphs, against the whole output layer."""

from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.decoding.beam import NO_PRUNING
from model.decoding.runtimes.pruned import PrunedRuntime
from model.options import Options
from model.shortlist import Shortlist
from model.text.tokens import tokenize
from model.translator import Translator
from tests import toy
from tests.decoding import distributions
from tests.prose import SENTENCES
from training.data.encoding import encode_pairs
from training.data.shortlist import FREQUENT_PIECES, count_shortlist
from training.evaluation.ensemble import load_ensemble


def test_pruning_and_int8_change_few_translations(en_de):
    whole = replace(load_ensemble([Bundle.open("en-de")]), pruning=NO_PRUNING)
    ours, theirs = (translator.translate(SENTENCES, Options()) for translator in (en_de, whole))
    assert sum(a.text == b.text for a, b in zip(ours, theirs, strict=True)) >= len(SENTENCES) / 2


def test_a_score_is_the_whole_models_shared_out_over_the_shortlist(en_de):
    whole, shortlist = load_ensemble([Bundle.open("en-de")]).runtime, en_de.runtime.shortlist
    jobs = en_de.read(SENTENCES, Options()).jobs()[en_de]
    for job, [best] in zip(jobs, en_de.search(jobs, Options().search), strict=True):
        listed = [*shortlist.frequent, *shortlist.for_sentence(job.source)]
        expected = [
            log_probs[piece] - np.logaddexp.reduce(log_probs[listed])
            for piece, log_probs in zip(
                best.pieces, distributions(whole, job, best.pieces), strict=True
            )
        ]
        assert best.score == pytest.approx(np.mean(expected), abs=0.03)


def test_a_shortlist_has_the_new_translations_and_keeps_those_of_the_base(en_de):
    vocabulary, base = en_de.vocabulary, Bundle.open("en-de").shortlist
    pairs = [(en, de.replace("Hund", "Kommission")) for en, de in toy.pairs(500)]
    examples = encode_pairs(zip(pairs, repeat(1.0)), CorpusOptions("en", "de"), vocabulary, {}, "")
    shortlist = Shortlist(count_shortlist(examples, vocabulary, base))
    for source, target in (("dog", "Kommission"), ("teacher", "Lehrer")):
        [given], [wanted] = (vocabulary.encode(tokenize(word), {}) for word in (source, target))
        assert {*wanted} <= {*shortlist.for_sentence(given), *shortlist.frequent}
    assert not np.intersect1d(shortlist.for_sentence(given), shortlist.frequent).size


@pytest.mark.parametrize("name", ["en-de", "de-en"])
def test_the_shipped_models_have_todays_pruned_graphs(name):
    runtime = Translator.load(Bundle.open(name)).runtime
    assert (type(runtime), len(runtime.frequent_pieces)) == (PrunedRuntime, FREQUENT_PIECES)

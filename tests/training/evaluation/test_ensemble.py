import time
from dataclasses import replace

import pytest
import sacrebleu
import torch

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.decoding.jobs import Job
from model.errors import DataError
from model.options import Options
from model.text.vocabulary import END
from tests import toy
from tests.commands import luong
from tests.decoding import distributions
from training.evaluation.ensemble import load_ensemble
from training.run import Run, train


def test_an_ensemble_of_one_model_twice_is_that_model_and_strangers_are_refused(tmp_path):
    bundle, texts = Bundle.open(toy.BUNDLE), [source for source, _ in toy.pairs(20)]
    alone, twice = (load_ensemble([bundle] * n).translate(texts, Options()) for n in (1, 2))
    assert [(r.text, pytest.approx(r.score, abs=1e-4)) for r in alone] == [
        (r.text, r.score) for r in twice
    ]
    with pytest.raises(DataError, match="differ in their pieces"):
        load_ensemble([bundle, Bundle.open("en-de")])


@pytest.mark.usefixtures("brief_head")
def test_models_of_different_shapes_are_scored_as_an_ensemble(tmp_path):
    corpus, recipe = toy.write_corpus(tmp_path / "toy.tsv", 1000), str(toy.RECIPE)
    run = Run(CorpusOptions("en", "de"), [corpus], tmp_path / "a", "a", recipe=recipe, steps=80)
    other = replace(run, out=tmp_path / "b", model={"attention_type": "none", "hidden_size": 80})
    for each in (run, other):
        train(each, time.monotonic())
    bundles = [Bundle.open(each.out) for each in (run, other)]

    def log_probs(members):
        """Return the distributions of three steps along a fixed target."""
        job = Job([290, 291, 292, END], 9)
        return torch.tensor(distributions(load_ensemble(members).runtime, job, [293, 294, END]))

    geometric_mean = (log_probs(bundles[:1]) + log_probs(bundles[1:])).div(2).log_softmax(-1)
    torch.testing.assert_close(log_probs(bundles), geometric_mean, atol=1e-4, rtol=0)

    test = toy.write_corpus(tmp_path / "test.tsv", 30, seed=1)
    sources, references = zip(*toy.pairs(30, seed=1), strict=True)
    texts = [result.text for result in load_ensemble(bundles).translate(sources, Options())]
    bleu = sacrebleu.corpus_bleu(texts, [references]).score
    assert bleu > 5
    printed = luong("evaluate", test, "--model", run.out, "--model", other.out)
    assert f"BLEU {bleu:.2f} (ensemble of 2, beam 4" in printed.stdout.decode(), printed.stderr

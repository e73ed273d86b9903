"""`luong train --init` on new text, and ensembles."""

import logging
import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import torch

from model.bundle import WEIGHTS_FILE, Bundle
from model.errors import DataError
from model.options import Options
from model.translator import Translator
from tests import toy
from tests.commands import luong
from training.corpus.find import CorpusOptions
from training.evaluation.ensemble import load_ensemble
from training.recipe import recipe_for
from training.run import Run, train
from training.weights import load_network

pytestmark = pytest.mark.usefixtures("brief_head")


def trained(run):
    train(run, time.monotonic())
    return Bundle.open(run.out)


@pytest.fixture
def run(tmp_path, caplog):
    """In this domain a dog is a Katze."""
    caplog.set_level(logging.INFO)
    corpus = toy.write_corpus(tmp_path / "mine.tsv", 1000, seed=2)
    corpus.write_text(corpus.read_text().replace("Hund", "Katze"))
    return Run(CorpusOptions("en", "de"), [corpus], tmp_path / "mine", "mine", init=str(toy.BUNDLE))


def test_it_learns_the_domain_and_reports_what_changed(run, caplog):
    bundle = trained(replace(run, steps=300))
    [result] = Translator.load(bundle).translate(["Old dog sleeps."], Options())
    assert result.text == "Schläft Katze alt."
    for said in ("the recipe tune", "before and", "  yours   ", "  after   "):
        assert said in caplog.text
    assert ElementTree.parse(run.out / "training.svg").getroot().tag.endswith("svg")
    curve = (run.out / "run" / "curve.tsv").read_text().splitlines()
    assert [line.split("\t")[0] for line in curve] == ["step", *map(str, range(0, 301, 50))]


def test_the_result_is_a_mean_of_the_first_weights_and_the_last(run, tmp_path):
    def moved(share):
        (recipe := tmp_path / "recipe.toml").write_text(f"[training]\nbase_share = {share}")
        bundle = trained(replace(run, steps=45, recipe=str(recipe), out=tmp_path / str(share)))
        return load_network(bundle).output - load_network(Bundle.open(toy.BUNDLE)).output

    whole = moved(0)
    assert whole.abs().max() > 0.02
    torch.testing.assert_close(moved(0.25), 0.75 * whole, atol=2e-3, rtol=0)


def test_if_it_got_worse_it_says_so_and_keeps_the_base(run, tmp_path, caplog):
    valid = toy.write_corpus(tmp_path / "valid.tsv", 60, seed=3)
    bundle = trained(replace(run, steps=50, valid=[valid], recipe="default"))
    assert "made it worse" in caplog.text
    assert (run.out / WEIGHTS_FILE).read_bytes() == (toy.BUNDLE / WEIGHTS_FILE).read_bytes()
    assert (bundle.manifest.name, bundle.has_head) == ("mine", True)


def test_defaults_grow_with_the_corpus():
    shapes = [recipe_for(size, {})[1].model for size in (10**3, 4 * 10**6, 10**8)]
    assert [(shape.vocabulary_size, shape.hidden_size) for shape in shapes] == [
        (1000, 384),
        (4200, 384),
        (8000, 512),
    ]


def test_an_ensemble_of_one_model_twice_is_that_model_and_strangers_are_refused(tmp_path):
    bundle, texts = Bundle.open(toy.BUNDLE), [source for source, _ in toy.pairs(20)]
    alone, twice = (load_ensemble([bundle] * n).translate(texts, Options()) for n in (1, 2))
    assert [(r.text, pytest.approx(r.score, abs=1e-4)) for r in alone] == [
        (r.text, r.score) for r in twice
    ]
    with pytest.raises(DataError, match="differ in their pieces"):
        load_ensemble([bundle, Bundle.open("en-de")])


def test_models_of_different_shapes_are_scored_as_an_ensemble(tmp_path):
    corpus = toy.write_corpus(tmp_path / "toy.tsv")
    run = Run(
        CorpusOptions("en", "de"), [corpus], tmp_path / "a", "a", recipe=str(toy.RECIPE), steps=2
    )
    trained(run)
    trained(replace(run, out=tmp_path / "b", model={"attention_type": "none", "hidden_size": 80}))
    printed = luong("evaluate", corpus, "--model", tmp_path / "a", "--model", tmp_path / "b")
    assert b"ensemble of 2, beam 4" in printed.stdout, printed.stderr

"""`luong train --init` on new text."""

import logging
import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import torch

from model.bundle import WEIGHTS_FILE, Bundle
from model.corpus.entries import CorpusOptions
from model.options import Options
from model.translator import Translator
from tests import toy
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


def test_tuning_again_on_the_same_file_is_still_tuning(run, tmp_path, caplog):
    first = trained(replace(run, steps=45))
    assert first.manifest.training.data[-1].corpus == "mine.tsv"
    caplog.clear()
    trained(replace(run, steps=1, init=str(first.folder), out=tmp_path / "again"))
    assert "the recipe tune" in caplog.text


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

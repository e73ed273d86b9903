"""What users stored with the first release must open in every later one. Never regenerate these."""

import shutil

from model.bundle import Bundle
from model.options import Options
from model.translator import Translator
from tests import toy
from tests.commands import luong
from training.export.graphs import export

EXPECTED = {
    "Old dog sees 12 tree.": "Baum 12 sieht Hund alt.",
    "Cat sleeps under house.": "Haus unter schläft Katze.",
}


def translations(bundle):
    return [result.text for result in Translator.load(bundle).translate(EXPECTED, Options())]


def test_its_graphs_translate():
    assert translations(Bundle.open(toy.BUNDLE)) == list(EXPECTED.values())


def test_its_pruned_graphs_translate_and_give_the_same_bits_in_any_batch(tmp_path):
    folder = shutil.copytree(toy.BUNDLE, tmp_path / "toy")
    bundle = Bundle.open(shutil.copytree(toy.FORMAT_1 / "pruned", folder, dirs_exist_ok=True))
    assert bundle.has_shortlist
    assert translations(bundle) == list(EXPECTED.values())
    translator, texts = Translator.load(bundle), [source for source, _ in toy.pairs(20)]
    alone = [translator.translate([text], Options())[0] for text in texts]
    assert translator.translate(texts, Options()) == alone


def test_its_weights_export(tmp_path):
    bundle = export(Bundle.open(toy.BUNDLE), tmp_path / "out", {"onnx": "float32"})
    assert translations(bundle) == list(EXPECTED.values())


def test_its_interrupted_run_resumes_with_its_recipe(tmp_path):
    out = shutil.copytree(toy.FORMAT_1 / "interrupted", tmp_path / "toy")
    corpus = toy.write_corpus(tmp_path / "toy.tsv", 3000)
    flags = ["--source", "en", "--target", "de", "--recipe", toy.RECIPE, "--steps", 400]
    assert b"resuming at step 380" in luong("train", *flags, "--train", corpus, "--out", out).stderr
    assert translations(Bundle.open(out)) == list(EXPECTED.values())

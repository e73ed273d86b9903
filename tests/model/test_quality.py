"""Floors on what the shipped models give, as served, so that no change loses quality unnoticed.

tests/data/own-text.tsv is model-written for this project, and no model has trained on it.
"""

from pathlib import Path

import pytest
from sacrebleu.metrics.chrf import CHRF

from model.bundle import Bundle
from model.options import Options
from model.translator import Translator

HEADER, *ROWS = (
    line.split("\t")
    for line in (Path(__file__).parents[1] / "data" / "own-text.tsv")
    .read_text("utf-8")
    .splitlines()
)
TEXTS = dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))


def translations(name, texts):
    return [each.text for each in Translator.load(Bundle.open(name)).translate(texts, Options())]


@pytest.mark.parametrize(("source", "target", "floor"), [("en", "de", 77), ("de", "en", 82.5)])
def test_chrf_stays_above_its_floor(source, target, floor):
    """Each floor is about a point under the score, which varies less than that between CPUs."""
    outputs = translations(f"{source}-{target}", TEXTS[source])
    assert CHRF().corpus_score(outputs, [TEXTS[target]]).score >= floor


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("en-de", {"squirrel": "Eichhörnchen", "Kind regards": "Grüße"}),
        (
            "de-en",
            {"Gabel": "fork", "Schmetterling": "butterfly", "Mit freundlichen Grüßen": "regards"},
        ),
    ],
)
def test_everyday_words_are_known(name, expected):
    for output, words in zip(translations(name, expected), expected.values(), strict=True):
        assert words.lower() in output.lower()

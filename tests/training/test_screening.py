"""Fine-tuning leaves out the pairs whose sides do not match."""

import logging
import time
from itertools import product

import pytest

import training.run
from model.corpus import CorpusOptions
from training.run import Run, train

SUBJECTS = {"My brother": "Mein Bruder", "The doctor": "Der Arzt", "Our teacher": "Unser Lehrer"}
PREDICATES = {
    "opened the door.": "öffnete die Tür.",
    "is reading a book.": "liest ein Buch.",
    "lives in a small house.": "wohnt in einem kleinen Haus.",
    "has closed the ticket.": "hat den Vorgang geschlossen.",
}
RIGHT = [(f"{s} {p}", f"{SUBJECTS[s]} {PREDICATES[p]}") for s, p in product(SUBJECTS, PREDICATES)]
TERM = "ticket", "Vorgang"
SHIFTED = [  # Plainly so. The check is cautious, and lets some pairs of like length pass.
    ("Please restart your computer after the update has finished.", "Guten Appetit!"),
    ("Thank you for your order.", "Die Kinder spielen im Garten mit dem Hund der Nachbarn."),
]


@pytest.fixture
def trained_on(tmp_path, monkeypatch, caplog):
    """Return a function that gives the pairs which a run from `en-de` would train on."""
    caplog.set_level(logging.INFO)

    def trained_on(pairs):
        kept = []
        monkeypatch.setattr(training.run, "_make_model", lambda *given: kept.extend(given[3]))
        (corpus := tmp_path / "a.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
        (valid := tmp_path / "valid.tsv").write_text("Good morning.\tGuten Morgen.\n")
        run = Run(CorpusOptions("en", "de"), [corpus], tmp_path / "m", "m", [valid], init="en-de")
        train(run, time.monotonic())
        return [pair for pair, _ in kept]

    return trained_on


def test_shifted_pairs_are_skipped_and_the_users_own_terms_are_not(trained_on, caplog):
    assert trained_on([*RIGHT, *SHIFTED, TERM]) == [*RIGHT, TERM]
    assert "skipped 2 ill-matched pairs" in caplog.text


def test_a_model_that_doubts_too_many_is_not_believed(trained_on, caplog):
    assert trained_on([RIGHT[0], *SHIFTED]) == [RIGHT[0], *SHIFTED]
    assert "none is skipped" in caplog.text

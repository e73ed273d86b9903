"""`luong terms` draws a glossary that `--glossary` reads."""

import pytest

from app.cli import main
from model.formats.glossary_file import read_terms

FRAMES = [
    ("The {} is new.", "{} {} ist neu."),
    ("The {} is very old.", "{} {} ist sehr alt."),
    ("Where is the {}?", "Wo ist {} {}?"),
    ("Today the {} is not here.", "Heute ist {} {} nicht hier."),
]
NOUNS = [("printer", "der", "Drucker"), ("mouse button", "die", "Maustaste")]
LANGUAGES = ["--source", "en", "--target", "de"]


@pytest.fixture
def corpus(tmp_path):
    lines = [
        f"{english.format(noun)}\t{sentence[0].upper()}{sentence[1:]}\n"
        for english, german in FRAMES
        for noun, article, translation in NOUNS
        for sentence in [german.format(article, translation)]
    ]
    (path := tmp_path / "pairs.tsv").write_text("".join(lines * 2), encoding="utf-8")
    return str(path)


def test_words_and_phrases_come_with_their_translations_and_counts(corpus, tmp_path, capsys):
    assert main(["terms", corpus, *LANGUAGES]) == 0
    table = capsys.readouterr().out
    assert table.startswith("en\tde\tcount\tagreement\n")
    assert "printer\tDrucker\t4\t" in table
    (path := tmp_path / "terms.tsv").write_text(table, encoding="utf-8")
    # Neither `mouse` nor `button` has a translation of its own, and `old` is no noun.
    assert read_terms(path, "en", "de") == {"printer": "Drucker", "mouse button": "Maustaste"}


@pytest.mark.parametrize("flags", [[], ["--columns", "en,de"]])
def test_terms_are_drawn_in_the_other_direction_too(corpus, capsys, flags):
    assert main(["terms", corpus, "--source", "de", "--target", "en", *flags]) == 0
    rows = {tuple(line.split("\t")[:2]) for line in capsys.readouterr().out.splitlines()[1:]}
    assert rows == {("Drucker", "printer"), ("Maustaste", "mouse button")}


def test_finding_no_term_is_an_error(corpus, capsys):
    assert main(["terms", corpus, *LANGUAGES, "--min-count", "5"]) == 1
    assert "found no term in 16 pairs" in capsys.readouterr().err

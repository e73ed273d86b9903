"""`luong align`, and AER in `luong evaluate`."""

import json
from xml.etree import ElementTree

import pytest

from tests.commands import luong, refusal

EN, DE = "We have read the new book .", "Wir haben das neue Buch gelesen ."
LINKS = "0-0 1-1 2-5 3-2 4-3 5-4 6-6"
TURNED = "0-0 1-1 2-3 3-4 4-5 5-2 6-6"


def test_each_line_gets_its_links_whichever_way_it_is_written():
    lines = [
        f"\ufeff{EN}\t{DE}\r",
        "",
        f"{EN} ||| {DE}",
        f"{DE}\t{EN}\t",
        f"{EN} ||| ",
        f"{EN}\t{DE}\t0-1",
    ]
    result = luong("align", "--pretokenized", stdin="\n".join(lines).encode())
    assert result.stdout.decode().split("\n") == [LINKS, "", LINKS, TURNED, "", LINKS, ""]


def test_lines_may_end_in_carriage_returns_alone():
    result = luong("align", "--pretokenized", stdin=f"{EN}\t{DE}\r{DE}\t{EN}\r".encode())
    assert result.stdout.decode().split("\n") == [LINKS, TURNED, ""]


def test_json_has_the_words_and_their_offsets():
    line = "The dog sleeps.\tDer Hund schläft.\n".encode()
    result = json.loads(luong("align", "--model", "en-de", "--json", stdin=line).stdout)
    assert (result["text"], result["alignment"]["pharaoh"]) == (
        "Der Hund schläft.",
        "0-0 1-1 2-2 3-3",
    )
    assert result["alignment"]["target_words"][3] == {"text": ".", "start": 16, "end": 17}


def test_several_lines_make_one_drawing():
    lines = f"{EN}\t{DE}\n<cat> & dog\t<Katze> & Hund\n".encode()
    drawing = ElementTree.fromstring(luong("align", "--svg", "--source", "en", stdin=lines).stdout)
    words = {"".join(each.itertext()) for each in drawing.iterfind(".//{*}text")}
    assert words >= {"gelesen", "book", "<Katze>", "&"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("only one side", "line 2: expected a text and its translation with a tab or |||"),
        ("a\tb\tc", "line 2: expected a text and its translation"),
    ],
)
def test_a_bad_line_is_named(line, message):
    assert message in refusal("align", "--source", "en", stdin=f"{EN}\t{DE}\n{line}\n".encode())


@pytest.mark.parametrize("model", ["en-de", "de-en"])
def test_evaluate_scores_gold_links_in_either_direction(tmp_path, model):
    # Of the 7 links found, 5 are sure and 1 is possible; 1 of the 6 sure links is missed.
    gold = tmp_path / "gold.tsv"
    gold.write_text(f"{EN}\t{DE}\t0-0 1p1 2-5 3-2 4-3 5-4 5-3\n", encoding="utf-8")
    output = luong("evaluate", gold, "--model", model, "--columns", "en,de", "--json").stdout
    scores = {score["metric"]: score for score in map(json.loads, output.splitlines())}
    assert list(scores) == ["BLEU", "chrF", "AER"]
    assert scores["AER"]["value"] == pytest.approx(100 - 100 * (5 + 6) / (7 + 6), abs=0.01)
    assert scores["AER"]["signature"] == "pairs:1|precision:85.7|recall:83.3"


def test_gold_links_that_count_from_one_are_refused(tmp_path):
    gold = tmp_path / "gold.tsv"
    gold.write_text("en\tde\tlinks\nthe dog\tder Hund\t1-1 2-2\n", encoding="utf-8")
    assert "line 2: a link is beyond the last word" in refusal("evaluate", gold, "--model", "en-de")

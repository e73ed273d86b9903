"""A toy language without spaces or Latin letters, as the target and as the source."""

import time

import pytest

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.options import Options
from model.translator import Translator
from tests import toy
from training.run import Run, train

SIGNS = dict(zip(toy.LEXICON.values(), "犬猫鳥家木赤古小見寝下と", strict=True))
LINKS = Options(alignment=True)


def japanese(german):
    words = german.removesuffix(".").split()
    return "".join(SIGNS.get(word) or SIGNS.get(word.lower(), word) for word in words) + "。"


def trained(folder, source, target):
    lines = (f"{en}\t{japanese(de)}\n" for en, de in toy.pairs(3000))
    corpus = folder / "pairs.tsv"
    corpus.write_text("en\tja\n" + "".join(lines), encoding="utf-8")
    recipe = str(toy.RECIPE)
    run = Run(
        CorpusOptions(source, target), [corpus], folder / "out", "toy", recipe=recipe, steps=300
    )
    train(run, time.monotonic())
    return Translator.load(Bundle.open(run.out))


@pytest.fixture(scope="module")
def en_ja(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("en-ja"), "en", "ja")


@pytest.fixture(scope="module")
def ja_en(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("ja-en"), "ja", "en")


def linked(result):
    found = result.alignment
    return {
        (found.source_words[link.source_index].text, found.target_words[link.target_index].text)
        for link in found.links
    }


def test_a_clause_is_linked_piece_by_piece(en_ja, ja_en):
    english, written = "Dog sees 12 tree.", "木12見犬。"
    links = {("Dog", "犬"), ("sees", "見"), ("12", "12"), ("tree", "木"), (".", "。")}
    for translator, pair, expected in [
        (en_ja, (english, written), links),
        (ja_en, (written, english), {link[::-1] for link in links}),
    ]:
        [result] = translator.translate(pair[:1], LINKS)
        assert (result.text, linked(result)) == (pair[1], expected)
        assert linked(*translator.align([pair])) == expected


def test_given_words_stay_whole(en_ja):
    [result] = en_ja.align([("Dog sees tree .", "木 見犬 。")], pretokenized=True)
    assert [word.text for word in result.alignment.target_words] == ["木", "見犬", "。"]


def test_an_element_takes_part_of_a_clause(en_ja):
    [result] = en_ja.translate(["Dog <b>sees</b> tree."], Options(format="html"))
    assert result.text == "木<b>見</b>犬。"


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("text", "木見犬。寝猫。", "Dog sees tree. Cat sleeps."),
        ("text", "木見犬。\n寝猫。 寝猫。", "Dog sees tree.\nCat sleeps. Cat sleeps."),
        ("html", "<p><b>木見犬。</b>寝猫。</p>", "<p><b>Dog sees tree.</b> Cat sleeps.</p>"),
        ("html", "<p>木見犬。<b>寝猫。</b></p>", "<p>Dog sees tree. <b>Cat sleeps.</b></p>"),
    ],
)
def test_sentences_that_touched_are_parted(ja_en, format, text, expected):
    assert ja_en.translate([text], Options(format=format))[0].text == expected


def test_marks_that_the_model_never_met_come_through(en_ja):
    assert en_ja.translate(["“Dog sees tree.”"], Options())[0].text == "「木見犬。」"

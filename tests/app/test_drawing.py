"""The drawing, read back by an XML parser."""

import re
from itertools import accumulate
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.drawing import draw
from model.options import Options
from model.results import Alignment, Link, SentencePair, Word

SVG = "{http://www.w3.org/2000/svg}"


def aligned(source, target, links, sentences=()):
    def words(texts):
        starts = accumulate((len(text) + 1 for text in texts), initial=0)
        return [Word(t, start, start + len(t)) for t, start in zip(texts, starts, strict=False)]

    links = [Link(*link) if len(link) == 3 else Link(*link, 1.0) for link in links]
    return Alignment(words(source), words(target), links, "", list(sentences))


def parse(alignment):
    return ElementTree.fromstring(draw(alignment).encode())


def texts(svg):
    return [text.text or "" for text in svg.iter(f"{SVG}text")]


def ends(svg):
    """Each link's x and y at the source, and at the target."""
    paths = (re.findall(r"\d+", path.get("d")) for path in svg.iter(f"{SVG}path"))
    return [tuple(map(int, numbers[:2] + numbers[-2:])) for numbers in paths]


@st.composite
def alignments(draw, word):
    source, target = (draw(st.lists(word, max_size=50)) for _ in range(2))
    pairs = [(i, j) for i in range(len(source)) for j in range(len(target))]
    links = draw(st.lists(st.sampled_from(pairs), max_size=30, unique=True)) if pairs else []
    return aligned(source, target, links)


def test_a_link_joins_its_two_words():
    svg = parse(aligned(["has", "seen", "it"], ["hat", "es", "gesehen"], [(0, 0), (1, 2), (2, 1)]))
    x = {text.text: int(text.get("x")) for text in svg.iter(f"{SVG}text")}
    assert [(above, below) for above, _, below, _ in ends(svg)] == [
        (x["has"], x["hat"]),
        (x["seen"], x["gesehen"]),
        (x["it"], x["es"]),
    ]
    assert x["has"] == x["hat"]
    assert svg.findtext(f"{SVG}title") == "Word alignment of “has seen it” and “hat es gesehen”"


def test_weights_and_unlinked_words_show():
    svg = parse(aligned(["a", "b", "c"], ["x", "y"], [(0, 0, 0.31), (1, 1, 0.98)]))
    weak, strong = svg.iter(f"{SVG}path")
    assert float(weak.get("stroke-width")) < float(strong.get("stroke-width"))
    assert weak.findtext(f"{SVG}title") == "a – x: 0.31"
    assert [t.text for t in svg.iter(f"{SVG}text") if t.get("class") == "unlinked"] == ["c"]


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        *((word, word) for word in ("]]>", "<script>", "&amp;", '"', "שלום", "👩‍👩‍👧", "")),
        ("a\x00\x1b\ufffe\uffff\ud800", "a" + "\ufffd" * 5),
    ],
    ids=ascii,
)
def test_text_stays_text(word, shown):
    svg = parse(aligned([word], [word], [(0, 0)]))
    assert texts(svg) == [shown, shown]
    assert {e.tag.removeprefix(SVG) for e in svg.iter()} == {
        *("svg", "title", "style", "rect", "g", "path", "text")
    }


@given(alignments(st.text(st.characters(exclude_categories=()), max_size=12)))
def test_any_alignment_is_valid_xml_with_each_link_inside_one_band(alignment):
    svg = parse(alignment)
    assert len(texts(svg)) == len(alignment.source_words) + len(alignment.target_words)
    assert len(ends(svg)) == len(alignment.links)
    assert all(lower - upper in (64, 128) for _, upper, _, lower in ends(svg))


def test_a_very_long_word_is_shortened_visibly_and_is_whole_in_its_tooltip():
    url = "https://example.org/" + "a" * 5000
    svg = parse(aligned([url], [], []))
    [text] = svg.iter(f"{SVG}text")
    assert re.fullmatch(r"https://example.org/a+…", text.text)
    assert text.findtext(f"{SVG}title") == url
    assert int(svg.get("width")) < 400


@pytest.mark.parametrize("order", [list, reversed])
def test_forty_words_need_no_scaling_in_any_order(order):
    words = ["Regierung"] * 40
    svg = parse(aligned(words, words, enumerate(order(range(40)))))
    assert int(svg.get("width")) < 1000


@pytest.mark.parametrize("word", ["word", "."])
def test_a_long_text_grows_downwards(word):
    words = [word] * 10_000
    svg = parse(aligned(words, words, [(n, n) for n in range(len(words))]))
    assert int(svg.get("width")) < 1000 < int(svg.get("height"))


def test_each_sentence_starts_a_band_and_keeps_its_unlinked_words():
    sentences = [SentencePair((0, 1), (0, 3)), SentencePair((2, 5), (4, 5))]
    svg = parse(aligned("abc", "xyz", [(0, 0), (2, 2)], sentences))
    y = {text.text: int(text.get("y")) for text in svg.iter(f"{SVG}text")}
    assert y["a"] < y["x"] == y["y"] < y["b"] == y["c"] < y["z"]


@pytest.mark.parametrize("text", ["", " \n", "The dog sleeps. 😀 It is 3 years old."])
def test_a_real_translation(en_de, text):
    [result] = en_de.translate([text], Options(alignment=True))
    words = result.alignment.source_words + result.alignment.target_words
    assert texts(parse(result.alignment)) == [word.text for word in words]

"""A text and its translation are paired sentence by sentence, in pairs that the network takes."""

import random
import textwrap
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import SizeError
from model.options import Options
from model.pairing.translations import MAX_PAIR_PIECES, PairReader
from model.pipeline.plan import Plan
from model.routing.route import Route

EN = [
    "The dog sleeps in the garden.",
    "My brother has bought a new car in Hamburg.",
    "We drink coffee every morning, and then we read the newspaper.",
    "It rains.",
    "The children play football behind the school.",
    "Please close the window before you leave the house.",
]
DE = [
    "Der Hund schläft im Garten.",
    "Mein Bruder hat in Hamburg ein neues Auto gekauft.",
    "Wir trinken jeden Morgen Kaffee. Dann lesen wir die Zeitung.",
    "Es regnet.",
    "Die Kinder spielen hinter der Schule Fußball.",
    "Bitte schließen Sie das Fenster, bevor Sie das Haus verlassen.",
]


def paired(model, source, target):
    pairs = PairReader(model).read(source, target).pairs
    return [
        (source[p.source.start : p.source.end] if p.source.tokens else "", p.rendering.text)
        for p in pairs
    ]


def test_joined_and_unmatched_sentences_are_found(en_de):
    source, target = " ".join(EN[:4] + EN[5:]), "\n".join(DE[:1] + DE[2:])
    expected = [*zip(EN, DE, strict=True)]
    expected[1], expected[4] = (EN[1], ""), ("", DE[4])
    assert paired(en_de, source, target) == expected


@pytest.mark.parametrize("prefix", ["", "> "])
def test_wrapped_lines_are_aligned_as_their_sentences(en_de, prefix):
    plain = " ".join(EN), " ".join(DE)
    wrapped = tuple(textwrap.indent(textwrap.fill(text, 60), prefix) for text in plain)
    expected, result = en_de.align([plain, wrapped])
    assert result.text == wrapped[1]
    assert (result.alignment.pharaoh, result.score) == (expected.alignment.pharaoh, expected.score)


def test_a_single_sentence_keeps_its_whole_translation(en_de):
    assert paired(en_de, EN[0], " ".join(DE)) == [(EN[0], " ".join(DE))]


def test_a_long_text_has_the_links_of_its_sentences(en_de):
    [whole] = en_de.align([(" ".join(EN * 10), " ".join(DE * 10))])
    each = en_de.align(zip(EN, DE, strict=True))
    assert whole.text == " ".join(DE * 10)
    assert len(whole.alignment.sentences) == 60
    assert len(whole.alignment.links) == 10 * sum(len(result.alignment.links) for result in each)


@pytest.mark.parametrize("has_lexicon", [True, False])
@pytest.mark.parametrize("side", [0, 1])
def test_a_missing_chapter_is_bridged(en_de, side, has_lexicon):
    model = en_de if has_lexicon else replace(en_de, shortlist=None)
    chosen = random.Random(0).choices([0, 1, 3, 4, 5], k=500)
    pairs = [(f"{n}: {EN[i]}", f"{n}: {DE[i]}") for n, i in enumerate(chosen, 1000)]
    texts = [[pair[0] for pair in pairs], [pair[1] for pair in pairs]]
    del texts[side][100:300], pairs[100:300]
    assert [pair for pair in paired(model, *map("\n".join, texts)) if all(pair)] == pairs


PARTS = st.sampled_from([*EN[:2], *DE[:2], "the ", "x" * 400, "語" * 170, "\n", ", ", "1. ", " "])
TEXTS = st.lists(st.tuples(PARTS, st.sampled_from([1, 1, 3, 60])), max_size=4).map(
    lambda parts: "".join((part * count)[:1500] for part, count in parts)
)


@settings(max_examples=60)
@given(source=TEXTS, target=TEXTS, pretokenized=st.booleans())
def test_every_word_is_in_one_short_pair(en_de, source, target, pretokenized):
    pairs = PairReader(en_de, pretokenized).read(source, target).pairs
    sources = [source[t.start : t.end] for pair in pairs for t in pair.source.tokens]
    targets = [
        target[p.offset + t.start : p.offset + t.end] for p in pairs for t in p.target.tokens
    ]
    for text, words in (source, sources), (target, targets):
        assert "".join("".join(words).split()) == "".join(text.split())
    for pair in pairs:
        longest = max(len(pair.source.source), len(pair.target.source))
        assert not pair.two_sided or longest <= MAX_PAIR_PIECES + 1


@pytest.mark.parametrize(
    ("pairs", "field"),
    [([("Go.", "Geh.\n" * 5)], "target_text"), ([("Go.\n" * 3, "Geh.\n" * 3)] * 2, "source_text")],
)
def test_a_request_is_held_to_its_limit_on_sentences(en_de, pairs, field):
    read = partial(Plan.for_pairs, pairs, lambda _: Route.through(en_de), Options())
    read(max_sentences=6)
    with pytest.raises(SizeError, match="4 sentences") as refused:
        read(max_sentences=4)
    assert refused.value.field == field


def test_one_endless_sentence_is_aligned_clause_by_clause(en_de):
    source, target = (", ".join(text[:-1].lower() for text in side[3:] * 12) for side in (EN, DE))
    [result] = en_de.align([(source, target)])
    linked = {link.source_index for link in result.alignment.links}
    assert len(linked) > 0.7 * len(result.alignment.source_words)

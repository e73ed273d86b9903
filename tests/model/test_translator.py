"""Text to text, with the shipped model. What is asserted here holds for any model."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.decoding.beam import Pruning
from model.options import Options
from tests.prose import SENTENCES

EVERYTHING = Options(n_best=4, alignment=True, attention=True)


def translate(translator, text):
    return translator.translate([text], Options())[0].text


def test_whitespace_comes_back_exactly(en_de):
    morning, night = translate(en_de, "Good morning."), translate(en_de, "Good night.")
    layout = "  {}\n\n\n\t{}\u00a0 {}\r\n"
    assert translate(
        en_de, layout.format("Good morning.", "Good night.", "Good night.")
    ) == layout.format(morning, night, night)


@pytest.mark.parametrize(
    "text", ["", "   ", "...", "*", "4", "2031", "12 +  7", "https://example.org", "👍"]
)
def test_text_without_words_is_returned_as_it_is(en_de, text):
    [result] = en_de.translate([text], EVERYTHING)
    assert (result.text, result.score, result.alternatives) == (text, 0, [])
    assert result.alignment.source_words == result.alignment.target_words


def test_the_first_capital_follows_the_source(en_de):
    upper, lower = translate(en_de, "We are here."), translate(en_de, "we are here.")
    assert (upper[0].isupper(), lower[0].islower(), upper[1:]) == (True, True, lower[1:])


def test_soft_hyphens_and_decomposed_letters_change_nothing(en_de):
    assert translate(en_de, "The cafe\u0301 win\u00addow is open.") == translate(
        en_de, "The café window is open."
    )


def test_every_number_of_a_400_word_sentence_appears(en_de):
    text = translate(en_de, ", ".join(f"box {n} is red" for n in range(1, 101)))
    assert sorted(map(int, re.findall(r"\d+", text))) == list(range(1, 101))


SPANS = [
    "7,700,331.05",
    "42",
    "QX0044471",
    "https://example.org/red-house?size=big&n=2",
    "help@example.org",
    "⛵",
    "港",
]


@settings(max_examples=25)
@given(
    words=st.lists(st.sampled_from([*SPANS, "the", "dog", "and", "five", ",", "."]), max_size=16)
)
@pytest.mark.parametrize("model", ["en_de", "toy_translator"])
def test_protected_spans_come_out_exactly_once_and_no_digit_is_invented(request, model, words):
    source = " ".join(words)
    [result] = request.getfixturevalue(model).translate([source], Options(n_best=4, numbers="keep"))
    for text in [result.text, *(alternative.text for alternative in result.alternatives)]:
        assert [text.count(span) for span in SPANS] == [source.count(span) for span in SPANS]
        assert Counter(re.findall(r"\d", text)) == Counter(re.findall(r"\d", source))


@settings(max_examples=40)
@given(st.text(max_size=25) | st.just("😀 The naïve win\u00addow costs 5 euros.\n42\n It is open."))
def test_offsets_index_the_texts(toy_translator, source):
    [result] = toy_translator.translate([source], EVERYTHING)
    alignment = result.alignment
    located = [(source, alignment.source_words), (result.text, alignment.target_words)]
    for attention, pair in zip(result.attention, alignment.sentences, strict=True):
        located += (source, attention.source_pieces), (result.text, attention.target_pieces)
        assert [len(row) for row in attention.weights] == [len(attention.source_pieces)] * len(
            attention.target_pieces
        )
        assert all(sum(row) == pytest.approx(1, abs=0.01) for row in attention.weights)
        if attention.weights:
            assert (
                attention.source_pieces[-1].start
                == attention.source_pieces[-1].end
                == pair.source_span[1]
            )
            assert (
                attention.target_pieces[-1].start
                == attention.target_pieces[-1].end
                == pair.target_span[1]
            )
    for text, words in located:
        assert all(text[word.start : word.end] == word.text for word in words)
    assert {link.target_index for link in alignment.links} <= set(
        range(len(alignment.target_words))
    )
    assert {link.source_index for link in alignment.links} <= set(
        range(len(alignment.source_words))
    )


def test_links_join_words_with_their_translations(en_de):
    [result] = en_de.translate(["Hello. The government has 12 problems."], EVERYTHING)
    source, target = result.alignment.source_words, result.alignment.target_words
    links = {
        (source[link.source_index].text, target[link.target_index].text)
        for link in result.alignment.links
    }
    assert links >= {("government", "Regierung"), ("12", "12"), ("problems", "Probleme")}


@pytest.mark.parametrize("text", [SENTENCES[3], " ".join(SENTENCES[:4])])
def test_alternatives_are_distinct_whole_texts_best_first(en_de, text):
    [result] = en_de.translate([text], Options(beam_size=6, n_best=3))
    ranked = [result, *result.alternatives]
    assert len({choice.text for choice in ranked}) == 3
    assert [choice.score for choice in ranked] == sorted(
        (choice.score for choice in ranked), reverse=True
    )
    assert result.text == en_de.translate([text], Options(beam_size=6))[0].text


@pytest.mark.parametrize("beam_size", [1, 4])
def test_a_result_does_not_depend_on_its_batch(en_de, beam_size):
    options = Options(beam_size, alignment=True, attention=True)
    alone = {text: en_de.translate([text], options)[0] for text in SENTENCES}
    texts = random.Random(0).sample(SENTENCES * 3, k=3 * len(SENTENCES))
    assert en_de.translate(texts, options, threads=2) == [alone[text] for text in texts]


def test_there_are_alternatives_though_many_runners_up_outscore_the_result(en_de):
    texts = [
        "Voters who move house shortly before an election often forget to register again.",
        "Whether the factory closes or stays open depends on a single large order from abroad.",
    ]
    hasty = replace(en_de, pruning=Pruning(0.01))
    assert all(result.alternatives for result in hasty.translate(texts, Options(n_best=4)))

"""Word links from the alignment head, for the model's translations and for the caller's."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.bundle import Bundle
from model.options import Options
from model.output.alignment import joined
from model.translator import Translator
from tests.prose import SENTENCES

LINKS = Options(alignment=True)


def linked_words(result):
    source, target = result.alignment.source_words, result.alignment.target_words
    return {
        (source[link.source_index].text, target[link.target_index].text)
        for link in result.alignment.links
    }


def test_links_follow_a_verb_to_the_end_of_its_clause(en_de):
    [result] = en_de.align([("We have read the new book.", "Wir haben das neue Buch gelesen.")])
    assert result.alignment.pharaoh == "0-0 1-1 2-5 3-2 4-3 5-4 6-6"
    assert all(0.3 <= link.weight <= 1 for link in result.alignment.links)


def test_a_word_may_have_several_partners_or_none(en_de):
    pair = "The health insurance is expensive.", "Die Krankenversicherung ist ja doch teuer."
    links = linked_words(en_de.align([pair])[0])
    assert links >= {("health", "Krankenversicherung"), ("insurance", "Krankenversicherung")}
    assert not {"ja", "doch"} <= {target for _, target in links}


def test_the_other_direction_needs_no_other_bundle():
    de_en = Translator.load(Bundle.open("de-en"))
    [result] = de_en.align([("Wir haben das neue Buch gelesen.", "We have read the new book.")])
    assert result.alignment.pharaoh == "0-0 1-1 2-3 3-4 4-5 5-2 6-6"


def test_the_models_own_translation_given_back_has_the_same_links_and_score(en_de):
    source = "The children have bought 12 apples in the city."
    [found] = en_de.translate([source], LINKS)
    [forced] = en_de.align([(source, found.text)])
    assert forced.text == found.text
    # The sentences differ in their confidence, since a given translation has a check of its own.
    assert replace(forced.alignment, sentences=[]) == replace(found.alignment, sentences=[])
    assert forced.score == pytest.approx(found.score, abs=1e-4)


def test_the_head_runs_only_for_links_and_changes_nothing_else(en_de, monkeypatch):
    calls, run = [], en_de.runtime.run_head
    monkeypatch.setattr(en_de.runtime, "run_head", lambda *given: calls.append(1) or run(*given))
    [plain] = en_de.translate([SENTENCES[3]], Options(n_best=3, attention=True))
    assert not calls
    [linked] = en_de.translate([SENTENCES[3]], Options(n_best=3, attention=True, alignment=True))
    assert len(calls) == len(linked.alignment.sentences)
    assert (linked.text, linked.attention) == (plain.text, plain.attention)


def test_a_pair_does_not_depend_on_its_batch(en_de):
    options = Options(alignment=True, attention=True)
    pairs = [
        (s, r.text) for s, r in zip(SENTENCES, en_de.translate(SENTENCES, Options()), strict=True)
    ]
    alone = {pair: en_de.align([pair], options)[0] for pair in pairs}
    mixed = random.Random(0).sample(pairs * 2, k=2 * len(pairs))
    assert en_de.align(mixed, options, threads=2) == [alone[pair] for pair in mixed]


def test_a_protected_span_is_linked_to_its_copy_alone(en_de):
    source = "Send 1,500 letters and 20 parcels to help@example.org."
    [result] = en_de.align([(source, "An help@example.org gehen 20 Pakete und 1.500 Briefe.")])
    spans = {("1,500", "1.500"), ("20", "20"), ("help@example.org", "help@example.org")}
    either = {word for pair in spans for word in pair}
    assert {pair for pair in linked_words(result) if either & set(pair)} == spans


def test_more_numbers_than_slots_are_aligned_whole(en_de):
    numbers = ", ".join(map(str, range(101, 121)))
    [result] = en_de.align([(f"The rooms {numbers}.", f"Die Zimmer {numbers}.")])
    assert linked_words(result) >= {(str(n), str(n)) for n in range(101, 121)}


def test_pretokenized_words_are_the_callers_own(en_de):
    pair = "The U.S. president &apos;s 12-year-old dog sleeps .", "Der 12-jährige Hund schläft ."
    [result] = en_de.align([pair], pretokenized=True)
    assert [word.text for word in result.alignment.source_words] == pair[0].split()
    assert linked_words(result) >= {("12-year-old", "12-jährige"), ("dog", "Hund"), (".", ".")}


TEXTS = st.text(max_size=20) | st.sampled_from(["😀 The dog &#1; 12 .", " Der\u00a0Hund 12\n"])


@settings(max_examples=60)
@given(source=TEXTS, target=TEXTS, pretokenized=st.booleans())
def test_any_pair_gives_words_that_index_its_texts(en_de, source, target, pretokenized):
    [result] = en_de.align([(source, target)], pretokenized=pretokenized)
    alignment = result.alignment
    assert result.text == target
    for text, words in ((source, alignment.source_words), (target, alignment.target_words)):
        assert all(text[word.start : word.end] == word.text for word in words)
    for link in alignment.links:
        assert link.source_index < len(alignment.source_words)
        assert link.target_index < len(alignment.target_words)
        assert 0 < link.weight <= 1


@pytest.mark.parametrize("format", ["text", "html"])
def test_utf16_offsets_index_utf16(en_de, format):
    source = "😀 The <b>naïve</b> dog 👩🏽‍🚀 sleeps. 𝒜 is here."
    options = Options(alignment=True, attention=True, offset_unit="utf16", format=format)
    [result] = en_de.translate([source], options)
    located = [
        (source, result.alignment.source_words),
        (result.text, result.alignment.target_words),
    ]
    for each in result.attention:
        located += (source, each.source_pieces), (result.text, each.target_pieces)
    for text, words in located:
        units = text.encode("utf-16-le")
        assert all(units[2 * w.start : 2 * w.end].decode("utf-16-le") == w.text for w in words)
    assert result.alignment.sentences[-1].source_span[1] == len(source.encode("utf-16-le")) // 2


def test_joined_alignments_are_those_of_one_text(en_de):
    lines = ["The dog sleeps.", "We have a house."]
    options = Options(alignment=True, formality="formal")  # Or else each text chooses its own.
    [whole] = en_de.translate(["\n".join(lines)], options)
    assert joined(result.alignment for result in en_de.translate(lines, options)) == whole.alignment


def test_a_model_without_a_head_links_by_attention(toy_translator):
    assert toy_translator.runtime.run_head is None
    [result] = toy_translator.align([("Old dog sees 12 tree.", "Baum 12 sieht Hund alt.")])
    assert linked_words(result) >= {("tree", "Baum"), ("12", "12"), ("dog", "Hund")}

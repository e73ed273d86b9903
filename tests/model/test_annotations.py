"""Hints, formality and inflected terms, from a text to its result with the shipped en-de."""

import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.bundle import Bundle
from model.decoding.jobs import Hypothesis
from model.decoding.retry import job_to_retry
from model.errors import BundleError, RequestError
from model.options import Options
from model.text.annotations.formality import FORMALITY_FILE, forms_of_address, opposite
from model.text.annotations.hint_table import HINTS_FILE
from model.text.annotations.markers import HINT
from model.text.glossary import Glossary
from model.text.inflection import has_term
from model.text.tokens import tokenize
from model.text.vocabulary import END
from model.translator import Translator
from tests import toy

ADDRESSED = [
    "Can you send me your address?",
    "Thank you for your patience, we will call you tomorrow.",
    "Hey, where are you?",
    "I love you.",
    "Your order has been shipped.",
]
FORMS = ["formal", "informal"]


def translate(translator, text, **options):
    return translator.translate([text], Options(**options))[0]


def jobs(translator, text, **options):
    return translator.read([text], Options(**options)).jobs()[translator]


def test_hints_reach_the_model_and_show_nowhere_in_a_result(en_de):
    text = "The hedgehog ate 3 raspberries."
    [job] = jobs(en_de, text)
    assert job.source.count(HINT) == 2
    result = translate(en_de, text, alignment=True, attention=True)
    assert {"Igel", "Himbeeren"} <= {word.text for word in result.alignment.target_words}
    for each in (
        result,
        en_de.align([(text, result.text)], Options(alignment=True, attention=True))[0],
    ):
        alignment, [attention] = each.alignment, each.attention
        assert [word.text for word in alignment.source_words] == [t.text for t in tokenize(text)]
        assert "1-1" in alignment.pharaoh.split()
        assert "".join(piece.text for piece in attention.source_pieces) == text.replace(" ", "")
        for row in attention.weights:
            assert len(row) == len(attention.source_pieces)
            assert sum(row) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("formality", FORMS)
def test_each_form_of_address_is_obeyed_by_the_alternatives_too(en_de, formality):
    for result in en_de.translate(ADDRESSED, Options(formality=formality, n_best=4)):
        assert forms_of_address(f"x {result.text}") == [formality], result.text
        for other in result.alternatives:
            assert {*forms_of_address(other.text)} <= {formality}, other.text


@pytest.mark.parametrize("formality", FORMS)
def test_a_model_that_disobeys_is_searched_again(en_de, formality):
    """Each source has the other marker, so that only a second search can be right."""
    asked = [job for text in ADDRESSED for job in jobs(en_de, text, formality=opposite(formality))]

    def forms(checked_for):
        found = en_de.search(
            [replace(job, formality=checked_for) for job in asked], Options().search
        )
        return {
            f for [best] in found for f in forms_of_address(en_de.vocabulary.decode(best.pieces))
        }

    assert opposite(formality) in forms(None)
    assert forms(formality) == {formality}


@settings(max_examples=15)
@given(st.lists(st.sampled_from(ADDRESSED), min_size=2, max_size=4))
def test_unasked_a_text_keeps_to_one_form(en_de, sentences):
    assert len(forms_of_address(translate(en_de, " ".join(sentences)).text)) <= 1


def test_a_word_that_the_source_has_too_is_not_taken_for_a_pronoun(en_de):
    vocabulary = en_de.vocabulary
    written = [
        piece for word in vocabulary.encode(tokenize("der Cirque du Soleil"), {}) for piece in word
    ]

    def is_retried(text):
        [job] = jobs(en_de, text, formality="formal")
        return job_to_retry(job, Hypothesis([*written, END], 0), vocabulary) is not None

    assert (is_retried("the Cirque du Soleil"), is_retried("the circus")) == (False, True)


def test_a_model_without_the_marker_refuses_the_option_by_name(toy_translator):
    with pytest.raises(RequestError, match="the model toy was not trained") as refusal:
        translate(toy_translator, "Old dog.", formality="formal")
    assert refusal.value.field == "formality"
    preferred = translate(toy_translator, "Old dog.", formality="formal", formality_optional=True)
    assert preferred == translate(toy_translator, "Old dog.")


def test_a_glossarys_term_is_inflected(en_de):
    glossary = Glossary({"European Union": "Europäische Union", "bench": "Werktisch"})
    text = "He lives in the European Union."
    assert "in der Europäischen Union" in translate(en_de, text, glossary=glossary).text
    assert "Werktisch" in translate(en_de, "The bench is broken.", glossary=glossary).text


@settings(max_examples=25)
@given(
    st.lists(st.text("aeikqxzäß", min_size=1, max_size=12), min_size=1, max_size=3).map(" ".join)
)
def test_any_term_comes_out(en_de, term):
    glossary = Glossary({"garden shed": term, "tools": "Geräte"})
    result = translate(
        en_de, "The tools are in the garden shed.", glossary=glossary, alignment=True
    )
    assert has_term(tokenize(result.text), term)
    assert has_term(tokenize(result.text), "Geräte")
    for word in result.alignment.target_words:
        assert result.text[word.start : word.end] == word.text


@pytest.mark.parametrize("file", [HINTS_FILE, FORMALITY_FILE])
def test_a_table_that_the_manifest_does_not_list_is_refused(tmp_path, file):
    folder = shutil.copytree(toy.BUNDLE, tmp_path / "toy")
    shutil.copy(Bundle.open("en-de").folder / file, folder)
    with pytest.raises(BundleError, match=f"{file} does not match"):
        Translator.load(Bundle.open(folder))

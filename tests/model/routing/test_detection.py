"""Telling languages apart, and choosing a model by them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.bundle import Bundle, open_all, shipped
from model.errors import RequestError
from model.options import Options
from model.routing.detection import Detector
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router
from model.text.case import TrueCaser
from tests import toy
from tests.prose import SENTENCES

FRENCH = "de la le et les des à un est une que dans pour qui pas sur je nous avec maison chien"
GERMAN = "Der Hund schläft vor der Tür, und die Kinder spielen im Garten."


def vocabulary(**words):
    return SimpleNamespace(cases={name: TrueCaser(each.split()) for name, each in words.items()})


@pytest.fixture(scope="module")
def switchboard():
    return Router(ModelSet(open_all(shipped())))


@pytest.fixture(scope="module")
def detector(switchboard):
    return switchboard.detector


def run(switchboard, texts, options=None, **wanted):
    options = options or Options(beam_size=1)
    return switchboard.read(texts, LanguageRequest(**wanted), options).run(options)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Good morning", "en"),
        ("GUTEN MORGEN", "de"),
        ("Danke", "de"),
        ("Schiffschraubenreinigung", "de"),
        ("unthinkingly", "en"),
        ("Das ProcessGroup hat ein Meeting in New York.", "de"),
        ("Hallo https://example.org/the/of/and/with the.and@with.org", "de"),
        ('<div class="the main content"><a href="/home">Danke</a></div>', "de"),
        ("1 2 3 " * 5000 + "und so weiter", "de"),
        ("The start is in English. " + f"{GERMAN} " * 500, "de"),
    ],
    ids=range(10),
)
def test_the_language_is_found(detector, text, language):
    best, other = detector.rank(text)
    assert (best.language, best.confidence > 0.6, other.confidence < 0.4) == (language, True, True)


@pytest.mark.parametrize(
    "text", ["", " ", "42", "...", "👩🏽‍🚀", "https://example.org/der/die/das"]
)
def test_without_words_it_is_english_with_no_confidence(detector, text):
    assert [(g.language, g.confidence) for g in detector.rank(text)] == [("en", 0), ("de", 0)]


@pytest.mark.parametrize("text", ["Собака спит.", "Koira nukkuu pöydän alla koko yön.", "犬が寝る"])
def test_a_language_that_is_not_loaded_gives_little_confidence(detector, text):
    assert detector.rank(text)[0].confidence < 0.5


def test_vocabularies_may_differ_in_languages_and_in_size(en_de):
    small = vocabulary(en="the of", fr=FRENCH, ru="и в не на собака", xx="")
    detector = Detector([small, en_de.vocabulary])
    texts = ["Le chien dort dans la maison.", "Собака спит.", GERMAN, *SENTENCES[:3]]
    assert [detector.rank(t)[0].language for t in texts] == ["fr", "ru", "de", "en", "en", "en"]


@given(text=st.text())
def test_any_text_gets_ranked_confidences(detector, text):
    first, second = detector.rank(text)
    assert 0 <= second.confidence <= first.confidence <= 1.0001 - second.confidence


def test_a_mixed_list_is_as_its_texts_are_alone(switchboard):
    texts = ["Good morning", GERMAN, "42", "The dog sleeps.", "Guten Morgen"]
    results = run(switchboard, texts)
    assert [result.model for result in results] == ["en-de", "de-en", "en-de", "en-de", "de-en"]
    assert results == [run(switchboard, [text])[0] for text in texts]


def test_text_in_the_target_language_is_left_as_it_is(switchboard):
    options = Options(n_best=2, alignment=True, attention=True)
    text = f' {GERMAN}\n"DAS" kostet 1.500,25 Euro.'
    [result] = run(switchboard, [text], options, target="de")
    assert (result.text, result.source, result.target, result.score) == (text, "de", "de", 0)
    assert result.alignment.source_words == result.alignment.target_words
    assert result.alignment.pharaoh.startswith("0-0 1-1 2-2 ")
    assert (result.alternatives, result.source_confidence > 0.99) == ([], True)


@pytest.mark.parametrize("text", ["Die", "nice hat", f"{GERMAN} Please send me the file by noon."])
def test_in_doubt_it_is_translated(switchboard, text):
    assert run(switchboard, [text], target="de")[0].source == "en"


@pytest.mark.parametrize("wanted", [{"source": "en"}, {"model": "en-de"}])
def test_what_the_caller_says_goes_before_detection(switchboard, wanted):
    [result] = run(switchboard, [GERMAN], **wanted)
    assert (result.source, result.source_confidence) == ("en", None)


def test_a_source_with_several_targets_needs_one_named():
    bundle = Bundle.open(toy.BUNDLE)
    french = replace(bundle, manifest=bundle.manifest.model_copy(update={"target": "fr"}))
    switchboard = Router(ModelSet([french, *open_all(shipped())]))
    assert run(switchboard, [GERMAN])[0].model == "de-en"
    with pytest.raises(RequestError, match="en-fr, en-de") as refusal:
        run(switchboard, [GERMAN, "Good morning"])
    assert refusal.value.field == "target"

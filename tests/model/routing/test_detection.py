"""Telling languages apart."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.bundle import open_all, shipped
from model.routing.detection import Detector
from model.text.case import TrueCaser
from tests.prose import SENTENCES

FRENCH = "de la le et les des à un est une que dans pour qui pas sur je nous avec maison chien"
GERMAN = "Der Hund schläft vor der Tür, und die Kinder spielen im Garten."


def vocabulary(**words):
    return SimpleNamespace(
        hinter=None, cases={name: TrueCaser(each.split()) for name, each in words.items()}
    )


@pytest.fixture(scope="module")
def detector():
    return Detector((bundle.manifest.source, bundle.vocabulary()) for bundle in open_all(shipped()))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Good morning", "en"),
        ("GUTEN MORGEN", "de"),
        ("Danke", "de"),
        ("Schiffschraubenreinigung", "de"),
        ("unthinkingly", "en"),
        ("Das Team hat ein Meeting in New York.", "de"),
        ("Hallo https://example.org/the/of/and/with the.and@with.org", "de"),
        ('<div class="the main content"><a href="/home">Danke</a></div>', "de"),
        ("1 2 3 " * 5000 + "und so weiter", "de"),
        ("The start is in English. " + f"{GERMAN} " * 500, "de"),
    ],
    ids=range(10),
)
def test_the_language_is_found(detector, text, language):
    best, other, _ = detector.rank(text)
    assert (best.language, best.confidence > 0.6, other.confidence < 0.4) == (language, True, True)


@pytest.mark.parametrize(
    "text", ["", " ", "42", "...", "👩🏽‍🚀", "https://example.org/der/die/das"]
)
def test_without_words_it_is_english_with_no_confidence(detector, text):
    assert [(g.language, g.confidence) for g in detector.rank(text)] == [("en", 0), ("de", 0)]


@pytest.mark.parametrize("text", ["Собака спит.", "Koira nukkuu pöydän alla koko yön.", "犬が寝る"])
def test_a_language_that_is_not_loaded_is_unknown(detector, text):
    assert detector.rank(text)[0].language == "und"


def test_vocabularies_may_differ_in_languages_and_in_size(en_de):
    small = vocabulary(en="the of", fr=FRENCH, ru="и в не на собака", xx="")
    detector = Detector([("fr", small), ("en", en_de.vocabulary)])
    texts = ["Le chien dort dans la maison.", "Собака спит.", GERMAN, *SENTENCES[:3]]
    assert [detector.rank(t)[0].language for t in texts] == ["fr", "ru", "de", "en", "en", "en"]


@given(text=st.text())
def test_any_text_gets_ranked_confidences(detector, text):
    confidences = [guess.confidence for guess in detector.rank(text)]
    assert confidences == sorted(confidences, reverse=True)
    assert sum(confidences) in (0, pytest.approx(1, abs=1e-3))

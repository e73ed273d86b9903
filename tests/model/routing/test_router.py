"""Choosing a model for each text by its language."""

from dataclasses import replace

import pytest

from model.bundle import Bundle, open_all, shipped
from model.errors import RequestError
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Router
from tests import toy

GERMAN = "Der Hund schläft vor der Tür, und die Kinder spielen im Garten."


@pytest.fixture(scope="module")
def router():
    return Router(ModelSet(open_all(shipped())))


def run(router, texts, options=None, **languages):
    route = router.for_texts(LanguageRequest(**languages))
    return Plan.for_texts(texts, route, options or Options(beam_size=1)).run()


def test_a_mixed_list_is_as_its_texts_are_alone(router):
    texts = ["Good morning", GERMAN, "42", "The dog sleeps.", "Guten Morgen"]
    results = run(router, texts)
    assert [result.model for result in results] == ["en-de", "de-en", "en-de", "en-de", "de-en"]
    assert results == [run(router, [text])[0] for text in texts]


def test_text_in_the_target_language_is_left_as_it_is(router):
    options = Options(n_best=2, alignment=True, attention=True)
    text = f' {GERMAN}\n"DAS" kostet 1.500,25 Euro.'
    [result] = run(router, [text], options, target="de")
    assert (result.text, result.source, result.target, result.score) == (text, "de", "de", 0)
    assert result.alignment.source_words == result.alignment.target_words
    assert result.alignment.pharaoh.startswith("0-0 1-1 2-2 ")
    assert (result.alternatives, result.source_confidence > 0.99) == ([], True)


@pytest.mark.parametrize("text", ["Die", "nice hat", f"{GERMAN} Please send me the file by noon."])
def test_in_doubt_it_is_translated(router, text):
    assert run(router, [text], target="de")[0].source == "en"


@pytest.mark.parametrize("languages", [{"source": "en"}, {"model": "en-de"}])
def test_what_the_caller_says_goes_before_detection(router, languages):
    [result] = run(router, [GERMAN], **languages)
    assert (result.source, result.source_confidence) == ("en", None)


def test_a_source_with_several_targets_needs_one_named():
    bundle = Bundle.open(toy.BUNDLE)
    french = replace(bundle, manifest=bundle.manifest.model_copy(update={"target": "fr"}))
    router = Router(ModelSet([french, *open_all(shipped())]))
    assert run(router, [GERMAN])[0].model == "de-en"
    with pytest.raises(RequestError, match="en-fr, en-de") as refusal:
        run(router, [GERMAN, "Good morning"])
    assert refusal.value.field == "target"


FOREIGN = [
    "Le produit est arrivé cassé.",
    "Merci",
    "Livraison gratuite",
    "¿Dónde está la estación de tren?",
    "Ik wil graag mijn bestelling annuleren.",
    "Собака спит под столом, 1,500 раз.",
    "犬が寝る",
]
ENGLISH = "We will not charge your card until the order has left our warehouse."


@pytest.mark.parametrize("languages", [{}, {"target": "en"}, {"source": "auto", "target": "de"}])
def test_a_language_that_no_model_reads_comes_back_and_says_so(router, languages):
    for text, result in zip(FOREIGN, run(router, FOREIGN, **languages), strict=True):
        assert (result.text, result.source, result.origin) == (text, "und", "copy")
        assert (result.confidence, result.formality) == (0, None)
        assert [(w.kind, w.source_span) for w in result.warnings] == [
            ("unknown_language", (0, len(text)))
        ]


def test_a_named_source_does_not_make_french_english(router):
    [result] = run(router, FOREIGN[:1], source="en")
    assert (result.text, result.source) == (FOREIGN[0], "und")


@pytest.mark.parametrize(
    "text",
    [
        *("I live in Łódź.", "Jean Dubois", "Ask Giovanni Esposito.", "Kowalski", "Yamamoto"),
        *("OK", "Quinoa", "Rührschüssel", "Wi-Fi"),
    ],
)
def test_names_and_rare_words_are_no_unknown_language(router, text):
    assert run(router, [text])[0].source != "und"


@pytest.mark.parametrize(("text", "target"), [("Hello", "en"), ("Cancel", "en"), ("Danke", "de")])
def test_a_word_that_only_the_target_language_has_is_left(router, text, target):
    [result] = run(router, [text], source="auto", target=target)
    assert (result.text, result.confidence, result.warnings) == (text, 1, [])


@pytest.mark.parametrize("source", [None, "de"])
@pytest.mark.parametrize("repeats", [1, 9])
def test_a_quoted_paragraph_in_the_target_language_is_left(router, source, repeats):
    quote = "Hello,\n\n" + " ".join([ENGLISH, 'It costs "only" 1.500 euros.'] * repeats)
    [result] = run(router, [f"{GERMAN}\n\n{quote}"], source=source, target="en")
    [alone] = run(router, [GERMAN], source="de")
    assert (result.text, result.source) == (f"{alone.text}\n\n{quote}", "de")


def test_a_paragraph_in_a_third_language_is_left_with_a_warning(router):
    text = f"{ENGLISH}\n\n{FOREIGN[0]}"
    [result] = run(router, [text], source="en")
    assert result.text == f"{run(router, [ENGLISH])[0].text}\n\n{FOREIGN[0]}"
    [span] = [w.source_span for w in result.warnings if w.kind == "unknown_language"]
    assert (text[slice(*span)], result.confidence) == (FOREIGN[0], 0)


def test_a_file_has_one_direction(router):
    lines = ["Open the door", "Hat", "War", "Kind", "Save the file and close the window"]
    route = router.for_file(LanguageRequest(), lines)
    assert {(route(line).source, route(line).copies_at(0)) for line in lines} == {("en", False)}


def test_a_file_that_begins_in_the_target_language_may_still_need_translating(router):
    route = router.for_file(LanguageRequest(target="de"), [GERMAN])
    assert [route(text).copies for text in (GERMAN, "Kind", ENGLISH)] == [True, True, False]


@pytest.mark.parametrize("source", [None, "de"])
@pytest.mark.parametrize(
    "other", [ENGLISH, "Le produit est arrivé cassé et je ne suis pas content."]
)
def test_a_sentence_in_another_language_is_left_within_its_line(router, source, other):
    [result] = run(router, [f"{GERMAN} {other} {GERMAN}"], source=source, target="en")
    [alone] = run(router, [GERMAN], source="de")
    assert result.text == f"{alone.text} {other} {alone.text}"


LABELS = [
    "About us",
    "Sign out",
    "Paste",
    "Exit",
    "New folder",
    "Zoom in",
    "Save file",
    "Print page",
]


def test_labels_outvote_one_sentence(router):
    assert (
        router.for_file(LanguageRequest(), [*LABELS, "Close all tabs", GERMAN]).direction.source
        == "en"
    )


def test_labels_in_the_target_language_are_left_beside_a_sentence_to_translate(router):
    lines = [*LABELS, GERMAN]
    [alone] = run(router, [GERMAN], source="de")
    [text] = run(router, ["\n".join(lines)], target="en")
    route = router.for_file(LanguageRequest(target="en"), lines)
    file = Plan.for_texts(lines, route, Options(beam_size=1)).run()
    assert text.text.splitlines() == [result.text for result in file] == [*LABELS, alone.text]

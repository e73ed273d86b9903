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

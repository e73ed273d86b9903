"""The way of a request: what becomes a job, where results go, and where errors are."""

import pytest

from model.errors import RequestError, SizeError
from model.options import Options
from model.pipeline import source
from model.pipeline.plan import Plan
from model.routing.route import Route

TEXTS = ["The dog sleeps. The cat runs.", "", "42", "A dog runs.\n7\nThe cat sleeps."]


@pytest.fixture
def route(toy_translator):
    return lambda _: Route.through(toy_translator)


def test_whoever_runs_the_jobs_the_results_are_the_same(toy_translator, route):
    options = Options(alignment=True)
    plan = Plan.for_texts(TEXTS, route, options)
    [jobs] = plan.jobs().values()
    assert len(jobs) == 4  # Only the sentences that have words.
    one_by_one = [toy_translator.search([job], options.search)[0] for job in jobs]
    alone = [toy_translator.translate([text], options)[0] for text in TEXTS]
    assert plan.finish({toy_translator: one_by_one}) == plan.run() == alone


def test_a_copy_has_no_jobs_and_takes_no_options(toy_translator):
    options, text = Options(numbers="localize", formality="formal"), "It costs 1,500.25 euros."
    plan = Plan.for_texts([text], lambda _: Route(toy_translator, "en", "en"), options)
    assert plan.jobs() == {}
    [result] = plan.finish({})
    assert (result.text, result.source, result.target, result.score) == (text, "en", "en", 0)


def test_markup_is_parsed_once_and_routed_by_its_plain_text(route, monkeypatch):
    parsed, routed, parse = [], [], source.read_markup
    monkeypatch.setattr(source, "read_markup", lambda *given: parsed.append(1) or parse(*given))
    page, options = "<p>The <b>dog</b> sleeps.</p>", Options(format="html")
    Plan.for_texts([page], lambda text: routed.append(text) or route(text), options).run()
    assert (len(parsed), [text.strip() for text in routed]) == (1, ["The dog sleeps."])


@pytest.mark.parametrize(("texts", "index"), [(["<a>"], None), (["<a/>", "<a/>", "<a>"], 2)])
def test_an_error_has_the_index_of_its_text_among_several(route, texts, index):
    with pytest.raises(RequestError) as refused:
        Plan.for_texts(texts, route, Options(format="xml"))
    assert (refused.value.field, refused.value.index) == ("text", index)


@pytest.mark.parametrize(("lines", "index"), [([4], None), ([2, 2], None), ([1, 4], 1)])
def test_the_limit_on_sentences_blames_a_text_only_if_it_is_over_alone(route, lines, index):
    texts = ["A dog.\n" * count for count in lines]
    assert Plan.for_texts(texts, route, Options(), max_sentences=sum(lines)).jobs()
    with pytest.raises(SizeError) as refused:
        Plan.for_texts(texts, route, Options(), max_sentences=3)
    assert (refused.value.field, refused.value.limit, refused.value.index) == ("text", 3, index)

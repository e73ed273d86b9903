"""A real `luong serve`, with the shipped models, over HTTP."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.http.body import MAX_BODY_BYTES
from tests import toy
from tests.commands import serving
from tests.prose import SENTENCES

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


def translate(client, **fields):
    reply = client.post("/translate", json={"target": "de"} | fields)
    assert reply.status_code == 200, reply.text
    return reply.json()["translations"]


def problem(reply, status):
    assert (reply.status_code, reply.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert reply.json().keys() >= {"type", "title", "detail"}
    assert reply.json()["status"] == status
    return reply.json()


def test_both_directions(client):
    [german] = translate(
        client, text="The government has a problem.", source="en-GB", target="de_AT"
    )
    [english] = translate(client, text=german["text"], source="de", target=None)
    assert (german["text"], english["text"]) == (
        "Die Regierung hat ein Problem.",
        "The government has a problem.",
    )
    assert german.keys() == {
        *("text", "source", "target", "model", "model_version"),
        *("score", "confidence", "warnings", "origin", "formality"),
    }
    assert (german["source"], german["target"], german["model"], english["model"]) == (
        "en",
        "de",
        "en-de",
        "de-en",
    )


def test_the_text_alone_is_a_whole_request(client):
    reply = client.post("/translate", json={"text": ["Good morning", "Guten Morgen"]})
    german, english = reply.json()["translations"]
    assert ("Morgen" in german["text"], "morning" in english["text"]) == (True, True)
    assert (german["source"], english["source"]) == ("en", "de")
    assert 0.9 < german["source_confidence"] <= 1


def test_a_short_text_gets_a_source_that_has_a_model_for_the_target(client):
    [english] = translate(client, text="nice hat", source="auto", target="de")
    [german] = translate(client, text="nice hat", source="auto", target="en")
    assert (english["source"], german["source"]) == ("en", "de")
    # Each is the confidence in the source that was taken, so the two readings share one whole.
    confidences = english["source_confidence"], german["source_confidence"]
    assert all(0 < confidence < 0.99 for confidence in confidences)
    assert 0.9 < sum(confidences) <= 1.0001


def test_numbers_are_localised_unless_they_are_to_be_kept(client):
    text = "The fine is 1,500 euros."
    assert "1.500" in translate(client, text=text)[0]["text"]
    assert "1,500" in translate(client, text=text, numbers="keep")[0]["text"]


def test_without_join_lines_each_line_stands_alone(client):
    lines = ["I am sorry for the delay, but I do not", "want to cancel the order."]
    [whole] = translate(client, text="\n".join(lines), source="en", join_lines=False)
    apart = translate(client, text=lines, source="en")
    assert whole["text"].split("\n") == [each["text"] for each in apart]


def test_markup_numbers_and_a_glossary_together(client):
    text = '<p class="der die das und">The <b>bench</b> costs 1,500.25 euros.</p>'
    fields = {"format": "html", "numbers": "localize", "glossary": {"bench": "Werkbank"}}
    [result] = translate(client, text=text, target=None, **fields)
    assert result["text"].startswith('<p class="der die das und">')
    assert [result["text"].count(part) for part in ("<b>Werkbank</b>", "1.500,25")] == [1, 1]
    german = "<p>Die <b>bench</b> kostet hier nicht\n mehr als &#34;1.500,25&#34; oder 2.5.</p>"
    assert translate(client, text=german, **fields)[0]["text"] == german


@pytest.mark.parametrize(
    ("fields", "field", "limit"),
    [
        (lambda n: {"glossary": {f"term{i}": "x" for i in range(n)}}, "glossary", 5_000),
        (lambda n: {"glossary": {"term": "x" * n}}, "glossary", 200),
        (lambda n: {"text": "<a>" * n + "</a>" * n, "format": "xml"}, "text", 200),
    ],
)
def test_the_limits_of_glossaries_and_markup(client, fields, field, limit):
    assert translate(client, **{"text": "7"} | fields(limit))
    answer = problem(client.post("/translate", json={"text": "7"} | fields(limit + 1)), 413)
    assert (answer["field"], answer["limit"]) == (field, limit)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"text": "a " * 5_000, "glossary": {"a": "x" * 200}}, "glossary"),
        ({"text": "," * 100_000, "alignment": True, "offset_unit": "utf16"}, "text"),
    ],
    ids=["terms", "marks"],
)
def test_what_would_outgrow_a_workers_memory_is_refused(client, fields, field):
    reply = client.post("/translate", json={"source": "en", "format": "html"} | fields)
    assert problem(reply, 413)["field"] == field


def test_a_list_comes_back_in_order(client):
    assert [result["text"] for result in translate(client, text=["4", "", "17"])] == ["4", "", "17"]
    assert translate(client, text=[]) == []


def test_the_shape_of_all_that_can_be_asked_for(client):
    [result] = translate(
        client, text="The house is old.", alignment=True, attention=True, beam_size=5, n_best=3
    )
    alignment, [attention] = result["alignment"], result["attention"]
    assert alignment["source_words"][1] == {"text": "house", "start": 4, "end": 9}
    assert alignment["sentences"] == [
        {
            "source_span": [0, 17],
            "target_span": [0, len(result["text"])],
            "confidence": result["confidence"],
            "origin": "model",
        }
    ]
    assert alignment["pharaoh"].split() == [
        "{source_index}-{target_index}".format(**link) for link in alignment["links"]
    ]
    assert all(0 < link["weight"] <= 1 for link in alignment["links"])
    assert attention.keys() == {"source_pieces", "target_pieces", "weights"}
    assert attention["source_pieces"][-1] == {"text": "", "start": 17, "end": 17}
    assert all(weight == round(weight, 4) for row in attention["weights"] for weight in row)
    assert [alternative.keys() for alternative in result["alternatives"]] == [{"text", "score"}] * 2


def test_a_sentence_gets_the_same_result_alone_in_a_list_and_under_load(client):
    def ask(text):
        return translate(client, text=text, alignment=True)

    alone = [ask(text)[0] for text in SENTENCES]
    assert ask(SENTENCES) == alone
    with ThreadPoolExecutor(16) as pool:
        assert [result for [result] in pool.map(ask, SENTENCES * 5)] == alone * 5


def test_formality_is_obeyed_by_a_model_that_has_it_and_refused_by_one_that_has_not(client):
    for formality, pronoun in ("formal", "Sie"), ("informal", "du"):
        [result] = translate(client, text="Are you a doctor?", formality=formality)
        assert pronoun in result["text"].rstrip("?").split()
    body = {"text": "Wo wohnst du?", "source": "de", "formality": "formal"}
    refusal = client.post("/translate", json=body)
    assert (refusal.status_code, refusal.json()["field"]) == (422, "formality")
    assert "de-en" in refusal.json()["detail"]
    models = client.get("/models").json()["models"]
    assert {model["name"]: model["formality"] for model in models} == {
        "de-en": False,
        "en-de": True,
    }


def test_models_health_and_readiness(client):
    models = client.get("/models").json()["models"]
    assert [(m["name"], m["source"], m["target"], m["default"]) for m in models] == [
        ("de-en", "de", "en", True),
        ("en-de", "en", "de", True),
    ]
    assert models[1]["model_version"] == translate(client, text="")[0]["model_version"]
    assert models[1]["attention"] == {"type": "global", "score": "general"}
    assert "case:mixed" in models[1]["scores"][0]["signature"]
    assert client.get("/health").status_code == client.get("/ready").status_code == 200


@pytest.mark.parametrize("path", ["/translate", "/align"])
def test_the_examples_in_the_openapi_document_work(client, path):
    body = client.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]
    [example] = body["content"]["application/json"]["schema"]["examples"]
    assert client.post(path, json=example).json()["translations"][0]["alignment"]["links"]


@pytest.mark.parametrize(
    ("fields", "field", "detail"),
    [
        ({"source": "de"}, "target", "de-en, en-de"),
        ({"text": [], "target": "fr"}, "target", "de-en, en-de"),
        ({"format": "po"}, "format", "html"),
        ({"text": ["<a/>", "<a>"], "format": "xml"}, "text[1]", "XML"),
        ({"numbers": "round"}, "numbers", "localize"),
        ({"glossary": {"dog": 7}}, "glossary[dog]", "string"),
        ({"glossary": {"dog": " "}}, "glossary", "empty"),
        ({"offset_unit": "byte"}, "offset_unit", "utf16"),
        ({"source": "en", "target": "fr"}, "target", "de-en, en-de"),
        ({"model": "mine"}, "model", "de-en, en-de"),
        ({"q": "Hi"}, "q", '"text"'),
        ({"target_lang": "DE"}, "target_lang", '"target"'),
        ({"colour": "red"}, "colour", "beam_size"),
        ({"text": 7}, "text", "a string or a list of strings"),
        ({"text": ["a", None]}, "text[1]", "string"),
        ({"alignment": "yes"}, "alignment", "boolean"),
        ({"beam_size": 0}, "beam_size", "1"),
        ({"beam_size": 13}, "beam_size", "12"),
        ({"n_best": 5}, "n_best", "beam size, which is 4"),
    ],
)
def test_a_field_that_cannot_be_honoured_is_named(client, fields, field, detail):
    answer = problem(client.post("/translate", json={"text": "Hi", "target": "de"} | fields), 422)
    assert answer["field"] == field
    assert answer["detail"].startswith(f"{field}: ")
    assert detail in answer["detail"]


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        (lambda n: {"text": [""] * n}, 1_000),
        (lambda n: {"text": [" " * (n - 9), " " * 9]}, 200_000),
        (lambda n: {"text": "1\n" * n}, 5_000),
        (lambda n: {"text": " " * n, "attention": True}, 10_000),
    ],
)
def test_each_limit_admits_its_size_and_refuses_one_more(client, fields, limit):
    assert translate(client, **fields(limit))
    answer = problem(client.post("/translate", json={"target": "de"} | fields(limit + 1)), 413)
    assert (answer["field"], answer["limit"]) == ("text", limit)


def test_a_body_declared_too_large_is_refused_unread(client):
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=60)
    connection.request(
        "POST", "/translate", headers=JSON | {"Content-Length": str(MAX_BODY_BYTES + 1)}
    )
    with connection.getresponse() as reply:
        assert (reply.status, json.load(reply)["limit"]) == (413, MAX_BODY_BYTES)
    connection.close()


def test_a_chunked_body_is_refused_when_it_passes_the_limit(client):
    chunks = (b" " * 2**20 for _ in range(5))
    assert problem(client.post("/translate", content=chunks, headers=JSON), 413)["field"] == "body"


@pytest.mark.parametrize(
    "body", [b"", b"{", b'{"text": "\\ud800"}', b'{"text": "\xe4"}', b"[" * 100_000], ids=range(5)
)
def test_what_is_not_json_is_a_bad_request(client, body):
    assert (
        "not valid JSON"
        in problem(client.post("/translate", content=body, headers=JSON), 400)["detail"]
    )


def test_a_body_saved_with_a_byte_order_mark_is_read(client):
    body = '{"text": "7", "target": "de"}'.encode("utf-8-sig")
    assert (
        client.post("/translate", content=body, headers=JSON).json()["translations"][0]["text"]
        == "7"
    )


def test_a_first_guess_gets_the_way_out(client):
    for headers in ({}, {"Content-Type": "application/x-www-form-urlencoded"}):
        reply = client.post("/translate", content='{"text": "Hi"}', headers=headers)
        assert "Content-Type: application/json" in problem(reply, 415)["detail"]
    assert "POST" in problem(client.get("/translate"), 405)["detail"]
    assert "/translate" in problem(client.get("/api"), 404)["detail"]
    assert problem(client.post("/translate", json={}), 422)["field"] == "text"
    assert problem(client.post("/translate", json=["Hi"]), 422)["field"] == "body"


def test_variables_set_what_flags_do_not_and_the_first_model_listed_is_the_default():
    variables = {
        "LUONG_MODELS": f"{toy.BUNDLE},en-de",
        "LUONG_MAX_TEXTS": "1",
        "LUONG_MAX_CHARACTERS": "1",
    }
    with serving("--max-characters", 50, **variables) as client:
        assert [(m["name"], m["default"]) for m in client.get("/models").json()["models"]] == [
            ("toy", True),
            ("en-de", False),
        ]
        assert (
            translate(client, text="Old dog sleeps.", target=None)[0]["text"] == "Schläft Hund alt."
        )
        assert translate(client, text="Old dog sleeps.", model="en-de")[0]["model"] == "en-de"
        assert problem(client.post("/translate", json={"text": ["", ""]}), 413)["limit"] == 1


def test_more_text_than_there_is_room_for_is_turned_away_and_the_service_goes_on():
    def ask(_):
        return client.post(
            "/translate", json={"text": "Old dog sees small cat under red tree. " * 3000}
        )

    with (
        serving("--models", toy.BUNDLE, "--queue-seconds", 0.1) as client,
        ThreadPoolExecutor(6) as pool,
    ):
        replies = {reply.status_code: reply for reply in pool.map(ask, range(6))}
        assert replies.keys() == {200, 429}
        assert problem(replies[429], 429)
        assert int(replies[429].headers["Retry-After"]) > 0
        assert translate(client, text="Old dog.")

"""`/align`, `/alignment.svg` and offsets, on a real server."""

from xml.etree import ElementTree

import pytest

from app.api.routes import MAX_DRAWN_CHARACTERS
from tests.app.api.test_routes import problem, translate
from tests.commands import serving

PAIR = {"source_text": "The dog has 12 bones.", "target_text": "Der Hund hat 12 Knochen."}


@pytest.fixture(scope="module")
def client():
    with serving() as client:
        yield client


def align(client, **fields):
    reply = client.post("/align", json=PAIR | fields)
    assert reply.status_code == 200, reply.text
    return reply.json()["translations"]


def words(result, side):
    return [word["text"] for word in result["alignment"][f"{side}_words"]]


def drawn(reply):
    assert (reply.status_code, reply.headers["content-type"]) == (200, "image/svg+xml"), reply.text
    assert reply.headers["content-security-policy"].startswith("default-src 'none';")
    texts = ElementTree.fromstring(reply.content).iter("{http://www.w3.org/2000/svg}text")
    return {"".join(text.itertext()) for text in texts}


def test_the_callers_translation_comes_back_with_links(client):
    [result] = align(client, source="en-GB", target="de_AT")
    assert (result["text"], result["model"]) == (PAIR["target_text"], "en-de")
    assert {"source_index": 3, "target_index": 3, "weight": 1} in result["alignment"]["links"]
    assert result.keys().isdisjoint({"attention", "source_confidence"})
    [attention] = align(client, attention=True)[0]["attention"]
    assert len(attention["weights"]) == len(attention["target_pieces"])


def test_each_pair_of_a_list_finds_its_own_direction(client):
    sources = ["The dog sleeps.", "Der Hund schläft.", "Hotel", "Hotel", ""]
    targets = ["Der Hund schläft.", "The dog sleeps.", "the hotel", "das Hotel", ""]
    results = align(client, source_text=sources, target_text=targets)
    assert [result["source"] for result in results] == ["en", "de", "de", "en", "en"]
    assert [result["text"] for result in results] == targets
    assert results[1:2] == align(client, source_text=sources[1], target_text=targets[1])


def test_the_callers_tokens_are_kept_if_asked(client):
    [result] = align(client, source_text="The dog, asleep .", pretokenized=True)
    assert words(result, "source") == ["The", "dog,", "asleep", "."]


@pytest.mark.parametrize(
    ("unit", "codec", "width"), [("codepoint", "utf-32-le", 4), ("utf16", "utf-16-le", 2)]
)
def test_slicing_in_the_unit_asked_for_gives_the_words(client, unit, codec, width):
    text = "😀 The naïve dog sleeps."
    [translated] = translate(client, text=text, alignment=True, offset_unit=unit)
    [aligned] = align(client, source_text=text, target_text="👩🏽‍🚀 Der Hund.", offset_unit=unit)
    for result in (translated, aligned):
        assert words(result, "source") == ["😀", "The", "naïve", "dog", "sleeps", "."]
        for side, whole in (("source", text), ("target", result["text"])):
            for word in result["alignment"][f"{side}_words"]:
                sliced = whole.encode(codec)[width * word["start"] : width * word["end"]]
                assert sliced.decode(codec) == word["text"]


@pytest.mark.parametrize(
    ("fields", "status", "field", "limit"),
    [
        ({"target_text": ["a", "b"]}, 422, "target_text", None),
        ({"target_text": None}, 422, "target_text", None),
        ({"beam_size": 2}, 422, "beam_size", None),
        ({"source": "fr"}, 422, "source", None),
        ({"source_text": [""] * 1001, "target_text": [""] * 1001}, 413, "source_text", 1000),
        ({"source_text": " " * 100_000, "target_text": " " * 100_001}, 413, "target_text", 200_000),
        ({"source_text": " " * 10_001, "attention": True}, 413, "source_text", 10_000),
    ],
)
def test_a_refusal_names_the_side_at_fault(client, fields, status, field, limit):
    answer = problem(client.post("/align", json=PAIR | fields), status)
    assert (answer["field"], answer.get("limit")) == (field, limit)


def test_the_sources_markup_is_put_on_the_callers_translation(client):
    [result] = align(client, source_text="The dog has <b>12</b> bones.", format="html")
    assert result["text"] == "Der Hund hat <b>12</b> Knochen."


@pytest.mark.parametrize(("unit", "shift"), [("codepoint", 2), ("utf16", 3)])
def test_spans_get_their_counterparts_in_the_unit_asked_for(client, unit, shift):
    fields = {side: f"😀 {text}" for side, text in PAIR.items()} | {"offset_unit": unit}
    end = shift + len(PAIR["source_text"])
    [result] = align(client, **fields, spans=[[shift + 12, shift + 14], [end, end]])
    assert result["target_spans"] == [[shift + 13, shift + 15], None]
    for span in ([0, end + 1], [5, 4], [-1, 4], [1], ["1", 2]):
        reply = client.post("/align", json=fields | {"spans": [[0, 1], span]})
        assert problem(reply, 422)["field"].startswith("spans[1]")


def test_a_drawing_from_the_fields_of_either_route_by_either_method(client):
    for fields, word in (({"text": "Good morning", "beam_size": 2}, "Morgen"), (PAIR, "Knochen")):
        reply = client.get("/alignment.svg", params=fields)
        assert word in drawn(reply)
        assert client.post("/alignment.svg", json=fields).content == reply.content


@pytest.mark.parametrize("text", ["", "<script>alert(1)</script> ]]> &amp; \x00\x1b\uffff"])
def test_a_drawing_is_xml_whatever_the_text(client, text):
    reply = client.get("/alignment.svg", params={"text": text})
    assert ("1" in "".join(drawn(reply))) == bool(text)
    assert "<script" not in reply.text


def test_a_drawing_is_of_one_text_within_its_limit(client):
    def get(**fields):
        return client.get("/alignment.svg", params=fields)

    assert drawn(get(text="7".ljust(MAX_DRAWN_CHARACTERS))) == {"7"}
    over = problem(get(text=" " * (MAX_DRAWN_CHARACTERS + 1)), 413)
    assert (over["field"], over["limit"]) == ("text", MAX_DRAWN_CHARACTERS)
    assert problem(get(text=["a", "b"]), 422)["field"] == "text"
    assert problem(get(), 422)["field"] == "text"
    assert problem(get(source_text="a"), 422)["field"] == "target_text"
    assert problem(get(text="a", beam_size="wide"), 422)["field"] == "beam_size"
    assert client.put("/alignment.svg").headers["Allow"] == "GET, POST"
    assert "UTF-8" in problem(client.get("/alignment.svg?text=caf%E9"), 400)["detail"]


def test_the_openapi_document_has_the_drawings_fields(client):
    operations = client.get("/openapi.json").json()["paths"]["/alignment.svg"]
    kinds = {each["name"]: each["schema"]["type"] for each in operations["get"]["parameters"]}
    assert kinds.items() >= {"text": "string", "target_text": "string", "target": "string"}.items()
    offered = {p["name"]: p["example"] for p in operations["get"]["parameters"] if "example" in p}
    assert "dog" in drawn(client.get("/alignment.svg", params=offered))
    assert [*operations["post"]["responses"]["200"]["content"]] == ["image/svg+xml"]

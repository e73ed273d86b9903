"""LibreTranslate's and DeepL's own clients, and requests shaped like others', on a real server."""

import asyncio
import io
import socket
from unittest.mock import Mock
from urllib.parse import parse_qsl, urlencode

import deepl
import httpx
import pytest
from deep_translator import DeeplTranslator, LibreTranslator
from deep_translator.exceptions import AuthorizationException
from hypothesis import given
from hypothesis import strategies as st
from libretranslatepy import LibreTranslateAPI
from opentelemetry import trace

from app.api.application import create_app
from app.engine.documents import Documents
from app.engine.service import Service
from app.http.body import MAX_BODY_BYTES
from app.http.forms import parse_urlencoded
from app.settings import Settings
from app.spool import Spool
from model.errors import BusyError
from tests import toy
from tests.commands import serving

KEY = "sesame"
ENGLISH, GERMAN = "The government has a problem.", "Die Regierung hat ein Problem."
FRENCH = "Le produit est arrivé cassé, et je voudrais être remboursé."
LIBRE = {"q": ENGLISH, "source": "en", "target": "de", "api_key": KEY}
DEEPL = {"text": [ENGLISH], "target_lang": "DE"}
AUTH = {"Authorization": f"DeepL-Auth-Key {KEY}"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """Each of these clients has a public host as its default."""
    resolve = socket.getaddrinfo

    def resolve_ours(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a client turned to {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_ours)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def client():
    with serving("--api-key", KEY, "--root-path", "/mt") as client:
        yield client


@pytest.fixture
def url(client):
    return str(client.base_url.join("/mt/"))


@pytest.fixture
def translator(url):
    translator = deepl.DeepLClient(KEY, server_url=url)
    yield translator
    translator.close()


def libre(client, **fields):
    return client.post("/libretranslate/translate", json=LIBRE | fields)


def v2(client, **fields):
    return client.post("/v2/translate", json=DEEPL | fields, headers=AUTH)


def message(reply, status):
    """Of a refusal, which must have its protocol's shape and nothing more."""
    key = "error" if "/libretranslate" in reply.url.path else "message"
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/json")
    assert [*reply.json()] == [key]
    assert KEY not in reply.text
    return reply.json()[key]


def test_libretranslatepy(url):
    api = LibreTranslateAPI(f"{url}libretranslate", KEY)
    assert api.translate(ENGLISH, "en", "de") == api.translate(ENGLISH, "AUTO", "DE") == GERMAN
    [guess] = api.detect("Schöne Grüße aus der Stadt")
    assert (guess["language"], 90 < guess["confidence"] <= 100) == ("de", True)
    assert api.detect("42") == [{"language": "en", "confidence": 0}]
    assert api.languages() == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["de"]},
    ]


def test_deep_translator(url):
    def translators(key):
        other = DeeplTranslator("de", "en", key)
        other._base_url = f"{url}v2/"  # It has no option for another host.
        return LibreTranslator("de", "en", key, custom_url=f"{url}libretranslate/"), other

    for translator in translators(KEY):
        assert translator.translate(GERMAN) == ENGLISH
    for translator in translators("wrong"):
        with pytest.raises(AuthorizationException):
            translator.translate(GERMAN)


def test_deepl_translates_and_detects(translator):
    result = translator.translate_text(GERMAN, target_lang="en-us")
    assert (result.text, result.detected_source_lang) == (ENGLISH, "DE")
    assert result.billed_characters == len(GERMAN)
    results = translator.translate_text(
        [ENGLISH, "", GERMAN],
        target_lang="DE",
        formality="prefer_less",
        context="Politics.",
        preserve_formatting=True,
        outline_detection=False,
        model_type="latency_optimized",
    )
    assert [result.text for result in results] == [GERMAN, "", GERMAN]
    assert [result.detected_source_lang for result in results] == ["EN", "EN", "DE"]


def test_deepl_chooses_the_formality_where_a_model_has_it(translator):
    for formality, pronoun in (
        ("more", "Sie"),
        ("prefer_more", "Sie"),
        ("less", "du"),
        ("prefer_less", "du"),
    ):
        result = translator.translate_text(
            "Are you a doctor?", target_lang="DE", formality=formality
        )
        assert pronoun in result.text.rstrip("?").split()
    assert (
        translator.translate_text(GERMAN, target_lang="EN-GB", formality="prefer_more").text
        == ENGLISH
    )
    offered = {each.code: each.supports_formality for each in translator.get_target_languages()}
    assert offered == {"DE": True, "EN-GB": False, "EN-US": False}


def test_deepl_lists_targets_that_it_will_take_and_finds_quota_left(translator):
    assert [(each.code, each.name) for each in translator.get_source_languages()] == [
        ("DE", "German"),
        ("EN", "English"),
    ]
    targets = translator.get_target_languages()
    assert [each.code for each in targets] == ["DE", "EN-GB", "EN-US"]
    texts = [translator.translate_text(GERMAN, source_lang="DE", target_lang=t) for t in targets]
    assert [result.text for result in texts] == [GERMAN, ENGLISH, ENGLISH]
    assert not translator.get_usage().any_limit_reached
    assert translator.list_glossaries() == translator.list_multilingual_glossaries() == []


def test_deepl_tag_options(translator):
    def xml(text, **options):
        return translator.translate_text(text, target_lang="DE", tag_handling="xml", **options).text

    assert xml(f"<a>{ENGLISH}</a> <b>{ENGLISH}</b>", ignore_tags="b,c") == (
        f"<a>{GERMAN}</a> <b>{ENGLISH}</b>"
    )
    cut = "<p>The government <b>has a problem.</b></p>"
    halves = [xml(half) for half in ("The government", "has a problem.")]
    assert xml(cut, splitting_tags=["b"]) == "<p>{} <b>{}</b></p>".format(*halves)
    joined = xml("<b>The government</b> <b>has a problem.</b>", non_splitting_tags=["b"])
    assert joined.replace("<b>", "").replace("</b>", "") == GERMAN


def test_deepl_reads_xml_that_is_not_well_formed_and_joins_a_wrapped_fragment(translator):
    def xml(*texts, **options):
        options |= {"source_lang": "EN", "target_lang": "DE", "tag_handling": "xml"}
        return [result.text for result in translator.translate_text(texts, **options)]

    entity, unclosed = xml("The government&nbsp;has a problem.", f"{ENGLISH}<br>{ENGLISH}")
    assert "Regierung" in entity
    assert (unclosed.count("<br>"), unclosed.count("Regierung")) == (1, 2)
    [joined] = xml("The government\nhas a\nproblem.", split_sentences="nonewlines")
    assert joined.split() == GERMAN.split()


def test_deepl_sentence_splitting(translator):
    def split(text, how):
        return translator.translate_text(text, target_lang="DE", split_sentences=how).text

    wrapped = "The government has\na problem.\n\n7"
    assert split(wrapped, deepl.SplitSentences.ALL).count("\n") == 3
    assert split(wrapped, deepl.SplitSentences.NO_NEWLINES) == f"{GERMAN}\n\n7"
    two = f"{ENGLISH}   {ENGLISH}"
    assert split(two, "nonewlines") == f"{GERMAN}   {GERMAN}" != split(two, "0")


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (
            {"formality": "more", "text": [GERMAN], "target_lang": "EN-GB"},
            400,
            "de-en.*prefer_more",
        ),
        ({"source_lang": "FR"}, 400, "source_lang: .*de-en, en-de"),
        ({"source_lang": "EN", "glossary": "mine"}, 404, "glossary_id: "),
        ({"custom_instructions": ["Be brief."]}, 400, "custom_instructions: "),
        ({"tag_handling": "markdown"}, 400, "tag_handling: "),
        (
            {"tag_handling": "xml", "tag_handling_version": "v2", "text": ["<a/>", "<a>"]},
            400,
            r"text\[1\]: ",
        ),
        ({"text": [""] * 1001}, 413, "1,000 texts"),
    ],
)
def test_deepl_is_refused_what_cannot_be_honoured(translator, options, status, said):
    with pytest.raises(deepl.DeepLException, match=said) as refusal:
        translator.translate_text(**DEEPL | options)
    assert refusal.value.http_status_code == status


def test_a_post_as_mastodon_sends_it(client):
    mention = (
        '<span class="h-card" translate="no"><a href="https://example.org/@red">@red</a></span>'
    )
    emoji = '<span translate="no">:red_apple:</span>'
    texts = [f"<p>{mention} {ENGLISH}</p><p>Type &lt;b&gt; {emoji}</p>", ""]
    reply = libre(client, q=texts, source="auto", format="html").json()
    post, warning = reply["translatedText"]
    assert [post.count(part) for part in (mention, emoji, "Regierung", "<p>")] == [1, 1, 1, 2]
    assert ("<b>" in post, warning) == (False, "")
    assert [each["language"] for each in reply["detectedLanguage"]] == ["en", "en"]


def test_strings_as_weblate_sends_them_to_libretranslate(client):
    assert libre(client, q=["test"]).json().keys() == {"translatedText"}
    [text] = libre(client, q=["Send [X5X] files to [X17X]."]).json()["translatedText"]
    assert (text.count("[X5X]"), text.count("[X17X]")) == (1, 1)


def test_strings_as_weblate_sends_them_to_deepl(client):
    def languages(resource):
        return client.get("/v3/languages", params={"resource": resource}, headers=AUTH).json()

    listed = languages("translate_text")
    assert [each["lang"] for each in listed if each["usable_as_source"]] == ["de", "en"]
    assert {"de", "en-GB"} <= {each["lang"] for each in listed if each["usable_as_target"]}
    assert languages("glossary") == languages("write") == []
    reply = v2(
        client,
        text=['The government sends <x id="21"></x> to &quot;Tom&quot; &amp; Mary.\nThanks!'],
        source_lang="EN",
        formality="default",
        tag_handling="xml",
        ignore_tags=["x"],
    )
    [text] = (each["text"] for each in reply.json()["translations"])
    assert [text.count(part) for part in ('<x id="21"></x>', "Regierung", "\n")] == [1, 1, 1]
    assert "&amp;amp;" not in text


def test_what_detect_finds_can_be_the_source_even_if_it_is_the_target(client):
    form = {"q": f"<p>{GERMAN}</p>", "api_key": KEY}
    source = client.post("/libretranslate/detect", data=form).json()[0]["language"]
    form |= {"source": source, "target": "de", "format": "html"}
    assert client.post("/libretranslate/translate", data=form).json() == {
        "translatedText": form["q"]
    }


def test_a_language_that_no_model_reads_comes_back_and_is_named_in_each_protocol(
    client, translator
):
    result = translator.translate_text(FRENCH, target_lang="EN-GB")
    assert (result.text, result.detected_source_lang) == (FRENCH, "UND")
    found = client.post("/libretranslate/detect", data={"q": FRENCH, "api_key": KEY}).json()[0]
    assert found["language"] == "und"
    for source in ("auto", "und"):
        reply = libre(client, q=FRENCH, source=source).json()
        assert reply == {"translatedText": FRENCH, "detectedLanguage": found}
    with pytest.raises(deepl.DeepLException, match="no model reads"):
        translator.translate_document(FRENCH, io.BytesIO(), filename="a.txt", target_lang="DE")
    upload = {"files": {"file": ("a.txt", FRENCH)}, "data": LIBRE | {"source": "auto"}}
    reply = client.post("/libretranslate/translate_file", **upload).json()
    assert reply["detectedLanguage"]["language"] == "und"
    assert client.get(reply["translatedFileUrl"]).text == FRENCH


def test_libretranslates_reply_follows_the_shape_of_q(client):
    one = libre(client, q="nice hat", source="auto", alternatives="2", format="").json()
    assert one["detectedLanguage"]["language"] == "en"
    assert 0 <= one["detectedLanguage"]["confidence"] <= 100
    assert 1 <= len({*one["alternatives"]} - {one["translatedText"]}) <= 2
    many = libre(client, q=["nice hat"], source="auto", alternatives=2).json()
    assert many == {key: [value] for key, value in one.items()}
    assert "alternatives" not in libre(client, alternatives=-1).json()
    assert len(libre(client, alternatives=99).json()["alternatives"]) > 3


def test_libretranslates_settings_need_no_key(client):
    settings = client.get("/libretranslate/frontend/settings").json()
    assert (settings["charLimit"], settings["keyRequired"]) == (200_000, True)
    assert settings["language"]["target"] == {"code": "en", "name": "English"}
    assert settings["filesTranslation"]
    assert ".docx" in settings["supportedFilesFormat"]
    assert "suggestions" in message(client.post("/libretranslate/suggest"), 403)
    assert client.get("/libretranslate/health").json() == {"status": "ok"}


def every_way(fields):
    repeated = httpx.QueryParams(fields).multi_items()
    yield {"json": fields}
    yield {"data": fields}
    yield {"files": [(name, (None, value)) for name, value in repeated]}
    yield {"params": fields}
    yield {"content": "&".join(map("=".join, repeated)).encode(), "headers": FORM}  # As curl -d.


def test_fields_may_come_in_every_way(client):
    texts = ["港 😀", "\r\n7\n"]
    for way in every_way(LIBRE | {"q": texts[0]}):
        assert client.post("/libretranslate/translate", **way).json()["translatedText"] == texts[0]
    fields = DEEPL | {"text": texts, "auth_key": KEY, "preserve_formatting": "1"}
    for way in every_way(fields):
        for method in ("POST", "GET"):
            reply = client.request(method, "/v2/translate", **way)
            assert [each["text"] for each in reply.json()["translations"]] == texts


def test_a_form_has_our_limits(client):
    for way in every_way(DEEPL | {"text": ["7"] * 1000, "auth_key": KEY}):
        assert len(client.post("/v2/translate", **way).json()["translations"]) == 1000
    wide = "\u3000" * 200_000
    assert client.post("/libretranslate/translate", data=LIBRE | {"q": wide}).json() == {
        "translatedText": wide
    }
    over = client.post("/v2/translate", data={"text": ["7"] * 1101}, headers=AUTH)
    assert "1,100" in message(over, 413)


def test_a_query_may_hold_a_long_text(url):
    text = "7" + "\u3000" * 100_000 + "."
    translator = LibreTranslator("de", "en", KEY, custom_url=f"{url}libretranslate/")
    assert translator.translate(text) == text


@given(st.lists(st.text(), min_size=1, max_size=3), st.integers(1, 1500))
def test_a_form_is_read_as_the_standard_library_reads_it(values, times):
    form = urlencode([(f"{n}{value}", value * times) for n, value in enumerate(values)])
    assert parse_urlencoded(form.encode(), 3) == dict(parse_qsl(form, keep_blank_values=True))


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"api_key": None}, 400, "the field api_key"),
        ({"api_key": f"{KEY}!"}, 403, "not valid"),
        ({"api_key": [KEY]}, 403, "not valid"),
        ({"q": ""}, 400, "q: "),
        ({"q": []}, 400, "q: "),
        ({"q": [7]}, 400, "q[0]: "),
        ({"q": " " * 200_001}, 400, "q: is over the limit of 200,000"),
        ({"q": " " * MAX_BODY_BYTES}, 413, "body: "),
        ({"source": None}, 400, "source: "),
        ({"target": "fr"}, 400, "de-en, en-de"),
        ({"source": "fr", "target": "fr"}, 400, "de-en, en-de"),
        ({"format": "xml"}, 400, "format: "),
        ({"formality": "more"}, 400, "formality: "),
    ],
    ids=range(13),
)
def test_libretranslates_refusals(client, fields, status, said):
    assert said in message(libre(client, **fields), status)


def test_deepls_routes_need_the_key_in_deepls_place(client):
    for path in ("v2/translate", "v2/languages", "v3/languages", "v2/usage", "v3/glossaries"):
        for header in ("", f"Bearer {KEY}", f"DeepL-Auth-Key {KEY}!"):
            assert "key" in message(client.get(path, headers={"Authorization": header}), 403)


@pytest.mark.parametrize("prefix", ["/libretranslate", "/mt/libretranslate", "/v2", "/mt/v2"])
def test_every_failure_has_the_protocols_shape(client, prefix):
    def post(content, kind):
        headers = AUTH | {"Content-Type": kind}
        return client.post(f"{prefix}/translate?{key}", content=content, headers=headers)

    key = f"api_key={KEY}" if "libre" in prefix else ""

    assert "no such route" in message(client.get(prefix), 404)
    assert "no such route" in message(client.post(f"{prefix}/rephrase"), 404)
    assert "POST" in message(client.put(f"{prefix}/translate"), 405)
    assert "JSON" in message(post("{", "application/json"), 400)
    assert "object" in message(post("[]", "application/json"), 400)
    assert "UTF-8" in message(post("q=caf%E9", FORM["Content-Type"]), 400)
    for kind in ("text/plain", FORM["Content-Type"]):
        assert "Content-Type: application/json" in message(post('{"q": "Hi"}', kind), 400)
    part = '--b\r\nContent-Disposition: form-data; name="q"\r\n\r\nHi'
    assert "closing" in message(post(part, "multipart/form-data; boundary=b"), 400)
    assert "multipart" in message(post(part, "multipart/form-data"), 400)
    assert "file" in message(
        client.post(f"{prefix}/translate?{key}", files={"q": b"Hi"}, headers=AUTH), 400
    )


@pytest.fixture
def in_process(tmp_path):
    """Return a service in this process, and a function that lets a client make one request."""
    service = Service(Settings(models=[str(toy.BUNDLE)], threads=1))
    service.scheduler.close()
    app = create_app(service, Documents(Spool(tmp_path, 2**20)))

    async def ask(request):
        transport = httpx.ASGITransport(app, raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            return await request(client)

    return service, lambda request: asyncio.run(ask(request))


def test_an_operators_tracer_is_shown_nothing_of_a_request(monkeypatch, in_process):
    provider = Mock(trace.TracerProvider)
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    _, ask = in_process
    assert ask(lambda client: client.get("/v2/usage?auth_key=hush")).is_success
    assert not provider.mock_calls


@pytest.mark.parametrize(("error", "status"), [(BusyError("busy"), 429), (KeyError("inner"), 500)])
def test_overload_and_faults_have_the_protocols_shape(monkeypatch, in_process, error, status):
    service, ask = in_process
    monkeypatch.setattr(service.scheduler, "submit", Mock(side_effect=error))
    for reply in map(ask, (libre, v2)):  # Without keys, any key passes.
        assert "inner" not in message(reply, status)
        assert ("Retry-After" in reply.headers) == (status == 429)

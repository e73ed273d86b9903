"""The file routes of all three protocols, on a real server with two workers."""

import base64
import io
import json
import zipfile

import deepl
import httpx
import pytest

from benchmarks.strain.inputs import docx
from model.files.base import MAX_BYTES
from tests import toy
from tests.app.api.test_protocols import message
from tests.app.api.test_routes import problem
from tests.commands import metric, server, until

KEY = "sesame"
BEARER, DEEPL = ({"Authorization": f"{scheme} {KEY}"} for scheme in ("Bearer", "DeepL-Auth-Key"))
ENGLISH, GERMAN = b"Red tree.\r\n\r\nOld dog sleeps.", "Baum rot.\r\n\r\nSchläft Hund alt.".encode()
APPROVED = "Small bird sleeps.", "Das Vöglein schläft."
LONG = "\n\n".join(source for source, _ in toy.pairs(25_000)).encode()


@pytest.fixture(scope="module")
def spool(tmp_path_factory):
    return tmp_path_factory.mktemp("spool")


@pytest.fixture(scope="module")
def started(spool, tmp_path_factory):
    memory = tmp_path_factory.mktemp("memory") / "memory.tsv"
    memory.write_text("en\tde\n{}\t{}\n".format(*APPROVED), encoding="utf-8")
    (glossary := memory.with_name("terms.tsv")).write_text("en\tde\nhouse\tVilla\n")
    flags = "--models", toy.BUNDLE, "--workers", 2, "--root-path", "/mt", "--memory", memory
    spooled = "--spool", spool, "--spool-megabytes", 2, "--stop-seconds", 0
    with server(
        *flags, *spooled, LUONG_API_KEY=f"{KEY},other", LUONG_GLOSSARY=str(glossary)
    ) as started:
        yield started


@pytest.fixture
def client(started):
    """A client that opens a connection for each request, and so meets the workers in turn."""
    limits = httpx.Limits(max_keepalive_connections=0)
    with httpx.Client(base_url=started.url, timeout=120, trust_env=False, limits=limits) as client:
        yield client


@pytest.fixture
def translator(started, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    translator = deepl.DeepLClient(KEY, server_url=f"{started.url}/mt/")
    translator.headers["Connection"] = "close"
    yield translator
    translator.close()


def ours(client, name="a.txt", data=ENGLISH, headers=BEARER, **fields):
    form = {"source": "en"} | fields
    return client.post("/translate/file", files={"file": (name, data)}, data=form, headers=headers)


def libre(client, name="a.txt", data=ENGLISH, headers=None, **fields):
    form = {"source": "en", "target": "de", "api_key": KEY} | fields
    path = "/libretranslate/translate_file"
    return client.post(path, files={"file": (name, data)}, data=form, headers=headers)


def upload(client, name="a.txt", data=ENGLISH, **fields):
    form = {"source_lang": "en", "target_lang": "de"} | fields
    return client.post("/v2/document", files={"file": (name, data)}, data=form, headers=DEEPL)


def test_the_reply_is_the_file_with_its_counts(client):
    reply = ours(client, formality="", beam_size="2")
    assert reply.content == GERMAN
    assert reply.headers["Content-Disposition"] == 'attachment; filename="a.de.txt"'
    assert reply.headers["Content-Type"] == "text/plain"
    assert (reply.headers["X-Target-Language"], reply.headers["X-Sentences"]) == ("de", "2")


def test_the_fields_of_translate_apply(client):
    assert b"Eiche" in ours(client, glossary='{"tree": "Eiche"}').content
    lines = ["Small cat sees red tree under old house and", "red bird sleeps."]
    apart = ours(client, data="\n".join(lines), join_lines="false").text
    assert apart.split("\n") == [ours(client, data=line).text for line in lines]
    assert ours(client, "a.yaml", format="text").content == GERMAN
    latin = ours(client, data="Old dog sleeps.".encode("latin-1"), encoding="latin-1")
    assert latin.content == "Schläft Hund alt.".encode("latin-1")


def test_the_served_memory_and_glossary_apply_in_every_protocol(client, translator):
    texts = [APPROVED[0], "Red house."]
    own = client.post("/translate", json={"text": texts, "source": "en"}, headers=BEARER).json()
    remembered, with_term = translations = [each["text"] for each in own["translations"]]
    assert (remembered, "Villa" in with_term) == (APPROVED[1], True)
    fields = {"q": texts, "source": "en", "target": "de", "api_key": KEY}
    assert (
        client.post("/libretranslate/translate", json=fields).json()["translatedText"]
        == translations
    )
    results = translator.translate_text(texts, source_lang="EN", target_lang="DE")
    assert [result.text for result in results] == translations
    assert ours(client, data="\n\n".join(texts)).text == "\n\n".join(translations)


def test_a_name_stays_a_name(client):
    reply = ours(client, '../C:\\x/Grüße"; <b>.txt')
    assert reply.headers["Content-Disposition"].startswith("attachment; filename*=utf-8''Gr%C3%BC")
    assert not {*'"<>/\\'} & {*reply.headers["Content-Disposition"]}
    assert "sandbox" in reply.headers["Content-Security-Policy"]


def test_the_stream_shows_progress_and_the_sentences_of_note_and_ends_with_the_same_file(client):
    data = APPROVED[0].encode() + b"\n\n" + LONG[:12_000]
    reply = ours(client, data=data, headers=BEARER | {"Accept": "application/x-ndjson"})
    events = [json.loads(line) for line in reply.iter_lines()]

    def of(kind):
        return [event for event in events if event["type"] == kind]

    done = [event["done"] for event in of("progress")]
    assert (done[0], done[-1]) == (0, events[0]["total"])
    assert len(done) > 2
    assert done == sorted(done)
    remembered = of("sentence")[0]
    assert (remembered["source_text"], remembered["text"]) == APPROVED
    assert (remembered["origin"], remembered["location"]) == ("memory", "line 1")
    assert events[-1].items() >= {"type": "done", "name": "a.de.txt", "target": "de"}.items()
    assert events[-1]["doubtful"] == sum(event["doubtful"] for event in of("sentence"))
    streamed = b"".join(base64.b64decode(event["base64"]) for event in of("data"))
    assert streamed == ours(client, data=data).content


def test_a_failure_in_the_stream_is_its_last_event(client):
    headers = BEARER | {"Accept": "application/x-ndjson"}
    reply = ours(
        client, "a.txt", b"tree " * 1900, headers, glossary=json.dumps({"tree": "x" * 200})
    )
    last = json.loads(reply.text.splitlines()[-1])
    assert (last["type"], last["status"], last["field"]) == ("error", 413, "glossary")


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ({"name": "a.pdf"}, 422, "file: is a PDF"),
        ({"name": "a.docx"}, 422, "a.docx"),
        ({"data": b"caf\xe9"}, 422, "UTF-8"),
        ({"encoding": "klingon"}, 422, "klingon"),
        ({"format": "pdf"}, 422, "format: must be one of"),
        ({"target": "fr"}, 422, "target: "),
        ({"glossary": "[]"}, 422, "glossary: "),
        ({"glossary": "{"}, 400, "glossary is not valid JSON"),
        ({"n_best": "2"}, 422, "n_best: unknown field"),
        ({"data": b"a" * 1_000_001}, 413, "1,000,000 characters"),
        ({"data": bytes(MAX_BYTES + 1)}, 413, f"{MAX_BYTES:,} bytes"),
    ],
    ids=range(11),
)
def test_a_refusal_names_the_cause(client, arguments, status, said):
    assert said in problem(ours(client, **arguments), status)["detail"]


def test_a_request_without_a_file_is_told_how_to_send_one(client):
    assert "curl -F" in problem(client.post("/translate/file", headers=BEARER), 415)["detail"]
    for parts in ({"target": (None, "de")}, {"document": ("a.txt", b"Hi")}):
        reply = client.post("/translate/file", files=parts, headers=BEARER)
        assert problem(reply, 422)["field"] == "file"


def test_models_lists_the_formats(client):
    listed = client.get("/models", headers=BEARER).json()
    assert ("docx" in listed["formats"], ".docx" in listed["suffixes"]) == (True, True)


def test_short_requests_pass_a_long_file_whose_work_stops_when_its_caller_leaves(client):
    def searched():
        return metric(client, "luong_batch_size_count")

    client.headers.update(BEARER)
    before, left = searched(), metric(client, "luong_requests_total", status="499")
    request = {"files": {"file": ("a.txt", LONG)}, "data": {"source": "en", "beam_size": "12"}}
    events = {"Accept": "application/x-ndjson"}
    with client.stream("POST", "/translate/file", headers=events, **request):
        until(lambda: searched() > before)
        for _ in range(2):  # One for each worker.
            assert client.post("/translate", json={"text": "Red tree."}).is_success
        assert [ours(client).content for _ in range(2)] == [GERMAN] * 2
    until(lambda: metric(client, "luong_requests_total", status="499") > left)
    assert searched() - before < 10_000


def test_deepl_translates_a_document_across_two_workers(translator, started, tmp_path, spool):
    (tmp_path / "in.txt").write_bytes(ENGLISH)
    before, logged = {*spool.iterdir()}, len(started.log)
    status = translator.translate_document_from_filepath(
        tmp_path / "in.txt", tmp_path / "out.TXT", source_lang="EN", target_lang="DE"
    )
    assert (tmp_path / "out.TXT").read_bytes() == GERMAN
    assert status.billed_characters == len(ENGLISH)
    until(lambda: "/result" in started.log[logged:])
    lines = [json.loads(line) for line in started.log[logged:].splitlines()]
    assert len({line["process"] for line in lines if "document" in line["route"]}) == 2
    assert {*spool.iterdir()} == before


def test_a_word_file_is_the_same_by_every_protocol(client, translator):
    word, fetched = docx(["Red tree.", "Old dog sleeps."], image_bytes=200_000), io.BytesIO()
    own = ours(client, "a.docx", word).content
    assert b"Hund" in zipfile.ZipFile(io.BytesIO(own)).read("word/document.xml")
    handle = translator.translate_document_upload(
        word, filename="a.docx", source_lang="EN", target_lang="DE"
    )
    translator.translate_document_wait_until_done(handle)
    translator.translate_document_download(handle, fetched, chunk_size=2**16)
    link = libre(client, "a.docx", word).json()["translatedFileUrl"]
    assert fetched.getvalue() == client.get(link).content == own


def test_a_deepl_document_is_its_owners_alone_and_is_fetched_once(client):
    def post(suffix="", headers=DEEPL, **fields):
        form = {"document_key": handle["document_key"]} | fields
        return client.post(
            f"/v2/document/{handle['document_id']}{suffix}", data=form, headers=headers
        )

    handle = upload(client, enable_document_minification="1").json()
    until(lambda: post().json()["status"] == "done")
    for suffix in ("", "/result"):
        assert message(post(suffix, document_key="0" * 64), 404) == "Document not found"
        assert message(post(suffix, {"Authorization": "DeepL-Auth-Key other"}), 404)
        assert message(post(suffix, {}), 403)
    assert post("/result").content == GERMAN
    until(lambda: post("/result").status_code == 404)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ({"name": "a.pdf"}, 400, "PDF"),
        ({"filename": "a.xlsx"}, 400, "spreadsheet"),
        ({"output_format": "pdf"}, 400, "output_format: "),
        ({"target_lang": "FR"}, 400, "target_lang: "),
        ({"glossary_id": "mine"}, 404, "glossary_id: "),
        ({"style_id": "mine"}, 400, "style_id: "),
        ({"data": bytes(3 * 2**20)}, 413, "spool"),
    ],
    ids=range(7),
)
def test_deepl_refuses_an_upload_and_keeps_nothing(client, spool, arguments, status, said):
    before = {*spool.iterdir()}
    assert said in message(upload(client, **arguments), status)
    assert {*spool.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "target", "said"), [("a.docx", "DE", "a.docx"), ("a.txt", "EN-GB", "are equal")]
)
def test_what_reading_a_document_shows_reaches_deepls_caller(translator, name, target, said):
    """It does so from the upload or, on a slow machine, from the status."""
    with pytest.raises(deepl.DeepLException, match=said):
        translator.translate_document(
            ENGLISH, io.BytesIO(), filename=name, source_lang="EN", target_lang=target
        )


def test_libretranslate_gives_an_absolute_url_that_needs_no_key(client, started):
    behind_tls = {"X-Forwarded-Proto": "https"}
    url = libre(client, "my notes.txt", headers=behind_tls, format="html").json()[
        "translatedFileUrl"
    ]
    assert url.startswith(
        f"{started.url.replace('http', 'https')}/mt/libretranslate/download_file/"
    )
    for _ in range(2):
        reply = client.get(url.replace("https", "http"))
        assert reply.content == GERMAN
        assert reply.headers["Content-Disposition"].endswith("my%20notes_de.txt")
    assert message(client.get(url.replace("https", "http").replace("notes", "other")), 404)
    assert url.rpartition("/")[2][:36] not in started.log


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"api_key": ""}, 400),
        ({"api_key": "x"}, 403),
        ({"source": ""}, 400),
        ({"name": "a.pdf"}, 400),
    ],
)
def test_libretranslates_refusals(client, arguments, status):
    assert message(libre(client, **arguments), status)


def test_a_long_deepl_document_outlives_its_upload_and_is_not_ready_meanwhile(client):
    """This is the last test, since the document keeps a worker busy until the server stops."""
    handle = upload(client, data=LONG).json()
    path, key = f"/v2/document/{handle.pop('document_id')}", {"json": handle, "headers": DEEPL}
    assert message(client.post(f"{path}/result", **key), 503)
    until(lambda: "seconds_remaining" in client.post(path, **key).json())
    assert client.post(path, **key).json()["status"] == "translating"

"""API keys and path prefixes, on a real server."""

import json
from contextlib import ExitStack

import httpx
import pytest

from tests import toy
from tests.commands import refusal, send, server, serving, until

TOY = ("--models", toy.BUNDLE)
BODY = {"text": "Red tree."}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def started():
    with server(*TOY, "--api-key", "first", "--api-key", "second", "--root-path", "mt/") as started:
        yield started


@pytest.fixture(scope="module")
def client(started):
    with started.client() as client:
        yield client


@pytest.mark.parametrize("prefix", ["", "/mt"])
def test_a_proxy_may_strip_the_prefix_or_leave_it(client, prefix):
    reply = client.post(f"{prefix}/translate", json=BODY, headers=bearer("first"))
    assert reply.json()["translations"][0]["text"] == "Baum rot."
    assert client.get(f"{prefix}/openapi.json").json()["servers"] == [{"url": "/mt"}]
    assert httpx.URL(client.get(f"{prefix}/ready/").headers["location"]).path == "/mt/ready"
    assert '<base href="/mt/"' in client.get(prefix or "/").text
    assert client.get(f"{prefix}/mtx/ready").status_code == 404


def test_the_prefix_may_be_the_name_of_a_route_and_variables_set_both():
    with serving(*TOY, LUONG_ROOT_PATH="/translate", LUONG_API_KEY="one, two") as client:
        for path in ("/translate", "/translate/translate"):
            assert client.post(path, json=BODY, headers=bearer("two")).status_code == 200
            assert client.post(path, json=BODY).status_code == 401
        assert client.get("/translate/ready").status_code == 200


def test_every_route_needs_a_key_but_those_for_probes(client):
    paths = client.get("/openapi.json").json()["paths"]
    for path, operations in paths.items():
        for method, operation in operations.items():
            open_to_all = path in ("/health", "/ready")
            assert client.request(method, path).status_code == (200 if open_to_all else 401)
            assert ("security" in operation) != open_to_all
    assert client.get("/docs").status_code == 200


@pytest.mark.parametrize("header", ["Bearer first", "bearer  second"])
def test_each_key_is_taken(client, header):
    assert client.get("/models", headers={"Authorization": header}).status_code == 200


@pytest.mark.parametrize(
    ("header", "detail"),
    [
        (b"", "Authorization: Bearer KEY"),
        (b"first", "Authorization: Bearer KEY"),
        (b"Basic first", "Authorization: Bearer KEY"),
        (b"Bearer firs", "not valid"),
        (b"Bearer first,second", "not valid"),
        (b"Bearer firs\xe4", "not valid"),
    ],
)
def test_any_other_is_refused_and_not_repeated(client, header, detail):
    reply = client.get("/models", headers={"Authorization": header})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert detail in reply.json()["detail"]
    assert "firs" not in reply.text


@pytest.mark.parametrize(
    ("path", "head", "status"),
    [
        ("/translate", "A: b", b"401"),
        ("/translate/file", "A: b", b"401"),
        ("/v2/usage", "Authorization: DeepL-Auth-Key wrong", b"403"),
        ("/v2/document?auth_key=wrong", "A: b", b"403"),
        ("/libretranslate/translate?api_key=wrong", "A: b", b"403"),
    ],
)
def test_a_stranger_is_refused_before_its_body_is_read(started, path, head, status):
    with send(started, f"{head}\r\nContent-Length: 4000000", path=path) as connection:
        assert connection.recv(12).endswith(status)


def test_where_the_key_may_be_in_the_body_a_strangers_body_is_not_parsed(client):
    def post(content, kind="application/json"):
        return client.post("/v2/usage", content=content, headers={"Content-Type": kind})

    lists = "[]," * 1_300_000
    assert post(f'{{"a": [{lists}').status_code == 403
    assert "JSON values" in post(f'{{"auth_key": "wrong", "a": [{lists}').json()["message"]
    assert post("a=%FF&auth_key=wrong", "application/x-www-form-urlencoded").status_code == 403


def test_strangers_who_stall_keep_out_no_caller_with_a_key(started, client):
    fields = {"q": "Red tree.", "source": "en", "target": "de", "api_key": "first"}
    large = json.dumps(fields).ljust(4_000_000)
    with ExitStack() as held:
        for _ in range(40):
            head, part = "Content-Length: 4194304", b" " * 4_000_000
            held.enter_context(send(started, head, part, path="/libretranslate/translate"))
        until(lambda: '"status": 429' in started.log)
        assert client.post("/translate", json=BODY, headers=bearer("first")).status_code == 200
        headers = {"Content-Type": "application/json"}
        assert client.post("/libretranslate/translate", content=large, headers=headers).is_success


def test_settings_that_cannot_work_are_refused_without_showing_a_key():
    assert "--api-key" in refusal("serve", "--api-key", "")
    message = refusal("serve", LUONG_API_KEY="sesame,open sesame")
    assert "LUONG_API_KEY" in message
    assert "sesame" not in message
    assert "such as /mt" in refusal("serve", "--root-path", "https://example.org/mt")


def test_the_log_has_neither_keys_nor_text():
    with server(*TOY, "--api-key", "sesame") as started:
        with httpx.Client(base_url=started.url, trust_env=False) as client:
            for key, status in (("sesame", 200), ("sesame2", 401)):
                reply = client.post("/translate", json=BODY, headers=bearer(key))
                assert reply.status_code == status
        log = started.log
    assert "sesame" not in log
    assert "Red tree" not in log

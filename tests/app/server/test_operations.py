"""One real worker under overload, and what it logs. Tests wait for states, not times."""

import json
import select
from contextlib import ExitStack, suppress

import pytest

from tests.commands import connect, metric, refusal, send, server, until

JSON = {"Content-Type": "application/json"}
LONG = {
    "text": "The old dog sleeps under a small tree in the garden today. " * 3000,
    "source": "en",
}


@pytest.fixture(scope="module")
def shipped():
    with server("--cors-origin", "https://Example.org/") as started:
        yield started


def test_a_short_request_overtakes_a_long_one_whose_work_stops_when_its_caller_leaves(shipped):
    body = json.dumps(LONG).encode()
    with shipped.client() as client:
        before = metric(client, "luong_batch_size_count")
        with send(shipped, f"Content-Length: {len(body)}", body):
            until(lambda: metric(client, "luong_batch_size_count") > before)
            assert client.post("/translate", json={"text": "Good morning."}).status_code == 200
            assert metric(client, "luong_queue_requests") == 1
        until(lambda: metric(client, "luong_requests_total", status="499"))
        assert client.post("/translate", json={"text": "Good morning."}).status_code == 200
        assert metric(client, "luong_queue_seconds") == 0
        assert metric(client, "luong_batch_size_count") - before < 1500


def test_a_body_that_is_too_large_is_refused_before_it_ends(shipped):
    with send(shipped, "Content-Length: 5000000") as declared:
        assert declared.recv(12) == b"HTTP/1.1 413"
    chunk = b"100000\r\n" + b" " * 2**20 + b"\r\n"
    with send(shipped, "Transfer-Encoding: chunked", 4 * chunk + b"1\r\n \r\n") as chunked:
        assert chunked.recv(12) == b"HTTP/1.1 413"


def test_unfinished_bodies_cannot_fill_the_memory_and_give_way_once_they_stall(shipped):
    large = json.dumps({"text": "Hello."}).ljust(4_000_000)
    with ExitStack() as held, shipped.client() as client:
        for _ in range(40):
            held.enter_context(send(shipped, "Content-Length: 4000000", b" " * 3_900_000))
        until(lambda: metric(client, "luong_requests_total", status="429"))
        assert client.post("/translate", json={"text": "Hello."}).status_code == 200
        until(lambda: client.post("/translate", content=large, headers=JSON).status_code == 200)


def test_unfinished_heads_cannot_fill_the_memory_either(shipped):
    with ExitStack() as held, shipped.client() as client:
        connections = [held.enter_context(connect(shipped)) for _ in range(24)]
        for connection in connections:
            with suppress(ConnectionError):
                connection.sendall(b"GET /health?" + b"a" * 1_000_000)
        until(lambda: len(select.select(connections, [], [], 0)[0]) >= 8)  # They were cut off.
        assert client.get("/health").status_code == 200


def test_a_query_may_be_long_but_not_the_headers(shipped):
    with connect(shipped) as connection:
        connection.sendall(b"GET /health?" + b"a&" * 400_000 + b" HTTP/1.1\r\nHost: x\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 200"
    with connect(shipped) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\n" + b"a: b\r\n" * 11_000)
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_redirect_keeps_the_query(shipped):
    with shipped.client() as client:
        assert client.get("/alignment.svg/?text=7").headers["location"].endswith(".svg?text=7")


def test_the_log_is_json_with_request_ids_and_without_what_users_send(shipped):
    secret = {"Authorization": "Bearer hush"}
    with shipped.client() as client:
        client.post("/translate", json={"text": "hush"}, headers=secret | {"X-Request-ID": "ab-1"})
        client.get("/alignment.svg", params={"text": "hush", "beam_size": "hush"})
        made_up = client.get("/hush", headers={"X-Request-ID": '"hush'}).headers["X-Request-ID"]
        assert "hush" not in client.get("/metrics").text + shipped.log
    lines = {line.get("request_id"): line for line in map(json.loads, shipped.log.splitlines())}
    assert (lines["ab-1"]["route"], lines["ab-1"]["status"]) == ("/translate", 200)
    assert lines[made_up]["status"] == 404


def test_only_the_origins_named_may_call_from_a_page(shipped):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    with shipped.client() as client:
        for origin, status in (("https://example.org", 200), ("https://example.com", 400)):
            reply = client.options("/translate", headers=asking | {"Origin": origin})
            assert reply.status_code == status
        refused = client.post("/translate", json={}, headers={"Origin": "https://example.org"})
        assert refused.headers["Access-Control-Allow-Origin"] == "https://example.org"
    assert "such as https://example.org" in refusal("serve", "--cors-origin", "example.org/page")

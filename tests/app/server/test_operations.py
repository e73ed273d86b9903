"""A real server under what production does to it. Tests wait for states, and time nothing."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests import toy
from tests.commands import environment, refusal, server, serving

LONG = {
    "text": "The old dog sleeps under a small tree in the garden today. " * 3000,
    "source": "en",
}


def connect(started):
    return httpx.Client(base_url=started.url, timeout=120, trust_env=False)


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def send(started, head, body=b""):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(started.url).port), timeout=60)
    lines = (
        f"POST /translate HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n{head}\r\n\r\n"
    )
    connection.sendall(lines.encode() + body)
    return connection


@pytest.fixture(scope="module")
def shipped():
    with server("--cors-origin", "https://Example.org/") as started:
        yield started


def test_a_short_request_overtakes_a_long_one_whose_work_stops_when_its_caller_leaves(shipped):
    body = json.dumps(LONG).encode()
    with connect(shipped) as client:
        before = metric(client, "luong_batch_size_sum")
        with send(shipped, f"Content-Length: {len(body)}", body):
            until(lambda: metric(client, "luong_batch_size_sum") > before)
            assert client.post("/translate", json={"text": "Good morning."}).status_code == 200
            assert metric(client, "luong_queue_requests") == 1
        until(lambda: metric(client, "luong_requests_total", status="499"))
        assert client.post("/translate", json={"text": "Good morning."}).status_code == 200
        assert metric(client, "luong_queue_seconds") == 0
        assert metric(client, "luong_batch_size_sum") - before < 1500


def test_a_body_that_is_too_large_is_refused_before_it_ends(shipped):
    with send(shipped, "Content-Length: 5000000") as declared:
        assert declared.recv(12) == b"HTTP/1.1 413"
    chunk = b"100000\r\n" + b" " * 2**20 + b"\r\n"
    with send(shipped, "Transfer-Encoding: chunked", 4 * chunk + b"1\r\n \r\n") as chunked:
        assert chunked.recv(12) == b"HTTP/1.1 413"


def test_unfinished_bodies_cannot_fill_the_memory(shipped):
    held = [send(shipped, "Content-Length: 4000000", b" " * 3_900_000) for _ in range(9)]
    with connect(shipped) as client:
        until(lambda: metric(client, "luong_requests_total", status="429"))
        for connection in held:
            connection.close()
        until(lambda: client.post("/translate", json={"text": "Hello."}).status_code == 200)


def test_the_log_is_json_with_request_ids_and_without_what_users_send(shipped):
    secret = {"Authorization": "Bearer hush"}
    with connect(shipped) as client:
        client.post("/translate", json={"text": "hush"}, headers=secret | {"X-Request-ID": "ab-1"})
        client.get("/alignment.svg", params={"text": "hush", "beam_size": "hush"})
        made_up = client.get("/hush", headers={"X-Request-ID": '"hush'}).headers["X-Request-ID"]
        assert "hush" not in client.get("/metrics").text + shipped.log
    lines = {line.get("request_id"): line for line in map(json.loads, shipped.log.splitlines())}
    assert (lines["ab-1"]["route"], lines["ab-1"]["status"]) == ("/translate", 200)
    assert lines[made_up]["status"] == 404


def test_a_fault_is_logged_by_its_place_and_not_by_its_message():
    script = (
        "import logging, app.logs; app.logs.log_as_json()\n"
        "try: int('hu' + 'sh')\nexcept ValueError: logging.exception('failed')"
    )
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
    assert b"hush" not in log
    assert (json.loads(log)["error"], len(json.loads(log)["stack"])) == ("ValueError", 1)


def test_only_the_origins_named_may_call_from_a_page(shipped):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    with connect(shipped) as client:
        for origin, status in (("https://example.org", 200), ("https://example.com", 400)):
            reply = client.options("/translate", headers=asking | {"Origin": origin})
            assert reply.status_code == status
        refused = client.post("/translate", json={}, headers={"Origin": "https://example.org"})
        assert refused.headers["Access-Control-Allow-Origin"] == "https://example.org"
    assert "such as https://example.org" in refusal("serve", "--cors-origin", "example.org/page")


@pytest.mark.parametrize("workers", [1, 2])
def test_on_sigterm_readiness_drops_and_accepted_requests_finish(workers):
    flags = "--models", "en-de", "--workers", workers, "--drain-seconds", 1
    with server(*flags) as started, connect(started) as client, ThreadPoolExecutor() as pool:
        reply = pool.submit(client.post, "/translate", json={"text": LONG["text"][:59_000]})
        until(lambda: metric(client, "luong_queue_requests"))
        started.process.terminate()
        until(lambda: client.get("/ready").status_code == 503)
        assert reply.result().json()["translations"][0]["text"].count(".") == 1000
        assert started.process.wait(60) == 0


def test_workers_take_turns_add_up_their_metrics_and_are_replaced():
    def translate():
        with connect(started) as client:
            assert client.post("/translate", json={"text": "Old dog."}).status_code == 200

    def busy():
        lines = map(json.loads, started.log.splitlines())
        return [line["process"] for line in lines if line.get("route") == "/translate"]

    with server("--models", toy.BUNDLE, "--workers", 2) as started:
        for _ in range(4):
            translate()
        until(lambda: len(busy()) == 4)
        first, second = busy()[:2]
        assert sorted(busy()) == sorted([first, second] * 2) != [first] * 4
        os.kill(first, signal.SIGKILL)
        until(lambda: "starting another" in started.log)
        with connect(started) as client:
            assert metric(client, "luong_requests_total", route="/translate") == 4
            assert metric(client, "luong_pieces_total", side="source") == 4 * 4
        until(lambda: translate() or len(set(busy())) == 3)
        children = psutil.Process(started.process.pid).children()
        started.process.kill()
        assert not psutil.wait_procs(children, 60)[1]


def test_a_worker_that_cannot_start_says_why_once(tmp_path):
    assert refusal("serve", "--workers", 2, "--models", tmp_path).count("no bundle in") == 1


def test_workers_follow_the_cores_that_are_allowed():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        "import app.settings as s; print(s.Settings().workers)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=environment()) == b"1\n"


def test_schemathesis_finds_no_server_error(tmp_path):
    with serving("--models", toy.BUNDLE) as client:
        command = [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                "--checks",
                "not_a_server_error",
            ),
            *("--seed", "1", "--max-examples", "40", str(client.base_url.join("/openapi.json"))),
        ]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout
        assert metric(client, "luong_requests_total", route="/translate", status="200")

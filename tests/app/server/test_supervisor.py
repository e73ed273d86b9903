"""Start, stop and replace the workers of a real server. Tests wait for states, not times."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests import toy
from tests.commands import connect, metric, refusal, send, server, until


@pytest.mark.parametrize("workers", [1, 2])
def test_on_sigterm_readiness_drops_and_accepted_requests_finish(workers):
    text = "The old dog sleeps under a small tree in the garden today. " * 1000
    flags = "--models", "en-de", "--workers", workers, "--drain-seconds", 1, "--stop-seconds", 600
    with server(*flags) as started, started.client() as client, ThreadPoolExecutor() as pool:
        reply = pool.submit(client.post, "/translate", json={"text": text})
        until(lambda: metric(client, "luong_queue_requests"))
        started.process.terminate()
        until(lambda: client.get("/ready").status_code == 503)
        assert reply.result().json()["translations"][0]["text"].count(".") == 1000
        assert started.process.wait(60) == 0


def test_workers_take_turns_add_up_their_metrics_and_are_replaced():
    def translate():
        with started.client() as client:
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
        with started.client() as client:
            assert metric(client, "luong_requests_total", route="/translate") == 4
            assert metric(client, "luong_pieces_total", side="source") == 4 * 4
        until(lambda: translate() or len(set(busy())) == 3)
        children = psutil.Process(started.process.pid).children()
        started.process.kill()
        assert not psutil.wait_procs(children, 60)[1]


def test_a_worker_that_cannot_start_says_why_once(tmp_path):
    assert refusal("serve", "--workers", 2, "--models", tmp_path).count("no bundle in") == 1


def logged(started, message):
    """Return the process of each line of the log that begins with `message`."""
    lines = map(json.loads, started.log.splitlines())
    return [line["process"] for line in lines if line["message"].startswith(message)]


def test_a_replacement_is_tried_again_and_then_one_version_answers(tmp_path):
    def models():
        names = set()
        for _ in range(4):
            with started.client() as client:
                names.add(client.get("/models").json()["models"][0]["name"])
        return names

    manifest = shutil.copytree(toy.BUNDLE, tmp_path / "toy") / "manifest.json"
    whole = manifest.read_text()
    with server("--models", tmp_path, "--workers", 2) as started:
        first, second = logged(started, "loading")
        manifest.write_text(whole[:100])
        os.kill(first, signal.SIGKILL)
        until(lambda: logged(started, "a worker cannot start"))
        assert models() == {"toy"}
        manifest.write_text(whole.replace('"toy"', '"newer"'))
        until(lambda: logged(started, "the models or the memories have changed"))
        assert models() == {"newer"}
        until(lambda: len(logged(started, "loading newer")) == 2)
        assert not psutil.pid_exists(second)


def test_the_service_ends_with_the_reason_when_no_worker_is_left(tmp_path):
    bundle = shutil.copytree(toy.BUNDLE, tmp_path / "toy")
    with server("--models", tmp_path, "--workers", 2) as started:
        shutil.rmtree(bundle)
        for worker in logged(started, "loading"):
            os.kill(worker, signal.SIGKILL)
        assert started.process.wait(60) == 1
        assert "no bundle in" in started.log.splitlines()[-1]


def test_clients_that_stall_or_do_not_read_cannot_hold_up_the_stop():
    unread = json.dumps({"text": [", " * 50] * 1000, "source": "en", "alignment": True}).encode()
    flags = "--models", toy.BUNDLE, "--stop-seconds", 3600
    with server(*flags) as started, started.client() as client, ExitStack() as stalled:
        stalled.enter_context(send(started, "Content-Length: 100", b"{"))
        stalled.enter_context(connect(started)).sendall(b"POST /transl")
        deaf = stalled.enter_context(send(started, f"Content-Length: {len(unread)}", unread))
        assert deaf.recv(12) == b"HTTP/1.1 200"
        assert not metric(client, "luong_requests_total", route="/translate")
        started.process.terminate()
        assert started.process.wait(50) == 0  # Before the time for a body to arrive is up.


def test_work_that_outlasts_the_deadline_is_cut_off():
    body = json.dumps({"text": "Old dog sees small cat. " * 4000, "beam_size": 12, "n_best": 12})
    with server("--models", toy.BUNDLE, "--stop-seconds", 0) as started, started.client() as client:
        with send(started, f"Content-Length: {len(body)}", body.encode()):
            until(lambda: metric(client, "luong_queue_requests"))
            started.process.terminate()
            assert started.process.wait(60) == 0
        assert '"route": "/translate", "status": 499' in started.log

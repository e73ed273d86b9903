"""Start, stop and replace the workers of a real server. Tests wait for states, not times."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests import toy
from tests.commands import metric, refusal, server, until


@pytest.mark.parametrize("workers", [1, 2])
def test_on_sigterm_readiness_drops_and_accepted_requests_finish(workers):
    text = "The old dog sleeps under a small tree in the garden today. " * 1000
    flags = "--models", "en-de", "--workers", workers, "--drain-seconds", 1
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


def test_a_replacement_that_cannot_start_ends_the_service_with_its_reason(tmp_path):
    bundle = shutil.copytree(toy.BUNDLE, tmp_path / "toy")
    with server("--models", tmp_path, "--workers", 2) as started:
        children = psutil.Process(started.process.pid).children()
        shutil.rmtree(bundle)
        os.kill(json.loads(started.log.splitlines()[0])["process"], signal.SIGKILL)
        assert started.process.wait(60) == 1
        assert started.log.count("no bundle in") == 1
        assert not psutil.wait_procs(children, 60)[1]

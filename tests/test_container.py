"""Run a built image as the docs say. These need Linux, a container engine and `--image`."""

import json
import shlex
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.prose import SENTENCES

CONFINED = ["--rm", "--read-only", "--cap-drop", "ALL", "--memory", "384m", "--memory-swap", "384m"]


@pytest.fixture
def image(request):
    return request.config.getoption("--image") or pytest.skip("only with --image")


@pytest.fixture
def run(request):
    return [*shlex.split(request.config.getoption("--engine")), *CONFINED]


def test_it_translates_with_no_network(run, image):
    command = [*run, "-i", "--network", "none", image, "translate", "--target", "de", "--json"]
    reply = json.loads(subprocess.check_output(command, input=b"The government has 12 problems."))
    assert {"Regierung", "12"} <= set(reply["text"].split())


def test_it_is_not_root_and_has_no_torch(run, image):
    script = "import os, importlib.util; print(os.getuid(), importlib.util.find_spec('torch'))"
    command = [*run, "--network", "none", "--entrypoint", "python3", image, "-c", script]
    assert subprocess.check_output(command).split() == [b"10001", b"None"]


def post_patiently(client, body):
    """Post again for as long as the worker's memory is taken by other requests."""
    while (reply := client.post("/translate", json=body)).status_code == 429:
        assert "no memory to spare" in reply.text
        time.sleep(int(reply.headers["Retry-After"]))
    return reply


def test_it_serves_the_largest_requests_within_its_memory_and_has_a_spool(run, image):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prose = " ".join(SENTENCES) + "\n"
    requests = [
        {"text": (prose * 300)[:200_000], "target": "de", "alignment": True, "n_best": 4},
        {"text": (prose * 20)[:10_000], "target": "de", "attention": True, "beam_size": 12},
        {"text": ["Guten Morgen."] * 1000, "target": "en", "alignment": True, "beam_size": 1},
    ]
    command = [*run, "--network", "host", "--env", f"LUONG_PORT={port}", image]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any(f"listening on http://0.0.0.0:{port}" in line for line in server.stderr)
            with (
                httpx.Client(
                    base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False
                ) as client,
                ThreadPoolExecutor() as pool,
            ):
                replies = pool.map(lambda body: post_patiently(client, body), requests)
                assert [reply.status_code for reply in replies] == [200] * 3
                form = {
                    "data": {"source": "en", "target": "de"},
                    "files": {"file": ("a.txt", prose)},
                }
                spooled = client.post("/libretranslate/translate_file", **form).json()
                assert "help@example.org" in client.get(spooled["translatedFileUrl"]).text
                assert client.get("/ready").status_code == 200
        finally:
            server.terminate()

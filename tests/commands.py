"""Run the real `luong` command in a process of its own."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

LUONG = str(Path(sys.executable).with_name("luong"))


def environment(**variables):
    """Return an environment like a user's: no `LUONG_*` settings, and telemetry not yet off.

    Bytecode is cached, or each of hundreds of commands would compile the project anew.
    """
    ours = ("LUONG_", "ORT_", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"OMP_NUM_THREADS": "1"} | variables


def luong(*arguments, stdin=b"", **variables):
    command = [LUONG, *map(str, arguments)]
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        env=environment(**variables),
        check=False,
        timeout=300,
    )


def refusal(*arguments, **options):
    """Run a command that must fail without a traceback, and return its message."""
    result = luong(*arguments, **options)
    assert result.returncode in (1, 2), result.stderr
    assert b"Traceback" not in result.stderr
    return result.stderr.decode()


class Server:
    """A `luong serve` process that has begun to listen."""

    def __init__(self, process, log_file):
        self.process, self._log_file = process, log_file
        while not (listening := re.search(r"listening on (\S+)", self.log)):
            assert process.poll() is None, f"the server did not start:\n{self.log}"
            time.sleep(0.02)
        self.url = listening[1]

    @property
    def log(self):
        return Path(self._log_file.name).read_text()

    def client(self):
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False)


@contextmanager
def server(*arguments, **variables):
    """Run `luong serve` on a free port, by default with one worker. Fail if it logs a stack."""
    command = [LUONG, "serve", "--port", "0", *map(str, arguments)]
    env = environment(**{"LUONG_WORKERS": "1"} | variables)
    with (
        tempfile.NamedTemporaryFile() as log_file,
        subprocess.Popen(command, stderr=log_file, env=env) as process,
    ):
        try:
            yield (started := Server(process, log_file))
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()  # Or one that hangs would hang the tests too.
        assert not re.search(r'Traceback|"stack":', started.log), started.log


@contextmanager
def serving(*arguments, **variables):
    """Run `luong serve` as `server` does, and yield an HTTP client of it."""
    with server(*arguments, **variables) as started, started.client() as client:
        yield client


def connect(started):
    """Open a bare connection to a server, for a client that does not behave."""
    return socket.create_connection(("127.0.0.1", httpx.URL(started.url).port), timeout=60)


def send(started, head, body=b"", path="/translate"):
    """Send a POST of JSON with these headers and this much of a body, and read nothing."""
    connection = connect(started)
    lines = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n{head}\r\n\r\n"
    connection.sendall(lines.encode() + body)
    return connection


def metric(client, name, **labels):
    """Return the sum of a metric's samples that have these labels."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def until(condition):
    """Wait for a condition, for two minutes at most."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)

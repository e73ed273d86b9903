"""Compare our supervisor with uvicorn's own workers: how evenly two workers share the load.

    python -m benchmarks.workers [--model en-de] [--starts 3] [--trials 3] [--requests 48]

Both run the same application with the same options. In a trial, some clients start together and
each sends its next request as soon as it has an answer. The service's log tells which worker
answered. A connection stays with its worker, so a worker that has all of them leaves the other
core idle. Requests a second mean something only with two idle cores.
"""

import argparse
import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean
from typing import NamedTuple, cast
from uuid import uuid4

from starlette.types import ASGIApp

WORKERS = 2
COMMANDS = {
    "supervisor": ["-m", "app.cli", "serve"],
    "uvicorn": ["-c", "import benchmarks.workers as w; w.serve_with_uvicorn()"],
}
BODY = json.dumps({"text": "The council will vote on the new budget next week.", "source": "en"})
TIMEOUT_SECONDS = 120


class Load(NamedTuple):
    clients: int
    keep_alive: bool

    def __str__(self) -> str:
        connections = "long-lived connections" if self.keep_alive else "a connection a request"
        return f"{self.clients} clients, {connections}"


LOADS = Load(2, True), Load(4, True), Load(8, True), Load(8, False)


class Trial(NamedTuple):
    connection_share: float
    """The largest share that one worker had, from 1 / WORKERS to 1."""
    request_share: float
    requests_per_second: float


def serve_with_uvicorn() -> None:
    """Serve as `luong serve` does, but with uvicorn's workers on a shared socket."""
    import uvicorn
    from uvicorn.supervisors import Multiprocess

    from app.logs import log_as_json
    from app.server.scratch import scratch_folder
    from app.server.supervisor import listen, share_metrics
    from app.server.worker import UVICORN_OPTIONS
    from app.settings import Settings

    log_as_json()
    factory = "benchmarks.workers:load_application"
    config = uvicorn.Config(factory, factory=True, workers=WORKERS, **UVICORN_OPTIONS)
    with scratch_folder() as scratch, listen(Settings()) as listener:
        share_metrics(scratch)
        os.environ["LUONG_SPOOL"] = str(scratch / "spool")
        Multiprocess(config, [listener]).run()


def load_application() -> ASGIApp:
    """Load the application in one of uvicorn's workers."""
    from app.logs import log_as_json
    from app.server.worker import load_server
    from app.settings import Settings

    log_as_json()
    application = cast(ASGIApp, load_server(Settings(), Path(os.environ["LUONG_SPOOL"])).config.app)
    logging.getLogger("app").info("worker ready")
    return application


@dataclass(frozen=True)
class Running:
    """A service on the loopback interface."""

    port: int
    log: Path

    def trial(self, load: Load, requests: int) -> Trial:
        prefix = uuid4().hex
        began = time.perf_counter()
        with ThreadPoolExecutor(load.clients) as pool:
            numbers = iter(range(requests))  # Shared, so a faster client sends more.
            clients = [
                pool.submit(self._send, f"{prefix}.{client}", numbers, load.keep_alive)
                for client in range(load.clients)
            ]
            for client in clients:
                client.result()
        seconds = time.perf_counter() - began
        answers = self._answers(prefix, requests)
        return Trial(
            connection_share=_largest_share(dict(answers).values()),
            request_share=_largest_share(worker for _, worker in answers),
            requests_per_second=requests / seconds,
        )

    def _send(self, client: str, numbers: Iterator[int], keep_alive: bool) -> None:
        """Send a request for each number, with the name of its connection as the request id."""
        with closing(HTTPConnection("127.0.0.1", self.port, TIMEOUT_SECONDS)) as connection:
            for number in numbers:
                name = client if keep_alive else f"{client}.{number}"
                headers = {"Content-Type": "application/json", "X-Request-ID": name}
                connection.request("POST", "/translate", BODY.encode(), headers)
                reply = connection.getresponse()
                body = reply.read()
                assert reply.status == 200, body
                if not keep_alive:
                    connection.close()  # The next request opens another.

    def _answers(self, prefix: str, count: int) -> list[tuple[str, int]]:
        """Return the connection and the worker of each request of a trial, once all are logged."""
        for _ in _polling():
            lines = re.findall(rf"^(.*{prefix}.*)\n", self.log.read_text(), re.MULTILINE)
            if len(lines) == count:
                break
        return [(line["request_id"], line["process"]) for line in map(json.loads, lines)]


def _largest_share(workers: Iterable[int]) -> float:
    counts = Counter(workers)
    return max(counts.values()) / counts.total()


def _polling() -> Iterator[None]:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.02)
    raise TimeoutError("the service did not log what was expected")


@contextmanager
def running(server: str, model: str) -> Iterator[Running]:
    """Start one of `COMMANDS` on a free port, and wait until all its workers are ready."""
    settings = {"HOST": "127.0.0.1", "PORT": "0", "WORKERS": str(WORKERS), "MODELS": model}
    environment = os.environ | {f"LUONG_{name}": value for name, value in settings.items()}
    command = [sys.executable, *COMMANDS[server]]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stderr=log, env=environment) as process,
    ):
        try:
            for _ in _polling():
                logged = Path(log.name).read_text()
                assert process.poll() is None, logged
                # The supervisor listens only when its workers are ready; uvicorn listens at once.
                ready = server == "supervisor" or logged.count("worker ready") == WORKERS
                if ready and (port := re.search(r"listening on \S+:(\d+)", logged)):
                    yield Running(int(port[1]), Path(log.name))
                    return
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="en-de", help="one that reads English")
    parser.add_argument("--starts", type=int, default=3, help="of each server")
    parser.add_argument("--trials", type=int, default=3, help="of each load, after each start")
    parser.add_argument("--requests", type=int, default=48, help="in a trial")
    arguments = parser.parse_args()

    results: dict[tuple[Load, str], list[Trial]] = defaultdict(list)
    for _ in range(arguments.starts):
        for server in COMMANDS:
            with running(server, arguments.model) as service:
                service.trial(LOADS[-1], arguments.requests)  # To warm up.
                for load in LOADS * arguments.trials:
                    results[load, server].append(service.trial(load, arguments.requests))

    print(
        "| Load | Server | Busier worker's connections | Its requests "
        "| Trials with a worker idle | Requests a second |\n|---|---|--:|--:|--:|--:|"
    )
    for (load, server), trials in sorted(results.items()):
        connections, requests, rate = map(mean, zip(*trials, strict=True))
        idle = sum(trial.request_share == 1 for trial in trials)
        print(
            f"| {load} | {server} | {connections:.0%} | {requests:.0%} "
            f"| {idle} of {len(trials)} | {rate:.0f} |"
        )


if __name__ == "__main__":
    main()

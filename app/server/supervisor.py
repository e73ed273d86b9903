"""Run `luong serve`: one worker alone, or several under a supervisor.

The supervisor accepts every connection and passes it to the next worker, round robin. uvicorn's
own workers all accept from one socket instead, and then one of them often gets most of a few
long-lived connections, such as a proxy's. `benchmarks/workers.py` compares the two.
"""

import logging
import multiprocessing
import os
import signal
import socket
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from prometheus_client import multiprocess

from app.logs import log_as_json
from app.metrics import FOLDER_VARIABLE
from app.server.channel import report_failure, send_connection, wait_until_ready
from app.settings import Settings
from model.errors import LuongError, SetupError

_SHARED_MEMORY = Path("/dev/shm")
"""A container can write here even if its file system is read-only."""
_BACKLOG = 2048
"""Bounds the connections that wait to be accepted. It is uvicorn's default."""

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT. The port opens only when every worker can translate."""
    log_as_json()
    if settings.workers == 1:
        from app.server.worker import load_server  # A supervisor does without the web stack.

        load_server(settings).run([listen(settings)])
    else:
        with shared_metrics():
            Supervisor(settings).run()


def listen(settings: Settings) -> socket.socket:
    """Open the service's port, and log its URL."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    address = settings.host, settings.port
    try:
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {settings.host} port {settings.port}: {error.strerror}; "
            "choose another with --host or --port"
        ) from error
    # Each connection inherits this. Without it, a reply's body waits 40 ms for its header's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
    port = listener.getsockname()[1]
    concurrency = f"workers: {settings.workers}, threads: {settings.threads}"
    log.info("listening on http://%s:%d (%s)", host, port, concurrency)
    return listener


@contextmanager
def shared_metrics() -> Iterator[None]:
    """Give the workers that start inside the block a temporary folder for their metrics."""
    parent = _SHARED_MEMORY if _SHARED_MEMORY.is_dir() else None
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        os.environ[FOLDER_VARIABLE] = folder
        yield


def _run_worker(settings: Settings, channel: socket.socket) -> None:
    """Load the models and serve, as the main function of a worker process."""
    from app.server.worker import load_server

    log_as_json()
    with channel:
        try:
            server = load_server(settings, channel)
        except (LuongError, OSError) as error:
            report_failure(channel, error)
        else:
            server.run()


class _Worker:
    """A newly started worker process, and the supervisor's end of the channel to it."""

    def __init__(self, settings: Settings) -> None:
        self.channel, workers_end = socket.socketpair()
        spawn = multiprocessing.get_context("spawn")
        self.process = spawn.Process(target=_run_worker, args=(settings, workers_end), daemon=True)
        with workers_end:
            self.process.start()


class Supervisor:
    """Starts the workers, passes connections to them in turn, and replaces any that dies.

    If a worker cannot start, whether at first or as a replacement, its error ends the service.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._starting = [_Worker(settings) for _ in range(settings.workers)]
        self._ready: deque[_Worker] = deque()
        self._stopping = False

    def run(self) -> None:
        """Supervise until a signal has stopped every worker."""
        while self._starting:
            self._mark_ready(self._starting[0])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        with listen(self._settings) as listener:
            while self._ready or self._starting:
                handlers = self._handlers(listener)
                for readable in wait(handlers):
                    handlers[readable]()

    def _handlers(self, listener: socket.socket) -> dict[Any, Callable[[], None]]:
        """Map each thing to wait for (a death, a start-up report, a connection) to its handler."""
        handlers: dict[Any, Callable[[], None]] = {}
        for worker in self._ready:
            handlers[worker.process.sentinel] = partial(self._reap, worker)
        for worker in self._starting:
            handlers[worker.channel] = partial(self._mark_ready, worker)
        if self._ready:  # Otherwise connections wait in the backlog.
            handlers[listener] = partial(self._dispatch, listener)
        return handlers

    def _mark_ready(self, worker: _Worker) -> None:
        """Wait for a worker's report, and add it to the rotation."""
        wait_until_ready(worker.channel)
        self._starting.remove(worker)
        self._ready.append(worker)
        if self._stopping:
            worker.process.terminate()

    def _dispatch(self, listener: socket.socket) -> None:
        """Accept one connection, and pass it to the next worker that will take it."""
        with suppress(ConnectionError), listener.accept()[0] as connection:
            for _ in range(len(self._ready)):
                self._ready.rotate()
                with suppress(OSError):  # This worker is stopping, or has died.
                    send_connection(self._ready[0].channel, connection)
                    return

    def _reap(self, worker: _Worker) -> None:
        """Clean up after a worker that has ended, and replace it unless the service is stopping."""
        self._ready.remove(worker)
        worker.process.join()
        worker.channel.close()
        multiprocess.mark_process_dead(worker.process.pid)
        if not self._stopping:
            log.error("a worker ended with status %s; starting another", worker.process.exitcode)
            self._starting.append(_Worker(self._settings))

    def _stop(self, *_: object) -> None:
        """Tell the workers to drain. Connections are still dispatched while they do."""
        self._stopping = True
        for worker in self._ready:
            worker.process.terminate()

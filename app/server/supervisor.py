"""Run `luong serve`: one worker alone, or several under a supervisor.

The supervisor accepts every connection and passes it to the next worker, round robin. uvicorn's
own workers all accept from one socket instead, and then one of them often gets most of a few
long-lived connections, such as a proxy's. `benchmarks/workers.py` compares the two.
"""

import logging
import multiprocessing
import os
import sched
import signal
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Literal

from prometheus_client import multiprocess

from app.logs import log_as_json
from app.metrics import FOLDER_VARIABLE
from app.server.channel import dismiss, report_failure, send_connection, wait_until_ready
from app.server.scratch import scratch_folder
from app.settings import Settings
from model.errors import LuongError, SetupError

_FIRST_RETRY_SECONDS, _MAX_RETRY_SECONDS = 1.0, 30.0
"""The wait before a replacement that failed is tried again. It doubles each time."""
_EXIT_SECONDS = 3
"""How long after its deadline a worker that has not exited is killed. Set by judgement."""
_BACKLOG = 2048
"""Bounds the connections that wait to be accepted. It is uvicorn's default."""

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT. The port opens only when every worker can translate."""
    log_as_json()
    with scratch_folder() as scratch:
        spool = settings.spool or scratch / "spool"
        if settings.workers > 1:
            share_metrics(scratch)
            Supervisor(settings, spool).run()
            return
        from app.server.worker import load_server  # A supervisor does without the web stack.

        server = load_server(settings, spool)
        server.run([listen(settings)])
    if server.force_exit:
        os._exit(0)  # Python would wait for threads whose work nobody wants any more.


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


def share_metrics(scratch: Path) -> None:
    """Give the workers that start from now on a folder for their metrics."""
    (folder := scratch / "metrics").mkdir()
    os.environ[FOLDER_VARIABLE] = str(folder)


def _run_worker(settings: Settings, spool: Path, channel: socket.socket) -> None:
    """Load the models and serve, as the main function of a worker process."""
    from app.server.worker import load_server

    log_as_json()
    with channel:
        try:
            server = load_server(settings, spool, channel)
        except (LuongError, OSError) as error:
            report_failure(channel, error)
        else:
            server.run()


class _Worker:
    """A newly started worker process, and the supervisor's end of the channel to it."""

    def __init__(self, settings: Settings, spool: Path) -> None:
        self.channel, workers_end = socket.socketpair()
        spawn, arguments = multiprocessing.get_context("spawn"), (settings, spool, workers_end)
        self.process = spawn.Process(target=_run_worker, args=arguments, daemon=True)
        self.state: Literal["starting", "ready", "dismissed", "failed"] = "starting"
        with workers_end:
            self.process.start()


class Supervisor:
    """Starts the workers, passes connections to them in turn, and replaces any that ends.

    If one of the first workers cannot start, its error ends the service. If a replacement cannot,
    it is tried again, for as long as another worker is left.
    """

    def __init__(self, settings: Settings, spool: Path) -> None:
        self._settings, self._spool = settings, spool
        self._workers = deque(_Worker(settings, spool) for _ in range(settings.workers))
        self._version: str | None = None
        """What the ready workers have loaded."""
        self._retries = sched.scheduler()
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._stopping = False

    def run(self) -> None:
        """Supervise until a signal has stopped every worker."""
        for worker in self._workers:
            self._mark_ready(worker, wait_until_ready(worker.channel))
        signal.signal(signal.SIGALRM, self._kill)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        with listen(self._settings) as listener:
            while self._workers or not self._stopping:
                timeout = self._retries.run(blocking=False)
                handlers = self._handlers(listener)
                for readable in wait(handlers, timeout):
                    handlers[readable]()

    def _in_state(self, *states: str) -> list[_Worker]:
        return [worker for worker in self._workers if worker.state in states]

    def _handlers(self, listener: socket.socket) -> dict[Any, Callable[[], None]]:
        """Map each thing to wait for (a death, a start-up report, a connection) to its handler."""
        handlers: dict[Any, Callable[[], None]] = {}
        for worker in self._workers:
            if worker.state == "starting":
                handlers[worker.channel] = partial(self._read_report, worker)
            else:
                handlers[worker.process.sentinel] = partial(self._reap, worker)
        if self._in_state("ready"):  # Otherwise connections wait in the backlog.
            handlers[listener] = partial(self._dispatch, listener)
        return handlers

    def _read_report(self, worker: _Worker) -> None:
        """Add a replacement to the rotation, or note that it has failed."""
        try:
            self._mark_ready(worker, wait_until_ready(worker.channel))
        except SetupError as error:
            worker.state = "failed"
            if self._stopping:
                return
            if not self._in_state("starting", "ready", "dismissed"):
                raise
            log.error("a worker cannot start, and will be tried again: %s", error)

    def _mark_ready(self, worker: _Worker, version: str) -> None:
        """Add a worker to the rotation. If it has loaded other files, the others give way to it."""
        if version != self._version and (outdated := self._in_state("ready")):
            log.warning("the models or the memories have changed; replacing the other workers")
            for other in outdated:
                other.state = "dismissed"
                dismiss(other.channel)
        worker.state, self._version, self._retry_seconds = "ready", version, _FIRST_RETRY_SECONDS
        if self._stopping:
            worker.process.terminate()

    def _dispatch(self, listener: socket.socket) -> None:
        """Accept one connection, and pass it to the next worker that will take it."""
        with suppress(ConnectionError), listener.accept()[0] as connection:
            for _ in range(len(self._workers)):
                self._workers.rotate()
                if self._workers[0].state == "ready":
                    with suppress(OSError):  # This worker is stopping, or has died.
                        send_connection(self._workers[0].channel, connection)
                        return

    def _reap(self, worker: _Worker) -> None:
        """Clean up after a worker that has ended, and have it replaced."""
        self._workers.remove(worker)
        worker.process.join()
        worker.channel.close()
        multiprocess.mark_process_dead(worker.process.pid)
        delay = 0.0
        if worker.state == "failed":
            delay = self._retry_seconds
            self._retry_seconds = min(2 * delay, _MAX_RETRY_SECONDS)
        elif worker.state == "ready" and not self._stopping:
            log.error("a worker ended with status %s; starting another", worker.process.exitcode)
        self._retries.enter(delay, 0, self._replace)

    def _replace(self) -> None:
        if not self._stopping:
            self._workers.append(_Worker(self._settings, self._spool))

    def _stop(self, *_: object) -> None:
        """Tell the workers to drain. Connections are still dispatched while they do."""
        if not self._stopping:
            seconds = self._settings.drain_seconds + self._settings.stop_seconds + _EXIT_SECONDS
            signal.setitimer(signal.ITIMER_REAL, seconds)
        self._stopping = True
        for worker in self._in_state("starting", "ready"):
            worker.process.terminate()

    def _kill(self, *_: object) -> None:
        """End the workers that have missed their deadline."""
        for worker in self._workers:
            worker.process.kill()

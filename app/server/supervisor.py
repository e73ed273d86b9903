"""`luong serve`: one process, or several behind one that deals connections to them in turn.

Left to accept from a shared socket, one worker often takes most of a few long-lived connections.
"""

import logging
import multiprocessing
import os
import signal
import socket
import tempfile
from collections import deque
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from prometheus_client import multiprocess

from app.logs import log_as_json
from app.metrics import FOLDER_VARIABLE
from app.settings import Settings
from model.errors import LuongError, SetupError

_IN_MEMORY = Path("/dev/shm")
"""A container may write here even if its files are read-only."""

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    log_as_json()
    if settings.workers == 1:
        from app.server.worker import load_server

        load_server(settings).run([_listen(settings)])
        return
    with tempfile.TemporaryDirectory(dir=_IN_MEMORY if _IN_MEMORY.is_dir() else None) as folder:
        os.environ[FOLDER_VARIABLE] = folder
        _Dealer(settings).run()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {settings.host} port {settings.port}: {error.strerror}; "
            "choose another with --host or --port"
        ) from error
    # Inherited by each connection. Without it, a reply's body waits 40 ms for its header's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
    hands = f"workers: {settings.workers}, threads: {settings.threads}"
    log.info("listening on http://%s:%d (%s)", host, listener.getsockname()[1], hands)
    return listener


def _work(settings: Settings, dealer: socket.socket) -> None:
    """Answers the dealer with one line: empty when it is ready, or else what went wrong."""
    from app.server.worker import load_server

    log_as_json()
    with dealer:
        try:
            server = load_server(settings, dealer)
        except (LuongError, OSError) as error:
            dealer.sendall(str(error).encode(errors="replace"))
        else:
            server.run([])


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self.channel, theirs = socket.socketpair()
        spawn = multiprocessing.get_context("spawn")
        self.process = spawn.Process(target=_work, args=(settings, theirs), daemon=True)
        with theirs:
            self.process.start()

    def await_ready(self) -> None:
        if (answer := self.channel.recv(2**16)) != b"\n":
            raise SetupError(answer.decode(errors="replace") or "a worker died while it started")


class _Dealer:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._stopping = settings, False
        self._starting = [_Worker(settings) for _ in range(settings.workers)]
        self._ready: deque[_Worker] = deque()

    def run(self) -> None:
        while self._starting:
            self._enlist(self._starting[0])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._stop)
        with _listen(self._settings) as listener:
            while self._ready or self._starting:
                ends = {worker.process.sentinel: worker for worker in self._ready}
                starts = {worker.channel: worker for worker in self._starting}
                for event in wait([*ends, *starts, *([listener] if self._ready else [])]):
                    if isinstance(event, int):
                        self._bury(ends[event])
                    elif event is listener:
                        self._deal(listener)
                    elif isinstance(event, socket.socket):
                        self._enlist(starts[event])

    def _enlist(self, worker: _Worker) -> None:
        worker.await_ready()
        self._starting.remove(worker)
        self._ready.append(worker)
        if self._stopping:
            worker.process.terminate()

    def _deal(self, listener: socket.socket) -> None:
        with suppress(ConnectionError), listener.accept()[0] as connection:
            for _ in range(len(self._ready)):
                self._ready.rotate()
                with suppress(OSError):  # That one is leaving, or has died.
                    socket.send_fds(self._ready[0].channel, [b"c"], [connection.fileno()])
                    return

    def _bury(self, worker: _Worker) -> None:
        self._ready.remove(worker)
        worker.process.join()
        worker.channel.close()
        multiprocess.mark_process_dead(worker.process.pid)
        if not self._stopping:
            log.error("a worker ended with status %s; starting another", worker.process.exitcode)
            self._starting.append(_Worker(self._settings))

    def _stop(self, *_: object) -> None:
        self._stopping = True
        for worker in self._ready:
            worker.process.terminate()

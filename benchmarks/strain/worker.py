"""Start one real worker, on this machine or in a container, and watch it from outside."""

import ctypes
import json
import math
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from pathlib import Path

import psutil

from benchmarks.strain.inputs import KEY, Request, translate

_TIMEOUT_SECONDS = 900
_PROBE_SECONDS = 0.05
_SETTLING_SECONDS = 0.15
NO_REPLY = 0
"""The status of a request whose connection was cut."""


@dataclass
class Watch:
    """What was seen of a worker during a block."""

    peak_mib: float = 0
    grown_mib: float = 0
    """The peak, over what the worker had before."""
    reserved_mib: float = 0
    """The most that one request reserved, by the worker's log."""
    cpu_seconds: float = 0
    health_seconds: float = 0
    """The longest wait for `/health`."""
    health_cpu_seconds: float = 0
    """The most CPU time that the worker used during one such wait. Other programs add none."""


@dataclass(frozen=True)
class Worker:
    port: int
    process: psutil.Process
    log: Path

    def send(self, request: Request, share: float = 1) -> socket.socket:
        """Send a request's head and a share of its body, and read nothing."""
        connection = socket.create_connection(("127.0.0.1", self.port), _TIMEOUT_SECONDS)
        scheme = "DeepL-Auth-Key" if request.path.startswith("/v2/document") else "Bearer"
        key = f"Authorization: {scheme} {request.key}\r\n" if request.key else ""
        head = (
            f"POST {request.path} HTTP/1.1\r\nHost: here\r\nContent-Type: {request.content_type}"
            f"\r\n{key}Content-Length: {len(request.body)}\r\n\r\n"
        )
        with suppress(ConnectionError):
            connection.sendall(head.encode())
            connection.sendall(memoryview(request.body)[: int(share * len(request.body))])
        return connection

    def ask(self, request: Request) -> int:
        """Send a request, read the whole reply, and return its status."""
        with self.send(request) as connection:
            return read_status(connection)

    @contextmanager
    def watched(self) -> Iterator[Watch]:
        """Yield a `Watch`, which is complete after the block."""
        self._wait_until_idle()
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")  # It resets the peak.
        before, began, logged = self._peak_mib(), self._cpu_seconds(), self.log.stat().st_size
        watch, done = Watch(), threading.Event()
        with ThreadPoolExecutor(1) as pool:
            probing = pool.submit(self._probe, watch, done)
            try:
                yield watch
            finally:
                done.set()
            probing.result()
        watch.cpu_seconds, watch.peak_mib = self._cpu_seconds() - began, self._peak_mib()
        watch.grown_mib = watch.peak_mib - before
        time.sleep(_PROBE_SECONDS)  # A request is logged after its reply.
        lines = map(json.loads, self.log.read_bytes()[logged:].splitlines())
        watch.reserved_mib = max((line.get("reserved_mib", 0) for line in lines), default=0)

    def _probe(self, watch: Watch, done: threading.Event) -> None:
        """Ask for `/health` again and again, each time on a new connection, as probes do."""
        while not done.wait(_PROBE_SECONDS):
            began, cpu_began = time.perf_counter(), self._cpu_seconds()
            with closing(HTTPConnection("127.0.0.1", self.port, _TIMEOUT_SECONDS)) as connection:
                connection.request("GET", "/health")
                assert connection.getresponse().status == 200
            watch.health_seconds = max(watch.health_seconds, time.perf_counter() - began)
            watch.health_cpu_seconds = max(
                watch.health_cpu_seconds, self._cpu_seconds() - cpu_began
            )

    def _cpu_seconds(self) -> float:
        """Read the process's own clock, which is exact. `cpu_times` counts in ticks of 10 ms."""
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise OSError(error, "the worker has no clock")
        return time.clock_gettime(clock.value)

    def _wait_until_idle(self) -> None:
        """Wait until the worker has dropped the work of callers who left, and tidied its heap."""
        before = -math.inf
        while (now := self._cpu_seconds()) - before > _SETTLING_SECONDS / 10:
            before = now
            time.sleep(_SETTLING_SECONDS)

    def _peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def read_status(connection: socket.socket) -> int:
    try:
        with HTTPResponse(connection) as reply:
            reply.begin()
            while reply.read(2**20):
                pass
            return reply.status
    except (OSError, HTTPException):
        return NO_REPLY


@contextmanager
def running(luong: Sequence[str]) -> Iterator[Worker]:
    """Run `serve` with the shipped models and a key. `luong` is the command, or its container."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["serve", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command = [*luong, *flags, "--api-key", KEY]
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while "listening on" not in (logged := Path(log.name).read_text()):
                assert process.poll() is None, logged
                time.sleep(0.05)
            # A container's process is no child of ours, and has another id in its own log.
            [found] = (
                each
                for each in psutil.process_iter(["cmdline"])
                if (arguments := each.info["cmdline"])
                and "python" in Path(arguments[0]).name
                and arguments[-len(flags) - 2 : -2] == flags
            )
            worker = Worker(port, found, Path(log.name))
            assert worker.ask(translate("Good morning.", alignment=True)) == 200
            yield worker
        except (OSError, psutil.Error) as error:
            with suppress(subprocess.TimeoutExpired):
                raise SystemExit(f"the worker died, with status {process.wait(5)}") from error
            raise
        finally:
            process.terminate()

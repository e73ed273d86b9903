"""Run a real `luong serve` on cores of its own, and call it with as little overhead as possible."""

import asyncio
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Reply(NamedTuple):
    status: int
    seconds: float
    body: bytes


@dataclass(frozen=True)
class Served:
    port: int
    process: psutil.Process
    ready_after: float

    @property
    def megabytes(self) -> float:
        """The resident memory of the first process."""
        return self.process.memory_info().rss / 1e6

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    async def ask(self, requests: Iterable[dict[str, Any] | None]) -> list[Reply]:
        """Send requests one after another, on one connection. None asks for `/health`."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        replies = []
        with closing(writer):
            for fields in requests:
                body = json.dumps(fields).encode() if fields else b""
                head = (
                    f"{'POST /translate' if fields else 'GET /health'} HTTP/1.1\r\nHost: here\r\n"
                    f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                )
                began = time.perf_counter()
                writer.write(head.encode() + body)
                answer = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(answer.split(b"content-length:")[1].split()[0]))
                replies.append(Reply(int(answer[9:12]), time.perf_counter() - began, body))
        return replies

    def run(
        self, requests: Sequence[dict[str, Any]], clients: int = 1
    ) -> tuple[float, list[Reply]]:
        """Return the total seconds and the replies. Each client sends as soon as it is answered."""

        async def together() -> list[list[Reply]]:
            waiting = iter(requests)
            return await asyncio.gather(*(self.ask(waiting) for _ in range(clients)))

        began = time.perf_counter()
        replies = [reply for own in asyncio.run(together()) for reply in own]
        refused = [reply for reply in replies if reply.status != 200]
        assert not refused, refused[0]
        return time.perf_counter() - began, replies


@contextmanager
def serving(cores: Sequence[int], models: Sequence[str]) -> Iterator[Served]:
    """Start the service with a worker for each of `cores`, and stop it after the block."""
    command = [
        *("taskset", "-c", ",".join(map(str, cores)), str(Path(sys.executable).with_name("luong"))),
        *("serve", "--port", "0", "--workers", str(len(cores)), "--models", *models),
    ]
    began = time.perf_counter()
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stderr=log) as process:
        try:
            while not (port := re.search(r"listening on \S+:(\d+)", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.01)
            asyncio.run(Served(int(port[1]), psutil.Process(), 0).ask([None]))
            yield Served(int(port[1]), psutil.Process(process.pid), time.perf_counter() - began)
        finally:
            process.terminate()

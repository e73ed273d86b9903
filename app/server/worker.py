"""One process that serves: on a socket of its own, or on the connections that it is dealt."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from types import FrameType

import uvicorn

from app.api.application import create_app
from app.engine.service import Service
from app.http.body import MAX_HEAD_BYTES
from app.settings import Settings
from model.system.malloc import ARENA_MAX, set_malloc

_TEXT_THREADS = 3
"""For reading and writing long texts. They share the interpreter's lock, so more gain nothing."""

log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, service: Service, dealer: socket.socket | None = None) -> None:
        config = uvicorn.Config(
            create_app(service),
            http="h11",  # httptools has no limit on headers, and takes no long URL.
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,  # A URL may hold a user's text.
            timeout_keep_alive=75,  # Longer than a proxy's, so that it is never we who close first.
            h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        )
        super().__init__(config)
        self._service, self._dealer = service, dealer
        self._leaving: asyncio.Task[None] | None = None
        self._arriving: set[asyncio.Task[object]] = set()

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        gc.freeze()  # The models' tables are not worth searching for garbage again and again.
        # Search gives the lock up at every step, and would wait 5 ms each time for a long text.
        sys.setswitchinterval(2e-4)
        try:
            super().run(sockets)
        finally:
            self._service.scheduler.close()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(_TEXT_THREADS))
        await super().startup(sockets)
        if self._dealer:
            loop.add_reader(self._dealer, self._take, self._dealer)
            self._dealer.send(b"\n")

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._service.draining and sig == signal.SIGINT:
            self.should_exit = self.force_exit = True
        self._service.draining = True

    async def on_tick(self, counter: int) -> bool:
        if self._service.draining and not self._leaving:
            self._leaving = asyncio.create_task(self._leave())
        return await super().on_tick(counter)

    async def _leave(self) -> None:
        """Serve on, unready, until the balancer has had time to notice and the work is done."""
        accepted = [*self.server_state.tasks]
        log.info("stopping, with %d requests under way", len(accepted))
        wait = asyncio.create_task(asyncio.sleep(self._service.settings.drain_seconds))
        await asyncio.wait([wait, *accepted])
        for server in self.servers:
            server.close()
        if self._dealer:
            self._dealer.shutdown(socket.SHUT_RD)
        await asyncio.sleep(0.1)  # For the requests of connections that have only just come.
        self.should_exit = True

    def _take(self, dealer: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        message, descriptors, *_ = socket.recv_fds(dealer, 1, 1)
        if not message:
            loop.remove_reader(dealer)
            self._service.draining = True
        for descriptor in descriptors:
            task = loop.create_task(
                loop.connect_accepted_socket(self._protocol, socket.socket(fileno=descriptor))
            )
            self._arriving.add(task)
            task.add_done_callback(self._arriving.discard)

    def _protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(self.config, self.server_state, {})  # type: ignore[call-arg]


def load_server(settings: Settings, dealer: socket.socket | None = None) -> Server:
    # Otherwise each thread has a heap of its own, and each keeps the most that it ever held.
    set_malloc(ARENA_MAX, 1)
    return Server(Service(settings), dealer)

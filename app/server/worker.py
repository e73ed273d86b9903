"""A worker: a uvicorn server with its own models, which drains before it stops.

These classes override methods that uvicorn does not document. `tests/app/server` exercises each of
them, so run it when uvicorn's pin in `constraints.txt` changes.
"""

import asyncio
import logging
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from types import FrameType
from typing import Any

import uvicorn

from app.api.application import create_app
from app.engine.service import Service
from app.http.body import MAX_HEAD_BYTES
from app.server.channel import receive_connection, refuse_connections, report_ready
from app.server.tuning import tuned_for_serving
from app.settings import Settings

UVICORN_OPTIONS: dict[str, Any] = {
    "http": "h11",  # httptools has no limit on headers, and refuses long URLs.
    "h11_max_incomplete_event_size": MAX_HEAD_BYTES,
    "ws": "none",
    "lifespan": "off",
    "log_config": None,
    "log_level": "warning",
    "access_log": False,  # A URL may hold a user's text.
    "timeout_keep_alive": 75,  # Longer than nginx's 60 s, so that the proxy always closes first.
}
_TEXT_THREADS = 3
"""Bounds how many long texts are read or written at once. They share the GIL, so more would not
be faster."""
_LAST_REQUEST_SECONDS = 0.1
"""Bounds how long a stopping worker waits for a request on a connection that has just opened."""

log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    """Serves one `Service`. On SIGTERM or SIGINT it drains, and on a second SIGINT it exits."""

    def __init__(self, service: Service) -> None:
        super().__init__(uvicorn.Config(create_app(service), **UVICORN_OPTIONS))
        self._service = service
        self._drain_task: asyncio.Task[None] | None = None

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            super().run(sockets)
        finally:
            self._service.scheduler.close()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_TEXT_THREADS))
        await super().startup(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._service.draining and sig == signal.SIGINT:
            self.should_exit = self.force_exit = True
        self._service.draining = True

    async def on_tick(self, counter: int) -> bool:
        if self._service.draining and not self._drain_task:
            self._drain_task = asyncio.create_task(self._drain())
        return await super().on_tick(counter)

    async def _drain(self) -> None:
        """Serve on until `drain_seconds` have passed and the requests under way are done.

        Meanwhile `/ready` answers 503, which gives a load balancer time to send callers elsewhere.
        """
        under_way = [*self.server_state.tasks]
        log.info("stopping, with %d requests under way", len(under_way))
        delay = asyncio.create_task(asyncio.sleep(self._service.settings.drain_seconds))
        await asyncio.wait([delay, *under_way])
        self._stop_accepting()
        await asyncio.sleep(_LAST_REQUEST_SECONDS)
        self.should_exit = True

    def _stop_accepting(self) -> None:
        for server in self.servers:
            server.close()


class SupervisedServer(Server):
    """A server that listens on no port, and gets its connections from the supervisor."""

    def __init__(self, service: Service, channel: socket.socket) -> None:
        super().__init__(service)
        self._channel = channel
        self._adoptions: set[asyncio.Task[object]] = set()  # The loop holds tasks only weakly.

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        asyncio.get_running_loop().add_reader(self._channel, self._adopt_connection)
        report_ready(self._channel)

    def _stop_accepting(self) -> None:
        refuse_connections(self._channel)

    def _adopt_connection(self) -> None:
        """Serve the next connection on the channel, or start to drain if the channel has closed."""
        loop = asyncio.get_running_loop()
        try:
            connection = receive_connection(self._channel)
        except EOFError:
            loop.remove_reader(self._channel)
            self._service.draining = True
            return
        if connection:
            task = loop.create_task(loop.connect_accepted_socket(self._make_protocol, connection))
            self._adoptions.add(task)
            task.add_done_callback(self._adoptions.discard)

    def _make_protocol(self) -> asyncio.Protocol:
        return self.config.http_protocol_class(self.config, self.server_state, {})  # type: ignore[call-arg]


def load_server(settings: Settings, channel: socket.socket | None = None) -> Server:
    """Load the models and return their server, which is supervised if it is given a channel."""
    with tuned_for_serving():
        service = Service(settings)
        return SupervisedServer(service, channel) if channel else Server(service)

"""A worker: a uvicorn server with its own models, which drains before it stops.

These classes override methods that uvicorn does not document. `tests/app/server` exercises each of
them, so run it when uvicorn's pin in `constraints.txt` changes.
"""

import asyncio
import logging
import signal
import socket
import time
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import uvicorn

from app.api.application import create_app
from app.budget import MIB, Budget
from app.engine.documents import Documents
from app.engine.service import Service
from app.server.channel import receive_connection, refuse_connections, report_ready
from app.server.connection import CONNECTIONS_BYTES, MAX_HEAD_BYTES, Connection
from app.server.event_loop import new_event_loop
from app.server.heap import Heap
from app.server.tuning import tuned_for_serving
from app.settings import Settings
from app.spool import Spool

UVICORN_OPTIONS: dict[str, Any] = {
    "http": "h11",  # httptools has no limit on headers, and refuses long URLs.
    "h11_max_incomplete_event_size": MAX_HEAD_BYTES,
    "ws": "none",
    "lifespan": "off",
    "log_config": None,
    "log_level": "warning",
    "access_log": False,  # A URL may hold a user's text.
    "timeout_keep_alive": 75,  # Longer than nginx's 60 s, so that the proxy always closes first.
    # The scheme only shapes the URLs that a caller is given back, so any proxy may name it.
    "forwarded_allow_ips": "*",
}
_WATCH_SECONDS = 0.25
_STALL_SECONDS, _STALL_SECONDS_WHEN_STOPPING = 70, 5
"""How long a client may neither send nor read. The first is over the time for a body to arrive,
which has a reply of its own. The second is within the ten seconds that `docker stop` waits."""
_WIND_DOWN_SECONDS = 1.5
"""How long the requests that were cut off at the deadline have to end."""
_LAST_REQUEST_SECONDS = 0.1
"""Bounds how long a stopping worker waits for a request on a connection that has just opened."""

log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    """Serves one `Service`. On SIGTERM or SIGINT it drains, and on a second SIGINT it exits."""

    def __init__(self, service: Service, documents: Documents) -> None:
        super().__init__(uvicorn.Config(create_app(service, documents), **UVICORN_OPTIONS))
        self._service, self._documents = service, documents
        self._connections_budget = Budget(CONNECTIONS_BYTES)
        self._heap = Heap()
        service.budget.on_change = self._heap.follow
        self._chores: list[asyncio.Task[None]] = []
        self._deadline: float | None = None
        """When whatever is still under way is cut off. It is set once draining has begun."""

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        fullness = self._service.fullness
        loop_factory = partial(new_event_loop, lambda: fullness.is_overloaded)
        try:
            with asyncio.Runner(loop_factory=loop_factory) as runner:
                runner.run(self.serve(sockets))
        finally:
            self._service.scheduler.close()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self.config.http_protocol_class = self._make_connection  # type: ignore[assignment]
        self._chores += map(asyncio.create_task, (self._watch(), self._documents.keep_swept()))
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        while self._documents.detached and not self.force_exit:
            await asyncio.sleep(_WATCH_SECONDS)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._service.draining and sig == signal.SIGINT:
            self.should_exit = self.force_exit = True
        self._service.draining = True

    async def on_tick(self, counter: int) -> bool:
        if self._service.draining:
            self._begin_draining()
        self._heap.tidy()
        return await super().on_tick(counter)

    def _begin_draining(self) -> None:
        if self._deadline is None:
            settings, self._service.draining = self._service.settings, True
            self._deadline = time.monotonic() + settings.drain_seconds + settings.stop_seconds
            self._chores.append(asyncio.create_task(self._drain()))

    def _make_connection(self, **_: object) -> Connection:
        return Connection(self._connections_budget, self.config, self.server_state, {})

    async def _watch(self) -> None:
        """Cut off stalled clients, and after the deadline everyone."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            overdue = time.monotonic() - self._deadline if self._deadline else 0
            is_late = overdue > 0
            patience = _STALL_SECONDS_WHEN_STOPPING if self._service.draining else _STALL_SECONDS
            for connection in [*self.server_state.connections]:
                assert isinstance(connection, Connection)
                if is_late:
                    connection.transport.abort()
                else:
                    connection.watch(patience)
            for job in self._documents.detached if is_late else ():
                if not job.cancelling():
                    job.cancel()
            if overdue > _WIND_DOWN_SECONDS:  # A thread is still at work, as on a huge file.
                self.should_exit = self.force_exit = True

    async def _drain(self) -> None:
        """Serve on until `drain_seconds` have passed and the work under way is done.

        Meanwhile `/ready` answers 503, which gives a load balancer time to send callers elsewhere.
        """
        under_way = [*self.server_state.tasks, *self._documents.detached]
        log.info("stopping, with %d requests under way", len(under_way))
        delay = asyncio.create_task(asyncio.sleep(self._service.settings.drain_seconds))
        await asyncio.wait([delay, *under_way])
        self._stop_accepting()
        asyncio.get_running_loop().call_later(_LAST_REQUEST_SECONDS, self._exit)

    def _exit(self) -> None:
        """Have uvicorn close the idle connections, finish the requests that it has, and return."""
        self.should_exit = True

    def _stop_accepting(self) -> None:
        for server in self.servers:
            server.close()


class SupervisedServer(Server):
    """A server that listens on no port, and gets its connections from the supervisor."""

    def __init__(self, service: Service, documents: Documents, channel: socket.socket) -> None:
        super().__init__(service, documents)
        self._channel = channel
        self._adoptions: set[asyncio.Task[object]] = set()  # The loop holds tasks only weakly.

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        asyncio.get_running_loop().add_reader(self._channel, self._adopt_connection)
        report_ready(self._channel, self._service.version)

    def _stop_accepting(self) -> None:
        refuse_connections(self._channel)

    def _adopt_connection(self) -> None:
        """Serve the next connection on the channel, or stop if no more will come.

        Stopping then closes the idle connections at once, so that their clients turn to the workers
        that go on.
        """
        loop = asyncio.get_running_loop()
        try:
            connection = receive_connection(self._channel)
        except EOFError:
            loop.remove_reader(self._channel)
            self._begin_draining()
            loop.call_later(_LAST_REQUEST_SECONDS, self._exit)
            return
        if connection:
            task = loop.create_task(loop.connect_accepted_socket(self._make_connection, connection))
            self._adoptions.add(task)
            task.add_done_callback(self._adoptions.discard)


def load_server(settings: Settings, spool: Path, channel: socket.socket | None = None) -> Server:
    """Load the models and return their server, which is supervised if it is given a channel."""
    with tuned_for_serving():
        documents = Documents(Spool(spool, settings.spool_megabytes * MIB))
        service = Service(settings)
        if channel:
            return SupervisedServer(service, documents, channel)
        return Server(service, documents)

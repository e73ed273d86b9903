"""What every request goes through: an id, a log line, metrics, and an end if its caller leaves."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Callable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import metrics
from app.logs import request_id
from model.errors import BusyError

MAX_HELD_BYTES = 32 * 2**20
"""Of all bodies together, since a body has to be read before its work can be weighed."""
CALLER_LEFT = 499
"""As nginx logs it."""
_ID = re.compile(rb"[\w.:-]{1,128}")
_UNLOGGED = "/health", "/ready", "/metrics"

log = logging.getLogger(__name__)


class Exchanges:
    def __init__(self, app: ASGIApp, closing: Callable[[], bool]) -> None:
        """While `closing`, each reply ends its connection, so that callers go elsewhere."""
        self.app, self.closing, self.held = app, closing, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        exchange, began = _Exchange(self, scope, receive, send), time.perf_counter()
        request_id.set(exchange.id.decode())
        try:
            await exchange.run()
        finally:
            # The route's pattern, for the path itself is the caller's text.
            route = getattr(scope.get("route"), "path", "other")
            seconds, status = time.perf_counter() - began, exchange.status
            metrics.REQUESTS.labels(route, status).inc()
            metrics.LATENCY.labels(route).observe(seconds)
            if route not in _UNLOGGED:
                fields = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
                log.info("request", extra={"fields": fields})


class _Exchange:
    def __init__(self, every: Exchanges, scope: Scope, receive: Receive, send: Send) -> None:
        self._every, self._scope, self._receive, self._send = every, scope, receive, send
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        self.id: bytes = given if _ID.fullmatch(given) else secrets.token_hex(8).encode()
        self.status = CALLER_LEFT
        self._task, self._bytes = asyncio.current_task(), 0
        self._watch: asyncio.Task[None] | None = None

    async def run(self) -> None:
        try:
            await self._every.app(self._scope, self._read, self._write)
        except asyncio.CancelledError:
            if not (self._watch and self._watch.done()):
                raise
        finally:
            self._every.held -= self._bytes
            if self._watch:
                self._watch.cancel()

    async def _read(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            size = len(message.get("body", b""))
            if size and self._every.held + size > MAX_HELD_BYTES:
                raise BusyError("the service has too many bodies waiting")
            self._bytes, self._every.held = self._bytes + size, self._every.held + size
            if not message.get("more_body"):
                self._watch = asyncio.create_task(self._cancel_when_left())
        return message

    async def _cancel_when_left(self) -> None:
        """After the body, the only message that can come is that the connection is gone."""
        await self._receive()
        if self._task and self.status == CALLER_LEFT:
            self._task.cancel()

    async def _write(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], (b"x-request-id", self.id)]
            if self._every.closing():
                message["headers"].append((b"connection", b"close"))
        await self._send(message)

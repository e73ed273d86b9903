"""Give every request an id, a log line and metrics, and cancel it if its caller disconnects."""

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
"""The limit on all bodies in memory together, which is eight of the largest.

Admission cannot bound these, since a body has to be read before its work can be estimated.
"""
CALLER_LEFT = 499
"""The status that is logged for a request whose caller disconnected, as in nginx."""
_ID = re.compile(rb"[\w.:-]{1,128}")
_UNLOGGED = "/health", "/ready", "/metrics"

log = logging.getLogger(__name__)


class RequestMiddleware:
    """The outermost ASGI middleware."""

    def __init__(self, app: ASGIApp, closing: Callable[[], bool]) -> None:
        """While `closing`, each reply ends its connection, so that callers go elsewhere."""
        self.app, self.closing, self.held_bytes = app, closing, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        exchange, began = _Exchange(self, scope, receive, send), time.perf_counter()
        request_id.set(exchange.id.decode())
        try:
            await exchange.run()
        finally:
            # The route's pattern is logged, and not the path, which may hold the caller's text.
            route = getattr(scope.get("route"), "path", "other")
            seconds, status = time.perf_counter() - began, exchange.status
            metrics.REQUESTS.labels(route, status).inc()
            metrics.LATENCY.labels(route).observe(seconds)
            if route not in _UNLOGGED:
                fields = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
                log.info("request", extra={"fields": fields})


class _Exchange:
    """One request and its reply, with `receive` and `send` wrapped."""

    def __init__(
        self, middleware: RequestMiddleware, scope: Scope, receive: Receive, send: Send
    ) -> None:
        self._middleware, self._scope, self._receive, self._send = middleware, scope, receive, send
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        self.id: bytes = given if _ID.fullmatch(given) else secrets.token_hex(8).encode()
        self.status = CALLER_LEFT
        self._task, self._bytes = asyncio.current_task(), 0
        self._watcher: asyncio.Task[None] | None = None

    async def run(self) -> None:
        try:
            await self._middleware.app(self._scope, self._read, self._write)
        except asyncio.CancelledError:
            if not (self._watcher and self._watcher.done()):
                raise
        finally:
            self._middleware.held_bytes -= self._bytes
            if self._watcher:
                self._watcher.cancel()

    async def _read(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            size = len(message.get("body", b""))
            if size and self._middleware.held_bytes + size > MAX_HELD_BYTES:
                raise BusyError("the service has too many bodies waiting")
            self._bytes, self._middleware.held_bytes = (
                self._bytes + size,
                self._middleware.held_bytes + size,
            )
            if not message.get("more_body"):
                self._watcher = asyncio.create_task(self._cancel_on_disconnect())
        return message

    async def _cancel_on_disconnect(self) -> None:
        """Cancel the request if the connection closes, which is the only message after the body."""
        await self._receive()
        if self._task and self.status == CALLER_LEFT:
            self._task.cancel()

    async def _write(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            message["headers"] = [*message["headers"], (b"x-request-id", self.id)]
            if self._middleware.closing():
                message["headers"].append((b"connection", b"close"))
        await self._send(message)

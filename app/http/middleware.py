"""Give every request an id, a log line and its memory, and cancel it if its caller leaves."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Callable
from http import HTTPStatus

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import metrics
from app.budget import MIB, Budget, Reservation
from app.logs import request_id

CALLER_LEFT = 499
"""The status that is logged for a request whose caller disconnected, as in nginx."""
_SLICE_BYTES = 2**16
"""A reply is written in slices of this size. Written whole, it would be copied into a buffer that
outlives the request for as long as the client does not read."""
_ID = re.compile(rb"[\w.:-]{1,128}")
_PROBES = "/health", "/ready"
_UNLOGGED = *_PROBES, "/metrics"
_STARTS_PER_TURN = 4
"""How many requests may start in one turn of the event loop. Each takes some milliseconds of it,
and a probe must not wait for a burst of a thousand."""

log = logging.getLogger(__name__)


def memory_of(request: Request) -> Reservation:
    """Return the request's reservation, which is released when its reply has been sent."""
    memory: Reservation = request.state.memory
    return memory


def query_of(request: Request) -> bytes:
    """Return the request's query string, which the framework is not shown.

    A query may hold a key and a megabyte of text. FastAPI would parse it on the event loop before
    any key is checked, and a tracer would record it.
    """
    query: bytes = request.state.query
    return query


class RequestMiddleware:
    """The outermost ASGI middleware."""

    def __init__(self, app: ASGIApp, budget: Budget, closing: Callable[[], bool]) -> None:
        """While `closing`, each reply ends its connection, so that callers go elsewhere."""
        self.app, self.budget, self.closing = app, budget, closing
        self._turnstile = asyncio.Semaphore(_STARTS_PER_TURN)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        exchange, began = _Exchange(self, scope, receive, send), time.perf_counter()
        request_id.set(exchange.id.decode())
        try:
            if not scope["path"].endswith(_PROBES):
                async with self._turnstile:
                    await asyncio.sleep(0)
            await exchange.run()
        finally:
            # The route's pattern is logged, and not the path, which may hold the caller's text.
            route = getattr(scope.get("route"), "path", "other")
            seconds, status = time.perf_counter() - began, exchange.status
            metrics.REQUESTS.labels(route, status).inc()
            metrics.LATENCY.labels(route).observe(seconds)
            if route not in _UNLOGGED:
                fields = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
                if reserved := exchange.memory.peak // MIB:
                    fields["reserved_mib"] = reserved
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
        self.memory = Reservation(middleware.budget)
        self._query, scope["query_string"] = scope["query_string"], b""
        scope.setdefault("state", {}).update(memory=self.memory, query=self._query)
        self._task, self._answered = asyncio.current_task(), False
        self._watcher: asyncio.Task[None] | None = None

    async def run(self) -> None:
        try:
            with self.memory:
                await self._middleware.app(self._scope, self._read, self._write)
        except asyncio.CancelledError:
            if not (self._watcher and self._watcher.done()):
                raise
            self.status = CALLER_LEFT
        finally:
            if self._watcher:
                self._watcher.cancel()

    async def _read(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request" and not message.get("more_body"):
            self._watcher = asyncio.create_task(self._cancel_on_disconnect())
        return message

    async def _cancel_on_disconnect(self) -> None:
        """Cancel the request if the connection closes, which is the only message after the body."""
        await self._receive()
        if self._task and not self._answered:
            self._task.cancel()

    async def _write(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            await self._send({**message, "headers": self._complete(message["headers"])})
        else:
            await self._write_body(message)

    async def _write_body(self, message: Message) -> None:
        body, is_last = message.get("body", b""), not message.get("more_body")
        if is_last:  # Nothing but these bytes is left of the request.
            self.memory.resize(min(self.memory.size, len(body)))
        for start in range(0, len(body) or 1, _SLICE_BYTES):
            end = start + _SLICE_BYTES
            more = end < len(body) or not is_last
            await self._send({**message, "body": body[start:end], "more_body": more})
        self._answered = is_last

    def _complete(self, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        """Return the reply's headers with ours added, and with the query back on a redirect."""
        if self._query and self.status == HTTPStatus.TEMPORARY_REDIRECT:
            headers = [(n, v + b"?" + self._query if n == b"location" else v) for n, v in headers]
        closing = [(b"connection", b"close")] if self._middleware.closing() else []
        return [*headers, (b"x-request-id", self.id), *closing]

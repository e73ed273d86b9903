"""A client's connection: uvicorn's HTTP/1.1, with bounds on what a slow or hostile client can hold.

uvicorn buffers a request's head, some of its body and the unread part of its reply for each
connection, and puts no bound on their sum or on their time. This class uses attributes that uvicorn
does not document. `tests/app/server` exercises them.
"""

import asyncio
import re
import time
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from app.budget import MIB, STALL_SECONDS, Budget, Reservation
from model.errors import BusyError

# These are set by judgement.
MAX_HEAD_BYTES = MIB
"""For the URL and the headers together. Some clients send all their text in the query."""
MAX_HEADER_BYTES = 2**16
"""For the head without its query. Parsing a path or headers holds up the event loop."""
CONNECTIONS_BYTES = 16 * MIB
"""The memory of all of a worker's connections together."""
_CONNECTION_BYTES, _HEADER_BYTES = 8_000, 200
"""What the objects of one connection, and of one header, take."""

_READ_BUFFER = memoryview(bytearray(2**15))
"""Bounds what is parsed in one turn of the event loop. All connections read into it in turn."""
_QUERY = re.compile(rb"[^?\n]*+([^\n]*+)")


class Connection(H11Protocol, asyncio.BufferedProtocol):
    def __init__(self, budget: Budget, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._memory = Reservation(budget)
        self._last_progress = time.monotonic()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._note_progress()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._memory.release()

    def get_buffer(self, sizehint: int) -> memoryview:
        return _READ_BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        self.data_received(bytes(_READ_BUFFER[:nbytes]))
        if self._awaits_request() and not self.transport.is_closing():
            unparsed = self.conn.trailing_data[0]
            if len(unparsed) - _query_length(unparsed) > MAX_HEADER_BYTES:
                self._refuse_headers()
        self._note_progress()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._note_progress()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._note_progress()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._note_progress()

    def watch(self, patience: float) -> None:
        """Cut off a client that has neither sent its request nor read its reply for that long.

        Call it regularly. Between two requests, uvicorn's own time-out applies instead.
        """
        is_unread = self.transport.get_write_buffer_size() > 0
        is_unsent = self._awaits_request() and not self.flow.read_paused
        if not (is_unread or is_unsent):  # It is the service's turn.
            self._note_progress()
        elif time.monotonic() - self._last_progress > patience and (
            is_unread or not self.timeout_keep_alive_task
        ):
            self.transport.abort()

    def _refuse_headers(self) -> None:
        if self.conn.our_state is h11.IDLE:
            self.send_400_response(f"The path and headers are over {MAX_HEADER_BYTES:,} bytes.")
        else:  # They are the trailers of a chunked body.
            self.transport.abort()

    def _awaits_request(self) -> bool:
        return self.conn.their_state in (h11.IDLE, h11.SEND_BODY)

    def _note_progress(self) -> None:
        """Reserve what the connection now holds. It is evictable while it waits for its client."""
        self._last_progress = time.monotonic()
        if self not in self.connections:  # It has been lost.
            return
        try:
            self._memory.resize(self._size())
        except BusyError:
            self.transport.abort()
        if self._awaits_request() or self.transport.get_write_buffer_size():
            self._memory.allow_eviction(STALL_SECONDS, self.transport.abort)
        else:
            self._memory.forbid_eviction()

    def _size(self) -> int:
        size = _CONNECTION_BYTES + len(self.conn.trailing_data[0])
        size += self.transport.get_write_buffer_size()
        if self.cycle:  # It keeps the last request's head until the next one.
            size += len(self.cycle.body) + self._head_size()
        return size

    def _head_size(self) -> int:
        query = self.scope["query_string"] or self.scope["state"].get("query", b"")
        headers = sum(_HEADER_BYTES + len(name) + len(value) for name, value in self.headers)
        return len(query) + 2 * len(self.scope["raw_path"]) + headers


def _query_length(head: bytes) -> int:
    match = _QUERY.match(head)
    assert match, "all of it is optional"
    return match.end(1) - match.start(1)

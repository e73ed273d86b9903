"""Read a request's fields and its file, within limits on their size, memory and time."""

import asyncio
import codecs
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple

from fastapi import HTTPException, Request

from app.budget import STALL_SECONDS
from app.http.forms import (
    MAX_FIELD_BYTES,
    Fields,
    MultipartForm,
    find_urlencoded,
    parse_json,
    parse_urlencoded,
)
from app.http.keys import KeyCheck
from app.http.middleware import memory_of, query_of
from app.offload import offload
from model.errors import BusyError, RequestError, SizeError
from model.files.base import MAX_BYTES as MAX_FILE_BYTES
from model.files.base import InputFile


class _Limit(NamedTuple):
    bytes: int
    seconds: int
    refusal: Callable[[], SizeError]


# The limits are set by judgement. They bound the memory and the time that one caller can hold.
MAX_BODY_BYTES = MAX_FIELD_BYTES
_BODY = _Limit(MAX_BODY_BYTES, 60, lambda: SizeError("body", MAX_BODY_BYTES, "bytes"))
_UPLOAD = _Limit(
    MAX_FILE_BYTES + MAX_BODY_BYTES, 600, lambda: SizeError("file", MAX_FILE_BYTES, "bytes")
)
_OTHER_FIELDS = 100
"""How many fields a form may have beside its texts."""
_OTHER_VALUES = 100_000
"""How many values JSON may have beside its texts: far more than a glossary or spans need."""
_ARRIVING_BYTES_PER_BYTE = 2
"""A body's buffer grows ahead of it, and is copied when it is whole."""
_PARSED_BYTES_PER_BYTE = 6
"""The body, the parser's copy of a string, and that string at up to four bytes a character."""

_MULTIPART, _URLENCODED = "multipart/form-data", "application/x-www-form-urlencoded"


async def read_json(request: Request, max_texts: int) -> Fields:
    """Return the fields of a JSON body, which is the only kind that our routes for text take."""
    if not _is_json(request):
        raise HTTPException(
            415, "send the body as JSON, with the header Content-Type: application/json"
        )
    body = await _read_whole(request, None)
    return await _parse(request, body, partial(parse_json, max_values=_max_values(max_texts)))


async def read_any(request: Request, max_texts: int, key: KeyCheck | None = None) -> Fields:
    """Return the fields of the query and of a JSON or form body. The body's take precedence.

    With `key`, the caller is checked before the costly steps, and the key's field is left out.
    """
    if key:
        key.offer_query(request)
    body, max_fields = await _read_whole(request, key), max_texts + _OTHER_FIELDS
    parse = _choose_parser(request, body, max_texts) if body else lambda _: {}
    if key and key.pending:
        if _media_type(request) == _URLENCODED:  # Unquoting is slow, unlike the other parsers.
            key.demand(find_urlencoded(body, key.field))
        elif key.field.encode() not in body:
            key.demand(None)
    return await _with_query(request, await _parse(request, body, parse), max_fields, key)


async def read_upload(request: Request, key: KeyCheck | None = None) -> tuple[Fields, InputFile]:
    """Return the fields of the query and of a multipart form, and the form's file."""
    if key:
        key.offer_query(request)
    if _media_type(request) != _MULTIPART:
        raise HTTPException(415, "send the file in a multipart form, as curl -F file=@NAME does")

    def feed(chunk: bytes) -> None:
        form.feed(chunk)  # It takes under a millisecond, so it needs no thread.
        if key and key.pending:
            key.offer(form.find(key.field))

    form = MultipartForm(request.headers["content-type"], _OTHER_FIELDS, takes_file=True)
    with closing(form):
        await _receive(request, _UPLOAD, feed, key)
        memory_of(request).grow(_PARSED_BYTES_PER_BYTE * form.field_bytes)
        fields, file = form.finish()
    fields = await _with_query(request, fields, _OTHER_FIELDS, key)
    if not (file and file.name):
        raise RequestError("file", "is needed, as a part with a file name")
    if len(file.data) > MAX_FILE_BYTES:
        raise _UPLOAD.refusal()
    return fields, file


async def _with_query(
    request: Request, fields: Fields, max_fields: int, key: KeyCheck | None
) -> Fields:
    """Settle the check of the key, and return the query's fields with the body's over them."""
    if key:
        key.demand(fields.get(key.field))
    parse = partial(parse_urlencoded, max_fields=max_fields)
    fields = await _parse(request, query_of(request), parse) | fields
    if key:
        fields.pop(key.field, None)
    return fields


def _choose_parser(request: Request, body: bytes, max_texts: int) -> Callable[[bytes], Fields]:
    max_fields = max_texts + _OTHER_FIELDS

    def parse_multipart(whole: bytes) -> Fields:
        with closing(MultipartForm(request.headers["content-type"], max_fields)) as form:
            form.feed(whole)
            return form.finish()[0]

    if _is_json(request):
        return partial(parse_json, max_values=_max_values(max_texts))
    if _media_type(request) == _MULTIPART:
        return parse_multipart
    if _media_type(request) == _URLENCODED and not body.startswith(b"{"):
        return partial(parse_urlencoded, max_fields=max_fields)
    raise HTTPException(
        415, "send the body as a form, or as JSON with the header Content-Type: application/json"
    )


async def _parse(request: Request, encoded: bytes, parse: Callable[[bytes], Fields]) -> Fields:
    memory_of(request).grow(_PARSED_BYTES_PER_BYTE * len(encoded))
    return await offload(len(encoded), partial(parse, encoded))


async def _read_whole(request: Request, key: KeyCheck | None) -> bytes:
    body = bytearray()
    await _receive(request, _BODY, body.extend, key, _ARRIVING_BYTES_PER_BYTE)
    memory_of(request).resize(len(body))
    return bytes(body).removeprefix(codecs.BOM_UTF8)


async def _receive(
    request: Request,
    limit: _Limit,
    consume: Callable[[bytes], None],
    key: KeyCheck | None,
    bytes_per_byte: int = 1,
) -> None:
    """Pass the body to `consume` as it arrives, and reserve its memory.

    While the caller is silent, or has not yet shown its key, that memory may go to someone else.
    """
    _check_size(int(request.headers.get("content-length", 0)), limit)
    memory, received, evicted = memory_of(request), 0, False

    def evict() -> None:
        nonlocal evicted
        evicted = True
        if not deadline.expired():
            deadline.reschedule(0)

    try:
        async with asyncio.timeout(limit.seconds) as deadline:
            async for chunk in request.stream():
                _check_size(received := received + len(chunk), limit)
                memory.resize(bytes_per_byte * received)
                consume(chunk)
                memory.allow_eviction(0 if key and key.pending else STALL_SECONDS, evict)
    except TimeoutError as error:
        if evicted:
            raise BusyError("the service needed the memory of this unfinished body") from error
        late = f"the body did not arrive within {limit.seconds} seconds"
        raise HTTPException(408, late, {"Connection": "close"}) from error
    finally:
        memory.forbid_eviction()


def _check_size(size: int, limit: _Limit) -> None:
    if size > limit.bytes:
        raise limit.refusal()


def _max_values(max_texts: int) -> int:
    return 2 * max_texts + _OTHER_VALUES  # /align has two lists.


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _is_json(request: Request) -> bool:
    return _media_type(request) == "application/json" or _media_type(request).endswith("+json")

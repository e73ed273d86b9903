"""Parse queries and forms. Unlike Starlette's parsers, these insist on UTF-8 and use no disk."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import HTTPException
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from model.errors import RequestError, SizeError

Fields = dict[str, Any]
"""Values by name. From a form, a value is a string, or a list of them if its name is repeated."""

_SLICE = re.compile(rb".{1,4096}[^%]*", re.DOTALL)
"""A slice of a value to unquote. It ends just before an escape, and so never inside one."""

# It would log parts of a malformed body, which may be a user's text or key.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def parse_urlencoded(encoded: bytes, max_fields: int) -> Fields:
    _check_count(encoded.count(b"&") + 1, max_fields)
    parts = (part.partition(b"=") for part in encoded.split(b"&") if part)
    return _gather((_unquote(name), _unquote(value)) for name, _, value in parts)


def parse_multipart(body: bytes, content_type: str, max_fields: int) -> Fields:
    parts: list[tuple[bytes, bytes]] = []
    ended: list[bool] = []

    def on_field(field: Field) -> None:
        parts.append((field.field_name or b"", field.value or b""))
        _check_count(len(parts), max_fields)

    def on_file(_: File) -> None:
        raise RequestError("body", "has a file, and files are not translated; send text as a field")

    try:
        parser = FormParser(
            "multipart/form-data",
            on_field,
            on_file,
            on_end=lambda: ended.append(True),
            boundary=parse_options_header(content_type)[1].get(b"boundary"),
            config={"MAX_MEMORY_FILE_SIZE": len(body)},
        )
        parser.write(body)
    except FormParserError as error:
        raise HTTPException(400, "the body is not a valid multipart form") from error
    if not ended:
        raise HTTPException(400, "the multipart form ends before its closing boundary")
    return _gather(parts)


def _check_count(fields: int, limit: int) -> None:
    if fields > limit:
        raise SizeError("form", limit, "fields")


def _unquote(value: bytes) -> bytes:
    """Undo URL encoding, a slice at a time.

    Before Python 3.12, unquoting takes sixty times the memory of its input.
    """
    return b"".join(map(unquote_to_bytes, _SLICE.findall(value.replace(b"+", b" "))))


def _gather(parts: Iterable[tuple[bytes, bytes]]) -> Fields:
    values = defaultdict(list)
    try:
        for name, value in parts:
            values[name.decode()].append(value.decode())
    except UnicodeDecodeError as error:
        raise HTTPException(400, "the form or the query is not in UTF-8") from error
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}

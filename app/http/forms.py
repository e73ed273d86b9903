"""Parse queries, forms and JSON, at a cost that is bounded before parsing begins.

Unlike Starlette's parsers, these insist on UTF-8 and use no disk.
"""

import io
import logging
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import HTTPException
from pydantic_core import from_json
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header

from model.errors import RequestError, SizeError
from model.files.base import InputFile

Fields = dict[str, Any]
"""Values by name. From a form, a value is a string, or a list of them if its name is repeated."""

MAX_FIELD_BYTES = 4 * 2**20
"""For all the fields of a body together. Set by judgement."""
_MAX_FOUND_BYTES = 4096
"""The most of a value that is read in search of a key, which is far more than any key has."""
_SLICE = re.compile(rb".{1,4096}[^%]*", re.DOTALL)
"""A slice of a value to unquote. It ends just before an escape, and so never inside one."""

# It would log parts of a malformed body, which may be a user's text or key.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)


def parse_json(encoded: bytes, max_values: int, name: str = "body") -> Fields:
    """Parse a JSON object. Its values are counted first, since each costs up to 80 bytes."""
    if _count_values(encoded, max_values) > max_values:
        raise SizeError(name, max_values, "JSON values")
    try:
        fields = from_json(encoded, cache_strings=False)
    except ValueError as error:
        raise HTTPException(400, f"the {name} is not valid JSON in UTF-8: {error}") from error
    if not isinstance(fields, dict):
        raise RequestError(name, "input should be an object")
    return fields


def _count_values(encoded: bytes, limit: int) -> int:
    """Return about how many values some JSON has, or just some number on their side of `limit`."""

    def separators(text: bytes) -> int:
        return sum(map(text.count, b",[{"))

    if (at_most := separators(encoded)) <= limit:
        return at_most
    unescaped = encoded.replace(b"\\\\", b"").replace(b'\\"', b"")
    if (at_least := unescaped.count(b'"') // 4) > limit:  # A value and its name have four quotes.
        return at_least
    return separators(b"".join(unescaped.split(b'"')[::2]))


def parse_urlencoded(encoded: bytes, max_fields: int) -> Fields:
    _check_count(encoded.count(b"&") + 1, max_fields)
    parts = (part.partition(b"=") for part in encoded.split(b"&") if part)
    return _gather((_unquote(name), _unquote(value)) for name, _, value in parts)


def find_urlencoded(encoded: bytes, name: str) -> str:
    """Return one short field of a form without parsing the rest, or "" if it is not there."""
    rest = (b"&" + encoded).partition(f"&{name}=".encode())[2]
    return _unquote(rest[:_MAX_FOUND_BYTES].partition(b"&")[0]).decode(errors="replace")


class MultipartForm:
    """A multipart form, which is parsed as its bytes arrive. Close it when it is done with."""

    def __init__(self, content_type: str, max_fields: int, *, takes_file: bool = False) -> None:
        self._max_fields, self._takes_file = max_fields, takes_file
        self._fields: list[tuple[bytes, bytes]] = []
        self._file: InputFile | None = None
        self.field_bytes, self._ended = 0, False
        with _multipart_errors():
            self._parser = FormParser(
                "multipart/form-data",
                self._add_field,
                self._add_file,
                self._end,
                parse_options_header(content_type)[1].get(b"boundary"),
                config={"MAX_MEMORY_FILE_SIZE": sys.maxsize, "MAX_FIELD_SIZE": MAX_FIELD_BYTES},
            )

    def feed(self, chunk: bytes) -> None:
        with _multipart_errors():
            self._parser.write(chunk)

    def find(self, name: str) -> str:
        """Return one short field that has arrived, or "" if it has not."""
        values = (value for key, value in self._fields if key == name.encode())
        return next(values, b"")[:_MAX_FOUND_BYTES].decode(errors="replace")

    def finish(self) -> tuple[Fields, InputFile | None]:
        """Return the fields, and the file if there is one."""
        if not self._ended:
            raise HTTPException(400, "the multipart form ends before its closing boundary")
        return _gather(self._fields), self._file

    def close(self) -> None:
        """Free the bytes now. The parser's callbacks form cycles, which would keep them."""
        self._parser.parser = None
        del self._parser

    def _add_field(self, field: Field) -> None:
        self._fields.append((field.field_name or b"", field.value or b""))
        _check_count(len(self._fields), self._max_fields)
        self.field_bytes += sum(map(len, self._fields[-1]))
        if self.field_bytes > MAX_FIELD_BYTES:
            raise SizeError("form", MAX_FIELD_BYTES, "bytes in its fields")

    def _add_file(self, file: File) -> None:
        if not self._takes_file:
            raise RequestError("body", "has a file, but this route takes its text as a field")
        if self._file or file.field_name != b"file":
            raise RequestError("file", 'must be the only file, in the part named "file"')
        assert isinstance(file.file_object, io.BytesIO), "no size sends it to disk"
        name = (file.file_name or b"").decode(errors="replace")
        self._file = InputFile(name, file.file_object.getvalue())

    def _end(self) -> None:
        self._ended = True


@contextmanager
def _multipart_errors() -> Iterator[None]:
    try:
        yield
    except FormParserError as error:
        cause = f"is not a valid multipart form with fields of up to {MAX_FIELD_BYTES:,} bytes"
        raise HTTPException(400, f"the body {cause}") from error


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

"""Read and validate a request's fields, within limits on their size and on the time to arrive.

When a caller guesses a field's name or the content type wrongly, the error says what to send.
"""

import asyncio
import codecs
import json
from collections.abc import Mapping
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from app.http.forms import Fields, parse_multipart, parse_urlencoded
from app.offload import offload
from model.errors import RequestError, SizeError

# The limits are set by judgement. They bound the memory and the time that one caller can hold.
MAX_BODY_BYTES = 4 * 2**20
MAX_HEAD_BYTES = 2**20
"""For the URL and the headers together. Some clients send all their text in the query."""
MAX_BODY_SECONDS = 60
_OTHER_FIELDS = 100
"""How many fields a form may have beside its texts."""
_FAULTS_SHOWN, _NAME_SHOWN = 5, 64
"""The most faults that an error lists, and the most characters of a name that it repeats."""
_OUR_NAMES = {
    **dict.fromkeys(("q", "texts", "input", "inputs"), "text"),
    **dict.fromkeys(("source_lang", "source_language", "from", "src"), "source"),
    **dict.fromkeys(("target_lang", "target_language", "to", "tgt"), "target"),
    **dict.fromkeys(("beam", "num_beams"), "beam_size"),
    **dict.fromkeys(("alternatives", "nbest"), "n_best"),
    **dict.fromkeys(("align", "alignments"), "alignment"),
    **dict.fromkeys(("translation", "translated_text"), "target_text"),
}
"""What other services call our fields."""

Body = TypeVar("Body", bound=BaseModel)


async def read_json(request: Request) -> Fields:
    """Return the fields of a JSON body, which is the only kind that our own routes take."""
    if not _is_json(request):
        raise HTTPException(
            415, "send the body as JSON, with the header Content-Type: application/json"
        )
    body = await _read_body(request)
    return await offload(len(body), lambda: _parse_json(body))


async def read_any(request: Request, max_texts: int) -> Fields:
    """Return the fields of the query and of a JSON or form body. The body's take precedence."""
    body, max_fields = await _read_body(request), max_texts + _OTHER_FIELDS

    def parse_body() -> Fields:
        if _is_json(request):
            return _parse_json(body)
        if _media_type(request) == "multipart/form-data":
            return parse_multipart(body, request.headers["content-type"], max_fields)
        if _media_type(request) == "application/x-www-form-urlencoded" and body[:1] != b"{":
            return parse_urlencoded(body, max_fields)
        raise HTTPException(
            415,
            "send the body as a form, or as JSON with the header Content-Type: application/json",
        )

    def parse() -> Fields:
        query = parse_urlencoded(request.scope["query_string"], max_fields)
        return query | parse_body() if body else query

    return await offload(len(body) + len(request.scope["query_string"]), parse)


def validate(fields: Mapping[str, Any], shape: type[Body], *, strict: bool | None = None) -> Body:
    """Return the fields as a `shape`, or raise a `RequestError` for the first that is at fault.

    Without `strict`, `"1"` will do for a number or a boolean, as it must in a form.
    """
    # An unknown name first: it is usually why another field is missing.
    unknown = next((name for name in fields if name not in shape.model_fields), None)
    if unknown is not None:
        if (ours := _OUR_NAMES.get(unknown)) in shape.model_fields:
            raise RequestError(unknown, f"unknown field; here it is called {json.dumps(ours)}")
        known = ", ".join(sorted(shape.model_fields))
        raise RequestError(unknown[:_NAME_SHOWN], f"unknown field (the fields are {known})")
    try:
        return shape.model_validate(fields, strict=strict)
    except ValidationError as error:
        first, *others = error.errors(include_url=False, include_input=False)[:_FAULTS_SHOWN]
    message = _explain(first) + "".join(f"; {_field(f)}: {_explain(f)}" for f in others)
    limit = first.get("ctx", {}).get("le")
    match first["loc"]:
        case str(field), int(index):
            raise RequestError(field, message, limit, index=index)
    raise RequestError(_field(first), message, limit)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _is_json(request: Request) -> bool:
    return _media_type(request) == "application/json" or _media_type(request).endswith("+json")


async def _read_body(request: Request) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(MAX_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except TimeoutError as error:
        late = f"the body did not arrive within {MAX_BODY_SECONDS} seconds"
        raise HTTPException(408, late, {"Connection": "close"}) from error
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise SizeError("body", MAX_BODY_BYTES, "bytes")


def _parse_json(body: bytes) -> Fields:
    try:
        fields = from_json(body, cache_strings=False)
    except ValueError as error:
        raise HTTPException(400, f"the body is not valid JSON in UTF-8: {error}") from error
    if not isinstance(fields, dict):
        raise RequestError("body", "input should be an object")
    return fields


def _field(fault: ErrorDetails) -> str:
    """Return the path to what is at fault, such as `text[2]` or `glossary[bench]`."""
    name, *indices = (str(part)[:_NAME_SHOWN] for part in fault["loc"] or ["body"])
    return name + "".join(f"[{index}]" for index in indices)


def _explain(fault: ErrorDetails) -> str:
    return fault["msg"][0].lower() + fault["msg"][1:]

"""Read a request's fields within their limits, and answer a first guess with the way out."""

import asyncio
import codecs
import json
from collections.abc import Mapping
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, from_json

from app.http.forms import Fields, parse_multipart, parse_urlencoded
from app.offload import aside
from model.errors import RequestError, SizeError

MAX_BODY_BYTES = 4 * 2**20
MAX_HEAD_BYTES = 2**20
"""The URL and the headers. Some clients send all their text in the query."""
MAX_BODY_SECONDS = 60
_OTHER_FIELDS = 100
"""What a form may have beside its texts."""
_FAULTS_SHOWN = 5
_NAME_SHOWN = 64
_OUR_NAMES = {
    **dict.fromkeys(("q", "texts", "input", "inputs"), "text"),
    **dict.fromkeys(("source_lang", "source_language", "from", "src"), "source"),
    **dict.fromkeys(("target_lang", "target_language", "to", "tgt"), "target"),
    **dict.fromkeys(("beam", "num_beams"), "beam_size"),
    **dict.fromkeys(("alternatives", "nbest"), "n_best"),
    **dict.fromkeys(("align", "alignments"), "alignment"),
    **dict.fromkeys(("translation", "translated_text"), "target_text"),
}

Body = TypeVar("Body", bound=BaseModel)


async def read_json(request: Request) -> Fields:
    """Our own routes take JSON alone."""
    if not _is_json(request):
        raise HTTPException(
            415, "send the body as JSON, with the header Content-Type: application/json"
        )
    body = await _read(request)
    return await aside(len(body), lambda: _parse_json(body))


async def read_any(request: Request, max_texts: int) -> Fields:
    """The query, and over it a body of JSON or either kind of form, whatever the method."""
    body, max_fields = await _read(request), max_texts + _OTHER_FIELDS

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

    return await aside(len(body) + len(request.scope["query_string"]), parse)


def validate(fields: Mapping[str, Any], shape: type[Body], *, strict: bool | None = None) -> Body:
    """Without `strict`, `"1"` will do for a number or a boolean, as it must in a form."""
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
    raise RequestError(_field(first), message, first.get("ctx", {}).get("le"))


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _is_json(request: Request) -> bool:
    return _media_type(request) == "application/json" or _media_type(request).endswith("+json")


async def _read(request: Request) -> bytes:
    _within_limit(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(MAX_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _within_limit(len(body))
    except TimeoutError as error:
        late = f"the body did not arrive within {MAX_BODY_SECONDS} seconds"
        raise HTTPException(408, late, {"Connection": "close"}) from error
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _within_limit(size: int) -> None:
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
    name, *indices = (str(part)[:_NAME_SHOWN] for part in fault["loc"] or ["body"])
    return name + "".join(f"[{index}]" for index in indices)


def _explain(fault: ErrorDetails) -> str:
    return fault["msg"][0].lower() + fault["msg"][1:]

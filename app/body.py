"""Read a JSON body within its limit, and answer a first guess with the way out."""

import asyncio
import codecs
import json
from typing import TypeVar

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from model.errors import RequestError, SizeError

MAX_BODY_BYTES = 4 * 2**20
_FAULTS_SHOWN = 5
_OUR_NAMES = {
    **dict.fromkeys(("q", "texts", "input", "inputs"), "text"),
    **dict.fromkeys(("source_lang", "source_language", "from", "src"), "source"),
    **dict.fromkeys(("target_lang", "target_language", "to", "tgt"), "target"),
    **dict.fromkeys(("beam", "num_beams"), "beam_size"),
    **dict.fromkeys(("alternatives", "nbest"), "n_best"),
    **dict.fromkeys(("align", "alignments"), "alignment"),
}

Body = TypeVar("Body", bound=BaseModel)


async def read_json(request: Request, shape: type[Body]) -> Body:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json" and not media_type.endswith("+json"):
        raise HTTPException(
            415, "send the body as JSON, with the header Content-Type: application/json"
        )
    _within_limit(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _within_limit(len(body))
    return await asyncio.to_thread(_parse, body.removeprefix(codecs.BOM_UTF8), shape)


def _within_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise SizeError("body", MAX_BODY_BYTES, "bytes")


def _parse(body: bytearray, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(body)
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)[:_FAULTS_SHOWN]
    if faults[0]["type"] == "json_invalid":
        raise HTTPException(
            400, f"the body is not valid JSON in UTF-8: {faults[0]['ctx']['error']}"
        )
    # An unknown name first: it is usually why another field is missing.
    faults.sort(key=lambda fault: fault["type"] != "extra_forbidden")
    first, *others = faults
    message = _explain(first, shape) + "".join(
        f"; {_field(f)}: {_explain(f, shape)}" for f in others
    )
    raise RequestError(_field(first), message, first.get("ctx", {}).get("le"))


def _field(fault: ErrorDetails) -> str:
    name, *indices = fault["loc"] or ["body"]
    return str(name)[:64] + "".join(f"[{index}]" for index in indices)


def _explain(fault: ErrorDetails, shape: type[BaseModel]) -> str:
    if fault["type"] != "extra_forbidden":
        return fault["msg"][0].lower() + fault["msg"][1:]
    if ours := _OUR_NAMES.get(_field(fault)):
        return f"unknown field; here it is called {json.dumps(ours)}"
    return f"unknown field (the fields are {', '.join(shape.model_fields)})"

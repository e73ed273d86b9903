"""Our own routes. The docstring of each is its description in the OpenAPI document."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter

from app import metrics
from app.api.file_route import EVENTS_TYPE, answer_file
from app.api.openapi import PROBLEM, drawing, file_form, json_body, query, refusals, translated_file
from app.api.schemas import (
    AlignRequest,
    AttentionKind,
    FileRequest,
    ModelInfo,
    ModelsReply,
    Status,
    TranslateReply,
    TranslateRequest,
)
from app.budget import Reservation
from app.drawing import CONTENT_SECURITY_POLICY, draw
from app.engine import footprint
from app.engine.service import Service
from app.http.body import read_any, read_json
from app.http.forms import Fields
from app.http.keys import Keys, credentials
from app.http.middleware import memory_of
from app.http.validation import validate
from app.offload import offload
from model.bundle import Bundle
from model.errors import RequestError, SizeError
from model.files.base import MAX_BYTES
from model.files.registry import FORMATS, SUFFIXES
from model.results import Result

MAX_DRAWN_CHARACTERS = 5_000
"""Set by judgement, to bound the size of a drawing."""
_REPLY = TypeAdapter(TranslateReply)
"""Serialises straight to bytes. By way of a string, a long reply would be in memory three times."""
_DRAWING_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
}


def make_router(service: Service, keys: Keys) -> APIRouter:
    router = APIRouter()

    async def check_key(request: Request) -> None:
        keys.check(credentials(request, "Bearer"), "the header Authorization: Bearer KEY")

    # HTTPBearer is there for the OpenAPI document, and so for the button in /docs.
    guard = [Depends(HTTPBearer(auto_error=False)), Depends(check_key)]
    keyed = guard if keys.required else []
    refused = refusals(keys.required)
    replies: dict[str, Any] = {"response_model": TranslateReply, "responses": refused}
    drawn: dict[str, Any] = {"response_class": Response, "responses": drawing() | refused}
    filed: dict[str, Any] = {
        "response_class": Response,
        "responses": translated_file(EVENTS_TYPE) | refused,
    }
    max_texts = service.settings.max_texts
    either = TranslateRequest, AlignRequest

    @router.post(
        "/translate", dependencies=keyed, openapi_extra=json_body(TranslateRequest), **replies
    )
    async def translate(request: Request) -> Response:
        """Translate a text or a list of texts. The reply is always a list, in the same order."""
        body = validate(await read_json(request, max_texts), TranslateRequest)
        return await _reply(service, body, memory_of(request))

    @router.post(
        "/translate/file", dependencies=keyed, openapi_extra=file_form(FileRequest), **filed
    )
    async def translate_file(request: Request) -> Response:
        """Translate a document, subtitles or software strings, and keep all else in the file."""
        return await answer_file(service, request)

    @router.post("/align", dependencies=keyed, openapi_extra=json_body(AlignRequest), **replies)
    async def align(request: Request) -> Response:
        """Link the words of a text and of a translation that you already have."""
        body = validate(await read_json(request, max_texts), AlignRequest)
        return await _reply(service, body, memory_of(request))

    as_query = query(*either, example={"text": "The dog sleeps."})

    @router.get("/alignment.svg", dependencies=keyed, openapi_extra=as_query, **drawn)
    async def draw_from_query(request: Request) -> Response:
        """Draw the links of one `text`, translated, or of `source_text` and `target_text`."""
        fields = await read_any(request, max_texts=1)
        return await _draw(service, fields, memory_of(request), strict=False)

    @router.post("/alignment.svg", dependencies=keyed, openapi_extra=json_body(*either), **drawn)
    async def draw_from_body(request: Request) -> Response:
        """The same, from the body of `/translate` or of `/align`."""
        fields = await read_json(request, max_texts=1)
        return await _draw(service, fields, memory_of(request), strict=True)

    @router.get("/models", dependencies=keyed, response_model_exclude_none=True)
    async def models() -> ModelsReply:
        """The models that are loaded, with their scores, and the files that can be translated."""
        bundles, is_default = service.models.bundles, service.models.is_default
        return ModelsReply(
            models=[_describe(bundle, is_default(bundle)) for bundle in bundles],
            formats=[*FORMATS],
            suffixes=[*SUFFIXES],
            max_file_bytes=MAX_BYTES,
        )

    @router.get("/health")
    async def health() -> Status:
        """Whether the process is alive."""
        return Status(status="alive")

    @router.get("/ready", responses={503: {"description": "It cannot.", **PROBLEM}})
    async def ready() -> Status:
        """Whether it can translate."""
        if reason := service.why_not_ready():
            raise HTTPException(503, reason)
        return Status(status="ready")

    @router.get("/metrics", dependencies=keyed, response_class=PlainTextResponse)
    async def measures() -> Response:
        """For Prometheus, summed over the workers."""
        return Response(metrics.exposition(), media_type=metrics.MEDIA_TYPE)

    return router


async def _answer(
    service: Service, body: TranslateRequest | AlignRequest, memory: Reservation
) -> list[Result]:
    if isinstance(body, AlignRequest):
        body.check_spans()
        sides = body.source_text, body.target_text
        return await service.align(
            sides, body.languages, body.options(), memory, body.pretokenized, body.spans
        )
    options = body.options(await service.index_glossary(body.glossary, memory))
    return await service.translate(body.text, body.languages, options, memory)


async def _reply(
    service: Service, body: TranslateRequest | AlignRequest, memory: Reservation
) -> Response:
    reply = TranslateReply.model_construct(translations=await _answer(service, body, memory))
    size = footprint.as_characters(memory.size)
    content = await offload(size, lambda: _REPLY.dump_json(reply, exclude_none=True))
    return Response(content, media_type="application/json")


async def _draw(service: Service, fields: Fields, memory: Reservation, *, strict: bool) -> Response:
    """Translate or align one text, by which fields are given, and draw its links."""
    body: TranslateRequest | AlignRequest
    if "source_text" in fields or "target_text" in fields:
        if "text" in fields:
            raise RequestError("text", "must be left empty if source_text or target_text is given")
        body = validate(fields, AlignRequest, strict=strict)
        sides = {"source_text": body.source_text, "target_text": body.target_text}
    else:
        body = validate(fields | {"alignment": True}, TranslateRequest, strict=strict)
        sides = {"text": body.text}
    for field, texts in sides.items():
        if len(texts) != 1:
            raise RequestError(field, "must be one text, since there is one drawing", 1)
        if len(texts[0]) > MAX_DRAWN_CHARACTERS:
            raise SizeError(field, MAX_DRAWN_CHARACTERS, "characters in a drawing")
    [result] = await _answer(service, body, memory)
    assert result.alignment is not None, "both kinds of request ask for links"
    image = await offload(MAX_DRAWN_CHARACTERS, partial(draw, result.alignment))
    return Response(image, headers=_DRAWING_HEADERS, media_type="image/svg+xml")


def _describe(bundle: Bundle, default: bool) -> ModelInfo:
    manifest, shape = bundle.manifest, bundle.manifest.architecture
    return ModelInfo(
        name=manifest.name,
        source=manifest.source,
        target=manifest.target,
        model_version=bundle.version,
        default=default,
        formality=bundle.has_formality,
        attention=AttentionKind(
            type=shape.attention_type,
            score=None if shape.attention_type == "none" else shape.attention_score,
            window=shape.window if shape.local else None,
        ),
        scores=manifest.scores,
    )

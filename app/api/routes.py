"""Our own routes. The docstring of each is its description in the OpenAPI document."""

import asyncio
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter

from app import metrics
from app.api.openapi import PROBLEM, drawing, json_body, query, refusals
from app.api.schemas import (
    AlignRequest,
    AttentionKind,
    ModelInfo,
    ModelsReply,
    Status,
    TranslateReply,
    TranslateRequest,
)
from app.drawing import CONTENT_SECURITY_POLICY, draw
from app.engine.service import Service
from app.http.body import read_any, read_json, validate
from app.http.forms import Fields
from app.http.keys import Keys, credentials
from app.offload import offload
from model.bundle import Bundle
from model.errors import RequestError, SizeError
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
    either = TranslateRequest, AlignRequest

    @router.post(
        "/translate", dependencies=keyed, openapi_extra=json_body(TranslateRequest), **replies
    )
    async def translate(request: Request) -> Response:
        """Translate a text or a list of texts. The reply is always a list, in the same order."""
        body = validate(await read_json(request), TranslateRequest)
        return await _reply(await _answer(service, body))

    @router.post("/align", dependencies=keyed, openapi_extra=json_body(AlignRequest), **replies)
    async def align(request: Request) -> Response:
        """Link the words of a text and of a translation that you already have."""
        body = validate(await read_json(request), AlignRequest)
        return await _reply(await _answer(service, body))

    as_query = query(*either, example={"text": "The dog sleeps."})

    @router.get("/alignment.svg", dependencies=keyed, openapi_extra=as_query, **drawn)
    async def draw_from_query(request: Request) -> Response:
        """Draw the links of one `text`, translated, or of `source_text` and `target_text`."""
        return await _draw(service, await read_any(request, max_texts=1), strict=False)

    @router.post("/alignment.svg", dependencies=keyed, openapi_extra=json_body(*either), **drawn)
    async def draw_from_body(request: Request) -> Response:
        """The same, from the body of `/translate` or of `/align`."""
        return await _draw(service, await read_json(request), strict=True)

    @router.get("/models", dependencies=keyed, response_model_exclude_none=True)
    async def models() -> ModelsReply:
        """The models that are loaded, with their scores."""
        bundles, is_default = service.models.bundles, service.models.is_default
        return ModelsReply(models=[_describe(bundle, is_default(bundle)) for bundle in bundles])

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


async def _answer(service: Service, body: TranslateRequest | AlignRequest) -> list[Result]:
    if isinstance(body, AlignRequest):
        body.check_spans()
        sides = body.source_text, body.target_text
        return await service.align(
            *sides, body.languages, body.options(), body.pretokenized, body.spans
        )
    if body.glossary:
        options = await service.index_glossary(len(body.glossary), body.options)
    else:
        options = body.options()
    return await service.translate(body.text, body.languages, options)


async def _reply(results: list[Result]) -> Response:
    reply = TranslateReply.model_construct(translations=results)
    size = sum(1 + len(result.text) for result in results)
    content = await offload(size, lambda: _REPLY.dump_json(reply, exclude_none=True))
    return Response(content, media_type="application/json")


async def _draw(service: Service, fields: Fields, *, strict: bool) -> Response:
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
    [result] = await _answer(service, body)
    assert result.alignment is not None, "both kinds of request ask for links"
    image = await asyncio.to_thread(draw, result.alignment)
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

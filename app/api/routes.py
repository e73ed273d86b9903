"""Our own routes."""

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
from app.http.keys import credentials
from app.offload import aside
from model.bundle import Bundle
from model.errors import RequestError, SizeError
from model.options import Options
from model.routing.router import Result
from model.text.glossary import MAX_TERMS

MAX_DRAWN_CHARACTERS = 5_000
_REPLY = TypeAdapter(TranslateReply)
"""Writes bytes. By way of a string, a long reply would be in memory three times."""
_DRAWING_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
}


def make_router(service: Service) -> APIRouter:
    router = APIRouter()

    async def check_key(request: Request) -> None:
        service.keys.check(credentials(request, "Bearer"), "the header Authorization: Bearer KEY")

    # HTTPBearer is there for the OpenAPI document, and so for the button in /docs.
    guard = [Depends(HTTPBearer(auto_error=False)), Depends(check_key)]
    keyed = guard if service.keys.required else []
    refused = refusals(service.keys.required)
    replies: dict[str, Any] = {"response_model": TranslateReply, "responses": refused}
    drawn: dict[str, Any] = {"response_class": Response, "responses": drawing() | refused}
    either = TranslateRequest, AlignRequest

    @router.post(
        "/translate", dependencies=keyed, openapi_extra=json_body(TranslateRequest), **replies
    )
    async def translate(request: Request) -> Response:
        """Translate a text or a list of texts. The reply is always a list, in the same order."""
        asked = validate(await read_json(request), TranslateRequest)
        return await _reply(await _answer(service, asked))

    @router.post("/align", dependencies=keyed, openapi_extra=json_body(AlignRequest), **replies)
    async def align(request: Request) -> Response:
        """Link the words of a text and of a translation that you already have."""
        asked = validate(await read_json(request), AlignRequest)
        return await _reply(await _answer(service, asked))

    @router.get("/alignment.svg", dependencies=keyed, openapi_extra=query(*either), **drawn)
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
        catalog = service.catalog
        return ModelsReply(
            models=[_describe(bundle, catalog.is_default(bundle)) for bundle in catalog.bundles]
        )

    @router.get("/health")
    async def health() -> Status:
        """Whether the process is alive."""
        return Status(status="alive")

    @router.get("/ready", responses={503: {"description": "It cannot.", **PROBLEM}})
    async def ready() -> Status:
        """Whether it can translate."""
        if service.draining:
            raise HTTPException(503, "the service is stopping")
        if not service.scheduler.running:
            raise HTTPException(503, "the scheduler has stopped")
        return Status(status="ready")

    @router.get("/metrics", dependencies=keyed, response_class=PlainTextResponse)
    async def measures() -> Response:
        """For Prometheus, summed over the workers."""
        return Response(metrics.exposition(), media_type=metrics.MEDIA_TYPE)

    return router


async def _answer(service: Service, asked: TranslateRequest | AlignRequest) -> list[Result]:
    if isinstance(asked, TranslateRequest):
        return await service.translate(asked.text, asked.wanted, await _options(service, asked))
    return await service.align(
        asked.source_text, asked.target_text, asked.wanted, asked.options(), asked.pretokenized
    )


async def _options(service: Service, asked: TranslateRequest) -> Options:
    """Indexing a glossary is work too: it needs room, and is kept off the event loop."""
    if not asked.glossary:
        return asked.options()
    with service.admission.admit(min(len(asked.glossary), MAX_TERMS)):
        return await asyncio.to_thread(asked.options)


async def _reply(results: list[Result]) -> Response:
    reply = TranslateReply.model_construct(translations=results)
    size = sum(1 + len(result.text) for result in results)
    body = await aside(size, lambda: _REPLY.dump_json(reply, exclude_none=True))
    return Response(body, media_type="application/json")


async def _draw(service: Service, fields: Fields, *, strict: bool) -> Response:
    asked: TranslateRequest | AlignRequest
    if "source_text" in fields or "target_text" in fields:
        asked = validate(fields, AlignRequest, strict=strict)
        sides = {"source_text": asked.source_text, "target_text": asked.target_text}
    else:
        asked = validate(fields | {"alignment": True}, TranslateRequest, strict=strict)
        sides = {"text": asked.text}
    for field, texts in sides.items():
        if len(texts) != 1:
            raise RequestError(field, "must be one text, since there is one drawing", 1)
        if len(texts[0]) > MAX_DRAWN_CHARACTERS:
            raise SizeError(field, MAX_DRAWN_CHARACTERS, "characters in a drawing")
    [result] = await _answer(service, asked)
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

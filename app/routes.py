"""Our own routes."""

import asyncio
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import HTTPBearer

from app.body import read_json
from app.keys import credentials
from app.problems import MEDIA_TYPE
from app.schemas import (
    AttentionKind,
    ModelInfo,
    ModelsReply,
    Problem,
    Status,
    TranslateReply,
    TranslateRequest,
)
from app.service import Service
from model.bundle import Bundle
from model.options import Options

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The body is not JSON.", **_PROBLEM},
    413: {"description": "The request is over a limit.", **_PROBLEM},
    415: {"description": "The content type is not JSON.", **_PROBLEM},
    422: {"description": "A field cannot be honoured.", **_PROBLEM},
    429: {"description": "Too much text is waiting.", **_PROBLEM},
}
_BODY = {
    "required": True,
    "content": {"application/json": {"schema": TranslateRequest.model_json_schema()}},
}


def make_router(service: Service) -> APIRouter:
    router = APIRouter()

    async def check_key(request: Request) -> None:
        service.keys.check(credentials(request, "Bearer"), "the header Authorization: Bearer KEY")

    # HTTPBearer is there for the OpenAPI document, and so for the button in /docs.
    guard = [Depends(HTTPBearer(auto_error=False)), Depends(check_key)]
    keyed = guard if service.keys.required else []

    @router.post(
        "/translate",
        dependencies=keyed,
        response_model=TranslateReply,
        responses=_REFUSALS,
        openapi_extra={"requestBody": _BODY},
    )
    async def translate(request: Request) -> Response:
        """Translate a text or a list of texts. The reply is always a list, in the same order."""
        asked = await read_json(request, TranslateRequest)
        bundle = service.catalog.choose(asked.source, asked.target, asked.model)
        options = Options(asked.beam_size, asked.n_best, asked.alignment, asked.attention)
        reply = TranslateReply.model_construct(
            translations=await service.translate(bundle, asked.text, options)
        )
        body = await asyncio.to_thread(reply.model_dump_json, exclude_none=True)
        return Response(body, media_type="application/json")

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

    @router.get("/ready", responses={503: {"description": "It cannot.", **_PROBLEM}})
    async def ready() -> Status:
        """Whether it can translate."""
        if not service.scheduler.running:
            raise HTTPException(503, "the scheduler has stopped")
        return Status(status="ready")

    return router


def _describe(bundle: Bundle, default: bool) -> ModelInfo:
    manifest, shape = bundle.manifest, bundle.manifest.architecture
    return ModelInfo(
        name=manifest.name,
        source=manifest.source,
        target=manifest.target,
        model_version=bundle.version,
        default=default,
        attention=AttentionKind(
            type=shape.attention_type,
            score=None if shape.attention_type == "none" else shape.attention_score,
            window=shape.window if shape.local else None,
        ),
        scores=manifest.scores,
    )

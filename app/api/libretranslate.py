"""LibreTranslate's protocol, under `/libretranslate/`."""

import asyncio
from typing import Any, Literal
from urllib.parse import quote
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from starlette.background import BackgroundTask

from app.api.compat import ForeignRequest, LanguageCode, without_unset
from app.api.schemas import Texts
from app.engine.documents import Documents
from app.engine.files import FileJob
from app.engine.service import Service
from app.http.body import read_any, read_upload
from app.http.forms import Fields
from app.http.keys import KeyCheck, Keys
from app.http.middleware import memory_of
from app.http.problems import Dialect
from app.http.replies import download_headers
from app.http.validation import validate
from model.errors import AccessError, SizeError
from model.files.registry import SUFFIXES
from model.languages import language_of, name_of
from model.options import MAX_BEAM_SIZE, Options
from model.results import Result
from model.routing.models import AUTO
from model.routing.route import UNKNOWN
from model.routing.router import LanguageRequest

_PREFIX = "/libretranslate"
_SECRET = "libretranslate/"
"""Begins the secret of each of its files, so that this protocol cannot fetch another's."""


def _status(error: Exception, ours: int) -> int:
    """Return the status that LibreTranslate gives where our own routes give `ours`."""
    match error:
        case AccessError():
            return 400 if error.missing else 403
        case SizeError(field="body" | "file"):
            return 413
    return 400 if ours in (413, 415, 422) else ours


DIALECT = Dialect(
    prefixes=(_PREFIX,),
    key="error",
    status=_status,
    names={"text": "q"},
    usage="there are translate, translate_file, detect, languages, frontend/settings and health",
)


class _Detect(ForeignRequest):
    q: Texts


class _Languages(ForeignRequest):
    source: LanguageCode
    target: LanguageCode

    @property
    def languages(self) -> LanguageRequest:
        """Clients send back the source that `detect` found, which may be the unknown language."""
        source = self.source.lower()
        return LanguageRequest(
            AUTO if source == UNKNOWN else source, self.target, same_is_copy=True
        )


class _Translate(_Languages, _Detect):
    format: Literal["text", "html"] = "text"
    alternatives: int = 0

    def options(self) -> Options:
        """Return our options. The protocol allows fewer alternatives than were asked for."""
        n_best = min(max(self.alternatives, 0) + 1, MAX_BEAM_SIZE)
        return Options(max(Options.beam_size, n_best), n_best, format=self.format)


def make_router(service: Service, documents: Documents, keys: Keys) -> APIRouter:
    router = APIRouter(prefix=_PREFIX, include_in_schema=False)
    pairs = service.models.pairs

    def key_check() -> KeyCheck:
        return KeyCheck(keys, "api_key", "the field api_key")

    async def read(request: Request) -> Fields:
        """Return the request's fields, after checking its key."""
        return without_unset(await read_any(request, service.settings.max_texts, key_check()))

    @router.post("/translate")
    async def translate(request: Request) -> JSONResponse:
        fields = await read(request)
        body = validate(fields, _Translate)
        results = await service.translate(
            body.q, body.languages, body.options(), memory_of(request)
        )
        columns: dict[str, list[Any]] = {"translatedText": [result.text for result in results]}
        if body.languages.source == AUTO:
            columns["detectedLanguage"] = [
                _detected(r.source, r.source_confidence) for r in results
            ]
        if body.alternatives > 0:
            columns["alternatives"] = [*map(_alternatives, results)]
        single = isinstance(fields["q"], str)
        return JSONResponse({key: each[0] if single else each for key, each in columns.items()})

    @router.post("/detect")
    async def detect(request: Request) -> list[dict[str, Any]]:
        body = validate(await read(request), _Detect)
        best, *others = await service.detect(body.q, memory_of(request))
        guesses = [best, *(guess for guess in others if guess.confidence >= 0.01)]
        return [_detected(guess.language, guess.confidence) for guess in guesses]

    @router.post("/translate_file")
    async def translate_file(request: Request) -> dict[str, Any]:
        fields, file = await read_upload(request, key_check())
        # LibreTranslate ignores other fields here, and its clients rely on that.
        known = {name: fields.get(name) for name in _Languages.model_fields}
        body = validate(without_unset(known), _Languages)
        job = FileJob(service, file, None, body.languages, Options(), memory_of(request))
        name = f"{uuid4()}.{job.name.stem}_{language_of(body.target)}{job.name.suffix}"
        await documents.translate(job, documents.spool.entry(_SECRET + name))
        path = f"{request.scope['root_path']}{_PREFIX}/download_file/{quote(name)}"
        reply: dict[str, Any] = {"translatedFileUrl": str(request.url.replace(path=path))}
        if body.languages.source == AUTO:
            direction = job.translation.direction
            reply["detectedLanguage"] = _detected(direction.source, direction.confidence)
        return reply

    @router.get("/download_file/{name}")
    async def download_file(name: str) -> Response:
        """Send a translated file. Its name is the secret, since clients send no key here."""
        entry = documents.spool.entry(_SECRET + name)
        status = await asyncio.to_thread(entry.read_status)
        if not status or status.state != "done":
            raise HTTPException(404, "there is no such file, or it has expired")
        headers = download_headers(status.media_type, name.partition(".")[2])
        afterwards = BackgroundTask(entry.mark_fetched)
        return FileResponse(entry.file, headers=headers, background=afterwards)

    @router.get("/languages")
    async def languages() -> list[dict[str, Any]]:
        return [
            _language(code) | {"targets": [target for source, target in pairs if source == code]}
            for code in service.models.languages
        ]

    @router.get("/frontend/settings")
    async def settings() -> dict[str, Any]:
        source, target = pairs[0]
        return {
            "charLimit": service.settings.max_characters,
            "frontendTimeout": 500,
            "apiKeys": keys.required,
            "keyRequired": keys.required,
            "suggestions": False,
            "filesTranslation": True,
            "supportedFilesFormat": [*SUFFIXES],
            "language": {"source": _language(source), "target": _language(target)},
        }

    @router.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.post("/suggest")
    async def suggest() -> None:
        raise HTTPException(403, "this service takes no suggestions")

    return router


def _language(code: str) -> dict[str, Any]:
    return {"code": code, "name": name_of(code)}


def _detected(language: str, confidence: float | None) -> dict[str, Any]:
    return {"language": language, "confidence": round(100 * (confidence or 0.0), 2)}


def _alternatives(result: Result) -> list[str]:
    return [alternative.text for alternative in result.alternatives or ()]

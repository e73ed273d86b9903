"""LibreTranslate's protocol, under `/libretranslate/`."""

from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse

from app.api.compat import ForeignRequest, LanguageCode, without_unset
from app.api.schemas import Texts
from app.engine.service import Service
from app.http.body import read_any, validate
from app.http.forms import Fields
from app.http.keys import Keys
from app.http.problems import Dialect
from model.errors import AccessError, SizeError
from model.languages import name_of
from model.options import MAX_BEAM_SIZE, Options
from model.results import Result
from model.routing.models import AUTO
from model.routing.route import UNKNOWN
from model.routing.router import LanguageRequest

_PREFIX = "/libretranslate"


def _status(error: Exception, ours: int) -> int:
    """Return the status that LibreTranslate gives where our own routes give `ours`."""
    match error:
        case AccessError():
            return 400 if error.missing else 403
        case SizeError(field="body"):
            return 413
    return 400 if ours in (413, 415, 422) else ours


DIALECT = Dialect(
    prefixes=(_PREFIX,),
    key="error",
    status=_status,
    names={"text": "q"},
    usage="there are translate, detect, languages, frontend/settings and health",
)


class _Detect(ForeignRequest):
    q: Texts


class _Translate(_Detect):
    source: LanguageCode
    target: LanguageCode
    format: Literal["text", "html"] = "text"
    alternatives: int = 0

    def options(self) -> Options:
        """Return our options. The protocol allows fewer alternatives than were asked for."""
        n_best = min(max(self.alternatives, 0) + 1, MAX_BEAM_SIZE)
        return Options(max(Options.beam_size, n_best), n_best, format=self.format)


def make_router(service: Service, keys: Keys) -> APIRouter:
    router = APIRouter(prefix=_PREFIX, include_in_schema=False)
    pairs = service.models.pairs

    async def read(request: Request) -> Fields:
        """Return the request's fields, after checking its key."""
        fields = without_unset(await read_any(request, service.settings.max_texts))
        keys.check(fields.pop("api_key", None), "the field api_key")
        return fields

    @router.post("/translate")
    async def translate(request: Request) -> JSONResponse:
        fields = await read(request)
        body = validate(fields, _Translate)
        language_request = _language_request(body.source, body.target)
        results = await service.translate(body.q, language_request, body.options())
        columns: dict[str, list[Any]] = {"translatedText": [result.text for result in results]}
        if language_request.source == AUTO:
            columns["detectedLanguage"] = [
                _detected(r.source, r.source_confidence) for r in results
            ]
        if body.alternatives > 0:
            columns["alternatives"] = [*map(_alternatives, results)]
        single = isinstance(fields["q"], str)
        return JSONResponse({key: each[0] if single else each for key, each in columns.items()})

    @router.post("/detect")
    async def detect(request: Request) -> list[dict[str, Any]]:
        best, *others = await service.detect(validate(await read(request), _Detect).q)
        guesses = [best, *(guess for guess in others if guess.confidence >= 0.01)]
        return [_detected(guess.language, guess.confidence) for guess in guesses]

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
            "filesTranslation": False,
            "supportedFilesFormat": [],
            "language": {"source": _language(source), "target": _language(target)},
        }

    @router.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.post("/suggest")
    @router.post("/translate_file")
    async def switched_off() -> None:
        raise HTTPException(403, "this service takes neither suggestions nor files")

    return router


def _language_request(source: str, target: str) -> LanguageRequest:
    """Return the languages. Clients send back what `detect` found, so the source may be `und`."""
    source = source.lower()
    return LanguageRequest(AUTO if source == UNKNOWN else source, target, same_is_copy=True)


def _language(code: str) -> dict[str, Any]:
    return {"code": code, "name": name_of(code)}


def _detected(language: str, confidence: float | None) -> dict[str, Any]:
    return {"language": language, "confidence": round(100 * (confidence or 0.0), 2)}


def _alternatives(result: Result) -> list[str]:
    return [alternative.text for alternative in result.alternatives or ()]

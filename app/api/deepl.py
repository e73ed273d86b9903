"""DeepL's protocol: `/v2/`, and as much of `/v3/` as Weblate asks before it translates."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BeforeValidator, Field

from app.api.compat import ForeignRequest, LanguageCode, without_unset
from app.api.schemas import Texts
from app.engine.service import Service
from app.http.body import read_any
from app.http.forms import Fields
from app.http.keys import KeyCheck, Keys, credentials
from app.http.middleware import memory_of
from app.http.problems import Dialect
from app.http.validation import validate
from model.errors import RequestError
from model.languages import name_of
from model.markup import TagRules
from model.options import Options
from model.routing.router import LanguageRequest
from model.text.annotations.formality import Formality

MAX_TAGS = 1_000
"""The most names in each list of tags. Set by judgement, to bound the memory of a request."""
_NO_QUOTA = 10**12
"""The character limit that DeepL reports for a plan without a cap. Clients read 0 as used up."""
_VARIANTS = {
    "en": {"en-GB": "British", "en-US": "American"},
    "pt": {"pt-BR": "Brazilian", "pt-PT": "European"},
}
"""Clients refuse these languages as targets unless a variant is named. One model serves both."""
_IGNORED_FIELDS = frozenset(
    {
        *("context", "model_type", "outline_detection", "preserve_formatting"),
        *("enable_beta_languages", "enable_document_minification", "show_billed_characters"),
    }
)
"""Fields that are ignored: a translation is right without them, or we do as they ask anyway."""
_RESOURCES = "translate_text", "translate_document"
_GLOSSARY_FIELDS = "glossary_id", "glossary_ids"
_FORMALITIES: dict[str, Formality] = {"more": "formal", "less": "informal"}
_LINE_WRAP = re.compile(r"(?<=\S)[ \t]*+\r?\n[ \t]*+(?=\S)")


def _status(error: Exception, ours: int) -> int:
    """Return the status that DeepL gives where our own routes give `ours`."""
    if isinstance(error, RequestError) and error.field in _GLOSSARY_FIELDS:
        return 404
    return {401: 403, 415: 400, 422: 400}.get(ours, ours)


DIALECT = Dialect(
    prefixes=("/v2", "/v3"),
    key="message",
    status=_status,
    names={"source": "source_lang", "target": "target_lang"},
    usage="there are /v2/translate, /v2/document, /v2/languages, /v3/languages and /v2/usage",
)


def _as_names(value: Any) -> Any:
    """Split a form's comma-separated names into the list that JSON would have."""
    return value.replace(",", " ").split(maxsplit=MAX_TAGS) if isinstance(value, str) else value


_Tags = Annotated[
    list[str],
    Field(default_factory=list, max_length=MAX_TAGS, fail_fast=True),
    BeforeValidator(_as_names),
]


class LanguagesAndFormality(ForeignRequest):
    """The fields that texts and documents have in common."""

    target_lang: LanguageCode
    source_lang: LanguageCode | None = None
    formality: Literal["default", "more", "less", "prefer_more", "prefer_less"] = "default"

    @property
    def languages(self) -> LanguageRequest:
        return LanguageRequest(self.source_lang, self.target_lang, same_is_copy=True)

    def options(self) -> Options:
        return Options(
            formality=_FORMALITIES.get(self.formality.removeprefix("prefer_")),
            formality_optional=self.formality.startswith("prefer_"),
        )


class _Translate(LanguagesAndFormality):
    text: Texts
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], BeforeValidator(str)] | None = None
    tag_handling: Literal["xml", "html"] | None = None
    tag_handling_version: Literal["v1", "v2"] | None = None
    ignore_tags: _Tags
    splitting_tags: _Tags
    non_splitting_tags: _Tags

    @property
    def _ignores_line_breaks(self) -> bool:
        return self.split_sentences in ("0", "nonewlines")

    def texts(self) -> list[str]:
        """Return the texts, with their lines joined if no line break may end a sentence."""
        if self.tag_handling or not self._ignores_line_breaks:
            return self.text
        return [_LINE_WRAP.sub(" ", text) for text in self.text]

    def options(self) -> Options:
        tags = self.ignore_tags, self.splitting_tags, self.non_splitting_tags
        ignore, splitting, non_splitting = map(frozenset, tags)
        return replace(
            super().options(),
            format=self.tag_handling or "text",
            tags=TagRules(
                ignore,
                splitting,
                non_splitting,
                lenient=self.tag_handling_version != "v2",
                keeps_lines=not self._ignores_line_breaks,
            ),
            split_sentences=self.split_sentences != "0",
            join_lines=self.split_sentences != "1",
        )


class _Languages(ForeignRequest):
    type: Literal["source", "target"] = "source"


def check_key(request: Request, keys: Keys) -> KeyCheck:
    """Check the key in the header. Without one, it may yet come as a field."""
    key = KeyCheck(keys, "auth_key", "the header Authorization: DeepL-Auth-Key KEY")
    key.offer(credentials(request, "DeepL-Auth-Key"))
    return key


def known_fields(fields: Fields) -> Fields:
    """Return the fields that are set and not ignored. Refuse those that name a glossary."""
    fields = without_unset(fields, texts=["text"])
    for field in fields.keys() & _GLOSSARY_FIELDS:
        raise RequestError(field, "no glossaries are stored; POST /translate takes one whole")
    return {name: value for name, value in fields.items() if name not in _IGNORED_FIELDS}


@contextmanager
def with_formality_advice(body: LanguagesAndFormality) -> Iterator[None]:
    """If a model refuses the formality, say which value it would take."""
    try:
        yield
    except RequestError as error:
        if error.field != "formality":
            raise
        advice = f"send prefer_{body.formality} to have it translated all the same"
        raise RequestError("formality", f"{error}; {advice}") from error


def make_router(service: Service, keys: Keys) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    sources, targets = ({*side} for side in zip(*service.models.pairs, strict=True))
    defaults = (service.models.choose(*pair) for pair in service.models.pairs)
    with_formality = {bundle.manifest.target for bundle in defaults if bundle.has_formality}

    async def read(request: Request) -> Fields:
        """Return the request's fields without the ignored ones, after checking its key."""
        key = check_key(request, keys)
        return known_fields(await read_any(request, service.settings.max_texts, key))

    @router.api_route("/v2/translate", methods=["GET", "POST"])
    async def translate(request: Request) -> JSONResponse:
        body, memory = validate(await read(request), _Translate), memory_of(request)
        with with_formality_advice(body):
            results = await service.translate(body.texts(), body.languages, body.options(), memory)
        translations = [
            {
                "text": result.text,
                "detected_source_language": result.source.upper(),
                "billed_characters": len(text),
            }
            for text, result in zip(body.text, results, strict=True)
        ]
        return JSONResponse({"translations": translations})

    @router.api_route("/v2/languages", methods=["GET", "POST"])
    async def languages(request: Request) -> list[dict[str, Any]]:
        if validate(await read(request), _Languages).type == "source":
            return [{"language": code.upper(), "name": name_of(code)} for code in sorted(sources)]
        return [
            {"language": tag.upper(), "name": name, "supports_formality": code in with_formality}
            for code in sorted(targets)
            for tag, name in (_variants(code) or {code: name_of(code)}).items()
        ]

    @router.get("/v3/languages")
    async def languages_by_resource(request: Request) -> list[dict[str, Any]]:
        """List the languages for texts and for documents, and none for any other resource.

        A client then never tries glossaries, rephrasing and the rest.
        """
        if (await read(request)).get("resource", "translate_text") not in _RESOURCES:
            return []
        return [
            {
                "lang": tag,
                "name": name,
                "usable_as_source": tag in sources,
                "usable_as_target": code in targets,
                "features": {"formality": {"status": "stable"}} if code in with_formality else {},
                "status": "stable",
            }
            for code in service.models.languages
            for tag, name in ({code: name_of(code)} | _variants(code)).items()
        ]

    @router.api_route("/v2/usage", methods=["GET", "POST"])
    async def usage(request: Request) -> dict[str, int]:
        """Report no usage and no quota, since nothing is counted."""
        await read(request)
        return {"character_count": 0, "character_limit": _NO_QUOTA}

    @router.get("/v2/glossaries")
    @router.get("/v3/glossaries")
    async def glossaries(request: Request) -> dict[str, list[None]]:
        await read(request)
        return {"glossaries": []}

    @router.get("/v2/glossary-language-pairs")
    async def glossary_pairs(request: Request) -> dict[str, list[None]]:
        await read(request)
        return {"supported_languages": []}

    return router


def _variants(code: str) -> dict[str, str]:
    return {tag: f"{name_of(code)} ({kind})" for tag, kind in _VARIANTS.get(code, {}).items()}

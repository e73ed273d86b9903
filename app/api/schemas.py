"""The request and reply bodies of our own routes. Their docstrings would appear in OpenAPI."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from model.architecture import AttentionScore, AttentionType
from model.bundle import Score
from model.errors import RequestError
from model.options import MAX_BEAM_SIZE, Format, Numbers, OffsetUnit, Options
from model.results import Result
from model.routing.router import LanguageRequest
from model.text.annotations.formality import Formality
from model.text.glossary import MAX_TERMS, Glossary


def _as_list(value: Any) -> Any:
    if not isinstance(value, str | list):
        raise PydanticCustomError("text_type", "Input should be a string or a list of strings")
    return [value] if isinstance(value, str) else value


MAX_SPANS = 5_000
"""In a request to `/align`. Set by judgement, to bound the time that projecting them takes."""

_Tag = Annotated[str, Field(max_length=64)]
_Offset = Annotated[int, Field(ge=0, strict=True)]
_Span = Annotated[tuple[_Offset, _Offset], Field(strict=False)]  # JSON has lists, and no tuples.
Texts = Annotated[
    list[str],
    Field(fail_fast=True),
    BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
]


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    source: _Tag | None = Field(None, description="A language tag. Absent or `auto`: detected.")
    target: _Tag | None = Field(
        None, description="`de-AT` and `de_AT` mean `de`. Absent: the only one for the source."
    )
    model: _Tag | None = Field(None, description="Chooses among several models for one pair.")

    @property
    def languages(self) -> LanguageRequest:
        return LanguageRequest(self.source, self.target, self.model)


class _TextRequest(_Request):
    attention: bool = Field(False, description="Return the raw weights of each sentence.")
    offset_unit: OffsetUnit = Field(
        Options.offset_unit, description="What offsets count. `utf16` suits JavaScript and Java."
    )


class _Translating(_Request):
    beam_size: int = Field(Options.beam_size, ge=1, le=MAX_BEAM_SIZE)
    numbers: Numbers | None = Field(
        Options.numbers,
        description="`localize` turns `1,500.25` into `1.500,25`. Absent: it does so wherever the "
        "separators of both languages are known.",
    )
    join_lines: bool = Field(
        Options.join_lines,
        description="Read hard-wrapped lines as whole sentences. If false, each line stands alone.",
    )
    formality: Formality | None = Field(
        None, description="`Sie` or `du`. Absent: the model chooses one for each text."
    )
    glossary: dict[str, str] | None = Field(
        None,
        fail_fast=True,
        description=f"Up to {MAX_TERMS:,} terms, each with the translation that it must get.",
    )

    def options(self, glossary: Glossary | None) -> Options:
        """Return the options. `glossary` is the field of that name, indexed."""
        return Options(
            beam_size=self.beam_size,
            numbers=self.numbers,
            join_lines=self.join_lines,
            formality=self.formality,
            glossary=glossary,
        )


class TranslateRequest(_Translating, _TextRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"text": "The dog sleeps.", "target": "de", "alignment": True}]
        },
    )

    text: Texts
    alignment: bool = Field(False, description="Return words, and the links between them.")
    n_best: int = Field(
        1, ge=1, le=MAX_BEAM_SIZE, description="Counts the best. At most `beam_size`."
    )
    format: Format = Field(Options.format, description="Markup is kept, and only text translated.")

    def options(self, glossary: Glossary | None) -> Options:
        return replace(
            super().options(glossary),
            n_best=self.n_best,
            alignment=self.alignment,
            attention=self.attention,
            offset_unit=self.offset_unit,
            format=self.format,
        )


class FileRequest(_Translating):
    format: _Tag | None = Field(
        None, description="One of the `formats` of `/models`. Absent: the file's suffix tells."
    )
    encoding: _Tag | None = Field(
        None, description="Of a text file. Absent: what the file declares, or else UTF-8."
    )


class AlignRequest(_TextRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"source_text": "The dog sleeps.", "target_text": "Der Hund schläft."}]
        },
    )

    source_text: Texts
    target_text: Texts = Field(description="A translation of each `source_text`.")
    pretokenized: bool = Field(False, description="The words are what lies between spaces.")
    format: Format = Field(
        Options.format,
        description="Of `source_text`. Its markup is put on the plain `target_text`.",
    )
    spans: list[_Span] | None = Field(
        None,
        max_length=MAX_SPANS,
        fail_fast=True,
        description="`[start, end]` ranges of a single `source_text`, answered by `target_spans`.",
    )

    def options(self) -> Options:
        return Options(
            alignment=True,
            attention=self.attention,
            offset_unit=self.offset_unit,
            format=self.format,
        )

    def check_spans(self) -> None:
        """Refuse a span that is no range of the source."""
        if not self.spans or len(self.source_text) != 1:
            return
        [text] = self.source_text
        length = len(text.encode("utf-16-le")) // 2 if self.offset_unit == "utf16" else len(text)
        for index, (start, end) in enumerate(self.spans):
            if not start <= end <= length:
                message = f"must be [start, end] within source_text, whose length is {length}"
                raise RequestError("spans", message, index=index)


class TranslateReply(BaseModel):
    translations: list[Result]


class AttentionKind(BaseModel):
    type: AttentionType
    score: AttentionScore | None
    window: int | None


class ModelInfo(BaseModel):
    name: str
    source: str
    target: str
    model_version: str
    default: bool = Field(description="Whether it serves its pair when no model is named.")
    formality: bool = Field(description="Whether it takes the option `formality`.")
    attention: AttentionKind
    scores: list[Score]


class ModelsReply(BaseModel):
    models: list[ModelInfo]
    formats: list[str] = Field(description="What `/translate/file` takes as its `format`.")
    suffixes: list[str] = Field(description="The suffixes that tell a file's format.")
    max_file_bytes: int


class Status(BaseModel):
    status: str

"""The bodies of our own routes."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import PydanticCustomError

from model.architecture import AttentionScore, AttentionType
from model.bundle import Score
from model.options import MAX_BEAM_SIZE, Options
from model.results import Translation


def _as_list(value: Any) -> Any:
    if not isinstance(value, str | list):
        raise PydanticCustomError("text_type", "Input should be a string or a list of strings")
    return [value] if isinstance(value, str) else value


_Tag = Annotated[str, Field(max_length=64)]


class TranslateRequest(BaseModel):
    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        json_schema_extra={
            "examples": [{"text": "The dog sleeps.", "target": "de", "alignment": True}]
        },
    )

    text: Annotated[
        list[str],
        Field(fail_fast=True),
        BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
    ]
    source: _Tag | None = Field(
        None, description="A language tag. Needed unless the rest settles the pair."
    )
    target: _Tag | None = Field(None, description="Likewise. `de-AT` and `de_AT` mean `de`.")
    model: _Tag | None = Field(None, description="Chooses among several models for one pair.")
    alignment: bool = Field(False, description="Return words, and the links between them.")
    attention: bool = Field(False, description="Return the raw weights of each sentence.")
    beam_size: int = Field(Options.beam_size, ge=1, le=MAX_BEAM_SIZE)
    n_best: int = Field(
        1, ge=1, le=MAX_BEAM_SIZE, description="Counts the best. At most `beam_size`."
    )


class TranslateReply(BaseModel):
    translations: list[Translation]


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
    attention: AttentionKind
    scores: list[Score]


class ModelsReply(BaseModel):
    models: list[ModelInfo]


class Status(BaseModel):
    status: str


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = None
    limit: int | None = None

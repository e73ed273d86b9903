"""The result for one text, and its parts.

These classes are also the schemas of the service's reply, so their names and fields are public.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from model.text.annotations.formality import Formality

DOUBTFUL_BELOW = 0.5
"""A sentence with less confidence is more likely wrong than right."""

Origin = Literal["model", "memory", "mixed", "copy"]
WarningKind = Literal[
    "unknown_language", "untranslated", "negation", "placed", "cut", "omitted", "added", "mismatch"
]

_INTERNAL = Field(exclude=True)
"""Marks a field that is no part of a reply."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word, a punctuation mark or a piece: `text[start:end]`, in code points."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link:
    source_index: int
    target_index: int
    weight: float


@dataclass(frozen=True, slots=True)
class SentencePair:
    source_span: tuple[int, int]
    target_span: tuple[int, int]
    confidence: float = 1.0
    origin: Origin = "model"
    warned: Annotated[SkipJsonSchema[bool], _INTERNAL] = False
    """Whether any warning is about this sentence."""

    @property
    def doubtful(self) -> bool:
        """Whether someone should check this sentence."""
        return self.warned or self.confidence < DOUBTFUL_BELOW


@dataclass(frozen=True, slots=True)
class ResultWarning:
    """A reason to distrust some words. A span is None if that side has no words to show."""

    kind: WarningKind
    source_span: tuple[int, int] | None = None
    target_span: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Alignment:
    source_words: list[Word]
    target_words: list[Word]
    links: list[Link]
    pharaoh: str
    sentences: list[SentencePair]


@dataclass(frozen=True, slots=True)
class Attention:
    """One sentence's raw weights: a row for each target piece, a column for each source piece."""

    source_pieces: list[Word]
    target_pieces: list[Word]
    weights: list[list[float]]
    centers: list[float] | None = None
    window: int | None = None


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    source: str
    target: str
    model: str
    model_version: str
    score: float
    """The mean log-probability of the pieces. It is 0 if every sentence was copied."""
    confidence: float = 1.0
    """The probability that the meaning came through."""
    warnings: list[ResultWarning] = field(default_factory=list)
    origin: Origin = "model"
    alignment: Alignment | None = None
    attention: list[Attention] | None = None
    alternatives: list[Alternative] | None = None
    source_confidence: float | None = None
    """The detector's confidence, if the source was `auto` or the text decided the model."""
    formality: Formality | None = None
    """The form of address that was asked for or chosen, if the model knows the two."""
    target_spans: list[tuple[int, int] | None] | None = None
    """For each span of the source that the caller gave, its counterpart, or None if it has none."""
    sentences: Annotated[SkipJsonSchema[Sequence[SentencePair]], _INTERNAL] = ()
    """What `alignment.sentences` has, for callers that did not ask for links."""

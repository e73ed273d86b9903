"""The result for one text, and its parts.

These classes are also the schemas of the service's reply, so their names and fields are public.
"""

from dataclasses import dataclass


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
    alignment: Alignment | None = None
    attention: list[Attention] | None = None
    alternatives: list[Alternative] | None = None
    source_confidence: float | None = None
    """The detector's confidence, if the source was `auto` or the text decided the model."""

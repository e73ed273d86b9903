"""Measure a request: refuse it if it is over a limit, and estimate the work that it brings."""

from collections.abc import Mapping, Sequence

from app.settings import Settings
from model.errors import SizeError

MAX_SENTENCES = 5_000
"""In one request. Every sentence takes memory until the reply, however few its characters."""
MAX_ATTENTION_CHARACTERS = 10_000
"""In a request for attention, whose reply has a number for every pair of pieces in a sentence."""

_CHARACTERS_PER_PIECE = 3.5
"""An estimate, since a request is admitted before it is split into pieces."""
_WORK_PER_REQUEST = 20
"""What any request is charged, so that a crowd of tiny ones is bounded too. Set by judgement."""
_WORK_PER_TERM, _TERM_CHARACTERS_PER_WORK = 0.2, 500
"""What indexing a glossary costs, as measured against search."""


def count_characters(
    fields: Mapping[str, Sequence[str]], settings: Settings, *, attention: bool = False
) -> int:
    """Return the characters of all the fields, refusing the first that goes over a limit."""
    characters = 0
    for field, texts in fields.items():
        characters += sum(map(len, texts))
        if len(texts) > settings.max_texts:
            raise SizeError(field, settings.max_texts, "texts")
        if characters > settings.max_characters:
            raise SizeError(field, settings.max_characters, "characters in a request")
        if attention and characters > MAX_ATTENTION_CHARACTERS:
            raise SizeError(field, MAX_ATTENTION_CHARACTERS, "characters with attention")
    return characters


def estimate_work(characters: int, texts: int, cost_per_piece: int) -> int:
    """Estimate a request's work, in source pieces times their `relative_cost`.

    Each text has an end piece beside those that spell it.
    """
    return int(_WORK_PER_REQUEST + cost_per_piece * (texts + characters / _CHARACTERS_PER_PIECE))


def estimate_indexing(characters: int, terms: int) -> int:
    """Estimate the work of indexing a glossary, in the same units."""
    return int(_WORK_PER_TERM * terms + characters / _TERM_CHARACTERS_PER_WORK)

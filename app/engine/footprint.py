"""Estimate the memory that a request will take, so that it can be reserved first.

The constants are in bytes. They are upper bounds for the inputs of `benchmarks/strain`, whose
option `--footprints` prints each estimate beside the memory that was really taken.
"""

from collections.abc import Sequence

import regex

from app.budget import MIB, Reservation
from app.settings import Settings
from model.errors import SizeError
from model.options import Options
from model.pipeline.plan import Plan

_CAPACITY = 128 * MIB
"""What is left of a worker's 384 MiB beside the shipped models, one batch, the connections and a
full spool."""

_REQUEST = 128 * 2**10
_TEXT, _CHARACTER, _TOKEN, _PIECE = 3_000, 30, 400, 200
_LINKED_TOKEN = 500
"""What a token takes in addition if it becomes a word of an alignment, on both sides."""
_RUNNER_UP_PIECE, _LINKED_RUNNER_UP_PIECE = 30, 60
_ATTENTION_WEIGHT = 50
"""As a float in an array, as a Python float in a list, and as JSON."""
_TERM, _TERM_CHARACTER = 500, 12

_TOKEN_LIKE = regex.compile(r"\p{L}+|\p{N}+|\S")
"""Finds at least as many tokens as the tokeniser would, in a tenth of its time."""


def capacity(settings: Settings) -> int:
    """Return the memory for all of a worker's requests. It grows if the limit on text is raised."""
    default: int = Settings.model_fields["max_characters"].default
    return _CAPACITY * max(settings.max_characters, default) // default


def reserve(memory: Reservation, size: int, field: str) -> None:
    """Make a reservation at least `size`. Blame `field` if even an idle worker has no such room."""
    if size > memory.budget.largest:
        unit = f"MiB of working memory, with about {size // MIB:,}; send it in parts"
        raise SizeError(field, memory.budget.largest // MIB, unit)
    memory.resize(max(size, memory.size))


def of_texts(texts: Sequence[str], options: Options) -> int:
    """Estimate what texts take from being read to being answered, apart from `of_search`."""
    return _REQUEST + sum(_TEXT + _of_text(text, options) for text in texts)


def of_search(plan: Plan, options: Options) -> int:
    """Estimate what only reading shows: hypotheses, attention, and the terms of a glossary."""
    jobs = [job for jobs in plan.jobs().values() for job in jobs]
    search = options.search
    runner_up = _LINKED_RUNNER_UP_PIECE if search.link_alternatives else _RUNNER_UP_PIECE
    size = sum(len(job.source) for job in jobs) * (_PIECE + search.num_alternatives * runner_up)
    if options.attention:
        size += _ATTENTION_WEIGHT * sum(len(job.source) * job.max_length for job in jobs)
    tokens = (token for sentence in plan.sentences() for token in sentence.tokens)
    terms = (token.output for token in tokens if len(token.output) > len(token.text))
    return size + sum(_of_text(term, options) for term in terms)


def of_glossary(characters: int, terms: int) -> int:
    return _TERM * terms + _TERM_CHARACTER * characters


def of_detection(characters: int) -> int:
    return _REQUEST + _CHARACTER * characters


def _of_text(text: str, options: Options) -> int:
    per_token = _TOKEN + (_LINKED_TOKEN if options.search.return_links else 0)
    tokens = sum(1 for _ in _TOKEN_LIKE.finditer(text))
    return _CHARACTER * len(text) * options.n_best + per_token * tokens

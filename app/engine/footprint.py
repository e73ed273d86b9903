"""Estimate the memory that a request will take, so that it can be reserved first.

The constants are in bytes. They are upper bounds for the inputs of `benchmarks/strain`, which
prints each estimate beside the memory that was really taken.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from app.budget import MIB, Reservation
from app.settings import Settings
from model.errors import RequestError, SizeError
from model.layout.icu import expanded_length
from model.options import Options
from model.pipeline.plan import Plan

_CAPACITY = 120 * MIB
"""What is left of a worker's 384 MiB beside the shipped models, one batch and the connections."""

_REQUEST = 128 * 2**10
_TEXT, _SENTENCE, _CHARACTER = 3_000, 3_000, 30
_SIGN = 700
_SIGNS = {"text": "", "html": "<&", "xml": "<&", "markdown": "<&*_~[`\\\n"}
"""The characters that may begin a node of the markup's tree."""
_TOKEN = 400
_LINKED_TOKEN = 1_200
"""A token that becomes a word on both sides of an alignment, with its link and their JSON."""
_MOVED_TOKEN = 400
"""Each time that the offsets of those words are moved, into markup or into UTF-16."""
_GIVEN_TOKEN = 900
"""A token on either side of a pair to align."""
_PIECE, _RUNNER_UP_PIECE = 200, 60
_ATTENTION_WEIGHT = 50
"""As a float in an array, as a Python float in a list, and as JSON."""
_TERM, _TERM_CHARACTER = 500, 6
_BYTES_PER_CHARACTER_OF_PROSE = 800
"""What the above come to for a paragraph with links."""

_TOKEN_LIKE = regex.compile(r"\p{L}+|\p{N}+|\S")
"""Finds about as many tokens as the tokeniser would, or more, in a tenth of its time."""


def capacity(settings: Settings) -> int:
    """Return the memory for all of a worker's requests. It grows if the limit on text is raised."""
    default: int = Settings.model_fields["max_characters"].default
    return _CAPACITY * max(settings.max_characters, default) // default


def reserve(memory: Reservation, size: int, field: str) -> None:
    """Resize a reservation. Blame `field` if even an idle worker would have no such room."""
    if size > memory.budget.largest:
        unit = f"MiB of working memory, with about {size // MIB:,}; send it in parts"
        raise SizeError(field, memory.budget.largest // MIB, unit)
    memory.resize(size)


def as_characters(size: int) -> int:
    """Return about how much prose takes as long to read or write as a request of this footprint.

    A short text can bring much work, by its options or its glossary, and its footprint shows that.
    """
    return size // _BYTES_PER_CHARACTER_OF_PROSE


def of_reading(texts: Sequence[str]) -> int:
    """Estimate what reading texts into a plan takes."""
    tokens = sum(_count_tokens([text]) * _icu_growth(text) for text in texts)
    return _of_characters(texts, 1) + int(_TOKEN * tokens)


def of_translating(plan: Plan, texts: Sequence[str], options: Options) -> int:
    """Estimate all that texts take until they are answered, now that they have been read."""
    sentences = [*plan.sentences()]
    tokens = (token for sentence in sentences for token in sentence.tokens)
    terms = Counter(token.output for token in tokens if len(token.output) > len(token.text))
    words = sum(len(sentence.tokens) for sentence in sentences)
    words += sum(uses * _count_tokens([term]) for term, uses in terms.items())
    signs = sum(text.count(sign) for text in texts for sign in _SIGNS[options.format])
    return (
        _of_characters([*texts, "".join(terms.elements())], options.n_best)
        + _SENTENCE * len(sentences)
        + _of_token(options) * words
        + _SIGN * signs
        + _of_search(plan, options)
    )


def of_aligning(plan: Plan, texts: Sequence[str], options: Options) -> int:
    """The same for pairs. `texts` has both their sides."""
    tokens = _count_tokens(texts)
    return _of_characters(texts, 1) + _GIVEN_TOKEN * tokens + _of_search(plan, options)


def of_portion(texts: Sequence[str], options: Options) -> int:
    """Estimate what `of_translating` will come to for part of a file, without reading it."""
    return _of_characters(texts, 1) + (_of_token(options) + 2 * _PIECE) * _count_tokens(texts)


def of_glossary(characters: int, terms: int) -> int:
    return _TERM * terms + _TERM_CHARACTER * characters


def of_detection(texts: Sequence[str]) -> int:
    return _of_characters(texts, 1)


def _of_characters(texts: Sequence[str], translations: int) -> int:
    return _REQUEST + _TEXT * len(texts) + _CHARACTER * translations * sum(map(len, texts))


def _of_token(options: Options) -> int:
    if not options.search.return_links:
        return _TOKEN
    moves = (options.format != "text") + (options.offset_unit == "utf16")
    return _LINKED_TOKEN + _MOVED_TOKEN * moves


def _of_search(plan: Plan, options: Options) -> int:
    """Estimate what the hypotheses take, and the attention weights if they are wanted."""
    jobs = [job for jobs in plan.jobs().values() for job in jobs]
    per_piece = _PIECE + _RUNNER_UP_PIECE * options.search.num_alternatives
    per_weight = _ATTENTION_WEIGHT if options.attention else 0
    return sum(len(job.source) * (per_piece + per_weight * job.max_length) for job in jobs)


def _icu_growth(text: str) -> float:
    """Return how many times as long a text becomes when each ICU branch gets a whole sentence."""
    try:
        return max(1, expanded_length(text) / (len(text) or 1))
    except RequestError:  # Reading will raise it, if the format has ICU, and say which text it is.
        return 1


def _count_tokens(texts: Iterable[str]) -> int:
    return sum(1 for text in texts for _ in _TOKEN_LIKE.finditer(text))

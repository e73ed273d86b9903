"""Cache what is worked out for a word, without letting users' text fill the memory."""

from collections.abc import Callable, Hashable
from functools import lru_cache, update_wrapper
from typing import TypeVar

MAX_CACHED_LENGTH = 40
"""Set by judgement. Longer words are rare, and one request can bring 200,000 characters as one."""

Value = TypeVar("Value")


def cache_short(function: Callable[..., Value], entries: int) -> Callable[..., Value]:
    """Return `function` with an LRU cache for the calls whose first argument is a short string."""
    cached = lru_cache(maxsize=entries)(function)

    def call(text: str, *others: Hashable) -> Value:
        return (cached if len(text) <= MAX_CACHED_LENGTH else function)(text, *others)

    return update_wrapper(call, function)

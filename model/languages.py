"""Language tags as people write them."""

from functools import lru_cache

import langcodes

_MAX_TAG = 35


@lru_cache(maxsize=256)
def language_of(tag: str) -> str | None:
    """`en` for `en`, `EN`, `en-GB` or `eng`; None for what is no language tag."""
    if len(tag) > _MAX_TAG or not tag.isascii():
        return None
    try:
        return langcodes.get(tag).language
    except ValueError:
        return None

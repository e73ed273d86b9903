"""Language tags as people write them."""

from functools import lru_cache

import langcodes
from langcodes.registry_parser import parse_registry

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


@lru_cache(maxsize=256)
def name_of(language: str) -> str:
    """In English, as IANA's registry has it. A code that is not there is its own name."""
    entries = parse_registry()  # type: ignore[no-untyped-call]
    names = (entry["Description"][0] for entry in entries if entry.get("Subtag") == language)
    return str(next(names, language)).partition(" (")[0]  # Swahili (macrolanguage)

"""Parse language tags, and name languages."""

from functools import lru_cache

import langcodes
from langcodes.registry_parser import parse_registry

_MAX_TAG_LENGTH = 35
"""The length of tag that RFC 5646 asks every implementation to allow for."""


def language_of(tag: str) -> str | None:
    """Return a tag's language, such as `en` for `EN`, `en-GB` or `eng`, or None if it is no tag."""
    return _parse(tag) if len(tag) <= _MAX_TAG_LENGTH and tag.isascii() else None


@lru_cache(maxsize=256)
def _parse(tag: str) -> str | None:
    try:
        return langcodes.get(tag).language
    except ValueError:
        return None


@lru_cache(maxsize=256)
def name_of(language: str) -> str:
    """Return a language's English name from IANA's registry, or its code if it is not there."""
    entries = parse_registry()  # type: ignore[no-untyped-call]
    names = (entry["Description"][0] for entry in entries if entry.get("Subtag") == language)
    return str(next(names, language)).partition(" (")[0]  # As in `Swahili (macrolanguage)`.

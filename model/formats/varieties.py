"""Choose among a file's varieties of one language, such as `zh-CN` and `zh-TW`."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import langcodes

from model.errors import DataError
from model.languages import language_of

_MAX_LISTED = 20
"""How many languages an error message lists."""


class LanguageError(DataError):
    """The file is sound, but it has nothing for this pair of languages."""

    def __init__(self, path: Path, found: Iterable[str], wanted: tuple[str, str]) -> None:
        listed = ", ".join([*found][:_MAX_LISTED]) or "none"
        super().__init__(f"{path} has no pair in {' and '.join(wanted)}; it has {listed}")


@lru_cache(maxsize=1024)
def serves(tag: str, wanted: str, offered: frozenset[str] = frozenset()) -> bool:
    """Return whether text that is tagged `tag` will do for `wanted`, among the tags on offer.

    A bare language, such as `pt`, takes all regions, but only its usual script if that is on
    offer. A variety, such as `pt-BR`, takes only the closest on offer, and never another script.
    """
    language = language_of(wanted)
    if language is None or language_of(tag) != language:
        return False
    rivals = [other for other in offered if language_of(other) == language]
    if _is_bare(wanted):
        return _script(tag) == _script(wanted) or _script(wanted) not in map(_script, rivals)
    if not _is_bare(tag) and _script(tag) != _script(wanted):
        return False
    return all(distance(tag, wanted) <= distance(other, wanted) for other in rivals)


@lru_cache(maxsize=1024)
def distance(tag: str, wanted: str) -> int:
    """Return 0 for the same tag, however it is spelled, and more the less it suits `wanted`."""
    if langcodes.get(tag) == langcodes.get(wanted):
        return 0
    return 1 + langcodes.tag_distance(wanted, tag)


def _is_bare(tag: str) -> bool:
    parsed = langcodes.get(tag)
    return not (parsed.script or parsed.territory)


def _script(tag: str) -> str | None:
    return langcodes.get(tag).maximize().script

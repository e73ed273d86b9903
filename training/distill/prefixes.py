"""Find the prefix that tells a T5 or Marian model which language to write.

A model whose own files show that it does not translate the pair is refused here.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from langcodes.registry_parser import parse_registry

from model.errors import RequestError
from model.languages import language_of

log = logging.getLogger(__name__)


def t5_prefix(tasks: Mapping[str, Any], source: str, target: str) -> str:
    """Look the pair up in `tasks`, the `task_specific_params` of a T5 configuration."""
    prefixes = {
        (language_of(match[1]), language_of(match[2])): str(task["prefix"])
        for name, task in tasks.items()
        if (match := re.fullmatch(r"translation_(\w+?)_to_(\w+)", name)) and "prefix" in task
    }
    if (source, target) not in prefixes:
        listed = ", ".join(f"{first} to {second}" for first, second in prefixes) or "no pair"
        raise RequestError(
            "teacher",
            f"does not translate {source} to {target}: its configuration lists {listed}. "
            "If it was trained for this pair, give its task prefix with --prefix",
        )
    return prefixes[source, target]


def marian_prefix(
    declared: tuple[str | None, str | None], tokens: Sequence[str], source: str, target: str
) -> str:
    """Return the target's token, such as `>>fra<<`, or nothing for a model with one target.

    `declared` is the tokeniser's `source_lang` and `target_lang`, and `tokens` are the language
    tokens in its vocabulary.
    """
    _check_declared(declared[0], source, "from")
    if not tokens:
        _check_declared(declared[1], target, "to")
        return ""
    exact = [token for token in tokens if _is_plain_code(token[2:-2], target)]
    fitting = exact or [token for token in tokens if _same_language(token[2:-2], target)]
    if not fitting:
        raise RequestError(
            "teacher", f"does not translate to {target}: it has {' '.join(sorted(tokens))}"
        )
    if len(fitting) > 1:
        raise RequestError(
            "prefix", f"is needed to choose the kind of {target}: {' '.join(sorted(fitting))}"
        )
    return fitting[0]


def _check_declared(declared: str | None, language: str, direction: str) -> None:
    """Refuse a model that names other languages, and warn if it names a group or nothing.

    The value comes from the model's name, so it may be `en`, `eng`, `tc-big-en`, `fi+sv`, or a
    group such as `roa`, `mul` or `ROMANCE`.
    """
    codes = (declared or "").rpartition("-")[2].split("+")
    if any(_same_language(code, language) for code in codes):
        return
    if all(code.islower() and language_of(code) in _single_languages() for code in codes):
        raise RequestError(
            "teacher",
            f"translates {direction} {declared}, not {direction} {language}. "
            "If its files are wrong about that, --prefix '' skips this check",
        )
    log.warning(
        "cannot tell whether the teacher translates %s %s: its files say %s",
        direction,
        language,
        declared or "nothing",
    )


def _is_plain_code(code: str, language: str) -> bool:
    """Tell whether the code names the language with no script or region: `fra`, not `fr_CA`."""
    return code.isalpha() and language_of(code) == language


def _same_language(code: str, language: str) -> bool:
    """Compare languages, counting one as its macrolanguage: `cmn_Hans` is `zh`, `nob` is `no`."""
    found = language_of(code)
    if found is None:
        return False
    macrolanguages = _single_languages()
    return language in (found, macrolanguages.get(found)) or found == macrolanguages.get(language)


@cache
def _single_languages() -> dict[str, str | None]:
    """Map each registered code that is not a group of languages to its macrolanguage, if any."""
    return {
        entry["Subtag"]: entry.get("Macrolanguage")
        for entry in parse_registry()  # type: ignore[no-untyped-call]
        if entry.get("Type") == "language" and entry.get("Scope") not in ("collection", "special")
    }

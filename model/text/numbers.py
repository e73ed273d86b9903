"""Localise numbers: write them with the target language's separators. No digit changes."""

from collections.abc import Sequence
from functools import cache

import regex

from model.errors import RequestError
from model.text.conventions import SHARED_PATTERNS, conventions_of
from model.text.tokens import Kind, Token

_DIGITS = regex.compile(r"\d++(?:[.,:]\d++|\s\d{3}(?!\d))*+")
_BARE_DECIMAL = regex.compile(r"\d++\.\d++(?:[-–]\d++\.\d++)?")
_LABEL = regex.compile(SHARED_PATTERNS.number_label, regex.IGNORECASE)
_HEADING = regex.compile(r"\.?[ \t]+\p{Lu}")
_TIME = regex.compile(rf"[01]?\d\.[0-5]\d ?(?:{SHARED_PATTERNS.after_time})", regex.IGNORECASE)


def can_localize(*languages: str) -> bool:
    """Return whether the separators of all these languages are known."""
    return all(map(_separators, languages))


def check_localizable(*languages: str) -> None:
    """Raise a `RequestError` unless the separators of all these languages are known."""
    for language in languages:
        if not _separators(language):
            raise RequestError(
                "numbers", f"cannot be localized: no separators known for {language}"
            )


def localize_numbers(text: str, tokens: Sequence[Token], source: str, target: str) -> None:
    """Set the replacement of each quantity that is well formed in the source language."""
    table = str.maketrans(_separators(source), _separators(target))
    well_formed = _quantity_pattern(source)
    has_decimal_point = conventions_of(source).decimal_separator == "."

    def localized(digits: regex.Match[str]) -> str:
        return digits[0].translate(table) if well_formed.fullmatch(digits[0]) else digits[0]

    for index, token in enumerate(tokens):
        if token.kind is Kind.NUMBER and not (has_decimal_point and _is_label(text, tokens, index)):
            token.replacement = _DIGITS.sub(localized, token.text)


def _separators(language: str) -> str:
    conventions = conventions_of(language)
    return conventions.thousands_separator + conventions.decimal_separator


@cache
def _quantity_pattern(language: str) -> regex.Pattern[str]:
    """Compile a pattern for a well-formed number. Any language may group digits with spaces."""
    thousands, decimal = map(regex.escape, _separators(language))
    return regex.compile(rf"(?:[1-9]\d{{0,2}}(?:[{thousands}\s]\d{{3}})++|\d++)(?:{decimal}\d++)?")


def _is_label(text: str, tokens: Sequence[Token], index: int) -> bool:
    """Return whether a number that looks like a decimal is a time, a version or a section number.

    `3.10` is a time before `pm`, a version after a name, and a section's number before a heading.
    """
    token = tokens[index]
    if _TIME.match(text, token.start) or token.text.startswith(("§", "#")):
        return True
    if not _BARE_DECIMAL.fullmatch(token.text):
        return False
    before = [other for other in tokens[max(0, index - 2) : index] if other.text != "."]
    if not before:
        return bool(_HEADING.match(text, token.end))
    word = before[-1]
    is_name = word.kind is not Kind.PUNCTUATION and word.form != word.form.lower()
    return is_name or bool(_LABEL.fullmatch(word.text))

"""Write a number with another language's separators. No digit changes."""

from collections.abc import Sequence

import regex

from model.errors import RequestError
from model.text.tokens import Kind, Token

_CONVENTIONS = {  # Between thousands, and before the decimals.
    ",.": "en he hi ja ko ms th zh",
    ".,": "ca da de el es hr id it nl pt ro sl sr tr vi",
    "\u00a0,": "bg cs et fi fr hu lt lv nb nn no pl ru sk sv uk",
}
_SEPARATORS = {tag: marks for marks, tags in _CONVENTIONS.items() for tag in tags.split()}
_QUANTITY = {
    marks: regex.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{marks[0]}\s]\d{{3}})++|\d++)(?:[{marks[1]}]\d++)?"
    )
    for marks in _CONVENTIONS
}
_DIGITS = regex.compile(r"\d++(?:[.,:]\d++|\s\d{3}(?!\d))*+")
_BARE = regex.compile(r"\d++\.\d++(?:[-–]\d++\.\d++)?")
_LABEL = regex.compile(
    r"(?i)(?:v|ver|version|release|update|build|section|sec|chapter|article|paragraph|clause|item"
    r"|rule|step|figure|fig|table|annex|appendix|no)s?"
)
_HEADING = regex.compile(r"\.?[ \t]+\p{Lu}")
_CLOCK = regex.compile(r"(?i)[01]?\d\.[0-5]\d ?(?:[ap]\.?m\b|o.clock)")


def check_localizable(*languages: str) -> None:
    for language in languages:
        if language not in _SEPARATORS:
            raise RequestError(
                "numbers", f"cannot be localized: no separators known for {language}"
            )


def localize_numbers(text: str, tokens: Sequence[Token], source: str, target: str) -> None:
    """Give a replacement to each quantity that is well formed in the source language."""
    ours, theirs = _SEPARATORS[source], _SEPARATORS[target]
    table = str.maketrans(ours, theirs)

    def localized(digits: regex.Match[str]) -> str:
        return digits[0].translate(table) if _QUANTITY[ours].fullmatch(digits[0]) else digits[0]

    for index, token in enumerate(tokens):
        if token.kind is Kind.NUMBER and not (ours[1] == "." and _is_label(text, tokens, index)):
            token.replacement = _DIGITS.sub(localized, token.text)


def _is_label(text: str, tokens: Sequence[Token], index: int) -> bool:
    """`3.10` is a time before `pm`, a version after a name, and a heading's number before one."""
    token = tokens[index]
    if _CLOCK.match(text, token.start) or token.text.startswith(("§", "#")):
        return True
    if not _BARE.fullmatch(token.text):
        return False
    before = [other for other in tokens[max(0, index - 2) : index] if other.text != "."]
    if not before:
        return bool(_HEADING.match(text, token.end))
    word = before[-1]
    named = word.kind is not Kind.PUNCTUATION and word.form != word.form.lower()
    return named or bool(_LABEL.fullmatch(word.text))

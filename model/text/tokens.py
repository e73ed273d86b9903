"""Words, punctuation and protected spans, each with its place in the text as sent."""

import enum
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from model.text import protected
from model.text.protected import EMBEDDED


class Kind(enum.Enum):
    WORD = "word"
    PUNCTUATION = "punctuation"
    NUMBER = "number"
    VERBATIM = "verbatim"
    """Copied like a number, but with the grammar of a name: an address, a code, an emoji."""


_PROTECTED = (Kind.NUMBER, Kind.VERBATIM)


@dataclass(slots=True)
class Token:
    start: int
    end: int
    text: str
    """Exactly as sent."""
    form: str
    """What the model sees, unless the token is protected."""
    kind: Kind
    spaced: bool
    """Whether whitespace, or nothing at all, comes before it."""
    replacement: str | None = None
    """What comes out in its place: a glossary's term, or the target's form of a number or quote."""

    @property
    def output(self) -> str:
        return self.replacement or self.text

    @property
    def protected(self) -> bool:
        return self.kind in _PROTECTED


UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""Scripts that are written without spaces.

A word ends where they begin or end, or it would swallow the start of an address that touches it.
"""
_LETTER = rf"[\p{{L}}\p{{M}}--{UNSPACED}]"
_WORD = (
    rf"{_LETTER}++(?:(?:['’´]|\p{{Cf}}++){_LETTER}++)*+"
    rf"|[\p{{L}}\p{{M}}&&{UNSPACED}][[\p{{L}}&&{UNSPACED}]\p{{M}}]*+"
)
_PAUSE = r"""[.,;:!?"”“]{0,3}+(?:\s|\Z)"""

_TOKEN = regex.compile(
    r"(?sV1)[\s\p{Cf}]*+(?:"
    # Most tokens, without trying all that follows.
    rf"(?P<word>[A-Za-zÄÖÜäöü][a-zäöüß]{{0,63}}+(?<![a-f]{{12}})(?={_PAUSE}))"
    r"|(?P<punctuation>[.,](?=\s|\Z))"
    rf"|(?P<verbatim>{EMBEDDED}|{protected.ADDRESS}|{protected.PLACEHOLDER})"
    rf"|(?P<number>(?:{protected.NUMBER})(?![\p{{Latin}}_]|\.[a-z]))"
    rf"|(?P<verbatim>{protected.NAME})"
    rf"|(?P<number>{protected.NUMBER})"
    rf"|(?P<verbatim>{protected.SIGN})"
    rf"|(?P<word>{_WORD})"
    r"|(?P<punctuation>\.{2,3}|--|.)"
    r"|\Z)"
)
_KINDS = {kind.value: kind for kind in Kind}
_GLUE = frozenset("-‐‑–/:;.,&?")
_SEPARATE = regex.compile(rf"{EMBEDDED}|{protected.LINK}|[!?]{{2}}|\.{{4}}|\*|\\[nrt]")

# Soft hyphens and zero-width spaces only steer line breaks. Joiners are spelling, and stay.
_PLAIN = str.maketrans("’´", "''", "\u00ad\u200b\u2060\ufeff")


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `text[start:end]`. Only whitespace and invisible marks lie between them."""
    tokens: list[Token] = []
    protected = False
    for match in _TOKEN.finditer(text, start, end):
        if group := match.lastgroup:
            first, last = match.span(group)
            gap, found, kind = text[start:first], text[first:last], _KINDS[group]
            spaced = gap == " " or not tokens or any(map(str.isspace, gap))
            form = normalise(found) if group == "word" else found
            tokens.append(Token(first, last, found, form, kind, spaced))
            protected |= not spaced and kind in _PROTECTED
            start = last
    return _join_protected(text, tokens) if protected else tokens


def merged(text: str, tokens: Sequence[Token], kind: Kind) -> Token:
    """One token for a run of them."""
    start, end = tokens[0].start, tokens[-1].end
    return Token(start, end, text[start:end], text[start:end], kind, tokens[0].spaced)


def _join_protected(text: str, tokens: list[Token]) -> list[Token]:
    """Protected spans that touch, or that one mark ties, are one: `10–20`, `%d/%d`, `-->`."""

    def joins(token: Token, last: Token) -> bool:
        if token.text == last.text == "*":
            return True
        return token.protected and not (_SEPARATE.match(token.text) or _SEPARATE.match(last.text))

    result, start = [], 0
    while start < len(tokens):
        end = start + 1
        while tokens[start].protected and end < len(tokens) and not tokens[end].spaced:
            after = end + (tokens[end].text in _GLUE and end + 1 < len(tokens))
            if tokens[after].spaced or not joins(tokens[after], tokens[end - 1]):
                break
            end = after + 1
        run = tokens[start:end]
        if len(run) > 1:
            named = any(t.kind is Kind.VERBATIM and len(t.text) > 1 for t in run)
            numeric = not named and any(token.kind is Kind.NUMBER for token in run)
            run = [merged(text, run, Kind.NUMBER if numeric else Kind.VERBATIM)]
        result += run
        start = end
    return result

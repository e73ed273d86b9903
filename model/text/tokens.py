"""The tokeniser: words, punctuation and protected spans, with their offsets in the text as sent."""

import enum
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from model.text.protected import RULES, compile_pattern


class Kind(enum.Enum):
    """The kind of a token. Numbers and verbatim tokens are the protected spans."""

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
    """The characters exactly as they were sent."""
    form: str
    """The normalised and truecased text, which the model sees unless the token is protected."""
    kind: Kind
    spaced: bool
    """Whether whitespace, or nothing at all, comes before the token."""
    replacement: str | None = None
    """What is written for it: a glossary's term, or the target's form of a number or a quote."""

    @property
    def output(self) -> str:
        """The text that a copy of this token has in the translation."""
        return self.replacement or self.text

    @property
    def protected(self) -> bool:
        return self.kind in _PROTECTED


UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts that are written without spaces, as the inside of a character class.

A word ends where they begin or end, or it would swallow the start of an address that touches it.
"""
_LETTER = rf"[\p{{L}}\p{{M}}--{UNSPACED}]"
_WORD = rf"""
    {_LETTER}++ (?: (?: ['’´] | \p{{Cf}}++ ) {_LETTER}++ )*+
  | [\p{{L}}\p{{M}}&&{UNSPACED}] [[\p{{L}}&&{UNSPACED}]\p{{M}}]*+
"""
# Most tokens are plain words, full stops and commas. No rule can match these, so for speed they
# are taken before the rules are tried. Twelve hexadecimal letters in a row may be a hash.
_FAST_PATH = r"""
    (?P<word> [A-Za-zÄÖÜäöü] [a-zäöüß]{0,63}+ (?<![a-f]{12}) (?= [.,;:!?"”“]{0,3}+ (?:\s|\Z) ) )
  | (?P<punctuation> [.,] (?=\s|\Z) )
"""


def _protected_span() -> str:
    """Join the rules in their order, in groups that are named for the kind of token they give."""
    groups = []
    for is_number, rules in groupby(RULES, key=lambda rule: rule.is_number):
        kind = Kind.NUMBER if is_number else Kind.VERBATIM
        alternatives = "|".join(f"(?&{rule.name})" for rule in rules)
        groups.append(f"(?P<{kind.value}>{alternatives})")
    return "|".join(groups)


_TOKEN = compile_pattern(
    rf"""
    [\s\p{{Cf}}]*+
    (?: {_FAST_PATH}
      | {_protected_span()}
      | (?P<word> {_WORD} )
      | (?P<punctuation> \.{{2,3}} | -- | . )
      | \Z
    )
    """
)
_KINDS = {kind.value: kind for kind in Kind}

_CONNECTORS = frozenset("-‐‑–/:;.,&?")
"""The punctuation that joins two protected spans into one if it touches both."""
_NEVER_JOINED = compile_pattern(r"(?&embedded) | (?&link_target) | [!?]{2} | \.{4} | \* | \\[nrt]")
"""The spans that later steps look for by themselves: stops, emphasis, line breaks and the like."""

# Soft hyphens and zero-width spaces only steer line breaks. Joiners are spelling, and stay.
_PLAIN = str.maketrans("’´", "''", "\u00ad\u200b\u2060\ufeff")


def normalise(text: str) -> str:
    """Return a word in NFC, with plain apostrophes and without line-breaking hints."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Return the tokens of `text[start:end]`.

    Only whitespace and invisible format characters lie between them.
    """
    tokens: list[Token] = []
    may_join = False
    for match in _TOKEN.finditer(text, start, end):
        if group := match.lastgroup:
            first, last = match.span(group)
            gap, found, kind = text[start:first], text[first:last], _KINDS[group]
            spaced = gap == " " or not tokens or any(map(str.isspace, gap))
            form = normalise(found) if group == "word" else found
            tokens.append(Token(first, last, found, form, kind, spaced))
            may_join |= not spaced and kind in _PROTECTED
            start = last
    return _join_protected(text, tokens) if may_join else tokens


def merge_tokens(text: str, tokens: Sequence[Token], kind: Kind) -> Token:
    """Return one token that covers a run of tokens in `text`."""
    start, end = tokens[0].start, tokens[-1].end
    return Token(start, end, text[start:end], text[start:end], kind, tokens[0].spaced)


def is_wide(stop: str) -> bool:
    """Return whether punctuation is of the East Asian sort, such as `。`, which needs no space.

    Unicode has those after the ellipsis, U+2026, and the Latin, Arabic and Indic ones before it.
    """
    return stop > "…"


def _join_protected(text: str, tokens: list[Token]) -> list[Token]:
    """Merge protected spans that touch, or that a connector joins: `-->`, `10–20`, `%d/%d`."""
    result, start = [], 0
    while start < len(tokens):
        end = start + 1
        while tokens[start].protected and end < len(tokens) and not tokens[end].spaced:
            connected = tokens[end].text in _CONNECTORS and end + 1 < len(tokens)
            following = end + 1 if connected else end
            if tokens[following].spaced or not _can_join(tokens[end - 1], tokens[following]):
                break
            end = following + 1
        run = tokens[start:end]
        if len(run) > 1:
            has_name = any(t.kind is Kind.VERBATIM and len(t.text) > 1 for t in run)
            numeric = not has_name and any(token.kind is Kind.NUMBER for token in run)
            run = [merge_tokens(text, run, Kind.NUMBER if numeric else Kind.VERBATIM)]
        result += run
        start = end
    return result


def _can_join(left: Token, right: Token) -> bool:
    if left.text == right.text == "*":
        return True
    return right.protected and not any(_NEVER_JOINED.match(each.text) for each in (right, left))

"""The tokeniser: words, punctuation and protected spans, with their offsets in the text as sent."""

import enum
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import regex

from model.text.protected import RULES, compile_pattern
from model.text.spans import Span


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
    cue: str = field(default="", kw_only=True)
    """A word that the model is shown after the token's slot, to tell it that this is a time."""
    is_name: bool = field(default=False, kw_only=True)
    """Whether this word must come through the translation as it is."""

    @property
    def spelling(self) -> str:
        """The normalised text, in its own case, and for a word without any sign inside it."""
        return _spell_word(self.text) if self.kind is Kind.WORD else normalise(self.text)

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
_CLAUSE = regex.compile(rf"(?V1)(?:[\p{{L}}&&[{UNSPACED}]--[\p{{Katakana}}ー]]\p{{M}}*+){{7}}")
"""Seven such letters in a row, by judgement. Katakana spells long loanwords, and is left out."""
# Most tokens are plain words, full stops and commas. No rule can match these, so for speed they
# are taken before the rules are tried. Twelve hexadecimal letters in a row may be a hash.
_FAST_PATH = r"""
    (?P<word> [A-Za-zÄÖÜäöü] [a-zäöüß]{0,63}+ (?<![a-f]{12}) (?= [.,;:!?"”“]{0,3}+ (?:\s|\Z) ) )
  | (?P<punctuation> [.,] (?=\s|\Z) )
"""
# Prose that a rule would take for code.
_PROSE = r"""
    (?P<word> (?&inclusive_word) (?!\w) )
  | (?P<punctuation> (?&opening_underscores) | (?&closing_underscores) )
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
      | \Z
      | {_PROSE}
      | {_protected_span()}
      | (?P<word> {_WORD} )
      | (?P<punctuation> \.{{2,3}} | -- | '{{2,3}} | . )
    )
    """
)
_KINDS = {kind.value: kind for kind in Kind}

_CONNECTORS = frozenset("-‐‑–/:;.,&?")
"""The punctuation that joins two protected spans into one if it touches both."""
_NEVER_JOINED = compile_pattern(
    r"""
    (?&embedded) | (?&link_target) | [!?]{2} | \.{4} | \* | \\[nrtN] \Z
  | (?&style_token) | (?&template_logic) | \\ \w++ \*? \{ \Z | \} \Z
    """
)
"""The spans that later steps look for by themselves: stops, emphasis, line breaks and the like."""

# Soft hyphens and zero-width spaces only steer line breaks. Joiners are spelling, and stay.
_PLAIN = str.maketrans("’´", "''", "\u00ad\u200b\u2060\ufeff")
_PRESENTATION_FORMS = {
    code: letters
    for code in [*map(ord, "Ĳĳſ"), *range(0xFB00, 0xFE00), *range(0xFE70, 0xFF00)]
    if (letters := unicodedata.normalize("NFKC", chr(code))).isalpha()
}
"""The ligatures and the shaped letters that text from a PDF has, such as `ﬁ`, as plain letters."""
_PLAIN_LETTERS = _PLAIN | _PRESENTATION_FORMS
_TOO_MANY_MARKS = regex.compile(r"\p{M}{31}")
"""More combining marks in a row than Unicode's stream-safe format allows (UAX #15).

No language has such a run, and NFC would take quadratic time to sort it.
"""
_SIGN_IN_WORD = regex.compile(r"[&*:_·/()-]")
_INNER_CAPITAL = regex.compile(r"(?<=\p{Ll})I(?=nnen)")


def normalise(text: str) -> str:
    """Return a word in NFC, with plain letters and apostrophes and without line-breaking hints."""
    if text.isascii():
        return text
    plain = text.translate(_PLAIN_LETTERS)
    return plain if _TOO_MANY_MARKS.search(plain) else unicodedata.normalize("NFC", plain)


def _spell_word(word: str) -> str:
    """Normalise a word, and take out the sign of a mnemonic or of `Lehrer*innen`."""
    if not word.isalpha() or "Innen" in word:
        word = _INNER_CAPITAL.sub("i", _SIGN_IN_WORD.sub("", word))
    return normalise(word)


def tokenize(
    text: str, start: int = 0, end: int | None = None, *, join: bool = True
) -> list[Token]:
    """Return the tokens of `text[start:end]`. With `join`, protected spans that touch become one.

    Only whitespace and invisible format characters lie between them.
    """
    tokens: list[Token] = []
    may_join = False
    # By default each match would release the GIL, and wake any thread that waits for it.
    for match in _TOKEN.finditer(text, start, end, concurrent=False):
        if group := match.lastgroup:
            first, last = match.span(group)
            gap, found, kind = text[start:first], text[first:last], _KINDS[group]
            spaced = gap == " " or not tokens or any(map(str.isspace, gap))
            form = _spell_word(found) if group == "word" else found
            tokens.append(Token(first, last, found, form, kind, spaced))
            may_join |= not spaced and kind in _PROTECTED
            start = last
    return _join_protected(text, tokens) if join and may_join else tokens


def merge_tokens(text: str, tokens: Sequence[Token], kind: Kind) -> Token:
    """Return one token that covers a run of tokens in `text`."""
    start, end = tokens[0].start, tokens[-1].end
    return Token(start, end, text[start:end], text[start:end], kind, tokens[0].spaced)


def merge_spans(text: str, tokens: list[Token], spans: Iterable[Span], kind: Kind) -> list[Token]:
    """Return the tokens with one of `kind` for each span, unless that would cut a token in two.

    The spans must be in order, and must not overlap.
    """
    result: list[Token] = []
    done = first = 0
    for start, end in spans:
        while first < len(tokens) and tokens[first].start < start:
            first += 1
        last = first
        while last < len(tokens) and tokens[last].end < end:
            last += 1
        if last < len(tokens) and (tokens[first].start, tokens[last].end) == (start, end):
            result += *tokens[done:first], merge_tokens(text, tokens[first : last + 1], kind)
            done = last + 1
    return result + tokens[done:] if done else tokens


def retokenize(text: str, token: Token, cuts: Iterable[int] = ()) -> list[Token]:
    """Return the tokens of a token's text when it is cut at these offsets and none is joined."""
    bounds = pairwise([token.start, *cuts, token.end])
    parts = [part for start, end in bounds for part in tokenize(text, start, end, join=False)]
    for part in parts:
        part.spaced = token.spaced if part is parts[0] else text[part.start - 1].isspace()
    return parts


def final_punctuation(tokens: Sequence[Token]) -> int:
    """Return the index at which the punctuation at the end begins, or the length if it has none."""
    index = len(tokens)
    while index and tokens[index - 1].kind is Kind.PUNCTUATION:
        index -= 1
    return index


def is_wide(stop: str) -> bool:
    """Return whether punctuation is of the East Asian sort, such as `。`, which needs no space.

    Unicode has those after the ellipsis, U+2026, and the Latin, Arabic and Indic ones before it.
    """
    return stop > "…"


def is_clause(word: str) -> bool:
    """Return whether a run of unspaced letters is too long for a word, and so is not to be stored.

    A bundle must hold none of its user's sentences.
    """
    return bool(_CLAUSE.search(word))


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

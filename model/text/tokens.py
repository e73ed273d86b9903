"""Words, punctuation and protected spans, each with its place in the text as sent."""

import enum
import unicodedata
from dataclasses import dataclass

import regex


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
    """What comes out in its place: a glossary's term, or a number with other separators."""

    @property
    def output(self) -> str:
        return self.replacement or self.text

    @property
    def protected(self) -> bool:
        return self.kind in _PROTECTED


_IN_URL = r"""[^\s\ufffc<>"“”„«»‹›()\[\]\p{Cc}\u3000-\u303f\uff00-\uff0f]"""
_LABEL = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{M}0-9-]{1,63}+"
_URL = (
    r"(?:[A-Za-z][A-Za-z0-9+]{1,15}+://|[Ww]{3}\.|mailto:)"
    rf"(?:{_IN_URL}|\({_IN_URL}{{0,200}}+\)|\[{_IN_URL}{{0,200}}+\])+"  # Brackets come in pairs,
    r"(?<![.,;:!?'‘’…*])"  # and what ends a clause is no part of it.
)
_EMAIL = rf"[\p{{Latin}}0-9_][\p{{Latin}}\p{{M}}0-9_.%+'-]{{0,63}}+@{_LABEL}(?:\.{_LABEL})+"
_CODE = r"\p{Latin}{1,64}+[0-9][\p{Latin}0-9]*+(?:[.,:][0-9]+)*+"  # A380, v2.1
_FLAG = r"\p{Regional_Indicator}{1,2}"  # `\X` would count back through a whole run of them.
# An emoji or another sign, whole; also a fraction or a power, which `\d` does not match.
_SIGN = r"(?=[0-9#*]\ufe0f?\u20e3|(?![©®°™])[\p{So}\p{No}\p{Nl}\p{Co}\p{Cn}\p{Cc}])\X"
_GROUPED = r"\d{1,3}(?:[ \u00a0\u2009\u202f]\d{3}(?!\d))+(?:[.,]\d+)?"  # 10 000,50
_NUMBER = r"\d+(?:[.,:]\d+)*+"
# Scripts that are written without spaces. A word ends where they begin or end, or it would
# swallow the start of an address that touches it.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}\p{{M}}--{_UNSPACED}]"
_WORD = (
    rf"{_LETTER}++(?:(?:['’]|\p{{Cf}}++){_LETTER}++)*+"
    rf"|[\p{{L}}\p{{M}}&&{_UNSPACED}][[\p{{L}}&&{_UNSPACED}]\p{{M}}]*+"
)

# A repeat that can fail is bounded, so that no text makes the scan quadratic.
_TOKEN = regex.compile(
    r"(?sV1)[\s\p{Cf}]*+(?:"
    r"(?P<word>[A-Za-zÄÖÜäöüß]{1,64}+(?=[ ,]))"  # Most tokens, without trying all that follows.
    rf"|(?P<verbatim>{_URL}|{_EMAIL}|{_CODE}|{_FLAG}|\ufffc|{_SIGN})"
    rf"|(?P<number>{_GROUPED}|{_NUMBER})"
    rf"|(?P<word>{_WORD})"
    r"|(?P<punctuation>\.{2,3}|.)"
    r"|\Z)"
)
_KINDS = {kind.value: kind for kind in Kind}

# Soft hyphens and zero-width spaces only steer line breaks. Joiners are spelling, and stay.
_PLAIN = str.maketrans({"’": "'", "\u00ad": None, "\u200b": None, "\u2060": None, "\ufeff": None})


def normalise(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `text[start:end]`. Only whitespace and invisible marks lie between them."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text, start, end):
        if group := match.lastgroup:
            first, last = match.span(group)
            gap, found = text[start:first], text[first:last]
            spaced = gap == " " or not tokens or any(map(str.isspace, gap))
            form = normalise(found) if group == "word" else found
            tokens.append(Token(first, last, found, form, _KINDS[group], spaced))
            start = last
    return tokens

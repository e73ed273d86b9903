"""Split a text into its wording and its values: numbers, placeholders, tags and addresses.

This does not use the tokeniser, which is too slow to read a large memory at each start.
"""

import enum
import html
import re
from dataclasses import dataclass
from typing import NamedTuple

import regex

from model.text.conventions import CONVENTIONS
from model.text.protected import compile_pattern
from model.text.spans import EMBEDDED
from model.text.tokens import normalise

_ORDINAL_SUFFIXES = sorted({suffix for c in CONVENTIONS.values() for suffix in c.ordinal_suffixes})
_VALUE = compile_pattern(
    rf"""
    (?= [-−+\d%$\#@{{<\[`:{EMBEDDED}] )
    (?: (?P<number> (?: (?<![\w.,%)\]-]) [-−+] )? (?&digits) )
        (?P<suffix> (?: {"|".join(_ORDINAL_SUFFIXES)} ) \b )?
      | (?P<placeholder>
            (?&embedded) | (?&brace_variable) | (?&percent_variable) | (?&shell_variable)
          | (?&template_code) | (?&template) | (?&colon_variable) | (?&backticks)
          | < (?P<code> code|kbd|samp|var|tt ) \b [^<>]{{0,500}}+ > [^<>]{{0,500}}+ </ (?P=code) >
        )
      | (?P<tag> (?&tag) )
    )
  | \b (?= [^\s@:.]{{1,64}}+ [@:.] \S ) (?P<address> (?&url) | (?&email) )
    """
)
_MAY_HAVE_LETTERED_VALUE = re.compile(r"[%${<\[`@]|\d[a-zE]|:\S|www\.")
"""Most texts have no value with a letter in it, and this tells so far sooner than `_VALUE` does."""
_ASCII_NON_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())
_OTHER_NON_LETTERS = re.compile(r"[^\0-\x7f\w]|\d")
_ENTITY = re.compile(r"&#?\w{1,32};")

_BREAKS = r"\t\n\v\f\r\x85\u2028\u2029"
LINE_BREAK = regex.compile(rf"(?<!\s)[^\S{_BREAKS}]*+[{_BREAKS}]\s*+")
"""A run of whitespace that has a line break or a tab in it."""
_SPACES = regex.compile(r"[^\S\n]+")
_INVISIBLE = regex.compile(r"\p{Cf}+")
_SEPARATOR_OF_THOUSANDS = regex.compile(r"\D(?=\d{3}(?!\d))(?<=\d.)")
_SEPARATOR = regex.compile(r"[.,:]")


class ValueKind(enum.Enum):
    NUMBER = "number"
    PLACEHOLDER = "placeholder"
    TAG = "tag"
    ADDRESS = "address"


class Value(NamedTuple):
    kind: ValueKind
    start: int
    end: int
    text: str
    suffix: str
    """The `rd` of `3rd`, which `end` includes and `text` does not."""

    @property
    def identity(self) -> str:
        """What its copy in a translation has too. A number may change its separators there."""
        if self.kind is not ValueKind.NUMBER:
            return self.text
        return _SEPARATOR.sub(".", _SEPARATOR_OF_THOUSANDS.sub("", self.text)).replace("−", "-")


@dataclass(frozen=True, slots=True)
class Template:
    text: str
    values: list[Value]
    wording: list[str]
    """What stands before, between and after the values, with its spaces and letters normalised."""

    @classmethod
    def of(cls, text: str) -> "Template":
        values = [*map(_value, _VALUE.finditer(text))]
        starts = [0, *(value.end for value in values)]
        ends = [*(value.start for value in values), len(text)]
        wording = [_normalised(text[start:end]) for start, end in zip(starts, ends, strict=True)]
        wording[0] = wording[0].lstrip()
        wording[-1] = wording[-1].rstrip()
        return cls(text, values, wording)


def letters_of(text: str) -> bytes:
    """Return the letters of a text's wording, in UTF-8. Texts that can match have the same.

    The letters of two sentences together are those of the one followed by those of the other.
    """
    if "&" in text:
        text = unescaped(text)
    if _MAY_HAVE_LETTERED_VALUE.search(text):
        text = _VALUE.sub("", text)
    if not text.isascii():
        text = _OTHER_NON_LETTERS.sub("", normalise(text))
    return text.encode().translate(None, _ASCII_NON_LETTERS)


def unescaped(text: str) -> str:
    """Resolve character references. Unlike in a browser, one needs its semicolon."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _value(match: regex.Match[str]) -> Value:
    kind = next(kind for kind in ValueKind if match[kind.value])
    return Value(kind, *match.span(), match[kind.value], match["suffix"] or "")


def _normalised(wording: str) -> str:
    return _SPACES.sub(" ", LINE_BREAK.sub("\n", _INVISIBLE.sub("", normalise(wording))))

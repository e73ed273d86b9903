"""Localise numbers: write them with the target language's separators. No digit changes.

Only a quantity is localised. The same digits may be a version, a time, a date or the number of a
section, so the words around them decide, and a number that could be either stays as it is.
"""

from collections.abc import Sequence
from functools import cache

import regex

from model.errors import RequestError
from model.text.conventions import SHARED_WORDS, conventions_of
from model.text.lexicon import Lexicon
from model.text.protected import compile_pattern
from model.text.tokens import Kind, Token

_DIGITS = regex.compile(r"\d++(?:[.,:]\d++|\s\d{3}(?!\d))*+(?:[.,][-–](?!\w))?")
"""A number. The dash of `5,-` stands for the cents of a price."""
_GROUPED_WITH_LETTERS = regex.compile(r"\d{1,3}(?:[.,]\d{3})++\p{L}++")
"""Letters may make a number a code, so it changes only if it would be misread: `1,500kWp`."""
_BARE = regex.compile(r"[<>=~!^]*+\d++(?:[-–/.]\d++)++\+?")
"""A number without a unit or a currency, which might therefore be a label."""
_COUNT_OF_NOUNS = regex.compile(r"\d{1,3}(?:\.\d{3})++ \p{Lu}")
_RANGE = regex.compile(r"([\d.]+)[-/]([\d.]+)")
_LABEL = compile_pattern("(?i: (?&number_label) )")
_VALUE_LABEL = compile_pattern("(?i: (?&value_label) )")
_VERSION_WORD = compile_pattern("(?i: (?&version_word) )")
_BEFORE_TIME = compile_pattern("(?i: (?&before_time) )")
_MEASURE = compile_pattern(r"[\s-] (?i: (?&measure) ) \b")
_HEADING = regex.compile(r"[.)]?[ \t]+\p{Lu}")
_CLOCK = r"(?: [01]?\d | 2[0-4] ) \. [0-5]\d (?!\d)"
_TIME_OR_DATE = compile_pattern(rf"{_CLOCK} | [0-3]?\d \. (?: 0[1-9] | 1[0-2] ) (?!\d)")
_NO_QUANTITY = compile_pattern(
    rf"""
    [§#№^] | (?<=\w) [<>=~!] = | (?<= [=~] = [ ] )                      # § 3.2, numpy>=1.26
  | 0\d \.                                                              # 09.30
  | {_CLOCK} (?: (?: [-–] | \s \w{{2,3}} \s ) {_CLOCK} )? \s? (?i: (?&after_time) )
  | 1[0-2] \. (?: 19 | 20 ) \d\d (?!\d)                           # 12.2024
  | -? \d{{1,2}} \. \d{{4,16}}+ , [ ]? -? \d{{1,3}} \. \d{{4}}          # 52.5200, 13.4050
    """
)
_SPAN_OF_TIME = compile_pattern(
    rf"{_CLOCK} (?<=[05]) (?: [-–] | \s (?: to | - | – ) \s ) {_CLOCK} (?<=[05])"
    r"(?! \s? % | [\s-] (?i: (?&measure) | (?&unit) ) \b )"
)
_LINKS = SHARED_WORDS.linking_words | {*",-–/&"}
_REACH = 3
"""The most tokens between a number and its label or the number before it. Set by judgement."""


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


def localize_numbers(
    text: str, tokens: Sequence[Token], source: str, target: str, lexicon: Lexicon
) -> None:
    """Set the replacement of each quantity that is well formed in the source language."""
    table = str.maketrans(_separators(source), _separators(target))
    well_formed = _quantity_pattern(source)
    has_decimal_point = conventions_of(source).decimal_separator == "."

    def localized(digits: regex.Match[str]) -> str:
        return digits[0].translate(table) if well_formed.fullmatch(digits[0]) else digits[0]

    last_label, of_versions = None, False
    for index, token in enumerate(tokens):
        if token.kind is Kind.WORD:
            of_versions = of_versions or bool(_VERSION_WORD.fullmatch(token.text))
        elif token.replacement or not token.protected:
            continue
        elif token.cue or (token.kind is Kind.NUMBER and ":" in token.text):
            last_label = index  # A number that is listed with a time is one too.
        elif token.kind is Kind.VERBATIM:
            if _GROUPED_WITH_LETTERS.fullmatch(token.text):
                token.replacement = _DIGITS.sub(localized, token.text, count=1)
        elif _is_label(text, tokens, index, last_label) or (
            has_decimal_point and _is_version_or_time(text, tokens, index, of_versions, lexicon)
        ):
            last_label = index
        elif (written := _DIGITS.sub(localized, token.text)) != token.text:
            token.replacement = written


def _separators(language: str) -> str:
    conventions = conventions_of(language)
    return conventions.thousands_separator + conventions.decimal_separator


@cache
def _quantity_pattern(language: str) -> regex.Pattern[str]:
    """Compile a pattern for a well-formed number. Any language may group digits with spaces."""
    thousands, decimal = map(regex.escape, _separators(language))
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}\s]\d{{3}})++|\d++"
    return regex.compile(rf"(?:{whole})(?:{decimal}(?:\d++|[-–]))?")


def _is_label(text: str, tokens: Sequence[Token], index: int, last_label: int | None) -> bool:
    """Return whether a number with a point names something: `section 3.2 and 3.4`, `Nr. 1.234`."""
    token = tokens[index]
    if text[token.start - 1 : token.start] + text[token.end : token.end + 1] == "[]":
        return True  # References or an interval: `[12,134]`.
    if "." not in token.text or _MEASURE.match(text, token.end):
        return False
    if _COUNT_OF_NOUNS.match(text, token.start):
        return False
    if _NO_QUANTITY.match(text, token.start):
        return True
    if last_label is not None and index - last_label <= _REACH:
        is_linked = all(other.form in _LINKS for other in tokens[last_label + 1 : index])
        if is_linked and _BARE.fullmatch(token.text.lstrip("-")):
            return True
    if not _BARE.fullmatch(token.text):
        return False
    if (ends := _RANGE.fullmatch(token.text)) and len(ends[2]) < len(ends[1]) - 2:
        return True  # `123.456-78` is no range.
    word = _word_before(tokens, index, skip=".:")
    return bool(word and _LABEL.fullmatch(word.text))


def _is_version_or_time(
    text: str, tokens: Sequence[Token], index: int, of_versions: bool, lexicon: Lexicon
) -> bool:
    """Return whether what looks like a decimal is a version, a time or the number of a heading.

    `of_versions` says that the sentence has spoken of versions before.
    """
    token = tokens[index]
    if "." not in token.text or not _BARE.fullmatch(token.text) or _MEASURE.match(text, token.end):
        return False
    if of_versions or _SPAN_OF_TIME.match(text, token.start):
        return True
    word = _word_before(tokens, index, skip="<>=~!(")
    if not word:
        return bool(_HEADING.match(text, token.end))
    if _BEFORE_TIME.fullmatch(word.text):
        return bool(_TIME_OR_DATE.match(token.text))
    return not _VALUE_LABEL.fullmatch(word.text) and _may_be_product(word, lexicon)


def _word_before(tokens: Sequence[Token], index: int, skip: str) -> Token | None:
    """Return the nearest token before a number that is not made of the signs in `skip`."""
    before = reversed(tokens[max(0, index - _REACH) : index])
    return next((token for token in before if token.text.strip(skip)), None)


def _may_be_product(word: Token, lexicon: Lexicon) -> bool:
    """Return whether a word can have a version, as `Python` and `nginx` can, unlike `Germany`."""
    if word.kind is not Kind.WORD:
        return word.kind is Kind.VERBATIM and word.text[0].isalpha()
    if not lexicon.source.knows(word.form) or lexicon.is_usually_copied(word.text):
        return True
    always_capitalised = not lexicon.source.usual(word.form).islower()
    return not (word.form.islower() or (always_capitalised and lexicon.is_translated(word.form)))

"""Take out what the model adds to a time or a date, whose digits it cannot see."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import regex

from model.output.words import OutputWord
from model.text.conventions import conventions_of
from model.text.document import Sentence
from model.text.times import DAY_AND_MONTH, day_part_pattern
from model.text.tokens import Kind, Token

_MAX_TOKENS = 4
"""The most tokens in one such word, which is `p.m.`"""
_WITH_UNIT = regex.compile(r"[°%\p{Sc}]|\d\s\p{L}")
"""What shows a number to be no time."""


class _Patterns(NamedTuple):
    time_word: regex.Pattern[str]
    day_part: regex.Pattern[str]
    after_date: regex.Pattern[str]
    """A part of the day, or an ordinal's suffix."""


def cut_time_words(words: list[OutputWord], sentence: Sentence) -> list[OutputWord]:
    """Cut the words that the model wrote after a number, and that cannot belong there."""
    if not (sentence.slots and conventions_of(sentence.languages[1]).clock_word):
        return words
    kept, index = [], 0
    while index < len(words):
        word = words[index]
        kept.append(word)
        index += 1
        if word.copied and word.kind is Kind.NUMBER:
            number = sentence.tokens[word.origin or 0]
            unwanted = _unwanted_after(number, sentence)
            while unwanted and (length := _matching(words, index, unwanted)):
                index += length
            if number.cue and _is_compounded(words, index):  # not `7 Uhr abends-Zug`
                index += 1
                words[index].spaced = True
    return kept


def _unwanted_after(number: Token, sentence: Sentence) -> regex.Pattern[str] | None:
    """Return a pattern for what may not follow a number in the translation, if anything.

    A time brings its own words, `8 °C` is no time, and `24.12.` is no ordinal. After any other
    number, a `pm` is made up unless the source names a part of the day.
    """
    source, target = map(conventions_of, sentence.languages)
    patterns = _patterns(sentence.languages[1])
    if number.cue or _WITH_UNIT.search(number.text):
        return patterns.time_word
    if source.dotted_ordinals and DAY_AND_MONTH.fullmatch(number.text):
        return patterns.after_date
    names_part = any(token.form.lower() in source.day_parts for token in sentence.tokens)
    may_invent = target.twelve_hour_clock and source.day_parts and not names_part
    return patterns.day_part if may_invent else None


def _is_compounded(words: Sequence[OutputWord], index: int) -> bool:
    """Return whether `words[index]` is a hyphen that joins a word to the one before."""
    hyphen_and_word = words[index : index + 2]
    if len(hyphen_and_word) < 2 or any(word.spaced for word in hyphen_and_word):
        return False
    return words[index].text == "-" and words[index + 1].kind is Kind.WORD


def _matching(words: Sequence[OutputWord], index: int, pattern: regex.Pattern[str]) -> int:
    """Return how many of the model's words from `index` on spell a match of the pattern, or 0."""
    spelled, length = "", 0
    for count, word in enumerate(words[index : index + _MAX_TOKENS], start=1):
        spelled += word.text
        if not word.copied and pattern.fullmatch(spelled):
            length = count
    return length


@cache
def _patterns(language: str) -> _Patterns:
    conventions, part = conventions_of(language), day_part_pattern(language)
    # The model leaves an English `pm` in other languages too, and shortens `o'clock`.
    time = rf"{conventions.clock_word}|{part}|[ap]\.m\.?|pm|clock"
    after_date = "|".join([part, *conventions.ordinal_suffixes])
    return _Patterns(*(regex.compile(each, regex.IGNORECASE) for each in (time, part, after_date)))

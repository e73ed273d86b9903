"""Take out what the model says about a time's half of the day, which it cannot know."""

from collections.abc import Sequence
from functools import cache

import regex

from model.output.words import OutputWord
from model.text.conventions import conventions_of
from model.text.document import Sentence
from model.text.times import day_part_pattern
from model.text.tokens import Kind

_MAX_TOKENS = 4
"""The most tokens in one such word, which is `p.m.`"""


def cut_time_words(words: list[OutputWord], sentence: Sentence) -> list[OutputWord]:
    """Cut the model's `Uhr` or `pm` after a time that has its own, and a `pm` that it made up."""
    source, target = map(conventions_of, sentence.languages)
    if not (sentence.slots and target.clock_word):
        return words
    names_part = any(token.form.lower() in source.day_parts for token in sentence.tokens)
    may_invent = target.twelve_hour_clock and source.day_parts and not names_part
    of_time, of_day_part = _patterns(sentence.languages[1])
    kept, index = [], 0
    while index < len(words):
        word = words[index]
        kept.append(word)
        index += 1
        if word.copied and word.kind is Kind.NUMBER:
            is_time = sentence.tokens[word.origin or 0].cue
            while (is_time or may_invent) and (
                length := _matching(words, index, of_time if is_time else of_day_part)
            ):
                index += length
    return kept


def _matching(words: Sequence[OutputWord], index: int, pattern: regex.Pattern[str]) -> int:
    """Return how many of the model's words from `index` on spell a match of the pattern, or 0."""
    spelled, length = "", 0
    for count, word in enumerate(words[index : index + _MAX_TOKENS], start=1):
        spelled += word.text
        if not word.copied and pattern.fullmatch(spelled):
            length = count
    return length


@cache
def _patterns(language: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Return a pattern for any word of a time, and one for a part of the day."""
    part = day_part_pattern(language)
    time = rf"{conventions_of(language).clock_word}|{part}|[ap]\.m\.?|pm"
    return regex.compile(time, regex.IGNORECASE), regex.compile(part, regex.IGNORECASE)

"""Rewrite times of day, so that each keeps its half of the day: `7 pm` is `7 Uhr abends`.

The model sees a slot where the digits are, so it cannot know which half a time is in. A time and
its words therefore become one protected span, which is written by rule. Nor can it tell the date
`24.12.` from an ordinal, so that is protected with its last stop.
"""

from functools import cache
from itertools import pairwise

import regex

from model.text.conventions import Conventions, conventions_of
from model.text.tokens import Kind, Token, final_punctuation, merge_spans

_HALF_DAY, _DAY = 12, 24
_CLOCK = r"(?:[01]?\d|2[0-4])(?:[:.][0-5]\d){0,2}"
_RANGE = f"{_CLOCK}(?:[-–]{_CLOCK})?"
_MINUTES = (
    r"(?<=(?<![\d:.–-])\d{1,2}\s\w+)"  # after a bare hour and its word
    r"\s(?P<minutes>[0-5]\d)"
    r"(?!\w|[.,:]\d|\s?(?-i:[^\p{Ll}\s.,;!?)]))"  # and before no noun or sign that it counts
)
"""The minutes of `18 Uhr 30`."""
_HOUR = regex.compile(r"(?<![\d:.])\d+")
_BARE_HOUR = regex.compile(r"(?<![\d:.])\d++(?![:.])")
DAY_AND_MONTH = regex.compile(r"(?:[0-3]?\d\.(?:[01]?\d\.)?[-–])?[0-3]?\d\.[01]?\d\.?")
"""A date without its year, or a range of them."""


def protect_dates(text: str, tokens: list[Token], language: str) -> list[Token]:
    """Return a sentence's tokens with one for each date such as `24.12.`, unless that ends it."""
    if not conventions_of(language).dotted_ordinals:
        return tokens
    spans = [
        (date.start, stop.end)
        for date, stop in pairwise(tokens[: final_punctuation(tokens)])
        if stop.text == "." and not stop.spaced and DAY_AND_MONTH.fullmatch(date.text)
    ]
    return merge_spans(text, tokens, spans, Kind.NUMBER)


def protect_times(
    text: str, tokens: list[Token], source: str, target: str, localize: bool
) -> list[Token]:
    """Return a sentence's tokens with one for each time, whose replacement is the target's form.

    Without `localize`, no digit is added, and a time that is one word, such as `7pm`, stays.
    """
    read, written = conventions_of(source), conventions_of(target)
    if not (read.clock_word and (written.clock_word or read.twelve_hour_clock)):
        return tokens
    if not any(token.protected for token in tokens):
        return tokens
    time = _time_pattern(source)
    end = tokens[final_punctuation(tokens) - 1].end  # The last stop of `p.m.` may end the sentence.
    found = {each.span() for each in _ranges_pattern(source).finditer(text, tokens[0].start, end)}
    tokens = merge_spans(text, tokens, sorted(found), Kind.NUMBER)
    for token in tokens:
        if (token.start, token.end) in found and written.clock_word:
            token.cue = [*read.day_parts][-1] if read.twelve_hour_clock else read.clock_word
            if localize or not token.text.isalnum():
                times = time.finditer(text, token.start, token.end)
                token.replacement = " – ".join(
                    _write(each, read, written, localize) for each in times
                )
    return tokens


@cache
def day_part_pattern(language: str) -> str:
    """Return a pattern for the words that name a part of the day. `pm` may be written `p.m.`"""
    words = conventions_of(language).day_parts
    return "|".join(rf"{w[0]}\.\s?{w[1]}\b\.?|{w}\b" if len(w) == 2 else rf"{w}\b" for w in words)


@cache
def _time_pattern(language: str) -> regex.Pattern[str]:
    conventions, part = conventions_of(language), f"(?P<part>{day_part_pattern(language)})"
    pattern = rf"(?P<digits>{_RANGE})\s?"
    if conventions.twelve_hour_clock:
        return regex.compile(pattern + part, regex.IGNORECASE)
    # The part of the day may come first: `abends um 7 Uhr`.
    pattern = rf"(?:(?<=\b{part}\s\w{{2,5}}\s))?{pattern}{conventions.clock_word}\b"
    pattern += rf"(?:{_MINUTES})?(?:\s{part})?"
    return regex.compile(pattern, regex.IGNORECASE)


@cache
def _ranges_pattern(language: str) -> regex.Pattern[str]:
    time = _time_pattern(language).pattern
    return regex.compile(rf"(?<![\w.,:]){time}(?:[-–]{time})?", regex.IGNORECASE)


def _write(time: regex.Match[str], read: Conventions, written: Conventions, localize: bool) -> str:
    """Return one time, or a range with one set of words after it, as the target language has it."""
    digits: str = time["digits"]
    hours = [*map(int, _HOUR.findall(digits))]
    if minutes := time.groupdict().get("minutes"):
        digits += f":{minutes}"
    on_small_clock = all(1 <= hour <= _HALF_DAY for hour in hours)
    if time["part"] and on_small_clock:
        hour = _hour_of_day(hours[-1], time["part"], read)
        part = [word for word, first in written.day_parts.items() if first <= hour][-1]
        words = part if written.twelve_hour_clock else f"{written.clock_word} {part}"
        return f"{digits} {words}"
    if written.twelve_hour_clock:  # Its clock word goes only with a full hour up to twelve.
        if localize and not (on_small_clock and digits.isdigit()):
            return _BARE_HOUR.sub(r"\g<0>:00", digits)
        if not digits.isdigit():
            return digits
    return f"{digits} {written.clock_word}"


def _hour_of_day(hour: int, part: str, conventions: Conventions) -> int:
    """Return the hour from 0 to 23 that is nearer to the middle of that part of the day."""
    letters = "".join(filter(str.isalpha, part))
    parts = conventions.day_parts.items()
    first = next(hour for word, hour in parts if regex.fullmatch(word, letters, regex.IGNORECASE))
    end = min((other for other in conventions.day_parts.values() if other > first), default=_DAY)
    middle = (first + end - 1) / 2
    candidates = hour % _HALF_DAY, hour % _HALF_DAY + _HALF_DAY
    return min(candidates, key=lambda each: min((each - middle) % _DAY, (middle - each) % _DAY))

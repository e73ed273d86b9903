"""Decide whether the words around a number in an approved translation fit another number."""

import gettext
from collections.abc import Callable, Hashable
from functools import cache

import regex

from model.memory.template import Template, Value, ValueKind
from model.text.conventions import SHARED_WORDS, conventions_of
from model.text.protected import compile_pattern

_LABEL_BEFORE = compile_pattern(r"(?i) (?<= \b (?&number_label) \.? \s )")
_UNIT = compile_pattern(r"(?&unit_suffix) | (?&sign_suffix)")
_NEXT_WORD = regex.compile(r"(?:</[^<>]++>)*+\s++(?:<[^<>]++>)*+(\p{L}++)")
_HOUR = regex.compile(r"(?:1[0-2]|0?\d)(?:[.:][0-5]\d)?")
_HALF_OF_DAY = regex.compile(r"(?i)(?:\s?[-–]\s?[\d:.]{1,5}|\s\w{2,3}\s[\d:.]{1,5})?\s?[ap]\.?m\b")
"""It may follow the end of a range, as in `7 to 9 pm`."""
_WHOLE_NUMBER = regex.compile(r"-?(\d{1,18})")
_SEVERAL = 2
"""A fraction, or a placeholder for a count, takes the words that this number takes."""


def number_fits(
    new: Value, old: Value, source: Template, copy: Value, target: Template, language: str
) -> bool:
    """Return whether `new` may replace `copy`, which stands in `target` for `old` of `source`."""
    if ValueKind.NUMBER not in (old.kind, new.kind):
        return True
    if _context(old, source) != _context(copy, target):
        return False
    is_label = _LABEL_BEFORE.match(source.text, old.start) or _LABEL_BEFORE.match(
        target.text, copy.start
    )
    plural_form = _plural_rule(language)
    return bool(is_label) or (
        not _counts_a_word(copy, target) or plural_form(_count(old)) == plural_form(_count(new))
    )


def _context(number: Value, template: Template) -> tuple[bool, bool]:
    """Return the signs that words beside a number say part of it. Both sides must have the same.

    `7 Uhr` may be `7 am`, but `15 Uhr` is not `15 am`. And `two (2)` has the number twice.
    """
    text = template.text
    has_half_of_day = _HOUR.fullmatch(number.text) and _HALF_OF_DAY.match(text, number.end)
    is_bracketed = text.endswith("(", 0, number.start) and text.startswith(")", number.end)
    return bool(has_half_of_day), is_bracketed


def _counts_a_word(number: Value, template: Template) -> bool:
    """Return whether a word follows that may be singular or plural, unlike a unit or `of`."""
    if number.suffix or _UNIT.match(template.text, number.end):
        return False
    word = _NEXT_WORD.match(template.text, number.end)
    return bool(word and word[1] not in SHARED_WORDS.minor_words)


def _count(value: Value) -> int:
    whole = _WHOLE_NUMBER.fullmatch(value.identity)
    return int(whole[1]) if whole else _SEVERAL


@cache
def _plural_rule(language: str) -> Callable[[int], Hashable]:
    """Return the function that gives a number's plural form.

    If the language's is not known, numbers are kept apart as the Slavic languages keep them.
    """
    if rule := conventions_of(language).plural_forms.partition("plural=")[2].rstrip("; "):
        return gettext.c2py(rule)
    return lambda n: (n == 1, n % 10 == 1 and n % 100 != 11, 1 < n % 10 < 5 and n % 100 // 10 != 1)

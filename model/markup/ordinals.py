"""Find the endings of ordinal numbers, which are often raised: `2<sup>nd</sup>`.

An element around one must not take the number or another word if the translation has no ending.
"""

import re

from model.markup.units import UnitLinks
from model.text.spans import Span

ENDING = re.compile(r"(?:st|nd|rd|th|e|er|re|de|ste|te[mnrs]?|[èe]me|[oaºª])\b", re.IGNORECASE)
"""The endings of English, French, Dutch, German, Spanish, Italian and Portuguese."""
_MAX_DIGITS = 9


def is_ending(text: str, span: Span) -> bool:
    """Return whether a span is all of the ending of an ordinal number."""
    ending = ENDING.match(text, span[0])
    return bool(ending and ending.end() == span[1] and text[span[0] - 1 : span[0]].isdigit())


def find_ending(words: UnitLinks, ending: Span) -> Span | None:
    """Return the span of the ending that the same number has in the translation, if it has one."""
    before = words.source.text[max(ending[0] - _MAX_DIGITS, 0) : ending[0]]
    number = before[len(before.rstrip("0123456789")) :]
    ordinal = re.compile(rf"(?<!\d){number}({ENDING.pattern})", re.IGNORECASE)
    found = ordinal.search(words.target.text, words.target.units[0][0], words.target.units[-1][1])
    return found.span(1) if found else None

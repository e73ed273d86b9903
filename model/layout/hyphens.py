"""Join the last word of a wrapped line to the first of the next."""

import regex

from model.layout.lines import HAN_AND_KANA
from model.layout.wrapping import KnownWords
from model.text.conventions import SHARED_PATTERNS

_HEAD = regex.compile(r"(?r)(?<!\p{L})(\p{L}++)([-‐\u00ad])\Z")
_TAIL = regex.compile(r"\p{L}*+")
_TIGHT_END = regex.compile(r"(?r)\w(?:[-‐/—]|--)\Z")
_CONJUNCTION = regex.compile(rf"(?:{SHARED_PATTERNS.conjunction}|and|or)(?!\S)")
_UNSPACED = regex.compile(f"[{HAN_AND_KANA}]")


def junction(line: str, following: str, known_words: KnownWords) -> tuple[int, str]:
    """Return how many characters to drop from the end of a line, and what to put after it."""
    if _CONJUNCTION.match(following):  # `Ein- und Ausgang`
        return 0, " "
    head, tail = _HEAD.match(line), _TAIL.match(following)
    if head and tail and (head[2] == "\u00ad" or _is_one_word(head[1], tail[0], known_words)):
        return 1, ""
    if _TIGHT_END.match(line) or (_UNSPACED.match(line[-1]) and _UNSPACED.match(following)):
        return 0, ""
    return 0, " "


def _is_one_word(head: str, tail: str, known_words: KnownWords) -> bool:
    """Return whether a hyphen only splits a word, as in `trans-lation` and not `well-known`."""
    whole = head + tail
    if not tail or len(head) == 1 or not (whole[1:].islower() or whole.isupper()):
        return False
    cases = known_words()
    if cases.knows(whole):
        return True
    if cases.capitalises_nouns and whole.istitle():  # A noun after a hyphen would have a capital.
        return True
    return not (cases.knows(head) and cases.knows(tail))

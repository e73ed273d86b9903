"""Find hints: likely translations that are shown to the model beside the words it seldom met.

A small network cannot store a dictionary, but it can learn to choose, copy and inflect a
translation that stands in its source.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from model.caching import cache_short
from model.text.annotations.hint_table import HintTable
from model.text.annotations.markers import GUESS, HINT, TERM
from model.text.case import opens
from model.text.tokens import UNSPACED, Kind, Token

SELDOM = 150
"""A word that training met at most this often gets a hint.

On news, a model without hints finds a dictionary's sense as often as the reference does from about
100 meetings up, and less than half as often at 30 or fewer.
"""

WORD = (
    rf"[\p{{L}}\p{{M}}--{UNSPACED}]++(?:'[\p{{L}}--{UNSPACED}]++)*+"
    rf"|\p{{Han}}++|[\p{{Katakana}}ー]++|[[\p{{L}}\p{{M}}]&&[{UNSPACED}]--\p{{Han}}\p{{Katakana}}]++"
)
"""A word of the table. Where there are no spaces, it is a run of letters of one script."""

_WORD = regex.compile(f"(?V1){WORD}")
_MIN_STEM, _MAX_ENDING = 4, 3
"""Letters. Two words that differ only in their endings are taken for forms of one word.

These and the limits below are set by judgement, from German and English.
"""
_MAX_RELATIVES = 40
"""How many words with the same stem are looked at."""
_MIN_PART, _MAX_LINK, _MAX_PARTS = 3, 2, 3
"""The limits of a compound: letters in a part and between two (`Arbeit-s-zeit`), and parts."""
_MAX_LETTERS = 48
"""A longer word gets no guess, which bounds the time that splitting takes."""


class Hint(NamedTuple):
    marker: int
    """`HINT`, `GUESS` or `TERM`."""
    translations: tuple[str, ...]
    meetings: int = 0


class Hinter:
    def __init__(self, table: HintTable) -> None:
        self.table = table
        self.for_word = cache_short(self._look_up, entries=2**12)

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[int, Hint]]:
        """Yield each hint for a sentence, with the index of the token that it is to follow."""
        for index, token in enumerate(tokens):
            if token.kind is Kind.WORD and token.replacement:
                yield index, Hint(TERM, (token.replacement,))
        words = [i for i, t in enumerate(tokens) if t.kind is Kind.WORD and not t.replacement]
        is_title = all(tokens[i].form[0].isupper() for i in words if len(tokens[i].form) > 3)
        taken = -1
        for index, following in zip(words, [*words[1:], 0], strict=False):
            if index == taken:
                continue
            # Elsewhere a capital may be all that tells `Baker` from `baker`.
            any_case = is_title or opens(tokens, index)
            form = tokens[index].form
            adjacent = following == index + 1 or (
                following == index + 2 and tokens[index + 1].form == "-"
            )
            if adjacent and (hint := self._for_phrase(form, tokens[following].form, any_case)):
                taken = following
                yield following, hint
                continue
            for word in [form] if form.isascii() else _WORD.findall(form):
                if hint := self.for_word(word, any_case):
                    yield index, hint

    def _for_phrase(self, first: str, second: str, any_case: bool) -> Hint | None:
        """Return the hint for two words that translate as one, such as `light bulb`."""
        phrase = f"{first} {second}"
        entry = self.table.get(phrase)
        if not entry and any_case and not phrase.islower():
            entry = self.table.get(phrase.lower())
        if entry and entry.meetings <= SELDOM:
            return Hint(HINT, entry.translations, entry.meetings)
        return None

    def _look_up(self, word: str, any_case: bool) -> Hint | None:
        """Return the word's own translations, or else guess them from its stem or its parts."""
        if word.islower():
            spellings = [word, word.capitalize()]
        else:
            spellings = [word, word.lower(), word.capitalize()] if any_case else [word]
        for spelling in spellings:
            if entry := self.table.get(spelling):
                if entry.meetings > SELDOM or not entry.translations:
                    return None
                return Hint(HINT, entry.translations, entry.meetings)
        if len(word) > _MAX_LETTERS or word.isupper():
            return None
        guess = next(filter(None, map(self._by_stem, spellings)), None) or self._by_parts(word)
        return Hint(GUESS, (guess,)) if guess else None

    def _by_stem(self, word: str) -> str | None:
        """Return the translation of the word without its ending, or else with another one."""
        lengths = range(len(word), max(_MIN_STEM, len(word) - _MAX_ENDING) - 1, -1)
        for length in lengths:
            if entry := self.table.get(word[:length]):
                return next(iter(entry.translations), None)
        for length in lengths:
            relatives = [
                entry
                for other, entry in islice(self.table.starting_with(word[:length]), _MAX_RELATIVES)
                if len(other) < length + _MAX_ENDING and " " not in other
            ]
            if relatives:
                return next(iter(max(relatives).translations), None)
        return None

    def _by_parts(self, word: str) -> str | None:
        """Return the translations of a compound's parts, in order.

        The split with the fewest parts wins, and then the one whose parts are commonest.
        """
        splits: list[tuple[str, float, str]] = [(word.lower(), 0.0, "")]
        for _ in range(_MAX_PARTS):
            splits = [
                (rest, score + math.log1p(meetings), f"{translated} {translation}")
                for letters, score, translated in splits
                for rest, meetings, translation in self._first_parts(letters)
                if rest or translated
            ]
            if whole := [split for split in splits if not split[0]]:
                return max(whole)[2].strip()
        return None

    def _first_parts(self, letters: str) -> Iterator[tuple[str, int, str]]:
        """Yield what follows each word that `letters` begin with, its count and its translation."""
        for end in range(_MIN_PART, len(letters) + 1):
            part = letters[:end]
            entries = [self.table.get(part), self.table.get(part.capitalize())]
            if found := [entry for entry in entries if entry and entry.translations]:
                meetings, [translation, *_] = max(found)
                if end == _MIN_PART and meetings <= SELDOM // 5:
                    continue  # Almost any three letters are some rare word.
                for link in range(_MAX_LINK + 1):
                    rest, between = letters[end + link :], letters[end : end + link]
                    if len(between) == link and set(between) <= set("ens"):
                        yield rest, meetings, translation

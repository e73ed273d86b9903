"""Cut what the source gives no ground for from a translation: loops, echoes and excess length."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import regex

from model.output.words import OutputWord
from model.text.tokens import UNSPACED, Kind, Token

# All of these were set by judgement.
MAX_PERIOD = 16
"""The longest phrase, in words, whose repetition is seen as a loop. It bounds the search."""
_WORDS_PER_SOURCE_WORD, _SPARE_WORDS = 3, 3
"""The length limit of a translation. It is loose, since it is only to stop one that runs away."""

_UNSPACED = regex.compile(f"[{UNSPACED}]")


class _Repeat(NamedTuple):
    """A phrase that comes directly after itself."""

    end: int
    """The index of its last item."""
    period: int
    """Its length."""
    times: int
    """How often it has now come in a row."""


def stuttered_pieces(surfaces: Sequence[str]) -> set[int]:
    """Return the indices of the pieces that repeat part of a word for the third time or more."""
    # A piece that begins a word, or writes nothing, is made unique so that it matches no other.
    inner = [
        index if not surface or surface[0] == " " else surface
        for index, surface in enumerate(surfaces)
    ]
    return {
        repeat.end - back
        for repeat in _repeats(inner)
        if repeat.times > 2
        for back in range(repeat.period)
    }


def cut_loops(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Cut each phrase that comes more times in a row than anything in the source does.

    A single word may always come twice. Punctuation is ignored, and no copy equals another word.
    """
    allowed = 0  # Counted only if it is needed, which is seldom.
    while True:
        indices = [index for index, word in enumerate(words) if word.kind is not Kind.PUNCTUATION]
        keys = [words[i] if words[i].copied else words[i].text.casefold() for i in indices]
        repeats = [*_repeats(keys)]
        if repeats and not allowed:
            forms = [t.form.casefold() for t in source if t.kind is not Kind.PUNCTUATION]
            allowed = max((repeat.times for repeat in _repeats(forms)), default=1)
        loops = [r for r in repeats if r.times > max(allowed, 2 if r.period == 1 else 1)]
        if not loops:
            return words
        # Cut the first surplus repeat, with all that follow it directly, and look again.
        first, period, _ = loops[0]
        ends = {loop.end for loop in loops if loop.period == period}
        last = first
        while last + period in ends:
            last += period
        words = words[: indices[first - period] + 1] + words[indices[last] + 1 :]


def cut_excess(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Cut the words beyond the length limit, and those that echo a copy beside them.

    Copies count towards the limit, but are never cut.
    """
    room = _length_limit(source) - sum(word.copied for word in words)
    copies = {word.text.casefold() for word in words if word.copied}
    kept: list[OutputWord] = []
    for index, word in enumerate(words):
        if not word.copied:
            if room <= 0:
                continue
            if copies and word.text.casefold() in copies:
                beside = words[max(0, index - 1) : index + 2]
                if any(w.copied and w.text.casefold() == word.text.casefold() for w in beside):
                    continue
            if word.spaced or word.kind is not Kind.PUNCTUATION:
                room -= 1
        kept.append(word)
    return kept


def _length_limit(source: Sequence[Token]) -> int:
    """Return the most words that a translation may have, counting punctuation after a space.

    In a script without spaces, each character counts as a word of the source.
    """
    texts = [token.text for token in source if token.kind is not Kind.PUNCTUATION]
    length = sum(1 if text.isascii() or not _UNSPACED.match(text) else len(text) for text in texts)
    punctuation = sum(token.spaced for token in source if token.kind is Kind.PUNCTUATION)
    return _WORDS_PER_SOURCE_WORD * length + _SPARE_WORDS + punctuation


def _repeats(items: Sequence[Hashable]) -> Iterator[_Repeat]:
    """Yield each phrase that directly repeats the one before it, in the order of their ends."""
    seen_at: dict[Hashable, list[int]] = {}
    runs: dict[int, int] = {}  # For each period, how many items in a row equal the one so far back.
    for index, item in enumerate(items):
        if earlier := seen_at.setdefault(item, []):
            periods = (index - other for other in earlier[-MAX_PERIOD:])
            runs = {period: runs.get(period, 0) + 1 for period in periods if period <= MAX_PERIOD}
            for period, run in runs.items():
                if run % period == 0:
                    yield _Repeat(index, period, run // period + 1)
        elif runs:
            runs = {}
        earlier.append(index)

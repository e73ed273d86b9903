"""Cut from a translation what the source gives no ground for: loops, echoes and excess."""

from collections.abc import Hashable, Iterator, Sequence

import regex

from model.output.words import OutputWord
from model.text.tokens import UNSPACED, Kind, Token

MAX_PERIOD = 16
"""The longest phrase, in words, whose repetition is seen as a loop."""

_UNSPACED = regex.compile(f"[{UNSPACED}]")


def stutters(parts: Sequence[str]) -> set[int]:
    """Of the pieces that spell `parts`, those with which one word repeats itself yet again."""
    inner = [index if part[:1] in " " else part for index, part in enumerate(parts)]
    return {
        index - back
        for index, period, times in _repeats(inner)
        if times > 2
        for back in range(period)
    }


def cut_loops(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Drop what comes more times in a row than anything in the source. One word may come twice."""
    allowed = 0
    while True:
        places = [index for index, word in enumerate(words) if word.kind is not Kind.PUNCTUATION]
        said = [words[i] if words[i].copied else words[i].text.casefold() for i in places]
        loops = [*_repeats(said)]
        if loops and not allowed:
            given = [t.form.casefold() for t in source if t.kind is not Kind.PUNCTUATION]
            allowed = max((times for _, _, times in _repeats(given)), default=1)
        loops = [loop for loop in loops if loop[2] > max(allowed, 2 if loop[1] == 1 else 1)]
        if not loops:
            return words
        first, period, _ = loops[0]
        ends = {index for index, other, _ in loops if other == period}
        last = first
        while last + period in ends:
            last += period
        words = words[: places[first - period] + 1] + words[places[last] + 1 :]


def cut_excess(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Keep three words for each of the source's and three more, and none that echoes a copy."""
    given = [token.text for token in source if token.kind is not Kind.PUNCTUATION]
    room = 3 + 3 * sum(
        1 if text.isascii() or not _UNSPACED.match(text) else len(text) for text in given
    )
    room += sum(token.spaced for token in source if token.kind is Kind.PUNCTUATION)
    room -= sum(word.copied for word in words)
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
            room -= word.spaced or word.kind is not Kind.PUNCTUATION
        kept.append(word)
    return kept


def _repeats(items: Sequence[Hashable]) -> Iterator[tuple[int, int, int]]:
    """Where a phrase ends that has just come before: the index, its length, and how many times."""
    places: dict[Hashable, list[int]] = {}
    runs: dict[int, int] = {}
    for index, item in enumerate(items):
        if earlier := places.setdefault(item, []):
            periods = (index - place for place in earlier[-MAX_PERIOD:])
            runs = {period: runs.get(period, 0) + 1 for period in periods if period <= MAX_PERIOD}
            for period, run in runs.items():
                if run % period == 0:
                    yield index, period, run // period + 1
        elif runs:
            runs = {}
        earlier.append(index)

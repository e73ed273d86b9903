"""Leave out the pairs that would teach a model nothing, or the wrong thing, and count them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from model.corpus.entries import Entry, Pair
from model.corpus.find import Corpus
from model.corpus.pairs import log_counts

CHARACTERS_PER_WORD = 15
"""Turns the limit on words into one on characters, for languages written without spaces."""
_MAX_RATIO, _LENGTH_SLACK = 3, 20
"""One side may be this many times the other's length, plus the slack that short pairs need."""

_SPACES = re.compile(r"[\0- \x7f\x85\u2028\u2029]+")


class Cleaner:
    """Filters pairs. One cleaner serves all corpora of a run, to find duplicates across files."""

    def __init__(self, max_words: int) -> None:
        self._max_words = max_words
        self._seen: set[int] = set()

    def clean(self, corpus: Corpus, entries: Iterable[Entry] | None = None) -> Iterator[Pair]:
        """Yield the usable pairs, with each side on one line, and then log the skips by reason."""
        kept, skipped = 0, Counter[str]()
        for entry in corpus.read() if entries is None else entries:
            pair = _one_line(entry.pair[0]), _one_line(entry.pair[1])
            if flaw := entry.flaw or self._flaw(pair):
                skipped[flaw] += 1
            else:
                kept += 1
                yield pair
        log_counts(corpus, kept, skipped)

    def _flaw(self, pair: Pair) -> str | None:
        """Return the reason to skip a pair, if there is one."""
        source, target = pair
        if not (source and target):
            return "empty"
        if len(source) == len(target) and source.casefold() == target.casefold():
            return "copied"
        longest = max(len(source), len(target))
        words = max(source.count(" "), target.count(" ")) + 1
        if words > self._max_words or longest > CHARACTERS_PER_WORD * self._max_words:
            return "overlong"
        # Counted in characters Chinese is short, and counted in bytes Hindi is long.
        if _uneven(len(source), len(target)) and _uneven(*(len(s.encode()) for s in pair)):
            return "ill-matched"
        if (key := hash(pair)) in self._seen:
            return "duplicate"
        self._seen.add(key)
        return None


def _uneven(first: int, second: int) -> bool:
    return (
        first > _MAX_RATIO * second + _LENGTH_SLACK or second > _MAX_RATIO * first + _LENGTH_SLACK
    )


def _one_line(text: str) -> str:
    return (text if text.isprintable() and "  " not in text else _SPACES.sub(" ", text)).strip()

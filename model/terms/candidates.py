"""Rank the words and phrases of some texts by keyness: frequent there, and rare in general.

What is general comes from a model's list of its language's commonest words.
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from model.output.unspaced import by_pieces
from model.text.conventions import SHARED_WORDS
from model.text.document import read_sentences
from model.text.rendering import Rendering
from model.text.spans import Span
from model.text.tokens import Kind, Token
from model.text.vocabulary import Vocabulary

MAX_WORDS = 3
"""In a phrase. Few terms have more."""

# These were tuned on the help pages of LibreOffice and GNOME.
_MIN_KEYNESS = 4
"""How many times as frequent as in general a word must be."""
FUNCTION_WORDS = 100
"""How many of a language's commonest words count as function words, which no term has."""
_PHRASE_SHARE = 0.1
"""In general, a phrase is taken to be this much as frequent as its rarest word."""

_ZIPF = 0.1
"""By Zipf's law, the word of rank r is about this share of a text, divided by r."""
_NO_RENDERING = Rendering("", [], [])


class Occurrence(NamedTuple):
    text_index: int
    span: Span
    spelling: str
    """In the case that it would have in the middle of a sentence."""


@dataclass(frozen=True, slots=True)
class Candidate:
    occurrences: list[Occurrence]
    """The first in each text that has it."""
    score: float


class _Word(NamedTuple):
    start: int
    end: int
    form: str


def rank_candidates(
    texts: Iterable[str], language: str, vocabulary: Vocabulary, min_count: int
) -> list[Candidate]:
    """Return the candidates that at least `min_count` texts have, the most characteristic first."""
    ranks = {form.lower(): rank for rank, form in enumerate(vocabulary.cases[language].forms, 1)}
    runs, words = [], 0
    for index, text in enumerate(texts):
        for run in _runs_of_words(text, language, vocabulary):
            words += len(run)
            for is_content, some in groupby(run, lambda word: _is_content(word.form, ranks)):
                if is_content:
                    runs.append((index, [*some]))

    def keyness(key: tuple[str, ...], count: int) -> float:
        rarest = max(ranks.get(word, 2 * len(ranks) + 1) for word in key)
        return count / words / (_ZIPF / rarest * (_PHRASE_SHARE if len(key) > 1 else 1))

    # Count first, so that only the few frequent ones have their occurrences listed.
    counts = Counter(key for _, run in runs for key, _ in _phrases(run))
    found: dict[tuple[str, ...], dict[int, Occurrence]] = defaultdict(dict)
    for index, run in runs:
        for key, phrase in _phrases(run):
            if counts[key] >= min_count and keyness(key, counts[key]) >= _MIN_KEYNESS:
                span = phrase[0].start, phrase[-1].end
                found[key].setdefault(index, Occurrence(index, span, _spelling(phrase)))
    candidates = [
        Candidate([*each.values()], len(each) * math.log(keyness(key, len(each))))
        for key, each in found.items()
        if len(each) >= min_count
    ]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _runs_of_words(text: str, language: str, vocabulary: Vocabulary) -> Iterator[list[_Word]]:
    """Yield each run of words with only spaces between them. A hyphenated compound is one."""
    for sentence in read_sentences(text, language, vocabulary):
        tokens = by_pieces(sentence, _NO_RENDERING, vocabulary)[0].tokens
        run: list[_Word] = []
        for index, token in enumerate(tokens):
            if token.kind is Kind.WORD and run and _is_joining_hyphen(tokens, index - 1):
                run[-1] = _Word(run[-1].start, token.end, f"{run[-1].form}-{token.form}")
            elif token.kind is Kind.WORD:
                run.append(_Word(token.start, token.end, sys.intern(token.form)))
            elif not _is_joining_hyphen(tokens, index):
                yield run
                run = []
        yield run


def _is_joining_hyphen(tokens: Sequence[Token], index: int) -> bool:
    if tokens[index].text != "-" or tokens[index].spaced or index + 1 == len(tokens):
        return False
    return tokens[index + 1].kind is Kind.WORD and not tokens[index + 1].spaced


def _is_content(word: str, ranks: dict[str, int]) -> bool:
    lower = word.lower()
    is_common = ranks.get(lower, math.inf) <= FUNCTION_WORDS or lower in SHARED_WORDS.minor_words
    return not is_common and (len(word) > 1 or not word.isascii())


def _phrases(run: Sequence[_Word]) -> Iterator[tuple[tuple[str, ...], Sequence[_Word]]]:
    """Yield each n-gram of a run, with its words in lower case as its key."""
    keys = [word.form.lower() for word in run]
    for start in range(len(run)):
        for end in range(start + 1, min(start + MAX_WORDS, len(run)) + 1):
            yield tuple(keys[start:end]), run[start:end]


def _spelling(phrase: Sequence[_Word]) -> str:
    gaps = ["", *(" " * (a.end < b.start) for a, b in pairwise(phrase))]
    return "".join(gap + word.form for gap, word in zip(gaps, phrase, strict=True))

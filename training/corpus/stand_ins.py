"""Teach a new model to place numbers and codes, even if its corpus has next to none.

A model learns where a protected span goes from pairs that have one. So a few pairs are repeated
with a word and its translation replaced by the same number, or by the same code.
"""

import random
from collections.abc import Iterable, Iterator, Sequence

import regex

from model.corpus.entries import Pair
from model.text.annotations.hint_table import HintTable
from model.text.annotations.hints import WORD
from model.text.pairs import matching_spans
from model.text.tokens import UNSPACED, Kind, tokenize

SAMPLE_PAIRS = 2_000
"""How many pairs are enough to tell which kinds of span a corpus lacks."""
_SCARCE_SHARE = 0.01
"""A kind is lacking if a smaller share of the pairs has it. Set by judgement."""
_RATE = 0.1
"""The share of the pairs that is repeated, if any kind is lacking. Set by judgement."""
_STAND_INS = {Kind.NUMBER: "17", Kind.VERBATIM: "A17"}
"""The model sees only a span's kind, so one of each will do."""

_WORD = regex.compile(rf"(?V1){WORD}")
_SPACED_LETTER = regex.compile(rf"(?V1)[\p{{L}}\p{{M}}--{UNSPACED}]")

_Weighted = tuple[Pair, float]


def lacking_kinds(sample: Sequence[Pair]) -> list[Kind]:
    """Return the kinds of protected span that too few pairs have on both sides."""
    kinds = [{kind for kind, *_ in matching_spans(*map(tokenize, pair))} for pair in sample]
    least = _SCARCE_SHARE * len(sample)
    return [kind for kind in _STAND_INS if sum(kind in found for found in kinds) < least]


def with_stand_ins(
    weighted: Iterable[_Weighted], kinds: Sequence[Kind], hints: HintTable
) -> Iterator[_Weighted]:
    """Yield the pairs, and after a few of them a copy that has a span of one of `kinds`."""
    rng = random.Random(0)
    for pair, weight in weighted:
        yield pair, weight
        if kinds and rng.random() < _RATE:
            stand_in = _STAND_INS[rng.choice(kinds)]
            if copies := [*_replacements(pair, stand_in, hints)]:
                yield rng.choice(copies), weight


def _replacements(pair: Pair, stand_in: str, hints: HintTable) -> Iterator[Pair]:
    """Yield the pair with each word replaced that occurs once, as its translation does."""
    for word in _WORD.findall(pair[0]):
        if entry := hints.get(word) or hints.get(word.lower()):
            for translation in entry.translations:
                source = _replace_only(word, stand_in, pair[0])
                target = _replace_only(translation, stand_in, pair[1])
                if source and target:
                    yield source, target


def _replace_only(word: str, stand_in: str, text: str) -> str | None:
    """Return the text with a word replaced, or None unless it has the word exactly once."""
    folded, word = text.lower(), word.lower()
    if len(folded) != len(text) or folded.count(word) != 1:
        return None
    before, after = text[: folded.index(word)], text[folded.index(word) + len(word) :]
    return None if _SPACED_LETTER.search(before[-1:] + after[:1]) else before + stand_in + after

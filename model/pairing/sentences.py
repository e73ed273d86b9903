"""Split a text that is to be paired into its sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from model.text.case import TrueCaser
from model.text.pairs import GivenWord, tokens_of
from model.text.sentences import split_sentences
from model.text.tokens import Kind

Words = Sequence[GivenWord]

_BREAKS = frozenset("\t\n\v\f\r\x85\u2028\u2029")


def sentences_of(text: str, words: Words, language: str, cases: TrueCaser) -> list[Words]:
    """Split the words of a text into sentences, and truecase each.

    What has no word, such as a list's number, goes with the next sentence of its line.
    """
    sentences = [
        line[start:end]
        for line in _lines(text, words)
        for start, end in pairwise([0, *_sentence_ends(line, language, cases), len(line)])
    ]
    for sentence in sentences:
        cases.apply(tokens_of(sentence))
    return sentences


def _lines(text: str, words: Words) -> Iterator[Words]:
    starts = (
        index
        for index, (before, word) in enumerate(pairwise(words), 1)
        if not _BREAKS.isdisjoint(text[before.token.end : word.token.start])
    )
    return (words[start:end] for start, end in pairwise([0, *starts, len(words)]) if start < end)


def _sentence_ends(line: Words, language: str, cases: TrueCaser) -> list[int]:
    """Return the index of each word of a line, but the first, that begins a sentence."""
    word_at = {at: index for index, at in enumerate(accumulate(len(w.parts) for w in line), 1)}
    ends, tokens = [], 0
    for sentence in split_sentences(tokens_of(line), language, cases):
        tokens += len(sentence)
        if tokens in word_at and any(token.kind is Kind.WORD for token in sentence):
            ends.append(word_at[tokens])
    return ends[:-1]

"""Split a text that is to be paired into its sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, pairwise

from model.layout.lines import read_lines
from model.layout.wrapping import find_wraps
from model.text.case import TrueCaser
from model.text.pairs import GivenWord, read_words, tokens_of
from model.text.sentences import split_sentences
from model.text.spans import Span
from model.text.tokens import Kind

Words = Sequence[GivenWord]

_BREAKS = frozenset("\t\n\v\f\r\x85\u2028\u2029")


def sentences_of(
    text: str, span: Span, language: str, cases: TrueCaser, pretokenized: bool
) -> list[Words]:
    """Read a part of a text as sentences of truecased words.

    What has no word, such as a list's number, goes with the next sentence of its line.
    """
    words = read_words(text, *span, pretokenized)
    lines = [words] if pretokenized else _paragraphs(text, span, words, cases)
    sentences = [
        line[start:end]
        for line in filter(None, lines)
        for start, end in pairwise([0, *_sentence_ends(line, language, cases), len(line)])
    ]
    for sentence in sentences:
        cases.apply(tokens_of(sentence))
    return sentences


def _paragraphs(text: str, span: Span, words: Words, cases: TrueCaser) -> Iterator[Words]:
    """Split words at tabs and line breaks, but not where a paragraph is only wrapped.

    As in translation, the prefixes of wrapped lines, such as `> `, are no words.
    """
    offset, own = span[0], text[slice(*span)]
    lines = [*read_lines(own)] if "\n" in own else []
    wraps: set[int] = set()
    prefixes: set[int] = set()
    for pair in compress(pairwise(lines), find_wraps(lines, lambda: cases)):
        wraps.add(offset + pair[0].end)
        prefixes.update(offset + at for line in pair for at in range(line.start, line.prefix_end))
    paragraph: list[GivenWord] = []
    for word in words:
        if word.token.start in prefixes:
            continue
        end = paragraph[-1].token.end if paragraph else word.token.start
        if end not in wraps and not _BREAKS.isdisjoint(text[end : word.token.start]):
            yield paragraph
            paragraph = []
        paragraph.append(word)
    yield paragraph


def _sentence_ends(line: Words, language: str, cases: TrueCaser) -> list[int]:
    """Return the index of each word of a line, but the first, that begins a sentence."""
    word_at = {at: index for index, at in enumerate(accumulate(len(w.parts) for w in line), 1)}
    ends, tokens = [], 0
    for sentence in split_sentences(tokens_of(line), language, cases):
        tokens += len(sentence)
        if tokens in word_at and any(token.kind is Kind.WORD for token in sentence):
            ends.append(word_at[tokens])
    return ends[:-1]

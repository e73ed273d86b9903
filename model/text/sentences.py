"""Cut a text into sentences of tokens. What lies between them is never touched."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

import regex
import sentencex

from model.text.tokens import Token, tokenize

# A line break or a tab lays text out, so it always ends a sentence and comes back as it was.
_LINE = regex.compile(r"[^\t\n\v\f\r\x85\u2028\u2029]+")
_SPACE = regex.compile(r"[^\S ]")


def split_sentences(text: str, language: str, split: bool = True) -> Iterator[list[Token]]:
    for line in _LINE.finditer(text):
        if tokens := tokenize(text, *line.span()):
            if not split:
                yield tokens
                continue
            # sentencex panics on some runs of no-break spaces.
            found = sentencex.get_sentence_boundaries(language, _SPACE.sub(" ", line[0]))
            ends = [line.start() + sentence["end_index"] for sentence in found[:-1]]
            cuts = [bisect_left(tokens, end, key=attrgetter("start")) for end in ends]
            # What looks like the end of a sentence inside a URL is none.
            cuts = [cut for cut, end in zip(cuts, ends, strict=True) if tokens[cut - 1].end <= end]
            for first, last in pairwise([0, *cuts, len(tokens)]):
                if first < last:
                    yield tokens[first:last]

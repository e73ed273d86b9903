"""One side of a corpus as a flat array of word numbers, which is what the aligner reads."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex
from numpy.typing import NDArray

from model.arrays import Ints
from model.text.annotations.hints import WORD
from model.text.case import TrueCaser
from model.text.tokens import is_clause, normalise

_STOP_WORDS = 40
"""So many of a language's commonest words are never linked. They are about 40% of its text."""
_MIN_STEM, _MAX_ENDING = 4, 2
_IS_WORD = regex.compile(r"\p{L}")


@dataclass(frozen=True)
class Side:
    words: list[str]
    """By number. Punctuation and runs of digits are among them."""
    tokens: NDArray[np.int32]
    """The number of each word of each sentence."""
    sentences: NDArray[np.int32]
    """For each token, the sentence that it is in."""
    is_word: NDArray[np.bool_]
    """By number: whether it is made of letters."""
    is_content: NDArray[np.bool_]
    """By number: whether it is a word, and no stop word."""

    def stems(self) -> Ints:
        """Return, by number, the shortest word that it becomes by losing a letter or two."""
        numbers = {word: number for number, word in enumerate(self.words)}

        def stem(word: str) -> int:
            lengths = range(max(_MIN_STEM, len(word) - _MAX_ENDING), len(word))
            return next((numbers[word[:n]] for n in lengths if word[:n] in numbers), numbers[word])

        return np.array([*map(stem, self.words)])


class SideBuilder:
    def __init__(self, cases: TrueCaser, *, join_hyphenated: bool) -> None:
        """A hint may be `E-Mail` as one word, but a source is looked up by the parts of one."""
        self._cases = cases
        word = rf"(?:{WORD})(?:-(?:{WORD}))*+" if join_hyphenated else WORD
        self._split = regex.compile(rf"(?V1){word}|\d+|[^\s-]|(?<!\S)-|-(?!\S)").findall
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._tokens, self._lengths = array("i"), array("i")

    def add(self, sentence: str) -> None:
        words = self._split(normalise(sentence))
        self._tokens.extend(map(self._numbers.__getitem__, words))
        self._lengths.append(len(words))

    def build(self) -> Side:
        """Return the side, with each sentence's first word in the case that it has elsewhere."""
        words, tokens, lengths = [*self._numbers], np.array(self._tokens), np.array(self._lengths)
        first = (lengths.cumsum() - lengths)[lengths > 0]
        anywhere = np.bincount(tokens, minlength=len(words))
        not_first = anywhere - np.bincount(tokens[first], minlength=len(words))
        lower = np.array([self._numbers.get(word.lower(), n) for n, word in enumerate(words)], int)
        usual = np.where(anywhere[lower] > not_first, lower, np.arange(len(words)))
        tokens[first] = usual[tokens[first]]
        is_word = np.array([bool(_IS_WORD.match(word)) and not is_clause(word) for word in words])
        is_stop = np.array([self._cases.is_common(word, _STOP_WORDS) for word in words])
        sentences = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
        return Side(words, tokens, sentences, is_word, is_word & ~is_stop)

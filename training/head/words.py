"""Group pieces into the words that the head and its teachers see, by the pieces alone.

They are nearly the words of a reply. But `dog's` is two, and a script without spaces has a word
for each piece, which is finer than any reply or caller's tokens will ask for.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from model.text.vocabulary import ALL_SLOTS, JOINER, Vocabulary

WordPair = tuple[Sequence[str], Sequence[str]]

_CONTINUES = regex.compile(
    rf"(?V1)[\p{{L}}\p{{M}}\p{{N}}{JOINER}--\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}]"
)


class WordSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._surfaces = list(vocabulary.surfaces)
        for slot in ALL_SLOTS:  # Any text will do, so long as it is the same on both sides.
            self._surfaces[slot] = b" %d" % (slot + 10)

    @cached_property
    def starts(self) -> NDArray[np.bool_]:
        """Return for each piece of the vocabulary whether it begins a word."""
        return np.array([_begins_a_word(surface) for surface in self._surfaces])

    def words(self, pieces: Sequence[int]) -> list[str]:
        """Return the words of a sentence, given its pieces without the end piece."""
        words: list[bytes] = []
        for piece, starts in zip(pieces, self.starts[pieces].tolist(), strict=True):
            if starts or not words:
                words.append(self._surfaces[piece])
            else:
                words[-1] += self._surfaces[piece]
        return [word.decode(errors="replace").strip(" " + JOINER) for word in words]


def _begins_a_word(surface: bytes) -> bool:
    if len(surface) == 1 and not surface.isascii():
        return surface >= b"\xe0"  # The first of three or four bytes: a sign, or a rare kanji.
    return not _CONTINUES.match(surface.decode())

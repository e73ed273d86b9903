"""The lexical shortlist: the pieces that a sentence's translation is likely to need.

The output layer scores only these. They are the target language's most frequent pieces, which all
sentences share, and the sentence's own: its source pieces, which spell its names, and their
likeliest translations.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from model.errors import BundleError

SHORTLIST_FILE = "lexicon.npz"

_BASE_SIZE, _SIZE_PER_PIECE = 576, 8
"""The least size of a shortlist, with its frequent pieces. docs/speed.md has the cost in BLEU."""
_MIN_OWN, _MAX_OWN = 128, 1024
"""The limits on a sentence's own pieces. One costs as much time as eight frequent ones do."""
_SOURCE_PIECE_BONUS = 1e3
"""More than any sum of probabilities in a sentence, so that source pieces are listed first."""


class ShortlistTables(NamedTuple):
    """What shortlists are made from. The names of the fields are the keys in the file."""

    common: Ints
    """The frequent pieces, ascending. The special pieces and the slots are the first."""
    shares: Floats
    """(V): each piece's share of the target text, or minus infinity if it may not be written."""
    partners: NDArray[np.uint16]
    """(V, n): each source piece's likeliest translations, other than the frequent pieces."""
    chances: NDArray[np.float16]
    """(V, n): the probability of each of those translations."""

    @classmethod
    def load(cls, folder: Path) -> "ShortlistTables":
        try:
            with np.load(folder / SHORTLIST_FILE) as arrays:
                return cls(**arrays)
        except (BadZipFile, TypeError, ValueError) as error:
            raise BundleError(f"{folder} is damaged: {SHORTLIST_FILE}: {error}") from error

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / SHORTLIST_FILE, **self._asdict())


class Shortlist:
    def __init__(self, tables: ShortlistTables) -> None:
        self.frequent = tables.common
        self._candidates, self._probabilities = tables.partners, tables.chances
        self._prior = tables.shares.copy()
        self._prior[self.frequent] = -np.inf
        self._available = int(np.isfinite(self._prior).sum())
        self._is_frequent = np.isin(np.arange(len(self._prior)), self.frequent)

    def for_sentence(self, source: Sequence[int], target: Sequence[int] = ()) -> Ints:
        """Return the pieces that `source` needs beside the frequent ones, ascending.

        A piece scores its frequency plus its probability as a translation of each source piece.
        Every piece of a given `target` is listed too, so that forced decoding can score it.
        """
        pieces = np.array(source)
        scores = np.bincount(
            self._candidates[pieces].ravel(), self._probabilities[pieces].ravel(), len(self._prior)
        ).astype(np.float32)
        scores += self._prior
        scores[pieces] += _SOURCE_PIECE_BONUS
        lacking = _BASE_SIZE + _SIZE_PER_PIECE * len(source) - len(self.frequent)
        size = min(max(lacking, _MIN_OWN), _MAX_OWN, self._available)
        chosen = scores >= np.partition(scores, -size)[-size]
        if target:
            given = np.array(target)
            chosen[given] = ~self._is_frequent[given]
        return np.flatnonzero(chosen)

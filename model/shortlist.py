"""Which pieces a sentence's translation is likely to need: its shortlist.

That is the target language's commonest pieces, which all sentences share, and the sentence's own:
its source pieces, which spell its names, and those that they were most often translated by.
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

_OWN, _OWN_PER_PIECE, _MAX_OWN = 64, 8, 1024
_SOURCE_PIECE = 1e3


class ShortlistTables(NamedTuple):
    common: Ints
    """Ascending, from the special pieces and the slots."""
    shares: Floats
    """(V): of the target language's text. Minus infinity if search may not write the piece."""
    partners: NDArray[np.uint16]
    """(V, n): each source piece's likeliest translations, other than the common ones."""
    chances: NDArray[np.float16]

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
        self.common, self._partners, self._chances = tables.common, tables.partners, tables.chances
        self._prior = tables.shares.copy()
        self._prior[self.common] = -np.inf
        self._available = int(np.isfinite(self._prior).sum())
        self._is_common = np.isin(np.arange(len(self._prior)), self.common)

    def own(self, source: Sequence[int], target: Sequence[int] = ()) -> Ints:
        """Ascending. The pieces of a `target` that is given are among these or the common ones."""
        pieces = np.array(source)
        votes = np.bincount(
            self._partners[pieces].ravel(), self._chances[pieces].ravel(), len(self._prior)
        ).astype(np.float32)
        votes += self._prior
        votes[pieces] += _SOURCE_PIECE
        size = min(_OWN + _OWN_PER_PIECE * len(source), _MAX_OWN, self._available)
        chosen = votes >= np.partition(votes, -size)[-size]
        if target:
            given = np.array(target)
            chosen[given] = ~self._is_common[given]
        return np.flatnonzero(chosen)

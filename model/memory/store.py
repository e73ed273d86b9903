"""Hold a translation memory compactly, and find the entries that may match a text.

The texts stay in one block of UTF-8, and each direction has a sorted array of their checksums.
Those take 40 bytes a pair, a small part of what strings in two dicts would.
"""

import zlib
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from model.memory.template import letters_of

_MAX_CANDIDATES = 8
"""How many entries with a text's letters are tried. Set by judgement, to bound a look-up's time."""
_CHECKSUM_BITS = 32


class Entry(NamedTuple):
    source: str
    target: str


class Store:
    """The approved pairs of two languages, in the order in which they were added."""

    def __init__(self) -> None:
        self._texts = bytearray()
        self._ends = array("Q", [0])

    def __len__(self) -> int:
        return len(self._ends) // 2

    def add(self, first: str, second: str) -> None:
        for text in first, second:
            self._texts += _encoded(text.strip())
            self._ends.append(len(self._texts))

    def text(self, row: int, side: int) -> str:
        index = 2 * row + side
        return self._texts[self._ends[index] : self._ends[index + 1]].decode(errors="surrogatepass")


class Memory:
    """One direction of a store. Of entries with the same source, only the last is found."""

    def __init__(self, store: Store, source_side: int) -> None:
        self._store, self._side = store, source_side
        last_first = range(len(store) - 1, -1, -1)
        keys = np.fromiter((_key(store.text(row, source_side)) for row in last_first), np.uint64)
        self._keys, first_seen = np.unique(keys, return_index=True)
        self._rows = (len(store) - 1 - first_seen).astype(np.uint32)

    def exact(self, text: str) -> Entry | None:
        """Return the entry whose source is this very text, but for the whitespace around it."""
        text = text.strip()
        key = np.uint64(_key(text))
        index = self._keys.searchsorted(key)
        if index == len(self._keys) or self._keys[index] != key:
            return None
        entry = self._entry(self._rows[index])
        return entry if entry.source == text else None

    def candidates(self, text: str) -> Iterator[Entry]:
        """Yield the exact entry, and then the latest of those that have the text's letters."""
        if exact := self.exact(text):
            yield exact
        if letters := letters_of(text):
            [first], [last] = self._ranges([zlib.crc32(letters)])
            rows = self._rows[first:last]
            if len(rows) > _MAX_CANDIDATES:
                rows = np.partition(rows, -_MAX_CANDIDATES)[-_MAX_CANDIDATES:]
            yield from map(self._entry, sorted(rows, reverse=True))

    def has_letters(self, checksums: Sequence[int]) -> list[bool]:
        """Return whether any entry's letters have each of these CRC-32 checksums."""
        return [first < last for first, last in zip(*self._ranges(checksums), strict=True)]

    def _ranges(self, checksums: Sequence[int]) -> tuple[list[int], list[int]]:
        lowest = np.array(checksums, np.uint64) << np.uint64(_CHECKSUM_BITS)
        highest = lowest | np.uint64(2**_CHECKSUM_BITS - 1)
        keys = self._keys
        return keys.searchsorted(lowest).tolist(), keys.searchsorted(highest, "right").tolist()

    def _entry(self, row: int) -> Entry:
        sides = self._side, 1 - self._side
        return Entry(*(self._store.text(int(row), side) for side in sides))


def _key(text: str) -> int:
    """Join a checksum of the letters and one of the whole, so that like texts sort together."""
    return zlib.crc32(letters_of(text)) << _CHECKSUM_BITS | zlib.crc32(_encoded(text))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")

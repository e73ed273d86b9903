"""The table that hints come from: source words, how often training met them, and translations.

On disk it is a compressed TSV, sorted by word. In memory it stays one block of bytes with a sparse
index, since a dict of 300,000 words would take ten times the room.
"""

import lzma
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

HINTS_FILE = "hints.tsv.xz"

_INDEX_STRIDE = 2048
"""Bytes between two indexed rows. A look-up scans this many, in about a microsecond."""


class Entry(NamedTuple):
    meetings: int
    """How often a pass over the training text holds the word."""
    translations: tuple[str, ...]
    """The likeliest first. Empty for a name, and for a word whose translation was not found."""


class HintTable:
    """Maps a word, or two words joined by a space, to its `Entry`."""

    def __init__(self, rows: bytes) -> None:
        """`rows` is the sorted TSV. It begins with a line break, so that one precedes every row."""
        self._rows = rows
        self._offsets = [rows.index(b"\n", at) for at in range(0, len(rows), _INDEX_STRIDE)]
        self._keys = [rows[at + 1 : rows.find(b"\t", at) + 1] or b"\xff" for at in self._offsets]
        self._offsets.append(len(rows))

    @classmethod
    def of(cls, entries: Mapping[str, Entry]) -> "HintTable":
        rows = sorted(
            "\t".join([word, str(meetings), *translations]).encode() + b"\n"
            for word, (meetings, translations) in entries.items()
        )
        return cls(b"".join([b"\n", *rows]))

    @classmethod
    def load(cls, folder: Path) -> "HintTable":
        return cls(lzma.decompress((folder / HINTS_FILE).read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / HINTS_FILE).write_bytes(self._compressed)

    @cached_property
    def _compressed(self) -> bytes:
        return lzma.compress(self._rows)

    def get(self, word: str) -> Entry | None:
        start = self._find(f"{word}\t".encode())
        return self._row(start)[1] if start else None

    def starting_with(self, prefix: str) -> Iterator[tuple[str, Entry]]:
        """Yield the words that begin with `prefix`, in order, each with its entry."""
        wanted = prefix.encode()
        start = self._find(wanted)
        while 0 < start < len(self._rows) and self._rows.startswith(wanted, start):
            yield self._row(start)
            start = self._rows.index(b"\n", start) + 1

    def _find(self, prefix: bytes) -> int:
        """Return the offset of the first row that begins with `prefix`, or 0 if none does."""
        block = bisect_left(self._keys, prefix)
        first, last = self._offsets[max(block - 1, 0)], self._offsets[block]
        return self._rows.find(b"\n" + prefix, first, last + 1 + len(prefix)) + 1

    def _row(self, start: int) -> tuple[str, Entry]:
        row = self._rows[start : self._rows.index(b"\n", start)].decode()
        word, meetings, *translations = row.split("\t")
        return word, Entry(int(meetings), tuple(translations))

"""Store encoded pairs, and draw them into batches."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model.text.vocabulary import BEGIN, PAD

Indices = NDArray[np.int64]


def weighted_order(
    weights: Sequence[float] | NDArray[np.float64], rng: np.random.Generator
) -> Indices:
    """Return the indices in the order of a weighted draw without replacement."""
    with np.errstate(divide="ignore"):  # A weight of 0 comes last.
        return np.argsort(rng.exponential(size=len(weights)) / np.asarray(weights))


class Ragged:
    """Stores many short rows of pieces in one array, at two bytes a piece, or four if `wide`."""

    def __init__(self, rows: Iterable[Sequence[int]] = (), *, wide: bool = True) -> None:
        self._pieces, self._lengths = array("i" if wide else "H"), array("h")
        for row in rows:
            self.append(row)

    def append(self, row: Sequence[int]) -> None:
        """Add a row. This is possible only until the first read."""
        self._pieces.extend(row)
        self._lengths.append(len(row))

    @cached_property
    def pieces(self) -> NDArray[np.integer]:
        return np.asarray(self._pieces)

    @cached_property
    def lengths(self) -> NDArray[np.int16]:
        return np.asarray(self._lengths)

    @cached_property
    def _starts(self) -> Indices:
        starts: Indices = self.lengths.cumsum(dtype=np.int64) - self.lengths
        return starts

    def __iter__(self) -> Iterator[list[int]]:
        return map(self.__getitem__, range(len(self.lengths)))

    def __getitem__(self, row: int) -> list[int]:
        pieces: list[int] = self.pieces[self._starts[row] :][: self.lengths[row]].tolist()
        return pieces

    def padded(self, rows: Indices) -> Tensor:
        """Return `rows` as one tensor (B, longest), padded on the right."""
        columns = np.arange(self.lengths[rows].max())
        pieces = self.pieces.take(self._starts[rows, None] + columns, mode="clip").astype(np.int64)
        return torch.from_numpy(np.where(columns < self.lengths[rows, None], pieces, PAD))


class Batch(NamedTuple):
    source: Tensor
    """(B, S)"""
    lengths: Tensor
    """(B)"""
    previous: Tensor
    """(T, B): what the decoder reads."""
    target: Tensor
    """(T, B): what it should write."""

    def shard(self, rank: int, size: int) -> "Batch":
        """Return every `size`th row from `rank` on.

        If there is none, return one row whose target is all padding, since every process must take
        part in the backward pass.
        """
        if rank < len(self.lengths):
            rows = slice(rank, None, size)
            target = self.target[:, rows]
        else:
            rows = slice(1)
            target = torch.full_like(self.target[:, rows], PAD)
        return Batch(self.source[rows], self.lengths[rows], self.previous[:, rows], target)


@dataclass(frozen=True)
class Examples:
    source: Ragged
    target: Ragged
    weights: NDArray[np.float64]
    """How often an epoch holds each pair, on average."""

    def __len__(self) -> int:
        return len(self.weights)

    def batch(self, rows: Indices, device: torch.device) -> Batch:
        target = self.target.padded(rows).T
        previous = torch.cat([torch.full_like(target[:1], BEGIN), target[:-1]])
        lengths = torch.from_numpy(self.source.lengths[rows]).long()
        parts = self.source.padded(rows), lengths, previous, target
        return Batch(*(part.to(device, non_blocking=True) for part in parts))

    def draw(self, rng: np.random.Generator) -> Indices:
        """Return an epoch's rows, shuffled. A weight of 2.3 gives two copies, at times three."""
        copies = np.floor(self.weights + rng.random(len(self))).astype(np.int64)
        if not copies.any():
            copies[self.weights.argmax()] = 1
        return rng.permutation(np.repeat(np.arange(len(self)), copies))

    def sample(
        self, rng: np.random.Generator, *, pairs: int | None = None, pieces: int = 2**62
    ) -> "Examples":
        """Return a weighted sample without replacement, of so many pairs or target pieces."""
        rows = weighted_order(self.weights, rng)[:pairs]
        rows = rows[: self.target.lengths[rows].cumsum().searchsorted(pieces) + 1]
        source, target = (Ragged(side[row] for row in rows) for side in (self.source, self.target))
        return Examples(source, target, self.weights[rows])

    def epoch(self, rng: np.random.Generator, pieces: int, sentences: int) -> list[Indices]:
        """Return an epoch's batches, shuffled. Each has pairs of like length, to save padding."""
        rows = self.draw(rng)
        source, target = self.source.lengths[rows], self.target.lengths[rows]
        # Source lengths run up and down in turn, so a batch that spans two target lengths is even.
        rows = rows[np.lexsort((np.where(target % 2, source, -source), target))]
        batches = list(self._cut_into_batches(rows, pieces, sentences))
        return [batches[index] for index in rng.permutation(len(batches))]

    def _cut_into_batches(self, rows: Indices, pieces: int, sentences: int) -> Iterator[Indices]:
        """Yield batches of at most `sentences` rows, and on average `pieces` a padded side."""
        start = source_width = target_width = 0
        lengths = zip(
            self.source.lengths[rows].tolist(), self.target.lengths[rows].tolist(), strict=True
        )
        for index, (source, target) in enumerate(lengths):
            source_width, target_width = max(source_width, source), max(target_width, target)
            count = index - start + 1
            if count > 1 and (
                count > sentences or count * (source_width + target_width) > 2 * pieces
            ):
                yield rows[start:index]
                start, source_width, target_width = index, source, target
        yield rows[start:]

"""Encoded pairs, and the order in which they are trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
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
    """The order in which a weighted draw without replacement would take them all."""
    return (rng.exponential(size=len(weights)) / np.asarray(weights)).argsort()


class Ragged:
    """Many short rows of pieces in one flat array."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self.lengths: Indices = np.fromiter(map(len, rows), np.int64, len(rows))
        self.pieces = np.fromiter(chain.from_iterable(rows), np.int32, self.lengths.sum())
        self._starts = self.lengths.cumsum() - self.lengths

    def __iter__(self) -> Iterator[list[int]]:
        return map(self.__getitem__, range(len(self.lengths)))

    def __getitem__(self, row: int) -> list[int]:
        pieces: list[int] = self.pieces[self._starts[row] :][: self.lengths[row]].tolist()
        return pieces

    def padded(self, rows: Indices) -> Tensor:
        columns = np.arange(self.lengths[rows].max())
        pieces = self.pieces.take(self._starts[rows, None] + columns, mode="clip")
        return torch.from_numpy(np.where(columns < self.lengths[rows, None], pieces, PAD)).long()


class Batch(NamedTuple):
    source: Tensor
    """(B, S)"""
    lengths: Tensor
    """(B)"""
    previous: Tensor
    """(T, B): what the decoder reads."""
    target: Tensor
    """(T, B): what it should write."""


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
        lengths = torch.from_numpy(self.source.lengths[rows])
        return Batch(*(t.to(device) for t in (self.source.padded(rows), lengths, previous, target)))

    def draw(self, rng: np.random.Generator) -> Indices:
        """An epoch's pairs, shuffled. One of weight 2.3 comes twice, and now and then thrice."""
        copies = np.floor(self.weights + rng.random(len(self))).astype(np.int64)
        if not copies.any():
            copies[self.weights.argmax()] = 1
        return rng.permutation(np.repeat(np.arange(len(self)), copies))

    def sample(self, rng: np.random.Generator, pieces: int) -> "Examples":
        """Distinct pairs in random order, by their weights, with about so many target pieces."""
        rows = weighted_order(self.weights, rng)
        rows = rows[: self.target.lengths[rows].cumsum().searchsorted(pieces) + 1]
        source, target = (
            Ragged([side[row] for row in rows]) for side in (self.source, self.target)
        )
        return Examples(source, target, self.weights[rows])

    def epoch(self, rng: np.random.Generator, pieces: int, sentences: int) -> list[Indices]:
        """Shuffled batches of pairs that are alike in length, so that little is padding."""
        rows = self.draw(rng)
        source, target = self.source.lengths[rows], self.target.lengths[rows]
        # Source lengths run up and down in turn, so a batch that spans two target lengths is even.
        rows = rows[np.lexsort((np.where(target % 2, source, -source), target))]
        batches = list(self._cut(rows, pieces, sentences))
        return [batches[index] for index in rng.permutation(len(batches))]

    def _cut(self, rows: Indices, pieces: int, sentences: int) -> Iterator[Indices]:
        """Runs of at most `sentences` rows, whose two padded sides hold `pieces` on average."""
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

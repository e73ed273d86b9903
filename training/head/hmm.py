"""Align words statistically, from the parallel text alone. This is the head's default teacher.

A hidden Markov model for each direction, started from IBM model 1 and trained to agree (Liang,
Taskar and Klein 2006): both count a link only as far as both believe in it.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from training.head.lattice import batches, first_jumps, posteriors
from training.head.words import WordPair

STEM_LETTERS = 5
"""Words count as one if they begin with the same letters, so a small corpus goes further."""
MODEL_1_ROUNDS, HMM_ROUNDS = 4, 4
_SMOOTHING, _UNSEEN = 1e-3, 1.0
"""The first is added to the count of each two words that co-occur, and the second to the total of
each word."""
_FAR_JUMPS = 8
"""About how many distances share the count of the longest jump."""


class _Batch(NamedTuple):
    """A batch as one direction sees it: J words to explain by I others. Word 0 is padding."""

    explaining: Ints
    """(B, I)"""
    explained: Ints
    """(B, J)"""
    cells: Ints
    """(B, I, J): the index of each two words in the table."""

    def reversed(self) -> "_Batch":
        return _Batch(self.explained, self.explaining, self.cells.transpose(0, 2, 1))


class _Direction:
    """Holds one direction's parameters, and the expected counts for the next round of EM."""

    def __init__(self, explaining: Ints, words: int) -> None:
        """Start uniform. `explaining` has the explaining word of each entry of the table."""
        self._explaining = explaining
        self._table = np.ones(len(explaining), np.float32)
        self._null_table = np.ones(words, np.float32)
        self._jumps = first_jumps()
        self._null_counts, self._jump_counts = np.zeros(words), np.zeros(len(self._jumps))

    def expect(self, batch: _Batch, markov: bool) -> Floats:
        """Run the E-step, and return the link posteriors (B, I, J): by the HMM, or by model 1."""
        rows, columns = batch.explaining > 0, batch.explained > 0
        likelihoods, null_likelihoods = self._table[batch.cells], self._null_table[batch.explained]
        if markov:
            links, jumps = posteriors(likelihoods, null_likelihoods, rows, columns, self._jumps)
            self._jump_counts += jumps
        else:
            links = likelihoods * rows[:, :, None]
            links *= (columns / (links.sum(axis=1) + null_likelihoods))[:, None]
        np.add.at(self._null_counts, batch.explained, (1 - links.sum(axis=1)).clip(0) * columns)
        return links

    def maximise(self, counts: Floats) -> None:
        """Run the M-step, with `counts` for the translation table."""
        totals = (np.bincount(self._explaining, counts) + _UNSEEN).astype(np.float32)
        self._table = (counts + _SMOOTHING) / totals[self._explaining]
        self._null_table = _normalised(self._null_counts + 10 * _SMOOTHING)
        if self._jump_counts.any():
            self._jump_counts[[0, -1]] /= _FAR_JUMPS
            self._jumps = _normalised(self._jump_counts + 1)
        self._null_counts[:] = self._jump_counts[:] = 0


def align(pairs: Sequence[WordPair], wanted: int) -> list[Floats]:
    """Train on all `pairs`, and return the link weights (source, target) of the first `wanted`."""
    ids: dict[str, int] = defaultdict(count(1).__next__)
    # An empty word ends each sentence, which teaches the model that sentences end together.
    coded = [
        [[ids[word.lower()[:STEM_LETTERS]] for word in (*side, "")] for side in p] for p in pairs
    ]
    words = len(ids) + 1
    groups = list(batches((len(source), len(target)) for source, target in coded))
    data, (sources, targets) = _tabulate([[coded[n] for n in group] for group in groups], words)
    forward, backward = _Direction(sources, words), _Direction(targets, words)

    def agreed(batch: _Batch, markov: bool) -> Floats:
        back = backward.expect(batch.reversed(), markov)
        return forward.expect(batch, markov) * back.transpose(0, 2, 1)

    for iteration in range(MODEL_1_ROUNDS + HMM_ROUNDS):
        counts = (sources == targets).astype(np.float32)  # Names and cognates get a head start.
        for batch in data:
            links = agreed(batch, markov=iteration >= MODEL_1_ROUNDS)
            np.add.at(counts, batch.cells.ravel(), links.ravel())
        forward.maximise(counts)
        backward.maximise(counts)

    found = {
        index: np.sqrt(links[: len(pairs[index][0]), : len(pairs[index][1])])
        for group, batch in zip(groups, data, strict=True)
        if group[0] < wanted
        for index, links in zip(group, agreed(batch, markov=True), strict=True)
        if index < wanted
    }
    return [found[index] for index in sorted(found)]


def _tabulate(
    groups: Sequence[Sequence[Sequence[list[int]]]], words: int
) -> tuple[list[_Batch], tuple[Ints, Ints]]:
    """Return the batches, and the two words of each entry in a table of all that co-occur."""
    sides = [[_padded(side) for side in zip(*group, strict=True)] for group in groups]
    met = []
    for source, target in sides:
        keys, cells = np.unique(source[:, :, None] * words + target[:, None], return_inverse=True)
        met.append((keys, cells.astype(np.int32)))
    table = np.sort(np.concatenate([keys for keys, _ in met]))
    table = table[np.diff(table, prepend=-1) > 0]
    data = [
        _Batch(source, target, table.searchsorted(keys).astype(np.int32)[cells])  # type: ignore[arg-type]
        for (source, target), (keys, cells) in zip(sides, met, strict=True)
    ]
    return data, np.divmod(table, words)


def _padded(rows: Sequence[Sequence[int]]) -> Ints:
    padded = np.zeros((len(rows), max(map(len, rows))), np.int64)
    for padded_row, row in zip(padded, rows, strict=True):
        padded_row[: len(row)] = row
    return padded


def _normalised(counts: np.ndarray) -> Floats:
    probabilities: Floats = (counts / counts.sum()).astype(np.float32)
    return probabilities

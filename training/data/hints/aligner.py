"""Link the content words of a whole corpus: IBM Model 1 with a diagonal prior, in both directions.

The alignment head's teacher makes better links, but this one gets through millions of pairs in a
minute, and a table of hints needs every meeting with a rare word.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats, Ints
from training.data.hints.words import Side

MAX_CELLS = 100_000_000
"""Pairs of words, over all sentence pairs; they take about 2 GB. The longest pairs are left out."""

# The values below are set by judgement, near those that are usual for this model.
_ROUNDS = 4
_TENSION = 3.0
"""How strongly the diagonal is preferred."""
_NULL = 2e-4
"""The weight of having no counterpart, beside a link's translation probability."""
_SMOOTHING = 1.0
"""Added to each word's count, so that a rare word does not claim all that nothing else explains."""
_SURE = 0.5
"""A word has a partner only if that is likelier than all its other choices together."""


class Links(NamedTuple):
    """For each token of a side, the position of its likeliest partner on the other side, or -1."""

    of_source: NDArray[np.int32]
    of_target: NDArray[np.int32]


class _Block(NamedTuple):
    """Sentence pairs with the same two lengths, so that nothing is padded."""

    source: Ints
    """(B, S): the positions of the content words in their side."""
    target: Ints
    """(B, T)"""
    cells: NDArray[np.int32]
    """(B, S, T): each two words' place in the tables of probabilities."""


def align(source: Side, target: Side) -> Links:
    blocks, word_pairs = _index_cells(source, target)
    source_words, target_words = (np.empty(len(word_pairs), np.int32) for _ in range(2))
    np.divmod(word_pairs, len(target.words), out=(source_words, target_words))
    del word_pairs
    return Links(
        _align_one_way(blocks, target_words, len(source.tokens), of_source=True),
        _align_one_way(blocks, source_words, len(target.tokens), of_source=False),
    )


def _align_one_way(
    blocks: list[_Block], given: NDArray[np.int32], size: int, *, of_source: bool
) -> NDArray[np.int32]:
    """Run expectation maximisation, and return the partner of each of one side's `size` tokens.

    `given` has, for each place in the table, the word of the other side.
    """
    axis = 2 if of_source else 1
    probabilities = np.ones(len(given), np.float32)
    for _ in range(_ROUNDS):
        counts = np.zeros_like(probabilities)
        for block in blocks:
            np.add.at(counts, block.cells.ravel(), _posteriors(block, probabilities, axis).ravel())
        totals = np.full(given.max(initial=0) + 1, _SMOOTHING, np.float32)
        np.add.at(totals, given, counts)
        probabilities = np.divide(counts, totals[given], out=counts)

    partners = np.full(size, -1, np.int32)
    for block in blocks:
        own, other = (block.source, block.target) if of_source else (block.target, block.source)
        posteriors = _posteriors(block, probabilities, axis)
        best = np.take_along_axis(other, posteriors.argmax(axis), 1)
        partners[own] = np.where(posteriors.max(axis) > _SURE, best, -1)
    return partners


def _posteriors(block: _Block, probabilities: Floats, axis: int) -> Floats:
    """Return (B, S, T): each link's probability, among its rivals along `axis`."""
    source_at, target_at = (
        (np.arange(n, dtype=np.float32) + 0.5) / n for n in block.cells.shape[1:]
    )
    weights: Floats = probabilities.take(block.cells)
    weights *= np.exp(-_TENSION * np.abs(source_at[:, None] - target_at))
    weights /= weights.sum(axis, keepdims=True) + _NULL
    return weights


def _index_cells(source: Side, target: Side) -> tuple[list[_Block], Ints]:
    """Return the blocks, and the sorted codes of all pairs of words that meet in them."""
    blocks, distinct = [], [np.zeros(0, np.int64)]
    for in_source, in_target in _group_by_lengths(source, target):
        codes = source.tokens[in_source].astype(np.int64)[:, :, None] * len(target.words)
        codes = codes + target.tokens[in_target][:, None]
        found, cells = np.unique(codes, return_inverse=True)
        blocks.append(_Block(in_source, in_target, cells.reshape(codes.shape).astype(np.int32)))
        distinct.append(found)
    word_pairs = np.concatenate(distinct)
    word_pairs.sort()
    word_pairs = np.append(word_pairs[:1], word_pairs[1:][word_pairs[1:] != word_pairs[:-1]])
    for block, found in zip(blocks, distinct[1:], strict=True):
        block.cells[:] = word_pairs.searchsorted(found)[block.cells]
    return blocks, word_pairs


def _group_by_lengths(source: Side, target: Side) -> Iterator[tuple[Ints, Ints]]:
    """Yield the positions of content words (B, S) and (B, T), for the shortest pairs first."""
    sides = source, target
    positions = [np.flatnonzero(side.is_content[side.tokens]) for side in sides]
    size = max(side.sentences.max(initial=0) for side in sides) + 1
    lengths = np.array(
        [np.bincount(s.sentences[p], minlength=size) for s, p in zip(sides, positions, strict=True)]
    )
    starts, cells = lengths.cumsum(1) - lengths, lengths.prod(0)
    order = np.lexsort((lengths[0], cells))
    order = order[(cells[order] > 0) & (cells[order].cumsum() <= MAX_CELLS)]
    changes = np.flatnonzero(np.diff(lengths[:, order]).any(0)) + 1
    for rows in np.split(order, changes) if len(order) else ():
        yield (
            positions[0][starts[0, rows, None] + np.arange(lengths[0, rows[0]])],
            positions[1][starts[1, rows, None] + np.arange(lengths[1, rows[0]])],
        )

"""Find the best way to pair the sentences of two texts in order, by dynamic programming.

A *bead*, in Gale and Church's term, is a few sentences of each side that translate each other.
The table has a row for each place between source sentences, and a column for each between target
sentences. Only a band of it is filled in: the one around the best pairing of whole blocks of
sentences, which is found in the same way. So even a missing chapter is bridged, in linear memory.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from model.pairing.evidence import Evidence, Side

MAX_BEAD_SENTENCES = 3

_PRIORS = {
    (1, 1): 0.85,
    (1, 0): 0.03,
    (2, 1): 0.04,
    (1, 2): 0.04,
    (2, 2): 0.002,
    (3, 1): 0.002,
    (1, 3): 0.002,
    (0, 1): 0.03,
}
"""The probability of each shape of bead, as its source and target sentences. Set by judgement."""
_SHAPES = [*_PRIORS]
_ADDED = _SHAPES.index((0, 1))
_ADDED_SCORE = float(np.log(_PRIORS[0, 1]))
# The other shapes all come from an earlier row, and are scored together: (shapes, 1).
_SOURCES, _TARGETS = np.array(_SHAPES[:_ADDED]).T[:, :, None]
_LOG_PRIORS = np.log([*_PRIORS.values()][:_ADDED])[:, None]

_FULL_TABLE = 100 * 100
"""A table of up to this many cells is filled in whole. Set by judgement, like the next two."""
_BLOCK = 16
"""The sentences in a block."""
_MARGIN = 2
"""How many blocks the band reaches beyond the pairing of the blocks."""


class Bead(NamedTuple):
    """The indices of sentences that translate each other. An unmatched one has an empty side."""

    source: range
    target: range


def find_beads(source: Side, target: Side, evidence: Evidence) -> list[Bead]:
    """Return beads that hold every sentence of both sides once, in order."""
    if len(source) * len(target) <= _FULL_TABLE:
        band = [range(len(target) + 1)] * (len(source) + 1)
    else:
        blocks = find_beads(source.in_blocks(_BLOCK), target.in_blocks(_BLOCK), evidence)
        band = _band_around(blocks, len(source), len(target))
    return _trace_back(_fill(source, target, evidence, band), band)


def _band_around(blocks: Sequence[Bead], sources: int, targets: int) -> list[range]:
    """Return the columns to fill in each row."""
    first, last = np.full(sources + 1, targets), np.zeros(sources + 1, int)
    for source, target in blocks:
        rows = slice(max(source.start - _MARGIN, 0) * _BLOCK, (source.stop + _MARGIN) * _BLOCK + 1)
        first[rows] = first[rows].clip(max=max(target.start - _MARGIN, 0) * _BLOCK)
        last[rows] = min((target.stop + _MARGIN) * _BLOCK, targets)
    return [*map(range, first, last + 1)]


def _fill(source: Side, target: Side, evidence: Evidence, band: Sequence[range]) -> list[bytes]:
    """Return the back-pointers: for each cell, the shape of the bead that ends there."""
    # Only the last rows' scores are kept, in a ring. Cells outside the band are minus infinity.
    ring = MAX_BEAD_SENTENCES + 1
    scores = np.full((ring, len(target) + 1), -np.inf)
    scores[0, band[0]] = _ADDED_SCORE * np.array(band[0])
    pointers = [bytes([_ADDED]) * len(band[0])]
    predicted: deque[Floats] = deque(maxlen=MAX_BEAD_SENTENCES)
    for row in range(1, len(source) + 1):
        columns = np.arange(band[row].start, band[row].stop)
        pieces = source.pieces[source.piece_starts[row - 1] : source.piece_starts[row]]
        predicted.appendleft(evidence.predict(pieces))

        # Try each bead that ends in this row and takes source sentences: (shapes, columns).
        totals = scores[(row - _SOURCES) % ring, (columns - _TARGETS).clip(min=0)] + _LOG_PRIORS
        totals += _bead_scores(source, target, evidence, predicted, row, columns)
        totals[(row < _SOURCES) | (columns < _TARGETS)] = -np.inf

        # Then try each run of added target sentences, which moves along the row.
        level = totals.max(axis=0) - _ADDED_SCORE * columns
        best = np.maximum.accumulate(level)
        shapes = np.where(best > level, _ADDED, totals.argmax(axis=0))
        pointers.append(shapes.astype(np.uint8).tobytes())
        if row >= ring:
            scores[row % ring, band[row - ring].start : band[row - ring].stop] = -np.inf
        scores[row % ring, columns] = best + _ADDED_SCORE * columns
    return pointers


def _bead_scores(
    source: Side,
    target: Side,
    evidence: Evidence,
    predicted: Sequence[Floats],
    row: int,
    columns: Ints,
) -> Floats:
    """Return the evidence (shapes, columns) for each bead that ends in these cells of a row.

    `predicted` has the pieces that each of the last source sentences predicts, the latest first.
    """
    first_rows, first_columns = (row - _SOURCES).clip(min=0), (columns - _TARGETS).clip(min=0)

    # Score the band's pieces under the last one, two and three source sentences, and sum them up
    # from the left. A bead's score is then the difference of two sums.
    offset = target.piece_starts[first_columns.min()]
    pieces = target.pieces[offset : target.piece_starts[columns[-1]]]
    counts = np.cumsum([expected[pieces] for expected in predicted], axis=0)
    sizes = source.piece_starts[row] - source.piece_starts[row - 1 :: -1][: len(predicted), None]
    sums = np.zeros((MAX_BEAD_SENTENCES, len(pieces) + 1))
    piece_scores = evidence.piece_scores(pieces, counts / sizes.clip(min=1))
    piece_scores.cumsum(axis=1, out=sums[: len(predicted), 1:])
    by_pieces = (
        sums[_SOURCES - 1, target.piece_starts[columns] - offset]
        - sums[_SOURCES - 1, target.piece_starts[first_columns] - offset]
    )
    by_lengths = evidence.length_scores(
        source.character_starts[row] - source.character_starts[first_rows],
        target.character_starts[columns] - target.character_starts[first_columns],
    )
    return np.where(_TARGETS > 0, by_pieces + by_lengths, 0)


def _trace_back(pointers: Sequence[bytes], band: Sequence[range]) -> list[Bead]:
    beads = []
    row, column = len(band) - 1, band[-1][-1]
    while row or column:
        sources, targets = _SHAPES[pointers[row][column - band[row].start]]
        beads.append(Bead(range(row - sources, row), range(column - targets, column)))
        row, column = row - sources, column - targets
    return beads[::-1]

"""Count which pieces translate which, for the shortlists that make search quick.

Two rounds of an aligner that knows only words and the diagonal are enough: it needs to find every
likely translation, and may be generous with unlikely ones.
"""

import numpy as np
import torch
from torch import Tensor

from model.shortlist import ShortlistTables
from model.text.vocabulary import ALL_SLOTS, JOINER, PAD, Vocabulary
from training.data.batching import Examples

COMMON, PARTNERS = 512, 32
SIZES = range(2_000, 12_001)
"""A smaller vocabulary is not worth pruning, and the counts of a larger one take too much room."""
_PAIRS, _CHUNK, _ROUNDS = 200_000, 256, 2
_UNSEEN = 2
"""Added to each source piece's count, so that one sighting does not make a certainty."""


def count_shortlist(
    examples: Examples, vocabulary: Vocabulary, base: ShortlistTables | None
) -> ShortlistTables | None:
    """What `base` lists stays listed, as far as there is room."""
    size = len(vocabulary)
    if size not in SIZES:
        return None
    sample = examples.sample(np.random.default_rng(0), pairs=_PAIRS)
    counts = np.bincount(sample.target.pieces, minlength=size)
    # No two shares are equal, so every shortlist has the size that was asked for.
    shares = (counts + np.linspace(0.5, 0.1, size)) / counts.sum()
    table = None
    for _ in range(_ROUNDS):
        table = translation_counts(sample, size, table)
        table /= table.sum(1, keepdim=True) + _UNSEEN
    assert table is not None
    if base:
        shares = (shares + base.shares.clip(min=0)) / 2
        known = torch.from_numpy(base.partners.astype(np.int64))
        table.scatter_reduce_(1, known, torch.from_numpy(base.chances).float(), "amax")

    shares[[*vocabulary.unwritable]] = -np.inf
    ranks = shares.copy()
    ranks[: ALL_SLOTS.stop] = np.inf
    signs = b"%", f"%{JOINER}".encode(), JOINER.encode()
    ranks[[piece for piece, text in enumerate(vocabulary.surfaces) if text in signs]] = np.inf
    common = np.sort(np.argsort(-ranks, kind="stable")[:COMMON])
    if base:  # These have no partners' entries to fall back on.
        common = _padded(np.union1d(common, base.common), ranks)
    table[:, common] = 0
    chances, partners = table.topk(PARTNERS)
    return ShortlistTables(
        common,
        shares.astype(np.float32),
        partners.numpy().astype(np.uint16),
        chances.numpy().astype(np.float16),
    )


def _padded(common: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """With the next commonest, up to a multiple of 16."""
    ranks[common] = np.inf
    return np.sort(np.argsort(-ranks, kind="stable")[: -(-len(common) // 16) * 16])


def translation_counts(
    examples: Examples, size: int, table: Tensor | None = None, place: Tensor | None = None
) -> Tensor:
    """(size, size): how often a source piece faces a target piece.

    Each target piece shares one count among the source's: by their nearness to the diagonal, and
    by `table` if it is given. `place` renumbers the pieces.
    """
    counts = torch.zeros(size * size)
    rows = np.lexsort((examples.source.lengths, examples.target.lengths))
    for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
        sides = [side.padded(chunk) for side in (examples.source, examples.target)]
        source_at, target_at = (
            (torch.arange(side.shape[1]) + 0.5) / (side != PAD).sum(1, keepdim=True)
            for side in sides
        )
        source, target = sides if place is None else (place[side] for side in sides)
        cells = source[:, :, None] * size + target[:, None]
        shares = torch.exp(-4 * (source_at[:, :, None] - target_at[:, None]).abs())
        shares *= (source != PAD)[:, :, None] * (1 if table is None else table.take(cells))
        shares *= (target != PAD)[:, None] / (shares.sum(1, keepdim=True) + 1e-9)
        counts.index_add_(0, cells.flatten(), shares.flatten())
    return counts.view(size, size)

"""Build the lexical shortlist, which makes search quick, from counts of aligned pieces.

Two rounds of an aligner that knows only words and the diagonal are enough: it needs to find every
likely translation, and may be generous with unlikely ones.
"""

import math

import numpy as np
import torch
from torch import Tensor

from model.bundle import Bundle
from model.decoding.runtimes.stack import LANES
from model.shortlist import ShortlistTables
from model.text.vocabulary import ALL_SLOTS, JOINER, PAD, Vocabulary
from training.data.batching import Examples

FREQUENT_PIECES, CANDIDATES_PER_PIECE = 1536, 32
"""How many pieces are on every shortlist, and how many translations each piece keeps."""
PRUNED_VOCABULARY_SIZES = range(2_000, 12_001)
"""A smaller vocabulary is not worth pruning, and a larger one's counts take too much memory."""
_MAX_PAIRS, _BATCH_PAIRS, _ROUNDS = 200_000, 256, 2
"""The first two bound the time and the memory of counting."""
_SMOOTHING = 2
"""Is added to each source piece's count, so that one occurrence does not make a certainty."""
_DIAGONAL_TENSION = 4
"""How strongly links are drawn to the diagonal. fast_align starts from the same value."""


def shortlist_for_run(
    examples: Examples, vocabulary: Vocabulary, baseline: Bundle | None
) -> ShortlistTables | None:
    """Return the shortlist of a run's model, which extends that of the model that it fine-tunes.

    If that model has none, the new one has none: the new text does not say what else it can write.
    """
    if baseline and not baseline.has_shortlist:
        return None
    return count_shortlist(examples, vocabulary, baseline.shortlist if baseline else None)


def count_shortlist(
    examples: Examples, vocabulary: Vocabulary, base: ShortlistTables | None
) -> ShortlistTables | None:
    """Return the tables for `examples`. What `base` lists stays listed, as far as there is room."""
    size = len(vocabulary)
    if size not in PRUNED_VOCABULARY_SIZES:
        return None
    sample = examples.sample(np.random.default_rng(0), pairs=_MAX_PAIRS)
    counts = np.bincount(sample.target.pieces, minlength=size)
    # No two shares are equal, so every shortlist has the size that was asked for.
    shares = (counts + np.linspace(0.5, 0.1, size)) / counts.sum()
    table = None
    for _ in range(_ROUNDS):
        table = translation_counts(sample, size, table)
        table /= table.sum(1, keepdim=True) + _SMOOTHING
    assert table is not None
    if base:
        shares = (shares + base.shares.clip(min=0)) / 2
        known = torch.from_numpy(base.partners.astype(np.int64))
        table.scatter_reduce_(1, known, torch.from_numpy(base.chances).float(), "amax")

    shares[[*vocabulary.unwritable]] = -np.inf
    ranks = shares.copy()
    # Search may need the special pieces, the slots and these signs in any sentence.
    ranks[: ALL_SLOTS.stop] = np.inf
    signs = b"%", f"%{JOINER}".encode(), JOINER.encode()
    ranks[[piece for piece, text in enumerate(vocabulary.surfaces) if text in signs]] = np.inf
    frequent = np.sort(np.argsort(-ranks, kind="stable")[:FREQUENT_PIECES])
    if base:  # The base lists its frequent pieces as nobody's candidates, so they must stay.
        frequent = _round_up(np.union1d(frequent, base.common), ranks)
    table[:, frequent] = 0
    probabilities, candidates = table.topk(CANDIDATES_PER_PIECE)
    return ShortlistTables(
        frequent,
        shares.astype(np.float32),
        candidates.numpy().astype(np.uint16),
        probabilities.numpy().astype(np.float16),
    )


def _round_up(frequent: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return `frequent` with the next most frequent pieces, up to whole vector registers."""
    ranks[frequent] = np.inf
    size = LANES * math.ceil(len(frequent) / LANES)
    return np.sort(np.argsort(-ranks, kind="stable")[:size])


def translation_counts(
    examples: Examples, size: int, table: Tensor | None = None, index_of: Tensor | None = None
) -> Tensor:
    """Return the expected counts (size, size) of links from source to target pieces.

    Each target piece divides one count among the source's pieces: by their nearness to the
    diagonal, and by the translation `table` if it is given. `index_of` renumbers the pieces.
    """
    counts = torch.zeros(size * size)
    rows = np.lexsort((examples.source.lengths, examples.target.lengths))
    for chunk in np.split(rows, range(_BATCH_PAIRS, len(rows), _BATCH_PAIRS)):
        sides = [side.padded(chunk) for side in (examples.source, examples.target)]
        source_at, target_at = (
            (torch.arange(side.shape[1]) + 0.5) / (side != PAD).sum(1, keepdim=True)
            for side in sides
        )
        source, target = sides if index_of is None else (index_of[side] for side in sides)
        cells = source[:, :, None] * size + target[:, None]
        shares = torch.exp(-_DIAGONAL_TENSION * (source_at[:, :, None] - target_at[:, None]).abs())
        shares *= (source != PAD)[:, :, None] * (1 if table is None else table.take(cells))
        shares *= (target != PAD)[:, None] / (shares.sum(1, keepdim=True) + 1e-9)
        counts.index_add_(0, cells.flatten(), shares.flatten())
    return counts.view(size, size)

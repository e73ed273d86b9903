"""A head start for the embeddings, from counts alone.

A piece is first described by its neighbours, and then mixed with its likely translations, so that
`dog` starts out close to `cat` and to `Hund`. With tied embeddings and the lexical shortcut, the
untrained network then already prefers the translation of whatever it attends to, and attention
has something to learn from in the first steps.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from training.batching import Examples, Indices

_MAX_PAIRS = 200_000
_MAX_PIECES = 8192
"""The tables are square in this. Rarer pieces start at random."""
_CHUNK = 256
_LENGTH = 2.5
"""Of a row. At 1, the first steps wash out much of what was counted."""


def counted_embeddings(examples: Examples, rows: Indices, size: int, width: int) -> Tensor:
    """(size, width), from the pairs in `rows`."""
    counts = np.bincount(
        np.concatenate([examples.source.pieces, examples.target.pieces]), minlength=size
    )
    common = torch.from_numpy(
        np.argsort(-counts, kind="stable")[: min(_MAX_PIECES, (counts > 0).sum())]
    )
    # Place 0 takes padding and the rare pieces, and is then cut off.
    place = torch.zeros(size, dtype=torch.long).index_copy(0, common, torch.arange(len(common)) + 1)
    follows, translates = (table[1:, 1:] for table in _count(examples, rows[:_MAX_PAIRS], place))

    def noise(scale: float) -> Tensor:
        return scale * normalize(torch.randn(len(common), width))

    contexts = torch.cat([_reduce(table, (width + 1) // 2) for table in (follows, follows.T)], 1)
    vectors = normalize(normalize(contexts[:, :width]) + noise(0.7))
    # p(a | b) p(b | a): high only where each is the other's translation.
    translates = translates + translates.T
    totals = translates.sum(1) + 1
    affinity = normalize(translates.square_().div_(totals).div_(totals[:, None]), p=1)
    for _ in range(2):
        vectors = normalize(vectors + affinity @ vectors)
    rotation = torch.linalg.qr(
        torch.randn(width, width)
    ).Q  # Spreads the variance over all columns.
    vectors = normalize(vectors - vectors.mean(0)) @ rotation + noise(0.3)
    return _LENGTH * normalize(torch.randn(size, width).index_copy(0, common, vectors))


def _count(examples: Examples, rows: Indices, place: Tensor) -> tuple[Tensor, Tensor]:
    """How often one piece follows another, and how often one faces another across a pair."""
    size = int(place.max()) + 1
    follows, translates = torch.zeros(size * size), torch.zeros(size * size)
    rows = rows[np.argsort(examples.target.lengths[rows], kind="stable")]
    for chunk in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
        sides = []
        for side in (examples.source, examples.target):
            pieces = place[side.padded(chunk)]
            bigrams = (pieces[:, :-1] * size + pieces[:, 1:]).flatten()
            follows.index_add_(0, bigrams, torch.ones(len(bigrams)))
            lengths = torch.from_numpy(side.lengths[chunk])
            sides.append((pieces, (torch.arange(pieces.shape[1]) + 0.5) / lengths[:, None]))
        (source, source_at), (target, target_at) = sides
        # Each target piece shares one count among the source's, most of it near the diagonal.
        shares = torch.exp(-4 * (source_at[:, :, None] - target_at[:, None]).abs())
        shares = normalize(shares * (source > 0)[:, :, None], p=1, dim=1)
        translates.index_add_(
            0, (source[:, :, None] * size + target[:, None]).flatten(), shares.flatten()
        )
    return follows.view(size, size), translates.view(size, size)


def _reduce(counts: Tensor, width: int) -> Tensor:
    """Each row's smoothed mutual information with the columns, in its `width` main directions."""
    rows, columns = counts.sum(1, keepdim=True) + 1, (counts.sum(0) + 1) ** 0.75
    information = (counts / (rows * (columns / columns.sum())).add_(0.2)).log1p_()
    information -= information.mean(0)
    directions, strengths, _ = torch.svd_lowrank(information, min(width + 16, len(counts)))
    reduced = normalize(directions[:, :width] * strengths[:width].sqrt())
    return torch.nn.functional.pad(reduced, (0, width - reduced.shape[1]))

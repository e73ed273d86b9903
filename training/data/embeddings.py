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

from model.text.vocabulary import END
from training.data.batching import Examples
from training.data.shortlist import translation_counts

_MAX_PIECES = 8192
"""The tables are square in this. Rarer pieces start at random."""
_LENGTH = 2.5
"""Of a row. At 1, the first steps wash out much of what was counted."""


def counted_embeddings(examples: Examples, size: int, width: int) -> Tensor:
    """(size, width)"""
    counts = np.bincount(
        np.concatenate([examples.source.pieces, examples.target.pieces]), minlength=size
    )
    common = torch.from_numpy(
        np.argsort(-counts, kind="stable")[: min(_MAX_PIECES, (counts > 0).sum())]
    )
    # Place 0 takes padding and the rare pieces, and is then cut off.
    place = torch.zeros(size, dtype=torch.long).index_copy(0, common, torch.arange(len(common)) + 1)
    follows = _neighbours(examples, place)[1:, 1:]
    translates = translation_counts(examples, len(common) + 1, place=place)[1:, 1:]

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


def _neighbours(examples: Examples, place: Tensor) -> Tensor:
    """How often one piece follows another."""
    size = int(place.max()) + 1
    follows = torch.zeros(size * size)
    for side in (examples.source, examples.target):
        pieces = torch.from_numpy(side.pieces.astype(np.int64))
        bigrams = (place[pieces[:-1]] * size + place[pieces[1:]])[pieces[:-1] != END]
        follows.index_add_(0, bigrams, torch.ones(len(bigrams)))
    return follows.view(size, size)


def _reduce(counts: Tensor, width: int) -> Tensor:
    """Each row's smoothed mutual information with the columns, in its `width` main directions."""
    rows, columns = counts.sum(1, keepdim=True) + 1, (counts.sum(0) + 1) ** 0.75
    information = (counts / (rows * (columns / columns.sum())).add_(0.2)).log1p_()
    information -= information.mean(0)
    directions, strengths, _ = torch.svd_lowrank(information, min(width + 16, len(counts)))
    reduced = normalize(directions[:, :width] * strengths[:width].sqrt())
    return torch.nn.functional.pad(reduced, (0, width - reduced.shape[1]))

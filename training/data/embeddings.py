"""Initialise the embeddings from co-occurrence counts.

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

_MAX_COUNTED_PIECES = 8192
"""Bounds the count tables, which are square in it. Rarer pieces start at random."""
_ROW_NORM = 2.5
"""The norm of each embedding. At 1, the first steps wash out much of what was counted."""
_CONTEXT_NOISE, _FINAL_NOISE = 0.7, 0.3
"""Noise keeps apart pieces with the same counts. These norms were set by judgement."""
_CONTEXT_SMOOTHING = 0.75
"""The usual exponent for the contexts' counts, as in word2vec."""
_PSEUDO_COUNT = 0.2
"""Is added to each expected count, so that one meeting of two rare pieces does not stand out."""
_SVD_OVERSAMPLING = 16
"""A randomised SVD is more exact if it is asked for more directions than are kept."""


def counted_embeddings(examples: Examples, size: int, width: int) -> Tensor:
    """Return an embedding table (size, width)."""
    counts = np.bincount(
        np.concatenate([examples.source.pieces, examples.target.pieces]), minlength=size
    )
    frequent = torch.from_numpy(
        np.argsort(-counts, kind="stable")[: min(_MAX_COUNTED_PIECES, (counts > 0).sum())]
    )
    # Index 0 takes padding and the rare pieces, and is then cut off.
    index_of = torch.zeros(size, dtype=torch.long).index_copy(
        0, frequent, torch.arange(len(frequent)) + 1
    )
    follows = _neighbours(examples, index_of)[1:, 1:]
    translates = translation_counts(examples, len(frequent) + 1, index_of=index_of)[1:, 1:]

    def noise(scale: float) -> Tensor:
        return scale * normalize(torch.randn(len(frequent), width))

    contexts = torch.cat([_reduce(table, (width + 1) // 2) for table in (follows, follows.T)], 1)
    vectors = normalize(normalize(contexts[:, :width]) + noise(_CONTEXT_NOISE))
    # p(a | b) p(b | a): high only where each is the other's translation.
    translates = translates + translates.T
    totals = translates.sum(1) + 1
    affinity = normalize(translates.square_().div_(totals).div_(totals[:, None]), p=1)
    for _ in range(2):
        vectors = normalize(vectors + affinity @ vectors)
    # A random rotation spreads the variance over all columns.
    rotation = torch.linalg.qr(torch.randn(width, width)).Q
    vectors = normalize(vectors - vectors.mean(0)) @ rotation + noise(_FINAL_NOISE)
    return _ROW_NORM * normalize(torch.randn(size, width).index_copy(0, frequent, vectors))


def _neighbours(examples: Examples, index_of: Tensor) -> Tensor:
    """Return the bigram counts of both sides, with the pieces renumbered by `index_of`."""
    size = int(index_of.max()) + 1
    follows = torch.zeros(size * size)
    for side in (examples.source, examples.target):
        pieces = torch.from_numpy(side.pieces.astype(np.int64))
        bigrams = (index_of[pieces[:-1]] * size + index_of[pieces[1:]])[pieces[:-1] != END]
        follows.index_add_(0, bigrams, torch.ones(len(bigrams)))
    return follows.view(size, size)


def _reduce(counts: Tensor, width: int) -> Tensor:
    """Return each row's smoothed pointwise mutual information, cut to `width` columns by SVD."""
    rows, columns = counts.sum(1, keepdim=True) + 1, (counts.sum(0) + 1) ** _CONTEXT_SMOOTHING
    information = (counts / (rows * (columns / columns.sum())).add_(_PSEUDO_COUNT)).log1p_()
    information -= information.mean(0)
    directions, strengths, _ = torch.svd_lowrank(
        information, min(width + _SVD_OVERSAMPLING, len(counts))
    )
    reduced = normalize(directions[:, :width] * strengths[:width].sqrt())
    return torch.nn.functional.pad(reduced, (0, width - reduced.shape[1]))

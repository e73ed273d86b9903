"""Predict which words translate which, from both whole sentences: the alignment head.

Attention is a poor aligner: it is computed before the word is chosen, and knows nothing of what
follows. The head reads the frozen translator's states once the translation is complete. A word here
is a run of pieces, and the end piece is one too; I counts the source's words and J the target's.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.architecture import Architecture
from model.text.vocabulary import PAD

_MASKED = -1e4
_PAIR_FEATURES = 5
"""How many `_pair_features` returns."""
_GAIN = 3.0
"""Scales probabilities up to the range of a convolution's other inputs. Stored heads depend on
it."""
_FIRST_SCORES_SCALE, _VOTES_SCALE = 5, 10
"""These scale two kinds of dot product down to that range, and are fixed likewise."""


class HeadInput(NamedTuple):
    """A pair's pieces and the translator's states for it. Both sides end in the end piece."""

    source: Tensor
    """(B, S)"""
    target: Tensor
    """(B, T)"""
    keys: Tensor
    """(B, S, H)"""
    values: Tensor
    """(B, S, A)"""
    attentional: Tensor
    """(B, T, A)"""
    attention: Tensor
    """(B, T, S)"""


class HeadOutput(NamedTuple):
    logits: Tensor
    """(B, J, I): the logit of each link."""
    first: Tensor
    """(B, J, I): the scores before the convolutions, which get an auxiliary loss."""
    real: Tensor
    """(B, J, I): 0 for padding, else 1."""
    rows: Tensor
    """(B, J, T): 1 where a target piece belongs to a word."""
    columns: Tensor
    """(B, I, S): the same for the source."""


class Head(nn.Module):
    """Scores each pair of words, and then refines the whole matrix in two rounds of convolution.

    A convolution sees a link's neighbours, and the softmaxes fed to it show the links that compete
    in its row and column. Each link has a sigmoid of its own, so a word may have several or none.
    """

    starts: Tensor
    """(V): whether a piece begins a word."""

    def __init__(self, architecture: Architecture, size: int, channels: int) -> None:
        super().__init__()
        hidden, attentional = architecture.hidden_size, architecture.attentional_size
        self.register_buffer("starts", torch.ones(architecture.vocabulary_size, dtype=torch.bool))
        self.sizes = [size, channels]
        self.dropout = nn.Dropout(0.1)
        self.norm_hidden = nn.LayerNorm(hidden, elementwise_affine=False)
        self.norm = nn.LayerNorm(attentional, elementwise_affine=False)
        self.source_in = nn.Linear(hidden + 2 * attentional, size)
        self.source_out = nn.Linear(size, size + channels)
        self.target_in = nn.Linear(2 * attentional, size)
        self.ahead = nn.LSTM(size, size, bias=False, batch_first=True)
        self.target_out = nn.Linear(2 * size, size + channels)
        self.weigh = nn.Conv2d(_PAIR_FEATURES, 1, 1)
        self.near = nn.Conv2d(_PAIR_FEATURES + 3, channels, 3, padding=1)
        self.guess = nn.Conv2d(channels, 2, 1)
        self.again = nn.Conv2d(channels + 4, channels, 3, padding=1)
        self.decide = nn.Conv2d(channels, 1, 3, padding=1)
        assert self.decide.bias is not None
        nn.init.constant_(self.decide.bias, -3)  # Most words are not linked to most others.

    def forward(self, trace: HeadInput, table: Tensor) -> HeadOutput:
        """Score the links. `table` (V, A) is the translator's output layer, used as embeddings."""
        source_embeddings, target_embeddings = (
            functional.embedding(side, table) for side in trace[:2]
        )
        columns, rows = self._word_masks(trace.source), self._word_masks(trace.target)
        real_rows = rows.amax(2, keepdim=True)
        real = (real_rows * columns.amax(2)[:, None])[:, None]
        row_means, column_means = (
            side / side.sum(2, keepdim=True).clamp(min=1) for side in (rows, columns)
        )

        # Pool the pieces of each word, and project each side.
        keys, values, embedded = (
            column_means @ part for part in (trace.keys, trace.values, source_embeddings)
        )
        source = torch.cat([self.norm_hidden(keys), self.norm(values), self.norm(embedded)], 2)
        source = torch.tanh(self.source_in(source))
        target = torch.cat(
            [2 * row_means @ trace.attentional, self.norm(row_means @ target_embeddings)], 2
        )
        target = torch.tanh(self.target_in(target)) * real_rows
        # The decoder saw what came before. With no bias, this LSTM stays at zero over padding.
        target = torch.cat([target, self.ahead(target.flip(1))[0].flip(1)], 2)
        source, of_column = self.source_out(self.dropout(source)).split(self.sizes, 2)
        target, of_row = self.target_out(self.dropout(target)).split(self.sizes, 2)

        # Score each pair of words on its own.
        summed, averaged = _pair_features(trace, source_embeddings, target_embeddings)
        features = row_means[:, None] @ torch.cat(
            [summed @ _transposed(columns)[:, None], averaged @ _transposed(column_means)[:, None]],
            1,
        )
        first = (target @ _transposed(source))[:, None] * self.sizes[0] ** -0.5 + self.weigh(
            features
        )

        def row_column_softmax(scores: Tensor) -> list[Tensor]:
            scores = scores + (1 - real) * _MASKED
            return [_GAIN * scores.softmax(2), _GAIN * scores.softmax(3)]

        # Let the scores see one another, in two rounds.
        cells = self.near(
            torch.cat([features, first / _FIRST_SCORES_SCALE, *row_column_softmax(first)], 1) * real
        )
        cells = cells + _transposed(of_row)[:, :, :, None] + _transposed(of_column)[:, :, None]
        cells = torch.relu(cells) * real
        second = torch.cat([cells, *row_column_softmax(self.guess(cells) + first)], 1) * real
        cells = (cells + torch.relu(self.again(second))) * real
        return HeadOutput(self.decide(cells)[:, 0], first[:, 0], real[:, 0], rows, columns)

    def _word_masks(self, pieces: Tensor) -> Tensor:
        """Return which pieces make up each word: (B, pieces) -> (B, words, pieces)."""
        real = pieces != PAD
        counted = (self.starts[pieces] & real).long().cumsum(1)
        words = counted - counted[:, :1]
        numbers = torch.arange(words.max() + 1, device=pieces.device)  # type: ignore[call-overload]
        members: Tensor = (numbers[:, None] == words[:, None]) & real[:, None]
        return members.float()


def _pair_features(trace: HeadInput, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Return features of each pair of pieces: (B, 2, T, S) to sum, and (B, 3, T, S) to average.

    The first are the attention as a piece is written and as it is read back. The others are how
    much the source piece's value raises the target piece's logit, the cosine of their embeddings
    `source` and `target`, and whether they are the same piece.
    """
    attention = trace.attention
    afterwards = torch.cat([attention[:, 1:], attention[:, :1] * 0], 1)
    votes = target @ _transposed(trace.values)
    cosines = functional.normalize(target, dim=2) @ _transposed(functional.normalize(source, dim=2))
    same = (trace.target[:, :, None] == trace.source[:, None]).float()
    return (
        _GAIN * torch.stack([attention, afterwards], 1),
        torch.stack([votes / _VOTES_SCALE, _GAIN * cosines, same], 1),
    )


def _transposed(matrices: Tensor) -> Tensor:
    return matrices.transpose(1, 2)

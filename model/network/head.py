"""The alignment head: which words translate which, given both sentences whole.

Attention is a poor aligner: it is paid before the word is chosen, and knows nothing of what
follows. The head reads what the frozen translator computed, after the fact. A word here is a run
of pieces, and the end piece is one too; I counts the source's words and J the target's.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.architecture import Architecture
from model.text.vocabulary import PAD

_MASKED = -1e4
_CLUES = 5
_GAIN = 3.0
"""Probabilities are faint beside the other inputs of a convolution, so they are turned up."""


class Trace(NamedTuple):
    """What the translator read, wrote and computed. Both sides end in the end piece."""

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


class Verdict(NamedTuple):
    logits: Tensor
    """(B, J, I): of each link."""
    first: Tensor
    """(B, J, I): the scores before any link knew of another. Training also learns from these."""
    real: Tensor
    """(B, J, I): 0 for padding, else 1."""
    rows: Tensor
    """(B, J, T): 1 where a piece belongs to a word."""
    columns: Tensor
    """(B, I, S)"""


class Head(nn.Module):
    """Scores each two words, and then lets two rounds of convolution settle the whole matrix.

    A convolution sees a link's neighbours, and the softmaxes fed to it show its rivals in its row
    and column. Each link has a sigmoid of its own, so a word may have several or none.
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
        self.weigh = nn.Conv2d(_CLUES, 1, 1)
        self.near = nn.Conv2d(_CLUES + 3, channels, 3, padding=1)
        self.guess = nn.Conv2d(channels, 2, 1)
        self.again = nn.Conv2d(channels + 4, channels, 3, padding=1)
        self.decide = nn.Conv2d(channels, 1, 3, padding=1)
        assert self.decide.bias is not None
        nn.init.constant_(self.decide.bias, -3)  # Most words are not linked to most others.

    def forward(self, trace: Trace, table: Tensor) -> Verdict:
        """`table` (V, A) is the translator's output layer, which serves as embeddings."""
        read, written = (functional.embedding(side, table) for side in trace[:2])
        columns, rows = self._words(trace.source), self._words(trace.target)
        real_rows = rows.amax(2, keepdim=True)
        real = (real_rows * columns.amax(2)[:, None])[:, None]
        row_means, column_means = (
            side / side.sum(2, keepdim=True).clamp(min=1) for side in (rows, columns)
        )

        keys, values, spelled = (column_means @ part for part in (trace.keys, trace.values, read))
        source = torch.cat([self.norm_hidden(keys), self.norm(values), self.norm(spelled)], 2)
        source = torch.tanh(self.source_in(source))
        target = torch.cat([2 * row_means @ trace.attentional, self.norm(row_means @ written)], 2)
        target = torch.tanh(self.target_in(target)) * real_rows
        # The decoder saw what came before. With no bias, this LSTM stays at zero over padding.
        target = torch.cat([target, self.ahead(target.flip(1))[0].flip(1)], 2)
        source, of_column = self.source_out(self.dropout(source)).split(self.sizes, 2)
        target, of_row = self.target_out(self.dropout(target)).split(self.sizes, 2)

        attended, alike = _clues(trace, read, written)
        clues = row_means[:, None] @ torch.cat(
            [attended @ _flipped(columns)[:, None], alike @ _flipped(column_means)[:, None]], 1
        )
        first = (target @ _flipped(source))[:, None] * self.sizes[0] ** -0.5 + self.weigh(clues)

        def rivals(scores: Tensor) -> list[Tensor]:
            scores = scores + (1 - real) * _MASKED
            return [_GAIN * scores.softmax(2), _GAIN * scores.softmax(3)]

        cells = self.near(torch.cat([clues, first / 5, *rivals(first)], 1) * real)
        cells = cells + _flipped(of_row)[:, :, :, None] + _flipped(of_column)[:, :, None]
        cells = torch.relu(cells) * real
        second = torch.cat([cells, *rivals(self.guess(cells) + first)], 1) * real
        cells = (cells + torch.relu(self.again(second))) * real
        return Verdict(self.decide(cells)[:, 0], first[:, 0], real[:, 0], rows, columns)

    def _words(self, pieces: Tensor) -> Tensor:
        """(B, pieces) -> (B, words, pieces)"""
        real = pieces != PAD
        counted = (self.starts[pieces] & real).long().cumsum(1)
        words = counted - counted[:, :1]
        numbers = torch.arange(words.max() + 1, device=pieces.device)  # type: ignore[call-overload]
        members: Tensor = (numbers[:, None] == words[:, None]) & real[:, None]
        return members.float()


def _clues(trace: Trace, read: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
    """What the translator says of each two pieces: (B, 2, T, S) to sum, (B, 3, T, S) to average.

    The attention paid as a piece is written and as it is read back; how far the source piece's
    value votes for it; the cosine of their embeddings; and whether they are one piece.
    """
    attention = trace.attention
    afterwards = torch.cat([attention[:, 1:], attention[:, :1] * 0], 1)
    votes = written @ _flipped(trace.values)
    cosines = functional.normalize(written, dim=2) @ _flipped(functional.normalize(read, dim=2))
    same = (trace.target[:, :, None] == trace.source[:, None]).float()
    return (
        _GAIN * torch.stack([attention, afterwards], 1),
        torch.stack([votes / 10, _GAIN * cosines, same], 1),
    )


def _flipped(matrices: Tensor) -> Tensor:
    return matrices.transpose(1, 2)

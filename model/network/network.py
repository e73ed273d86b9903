"""Join the embeddings, the encoder, the decoder and the output layer in one module."""

import torch
from torch import Tensor, nn

from model.architecture import Architecture
from model.network.decoder import Decoder, Memory, State
from model.network.dropout import Dropout
from model.network.encoder import Encoder
from model.network.tiles import tiled

TIED_SCALE = 2.0
"""Scales tied embeddings on input, since rows that suit the output layer are too small for the
LSTMs. Stored weights depend on it."""


class Network(nn.Module):
    def __init__(self, architecture: Architecture, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        self.encoder = Encoder(architecture, dropout)
        self.decoder = Decoder(architecture, dropout)
        self.dropout = Dropout(dropout)

        def table(width: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(architecture.vocabulary_size, width) * width**-0.5)

        self.output = table(architecture.attentional_size)
        if architecture.tied_embeddings:
            self.output_bias = nn.Parameter(torch.zeros(architecture.vocabulary_size))
        else:
            self.source_embedding = table(architecture.embedding_size)
            self.target_embedding = table(architecture.embedding_size)

    @property
    def size(self) -> int:
        return sum(weight.numel() for weight in self.parameters())

    def embed(self, pieces: Tensor, *, source: bool) -> Tensor:
        if self.architecture.tied_embeddings:
            return nn.functional.embedding(pieces, self.output) * TIED_SCALE
        table = self.source_embedding if source else self.target_embedding
        return nn.functional.embedding(pieces, table)

    def encode(self, source: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor, State]:
        """Return keys, values and the decoder's first state for `source` (B, S) of `lengths` (B).

        The source is padded on the right, with any piece. Without `lengths` it has no padding.
        """
        embedded = self.embed(source, source=True)
        states, hidden, cell = self.encoder(embedded, lengths)
        keys, values = self.decoder.keys_and_values(states.contiguous(), embedded)
        return keys, values, self.decoder.initial_state(hidden, cell)

    def output_layer(self) -> tuple[Tensor, Tensor]:
        """Return the weights (V, A), and the bias (V), which is zero unless embeddings are tied."""
        if self.architecture.tied_embeddings:
            return self.output, self.output_bias
        return self.output, self.output.new_zeros(self.architecture.vocabulary_size)

    def logits(
        self, attentional: Tensor, among: Tensor | None = None, offset: Tensor | None = None
    ) -> Tensor:
        """Return `W_s ht`, (..., A) -> (..., V), or only that of pieces `among` plus `offset`."""
        weight, bias = self.output_layer()
        if among is not None and offset is not None:
            weight, bias = nn.functional.embedding(among, weight), offset + bias[among]
        return tiled(lambda ht: nn.functional.linear(ht, weight, bias), self.dropout(attentional))

    def forward(self, source: Tensor, lengths: Tensor, previous: Tensor) -> Tensor:
        """Return `ht` (T, B, A) under teacher forcing, given each `previous` piece (T, B)."""
        keys, values, state = self.encode(source, lengths)
        memory = Memory(keys, values, torch.arange(source.shape[1], device=source.device), lengths)
        if (self.training and self.dropout.p) or not previous.is_cpu:  # `unique` waits for a GPU.
            gates = self.decoder.input_gates(self.embed(previous, source=False))
        else:  # With no dropout to tell them apart, a piece that recurs is multiplied once.
            distinct, inverse = previous.unique(return_inverse=True)
            gates = self.decoder.input_gates(self.embed(distinct, source=False))
            gates = nn.functional.embedding(inverse, gates)
        attentional: Tensor = self.decoder(gates, state, memory)
        return attentional

"""Compute one decoder step, and loop over it for teacher forcing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.architecture import Architecture
from model.network.attention import Attention, matrix
from model.network.deferred import Deferred, Matrix
from model.network.dropout import Dropout
from model.network.tiles import tiled_matmul

BOTTLENECK_BOUND = 4.0
"""The bottleneck's numbers are clipped to this, so that int8 can hold them at a fixed scale."""


class Memory(NamedTuple):
    """The encoded source, which all hypotheses of a sentence share."""

    keys: Matrix
    """(B, S, H)"""
    values: Matrix
    """(B, S, A)"""
    positions: Tensor
    """(S)"""
    lengths: Tensor
    """(B)"""


class State(NamedTuple):
    hidden: list[Tensor]
    """(B, K, H) for each layer."""
    cell: list[Tensor]
    attentional: Tensor
    """`ht`, (B, K, A): what predicts the next piece, and is fed to the next step."""


class Decoder(nn.Module):
    """Computes the attentional state `ht` from the previous piece `y` and the source states `hs`.

    h  = LSTM([embed(y); ht])      ht only with input feeding
    a  = attention(h, hs)
    ht = tanh(W_c [c; h])          c = sum_s a(s) hs_s

    `W_c` is kept as its two halves. The source's half is applied to each `hs_s` once, giving the
    *values*, and not to `c` at every step; the result is the same. Without attention, `ht` is
    the top layer's `h`, projected only if it has another size.
    """

    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        self.architecture = architecture
        self.dropout = Dropout(dropout)
        size, attentional = architecture.hidden_size, architecture.attentional_size
        fed = attentional if architecture.input_feeding else 0
        bottleneck = architecture.bottleneck_size
        self.w_embedding = matrix(architecture.embedding_size, 4 * size)
        # The matrices of every step: one for each LSTM layer, the first layer's second factor if
        # it has a bottleneck, and last the target's half of W_c.
        self.w_loop = nn.ParameterList([matrix(fed + size, bottleneck or 4 * size)])
        self.w_loop.extend(
            matrix(2 * size, 4 * size) for _ in range(1, architecture.decoder_layers)
        )
        if bottleneck:
            self.w_loop.append(matrix(bottleneck, 4 * size))
        self.attention = None if architecture.attention_type == "none" else Attention(architecture)
        self.projects = self.attention is not None or attentional != size
        if self.projects:
            self.w_loop.append(matrix(size, attentional))
        if self.attention:
            self.w_context = matrix(size, attentional)

    def keys_and_values(self, states: Tensor, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """Return the keys and values for source states (B, S, H) and embeddings (B, S, E).

        The lexical shortcut adds each embedding to the first E numbers of its state, and those
        to the value, so that the word attended to reaches the output layer directly.
        """
        if self.attention is None:
            width = self.architecture.attentional_size  # Only the alignment head reads these.
            repeats = math.ceil(width / self.architecture.hidden_size)
            return states, torch.cat([states] * repeats, -1)[:, :, :width]
        if not self.architecture.lexical_shortcut:
            return self.attention.keys(states), tiled_matmul(states, self.w_context)
        width = self.architecture.embedding_size
        lexical = states[:, :, :width] + embedded
        states = torch.cat([lexical, states[:, :, width:]], -1)
        return self.attention.keys(states), tiled_matmul(states, self.w_context) + lexical

    def initial_state(self, hidden: list[Tensor], cell: list[Tensor]) -> State:
        """Start each layer from the final state of its counterpart among the encoder's top layers.

        The state is float32 even under autocast, since a cell adds up many small changes.
        """
        layers = self.architecture.decoder_layers
        hidden, cell = (
            [last[:, None].float() for last in part[-layers:]] for part in (hidden, cell)
        )
        fed = hidden[0].new_zeros(hidden[0].shape[0], 1, self.architecture.attentional_size)
        return State(hidden, cell, fed)

    def input_gates(self, embedded: Tensor) -> Tensor:
        """Return the previous piece's part of the first layer's gates: (..., E) -> (..., 4H)."""
        return tiled_matmul(self.dropout(embedded), self.w_embedding)

    def step(
        self,
        input_gates: Tensor,
        t: Tensor,
        state: State,
        memory: Memory,
        step_weights: Sequence[Matrix],
    ) -> tuple[State, Tensor, Tensor]:
        """Return the next state, `a_t` (B, K, S) and `p_t` (B, K), both 0 without attention.

        `step_weights` are the matrices of `w_loop`, which training passes as `Deferred` ones.
        """
        gates = input_gates + self.recurrent_gates(state, step_weights)
        hidden, cell = self.lstm_layers(gates, state, step_weights)
        ht, weights, centre = self.attend(hidden[-1], t, memory, step_weights)
        return State(hidden, cell, ht), weights, centre

    def recurrent_gates(self, state: State, step_weights: Sequence[Matrix]) -> Tensor:
        """Return the state's part of the first layer's gates, (B, K, 4H)."""
        if not self.architecture.bottleneck_size:
            return self._read_state(state, step_weights)
        second_factor = step_weights[self.architecture.decoder_layers]
        gates: Tensor = self.bottleneck(state, step_weights) @ second_factor
        return gates

    def bottleneck(self, state: State, step_weights: Sequence[Matrix]) -> Tensor:
        """Return the few numbers through which the first layer reads the state."""
        return self._read_state(state, step_weights).clamp(-BOTTLENECK_BOUND, BOTTLENECK_BOUND)

    def _read_state(self, state: State, step_weights: Sequence[Matrix]) -> Tensor:
        fed = [self.dropout(state.attentional)] if self.architecture.input_feeding else []
        product: Tensor = torch.cat([*fed, state.hidden[0]], -1) @ step_weights[0]
        return product

    def lstm_layers(
        self, gates: Tensor, state: State, step_weights: Sequence[Matrix]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """Run the LSTM stack from the first layer's `gates`. Return each layer's `h` and `c`."""
        hidden: list[Tensor] = []
        cell: list[Tensor] = []
        for layer, (h, c) in enumerate(zip(state.hidden, state.cell, strict=True)):
            if layer:
                gates = torch.cat([self.dropout(hidden[-1]), h], -1) @ step_weights[layer]
            i, f, g, o = gates.split(self.architecture.hidden_size, -1)
            cell.append(torch.sigmoid(f) * c + torch.sigmoid(i) * torch.tanh(g))
            hidden.append(torch.sigmoid(o) * torch.tanh(cell[-1]))
        return hidden, cell

    def attend(
        self, h: Tensor, t: Tensor, memory: Memory, step_weights: Sequence[Matrix]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return `ht`, `a_t` and `p_t`, given the top layer's `h`."""
        if self.attention is None:
            nothing = torch.zeros_like(h[:, :, :1])
            ht = torch.tanh(h @ step_weights[-1]) if self.projects else h
            return ht, nothing * memory.positions, nothing[:, :, 0]
        weights, centre = self.attention(h, memory.keys, memory.positions, memory.lengths, t)
        return torch.tanh(weights @ memory.values + h @ step_weights[-1]), weights, centre

    def forward(self, input_gates: Tensor, state: State, memory: Memory) -> Tensor:
        """Decode with teacher forcing: `input_gates` (T, B, 4H) -> `ht` (T, B, A)."""
        step_weights: list[Matrix] = list(self.w_loop)
        if torch.is_grad_enabled():
            step_weights = [Deferred(weight) for weight in self.w_loop]
            memory = self._deferred(memory)
        outputs = []
        for t, gates in enumerate(input_gates.unbind()):
            now = torch.full_like(memory.lengths, t)
            state, _, _ = self.step(gates[:, None], now, state, memory, step_weights)
            outputs.append(state.attentional[:, 0])
        return torch.stack(outputs)

    def _deferred(self, memory: Memory) -> Memory:
        keys, values = memory.keys, memory.values
        assert isinstance(keys, Tensor)
        assert isinstance(values, Tensor)
        multiplied = self.architecture.attention_score != "concat"
        return memory._replace(keys=Deferred(keys) if multiplied else keys, values=Deferred(values))

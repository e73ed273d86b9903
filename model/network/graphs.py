"""Wrap the network as functions of plain tensors, which are exported and which search runs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.architecture import Architecture
from model.network.decoder import Memory, State
from model.network.head import Head, HeadInput
from model.network.network import Network


class EncoderGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """Encode (B, S) and (B) as keys (B, S, H), values (B, S, A) and a state (B, 1, n)."""
        keys, values, state = self.network.encode(source, lengths)
        return keys, values, _pack(state)


class StepGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self,
        pieces: Tensor,
        position: Tensor,
        state: Tensor,
        keys: Tensor,
        values: Tensor,
        lengths: Tensor,
    ) -> tuple[Tensor, ...]:
        """Read `pieces` (B, K), and predict the next ones.

        Returns log-probabilities (B, K, V), attention (B, K, S), its centres (B, K) and the next
        state (B, K, n).
        """
        network, decoder = self.network, self.network.decoder
        gates = decoder.input_gates(network.embed(pieces, source=False))
        memory = Memory(keys, values, torch.arange(keys.shape[1], device=keys.device), lengths)
        after, weights, centres = decoder.step(
            gates, position, _unpack(state, network.architecture), memory, list(decoder.w_loop)
        )
        return (
            torch.log_softmax(network.logits(after.attentional), -1),
            weights,
            centres,
            _pack(after),
        )


class PrunedEncoderGraph(EncoderGraph):
    def forward(self, source: Tensor, lengths: Tensor, *own: Tensor) -> tuple[Tensor, ...]:
        """Encode, and add the output layer's bias (1, 1, N) and table (1, A, N) for `own` (N)."""
        weight, bias = self.network.output_layer()
        table = functional.embedding(own[0], weight).T[None]
        return *super().forward(source, lengths), bias[own[0]][None, None], table


class PrunedStepGraph(nn.Module):
    """Runs the step for live hypotheses alone, and scores only each sentence's shortlist."""

    embedding: Tensor
    common: Tensor
    common_bias: Tensor

    def __init__(self, network: Network, common: Tensor) -> None:
        super().__init__()
        self.network = network
        weight, bias = network.output_layer()
        embedding = network.embed(torch.arange(len(weight)), source=False)
        self.register_buffer("embedding", embedding.detach())
        self.register_buffer("common", weight[common].T.contiguous().detach())
        self.register_buffer("common_bias", bias[common].detach())

    def forward(
        self,
        pieces: Tensor,
        position: Tensor,
        origins: Tensor,
        state: Tensor,
        keys: Tensor,
        values: Tensor,
        lengths: Tensor,
        bias: Tensor,
        table: Tensor,
    ) -> tuple[Tensor, ...]:
        """Read `pieces` (B, K), in which padding marks a hypothesis that has ended.

        `origins` (B, K) are back-pointers: the row of the flattened `state` that each hypothesis
        continues. The outputs are those of `StepGraph`, but the columns of the log-probabilities
        are the frequent pieces and then those of `table`.
        """
        network, decoder, take = self.network, self.network.decoder, functional.embedding
        # The LSTM gets one row for each live hypothesis. `live_rows` leads back to the beam.
        alive = pieces.reshape(-1).nonzero().squeeze(1)
        live_rows = pieces.reshape(-1).sign().cumsum(0).reshape_as(pieces) - 1
        # Hypotheses with one parent share its state's product, the largest of the step.
        parents, children = origins.reshape(-1)[alive].unique(return_inverse=True)
        shape = network.architecture
        before = _unpack(take(parents, state.reshape(-1, shape.state_size)), shape)
        step_weights = list(decoder.w_loop)
        gates = take(children, decoder.recurrent_gates(before, step_weights))
        gates = gates + decoder.input_gates(take(pieces.reshape(-1)[alive], self.embedding))
        hidden, cell = ([take(children, layer) for layer in part] for part in before[:2])
        inherited = State(hidden, cell, before.attentional)
        hidden, cell = (
            [take(live_rows, layer) for layer in part]
            for part in decoder.lstm_layers(gates, inherited, step_weights)
        )
        # Attention and the output layer work on the whole beam, sentence by sentence.
        memory = Memory(keys, values, torch.arange(keys.shape[1]), lengths)
        ht, weights, centres = decoder.attend(hidden[-1], position, memory, step_weights)
        logits = torch.cat([ht @ self.common + self.common_bias, ht @ table + bias], -1)
        return torch.log_softmax(logits, -1), weights, centres, _pack(State(hidden, cell, ht))


class HeadGraph(nn.Module):
    table: Tensor

    def __init__(self, network: Network, head: Head, threshold: float) -> None:
        super().__init__()
        self.head, self.threshold = head, threshold
        self.register_buffer("table", network.output.detach())

    def forward(self, *trace: Tensor) -> tuple[Tensor]:
        """Return the link weights (T, S) for one sentence's `HeadInput`, without a batch axis.

        Each piece has the links of its word, and a weight under the threshold is 0.
        """
        output = self.head(HeadInput._make(part[None] for part in trace), self.table)
        weights = output.logits[0].sigmoid()
        weights = weights * (weights >= self.threshold)
        return (output.rows[0].T @ weights @ output.columns[0],)


def _pack(state: State) -> Tensor:
    """Return one tensor, so that a beam cannot reorder `h` and `c` and forget the fed state."""
    return torch.cat([*state.hidden, *state.cell, state.attentional], -1)


def _unpack(state: Tensor, shape: Architecture) -> State:
    layers = shape.decoder_layers
    parts = torch.split(state, [shape.hidden_size] * 2 * layers + [shape.attentional_size], -1)
    return State(list(parts[:layers]), list(parts[layers:-1]), parts[-1])

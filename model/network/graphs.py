"""Wrap the network as functions of plain tensors, which are exported and which search runs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from model.architecture import Architecture
from model.network.decoder import BOTTLENECK_BOUND, Memory, State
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


class PrunedEncoderGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor, own: Tensor) -> tuple[Tensor, ...]:
        """Encode one sentence (1, S), and add what `PrunedStepGraph` multiplies by.

        That is the output layer's bias (1, 1, N) and table (1, A, N) for the pieces `own` (N), the
        keys as columns (1, H, S), and the values once more, since the alignment head needs them in
        float32.
        """
        keys, values, state = self.network.encode(source, None)
        weight, bias = self.network.output_layer()
        matrices = functional.embedding(own, weight).T[None], keys.transpose(1, 2), values
        return keys, values, _pack(state), bias[own][None, None], *matrices


class PrunedStepGraph(nn.Module):
    """Runs the step for live hypotheses alone, and scores only each sentence's shortlist."""

    embedding: Tensor
    w_gates: Tensor
    common: Tensor
    common_bias: Tensor

    def __init__(self, network: Network, common: Tensor) -> None:
        super().__init__()
        self.network = network
        weight, bias = network.output_layer()
        embedding = network.embed(torch.arange(len(weight)), source=False)
        if network.architecture.bottleneck_size:
            # One product then makes all the gates. Its two inputs need one range, to share a scale.
            decoder, stretch = network.decoder, BOTTLENECK_BOUND / embedding.abs().max()
            second_factor = decoder.w_loop[network.architecture.decoder_layers]
            w_gates = torch.cat([decoder.w_embedding / stretch, second_factor])
            self.register_buffer("w_gates", w_gates.detach())
            embedding = embedding * stretch
        self.register_buffer("embedding", embedding.detach())
        self.register_buffer("common", weight[common].T.contiguous().detach())
        self.register_buffer("common_bias", bias[common].detach())

    def forward(
        self,
        pieces: Tensor,
        parents: Tensor,
        state: Tensor,
        position: Tensor,
        rows: Tensor,
        cells: Tensor,
        mask: Tensor,
        bias: Tensor,
        table: Tensor,
        key_columns: Tensor,
        values: Tensor,
    ) -> tuple[Tensor, ...]:
        """Read `pieces` (R), of which each continues the row `parents` (R) of `state`.

        The outputs are those of `StepGraph` with a row for each piece, and the columns of the
        log-probabilities are the frequent pieces and then those of `table`.

        Products with the network's weights run on the rows. Products with a sentence's own
        matrices need a full beam: `rows` (B, K) has the row in each of its cells, and `cells` (R)
        leads back. `mask` (B, 1, S) is 0 for the source, and minus infinity for its padding.
        """
        decoder, take = self.network.decoder, functional.embedding

        def as_beam(by_row: Tensor) -> Tensor:
            return take(rows, by_row)

        def as_rows(by_cell: Tensor) -> Tensor:
            return take(cells, by_cell.flatten(0, 1))

        before, weights = _unpack(take(parents, state), decoder.architecture), [*decoder.w_loop]
        embedded = take(pieces, self.embedding)
        if decoder.architecture.bottleneck_size:
            gates = torch.cat([embedded, decoder.bottleneck(before, weights)], -1) @ self.w_gates
        else:
            gates = decoder.input_gates(embedded) + decoder.recurrent_gates(before, weights)
        hidden, cell = decoder.lstm_layers(gates, before, weights)

        h, module = as_beam(hidden[-1]), decoder.attention
        positions, lengths = torch.arange(values.shape[1]), (mask[:, 0] == 0).sum(1)
        if module and module.score in ("dot", "general"):
            scores = h @ key_columns
            if module.kind == "global":  # The same as `weigh`, in a dozen nodes fewer.
                attention, centres = torch.softmax(scores + mask, -1), 0 * pieces.float()
            else:
                attention, centres = module.weigh(scores, h, positions, lengths, position)
                centres = centres.flatten()[cells]
            ht = torch.tanh(as_rows(attention @ values) + hidden[-1] @ weights[-1])
        else:
            memory = Memory(key_columns.transpose(1, 2), values, positions, lengths)
            ht, attention, centres = decoder.attend(h, position, memory, weights)
            ht, centres = as_rows(ht), centres.flatten()[cells]

        logits = [ht @ self.common + self.common_bias, as_rows(as_beam(ht) @ table + bias)]
        return (
            torch.log_softmax(torch.cat(logits, -1), -1),
            as_rows(attention),
            centres,
            _pack(State(hidden, cell, ht)),
        )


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

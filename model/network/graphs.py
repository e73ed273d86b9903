"""The network as functions of plain tensors: what is exported, and what search runs."""

import torch
from torch import Tensor, nn

from model.network.decoder import Memory, State
from model.network.head import Head, Trace
from model.network.network import Network


class EncoderGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """(B, S), (B) -> keys (B, S, H), values (B, S, A), state (B, 1, n)."""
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
        """-> log-probabilities (B, K, V), attention (B, K, S), centres (B, K), state (B, K, n)."""
        network, decoder = self.network, self.network.decoder
        read = decoder.read(network.embed(pieces, source=False))
        memory = Memory(keys, values, torch.arange(keys.shape[1], device=keys.device), lengths)
        after, weights, centres = decoder.step(
            read, position, self._unpack(state), memory, list(decoder.w_loop)
        )
        return (
            torch.log_softmax(network.logits(after.attentional), -1),
            weights,
            centres,
            _pack(after),
        )

    def _unpack(self, state: Tensor) -> State:
        shape = self.network.architecture
        layers = shape.decoder_layers
        parts = torch.split(state, [shape.hidden_size] * 2 * layers + [shape.attentional_size], -1)
        return State(list(parts[:layers]), list(parts[layers:-1]), parts[-1])


class HeadGraph(nn.Module):
    table: Tensor

    def __init__(self, network: Network, head: Head, threshold: float) -> None:
        super().__init__()
        self.head, self.threshold = head, threshold
        self.register_buffer("table", network.output.detach())

    def forward(self, *trace: Tensor) -> tuple[Tensor]:
        """One sentence's `Trace`, with no batch axis -> links (T, S).

        Each piece has the links of its word, and a weight under the threshold is 0.
        """
        verdict = self.head(Trace._make(part[None] for part in trace), self.table)
        weights = verdict.logits[0].sigmoid()
        weights = weights * (weights >= self.threshold)
        return (verdict.rows[0].T @ weights @ verdict.columns[0],)


def _pack(state: State) -> Tensor:
    """One tensor, so that a beam cannot reorder `h` and `c` and forget the fed state."""
    return torch.cat([*state.hidden, *state.cell, state.attentional], -1)

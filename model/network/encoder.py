"""Encode the source with stacked LSTMs: forwards, reversed, or in both directions."""

import torch
from torch import Tensor, nn

from model.architecture import Architecture
from model.network.attention import matrix
from model.network.dropout import Dropout
from model.network.tiles import tiled_matmul

_READS_BACKWARDS = {"forward": [False], "reversed": [True], "bidirectional": [False, True]}
_CHUNK_STEPS = 48
"""The most steps of padding that a gradient goes back through. It overflowed at about 120."""


class Encoder(nn.Module):
    """Reads ragged batches without packing them, which keeps the fused kernel and exports well.

    As in the authors' code, the LSTMs have no bias, and such an LSTM stays at zero for as long as
    it reads zeros. So each row is laid out with its padding first: the LSTM meets the first real
    piece in its initial state, and its final state is that of the last.
    """

    def __init__(self, architecture: Architecture, dropout: float) -> None:
        super().__init__()
        self.backwards = _READS_BACKWARDS[architecture.encoder]
        self.dropout = Dropout(dropout)
        size, bottleneck = architecture.hidden_size, architecture.bottleneck_size
        upper_layers = architecture.encoder_layers - 1
        inputs = [architecture.embedding_size] + [bottleneck or size] * upper_layers
        self.directions = nn.ModuleList(
            nn.ModuleList(
                nn.LSTM(width, size // len(self.backwards), bias=False) for width in inputs
            )
            for _ in self.backwards
        )
        self.w_bottleneck = nn.ParameterList(
            matrix(size, bottleneck) for _ in range(upper_layers if bottleneck else 0)
        )
        self.depth = len(inputs)

    def forward(
        self, embedded: Tensor, lengths: Tensor | None
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Return the states (B, S, H) in source order, and each layer's last h and c (B, H).

        `embedded` is (B, S, E), and `lengths` is (B), or None if there is no padding.
        """
        states = embedded.transpose(0, 1)
        order = _Order() if lengths is None else _PaddedOrder(lengths, embedded.shape[1])
        states, hidden, cell = order.without_padding(states), [], []
        for layer in range(self.depth):
            states = self.layer_input(layer, states)
            outputs, last_h, last_c = [], [], []
            for backwards, lstms in zip(self.backwards, self.directions, strict=True):
                lstm, inputs = lstms.get_submodule(str(layer)), order.to_reading(states, backwards)
                # On CUDA, autocast runs LSTMs in float16 even when asked for bfloat16, and the
                # gradient through padding then overflows. So there they run in float32.
                with torch.autocast("cuda", enabled=False):
                    output, (h, c) = _run_in_chunks(lstm, inputs) if self.training else lstm(inputs)
                outputs.append(order.to_source(output, backwards))
                last_h.append(h[0])
                last_c.append(c[0])
            states = torch.cat(outputs, -1)
            hidden.append(torch.cat(last_h, -1))
            cell.append(torch.cat(last_c, -1))
        return states.transpose(0, 1), hidden, cell

    def layer_input(self, layer: int, below: Tensor) -> Tensor:
        """Return what the LSTMs of `layer` read, given the embeddings or the states `below` it."""
        inputs: Tensor = self.dropout(below)
        if layer and self.w_bottleneck:
            return tiled_matmul(inputs, self.w_bottleneck[layer - 1])
        return inputs


class _Order:
    """Turns states (S, B, width) from the source's order to an LSTM's reading order, and back."""

    def without_padding(self, states: Tensor) -> Tensor:
        """Return the states with zeros for the padding, of which here there is none."""
        return states

    def to_reading(self, states: Tensor, backwards: bool) -> Tensor:
        return states.flip(0) if backwards else states

    def to_source(self, states: Tensor, backwards: bool) -> Tensor:
        return states.flip(0) if backwards else states


class _PaddedOrder(_Order):
    """The same for sentences that are padded on the right. Each is read with its padding first."""

    def __init__(self, lengths: Tensor, width: int) -> None:
        self._lengths, self._width = lengths, width
        self._time = torch.arange(width, device=lengths.device)[:, None]
        self._sentences = torch.arange(lengths.shape[0], device=lengths.device)

    def without_padding(self, states: Tensor) -> Tensor:
        return states * (self._time < self._lengths)[:, :, None]

    def to_reading(self, states: Tensor, backwards: bool) -> Tensor:
        return states.flip(0) if backwards else self._rotate(states, self._lengths)

    def to_source(self, states: Tensor, backwards: bool) -> Tensor:
        return states.flip(0) if backwards else self._rotate(states, self._width - self._lengths)

    def _rotate(self, states: Tensor, shifts: Tensor) -> Tensor:
        positions = (self._time + shifts) % self._width
        rows = positions * states.shape[1] + self._sentences
        return nn.functional.embedding(rows, states.flatten(0, 1))


def _run_in_chunks(lstm: nn.Module, inputs: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """Return `lstm(inputs)`, but stop the gradient from going far back through padding.

    Zero is an unstable state of a trained LSTM, so there a gradient doubles with each step or so.
    It meets only zeros and adds nothing, until it overflows and infinity times zero is NaN.
    """
    first, *rest = inputs.split(_CHUNK_STEPS)
    output, (h, c) = lstm(first)
    outputs = [output]
    for chunk in rest:
        output, (h, c) = lstm(chunk, (h * (h != 0), c * (c != 0)))
        outputs.append(output)
    return torch.cat(outputs), (h, c)

"""Encode the source with stacked LSTMs: forwards, reversed, or in both directions."""

import torch
from torch import Tensor, nn

from model.architecture import Architecture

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
        self.dropout = nn.Dropout(dropout)
        size = architecture.hidden_size
        inputs = [architecture.embedding_size] + [size] * (architecture.encoder_layers - 1)
        self.directions = nn.ModuleList(
            nn.ModuleList(
                nn.LSTM(width, size // len(self.backwards), bias=False) for width in inputs
            )
            for _ in self.backwards
        )
        self.depth = len(inputs)

    def forward(
        self, embedded: Tensor, lengths: Tensor
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Return the states (B, S, H) in source order, and each layer's last h and c (B, H).

        `embedded` is (B, S, E), and `lengths` is (B).
        """
        sentences, width = embedded.shape[:2]
        time = torch.arange(width, device=lengths.device)[:, None]
        rows = torch.arange(sentences, device=lengths.device)

        def reorder(states: Tensor, positions: Tensor) -> Tensor:
            return nn.functional.embedding(positions * sentences + rows, states.flatten(0, 1))

        flipped = width - 1 - time
        padding_first, padding_last = (time + lengths) % width, (time + width - lengths) % width
        states = embedded.transpose(0, 1) * (time < lengths)[:, :, None]
        hidden, cell = [], []
        for layer in range(self.depth):
            states = self.dropout(states)
            outputs, last_h, last_c = [], [], []
            for backwards, lstms in zip(self.backwards, self.directions, strict=True):
                to_reading_order = flipped if backwards else padding_first
                to_source_order = flipped if backwards else padding_last
                lstm, inputs = lstms.get_submodule(str(layer)), reorder(states, to_reading_order)
                # On CUDA, autocast runs LSTMs in float16 even when asked for bfloat16, and the
                # gradient through padding then overflows. So there they run in float32.
                with torch.autocast("cuda", enabled=False):
                    output, (h, c) = _run_in_chunks(lstm, inputs) if self.training else lstm(inputs)
                outputs.append(reorder(output, to_source_order))
                last_h.append(h[0])
                last_c.append(c[0])
            states = torch.cat(outputs, -1)
            hidden.append(torch.cat(last_h, -1))
            cell.append(torch.cat(last_c, -1))
        return states.transpose(0, 1), hidden, cell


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

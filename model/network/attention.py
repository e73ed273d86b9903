"""Compute the attention weights, as in section 3 of the paper."""

import torch
from torch import Tensor, nn

from model.architecture import Architecture
from model.network.deferred import Matrix
from model.network.tiles import tiled_matmul

LOCATIONS = 160
"""Positions that the location score has weights for. It ignores any beyond, as in the paper."""

_MASKED = -1e9  # Not -inf: a row with nothing left to see must not turn into NaN.


def matrix(inputs: int, outputs: int) -> nn.Parameter:
    """Return a weight matrix that is initialised as in `nn.Linear`."""
    return nn.Parameter(torch.empty(inputs, outputs).uniform_(-(inputs**-0.5), inputs**-0.5))


class Attention(nn.Module):
    """Global, local-m or local-p attention, with any of the four scores."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.kind = architecture.attention_type
        self.score = architecture.attention_score
        self.window = architecture.window
        size = architecture.hidden_size
        if self.score in ("general", "concat"):
            self.w_source = matrix(size, size)
        if self.score == "concat":
            self.w_target, self.v_a = matrix(size, size), matrix(size, 1)
        if self.score == "location":
            self.w_target = matrix(size, LOCATIONS)
        if self.kind == "local-p":
            self.w_p, self.v_p = matrix(size, size), matrix(size, 1)

    def keys(self, states: Tensor) -> Tensor:
        """Return the source's part of the score, once a sentence: (B, S, H) -> (B, S, H)."""
        return (
            tiled_matmul(states, self.w_source) if self.score in ("general", "concat") else states
        )

    def forward(
        self, h: Tensor, keys: Matrix, positions: Tensor, lengths: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return `a_t` (B, K, S) and `p_t` (B, K) for `h` (B, K, H) at step `t` (B).

        global   a_t = softmax(score), and p_t is 0
        local-m  p_t = min(t, S - 1); the softmax is over [p_t - D, p_t + D]
        local-p  p_t = S sigmoid(v_p . tanh(W_p h)); the window is around floor(p_t), and
                 a_t(s) is then scaled by exp(-(s - p_t)^2 / 2 (D/2)^2), and not renormalised

        S is each sentence's own length in `lengths` (B), with its end piece; `positions` is
        0, 1, ... up to the padded width, in source order.
        """
        return self.weigh(self._scores(h, keys, positions).float(), h, positions, lengths, t)

    def weigh(
        self, scores: Tensor, h: Tensor, positions: Tensor, lengths: Tensor, t: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return what `forward` does, given the score (B, K, S) of each source position."""
        size = lengths[:, None, None]
        visible = positions < size
        p = torch.zeros_like(scores[:, :, :1])
        if self.kind == "local-m":
            p = p + torch.minimum(t[:, None, None], size - 1)
        if self.kind == "local-p":
            p = size * torch.sigmoid((torch.tanh(h @ self.w_p) @ self.v_p).float())
        if self.kind != "global":
            centre = torch.minimum(p.floor().long(), size - 1)
            visible = visible & ((positions - centre).abs() <= self.window)
        weights = torch.softmax(torch.where(visible, scores, _MASKED), -1)
        if self.kind == "local-p":
            weights = weights * torch.exp(-((positions - p) ** 2) / (2 * (self.window / 2) ** 2))
        return weights, p[:, :, 0]

    def _scores(self, h: Tensor, keys: Matrix, positions: Tensor) -> Tensor:
        """Return the score of each source position, (B, K, S).

        dot       h . hs
        general   h . W_a hs
        concat    v_a . tanh(W_a [h; hs]), with W_a kept as its two halves
        location  W_a h
        """
        if self.score == "location":
            scores = (h @ self.w_target).index_select(-1, positions.clamp(max=LOCATIONS - 1))
            return torch.where(positions < LOCATIONS, scores, _MASKED / 2)
        if self.score == "concat":
            assert isinstance(keys, Tensor), "keys that are added to cannot be deferred"
            return (torch.tanh((h @ self.w_target)[:, :, None] + keys[:, None]) @ self.v_a)[..., 0]
        # With the positions as rows, onnxruntime sums in the same order however wide the padding.
        return (keys @ h.transpose(1, 2)).transpose(1, 2)

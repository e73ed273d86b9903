"""Apply dropout with a quarter of the random numbers that torch's own draws on a CPU."""

import math

import torch
from torch import Tensor, nn

_LOWEST, _VALUES = -(2**15), 2**16
"""Of a 16-bit integer."""


class Dropout(nn.Dropout):
    """Cuts each random 64-bit integer into four. One for each unit took a tenth of a step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        draws = torch.empty(math.ceil(input.numel() / 4), dtype=torch.int64).random_(-(2**63), None)
        draws = draws.view(torch.int16)[: input.numel()].view(input.shape)
        kept = draws.to(torch.float32).ge_(_LOWEST + self.p * _VALUES)
        return input * kept.div_(1 - self.p).to(input.dtype)

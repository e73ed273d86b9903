"""Compute the gradient of a matrix that a loop multiplies by once, and not at every step.

Input feeding makes the decoder a loop. Left alone, autograd builds a whole gradient for each
weight matrix, and for the source's keys and values, at every step, and then adds them up. A
`Deferred` matrix only notes each step's input and output gradient; one large product at the end
of the backward pass gives the same sum.
"""

from typing import Any

import torch
from torch import Tensor

from model.network.tiles import pad_to_tiles

_Factors = list[tuple[Tensor, Tensor]]
"""Each step's input and output gradient, whose product is that step's part of the gradient."""


class Deferred:
    """Stands for `matrix`, (N, M) or (B, N, M), on either side of `@`."""

    def __init__(self, matrix: Tensor) -> None:
        device = matrix.device.type
        if torch.is_autocast_enabled(device):
            matrix = matrix.to(torch.get_autocast_dtype(device))
        self._matrix = matrix.detach()
        self._factors: _Factors = []
        self._handle = _Collect.apply(matrix, self._factors)

    def __rmatmul__(self, left: Tensor) -> Tensor:
        left = left.to(self._matrix.dtype)
        product: Tensor = _Product.apply(left, self._handle, self._matrix, self._factors, False)
        return product

    def __matmul__(self, right: Tensor) -> Tensor:
        left = right.mT.to(self._matrix.dtype)
        product: Tensor = _Product.apply(left, self._handle, self._matrix.mT, self._factors, True)
        return product.mT


Matrix = Tensor | Deferred


class _Product(torch.autograd.Function):
    """Multiplies, and on the way back records the factors of the matrix's gradient."""

    @staticmethod
    def forward(
        ctx: Any, left: Tensor, handle: Tensor, matrix: Tensor, factors: _Factors, transposed: bool
    ) -> Tensor:
        ctx.save_for_backward(left, matrix)
        ctx.factors, ctx.transposed = factors, transposed
        return left @ matrix

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (left, matrix) = gradients, ctx.saved_tensors
        ctx.factors.append((gradient, left) if ctx.transposed else (left, gradient))
        return gradient @ matrix.mT, None, None, None, None


class _Collect(torch.autograd.Function):
    """Computes the matrix's gradient from the recorded factors.

    Every product depends on this function's empty result, so its backward runs after theirs.
    """

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, factors: _Factors) -> Tensor:
        ctx.factors, ctx.batched = factors, matrix.dim() == 3
        return matrix.new_empty(0)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor, None]:
        left, right = (
            torch.cat(side if ctx.batched else [rows.flatten(0, -2) for rows in side], -2)
            for side in zip(*ctx.factors, strict=True)
        )
        ctx.factors.clear()
        if not ctx.batched and right.dtype == torch.bfloat16:
            left, right = pad_to_tiles(left), pad_to_tiles(right)
        return left.mT @ right, None

"""Matrices that every step of a loop multiplies by, with their gradient computed once.

Input feeding makes the decoder a loop. Left alone, autograd builds a whole gradient for each
weight matrix, and for the source's keys and values, at every step, and then adds them up. A
`Deferred` matrix only notes each step's input and output gradient; one large product at the end
of the backward pass gives the same sum.
"""

from typing import Any

import torch
from torch import Tensor

from model.network.tiles import whole_tiles

_Notes = list[tuple[Tensor, Tensor]]


class Deferred:
    """Stands for `matrix`, (N, M) or (B, N, M), on either side of `@`."""

    def __init__(self, matrix: Tensor) -> None:
        device = matrix.device.type
        if torch.is_autocast_enabled(device):
            matrix = matrix.to(torch.get_autocast_dtype(device))
        self._matrix = matrix.detach()
        self._notes: _Notes = []
        self._handle = _Collect.apply(matrix, self._notes)

    def __rmatmul__(self, left: Tensor) -> Tensor:
        left = left.to(self._matrix.dtype)
        product: Tensor = _Product.apply(left, self._handle, self._matrix, self._notes, False)
        return product

    def __matmul__(self, right: Tensor) -> Tensor:
        left = right.mT.to(self._matrix.dtype)
        product: Tensor = _Product.apply(left, self._handle, self._matrix.mT, self._notes, True)
        return product.mT


Matrix = Tensor | Deferred


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, left: Tensor, handle: Tensor, matrix: Tensor, notes: _Notes, transposed: bool
    ) -> Tensor:
        ctx.save_for_backward(left, matrix)
        ctx.notes, ctx.transposed = notes, transposed
        return left @ matrix

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,), (left, matrix) = gradients, ctx.saved_tensors
        ctx.notes.append((gradient, left) if ctx.transposed else (left, gradient))
        return gradient @ matrix.mT, None, None, None, None


class _Collect(torch.autograd.Function):
    """Every product depends on this one's empty result, so its backward runs after theirs."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, notes: _Notes) -> Tensor:
        ctx.notes, ctx.batched = notes, matrix.dim() == 3
        return matrix.new_empty(0)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor, None]:
        left, right = (
            torch.cat(side if ctx.batched else [rows.flatten(0, -2) for rows in side], -2)
            for side in zip(*ctx.notes, strict=True)
        )
        ctx.notes.clear()
        if not ctx.batched and right.dtype == torch.bfloat16:
            left, right = whole_tiles(left), whole_tiles(right)
        return left.mT @ right, None

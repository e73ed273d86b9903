"""Update the weights by SOAP (Vyas et al. 2024), which is Adam in a rotated basis.

Adam scales each weight's step on its own. But the units of an LSTM are strongly correlated, so a
few directions dominate every gradient and the others are learned slowly. SOAP rotates a matrix's
gradient into the eigenvectors of its rows' and its columns' covariance, where scaling each
number on its own is nearly right.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

_MAX_BLOCK = 768
"""A longer side is rotated in blocks, such as the four gates of an LSTM, since cost grows with
the square of a block."""
_GATES = 4
_COVARIANCE_EVERY, _BASIS_EVERY = 2, 20
"""Steps between two updates of the covariances, and of their eigenvectors."""
_COVARIANCE_DECAY = 0.97


class Soap(Optimizer):
    """AdamW in the eigenbasis of each matrix's gradients. A vector gets plain AdamW."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        rate: float,
        betas: tuple[float, float],
        epsilon: float,
        weight_decay: float,
    ) -> None:
        defaults = {"lr": rate, "betas": betas, "eps": epsilon, "weight_decay": weight_decay}
        super().__init__(parameters, defaults)

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    direction = _direction(weight.grad, self.state[weight], group)
                    weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(direction, alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor], group: dict[str, Any]) -> Tensor:
    """Take one gradient into `state`, and return the step to take at a rate of 1."""
    sides = _rotated_sides(gradient)
    if not state:
        _start(state, gradient, sides)
    state["step"] += 1
    step, (first, second) = int(state["step"]), group["betas"]
    if step == _BASIS_EVERY + 1:
        # Until now nothing was rotated, so the mean square is far too large for a weak direction.
        # It would take hundreds of steps to fade, and Adam starts again instead.
        state["mean"].zero_()
        state["square"].zero_()
    averaged = step - _BASIS_EVERY if step > _BASIS_EVERY else step

    rotated = gradient
    for side in sides:
        rotated = _multiply(state[f"basis_{side}"].mT, rotated, side)
    state["mean"].lerp_(rotated, 1 - first)
    state["square"].mul_(second).addcmul_(rotated, rotated, value=1 - second)
    scale = (state["square"] / (1 - second**averaged)).sqrt_().add_(group["eps"])
    direction = state["mean"].div(scale).div_(1 - first**averaged)
    for side in sides:
        direction = _multiply(state[f"basis_{side}"], direction, side)

    # A basis never follows from the gradient that it rotates, or that step would fit its noise.
    for side in sides:
        covariance = state[f"covariance_{side}"]
        if step % _COVARIANCE_EVERY == 0:
            blocks = gradient.movedim(side, 0).unflatten(0, (len(covariance), -1))
            covariance.baddbmm_(blocks, blocks.mT, beta=_COVARIANCE_DECAY)
        if step % _BASIS_EVERY == 0:
            _renew_basis(state, side)
    return direction


def _rotated_sides(matrix: Tensor) -> dict[int, int]:
    """Return the number of blocks for each side that is rotated. A vocabulary's is too long."""
    if matrix.dim() != 2:
        return {}
    blocks = {side: 1 if size <= _MAX_BLOCK else _GATES for side, size in enumerate(matrix.shape)}
    return {
        side: count
        for side, count in blocks.items()
        if matrix.shape[side] % count == 0 and matrix.shape[side] <= count * _MAX_BLOCK
    }


def _start(state: dict[str, Tensor], gradient: Tensor, sides: dict[int, int]) -> None:
    """Fill the state of a new run, in which nothing is rotated yet."""
    state["step"] = torch.zeros(())
    state["mean"], state["square"] = torch.zeros_like(gradient), torch.zeros_like(gradient)
    for side, count in sides.items():
        identity = torch.eye(gradient.shape[side] // count, device=gradient.device)
        state[f"basis_{side}"] = identity.repeat(count, 1, 1)
        state[f"covariance_{side}"] = torch.zeros_like(state[f"basis_{side}"])


def _renew_basis(state: dict[str, Tensor], side: int) -> None:
    """Change one side's basis to its covariance's eigenvectors, and carry the momentum over.

    The mean square stays. Eigenvectors come in order of size, so it fits the new ones as well.
    """
    _, basis = torch.linalg.eigh(state[f"covariance_{side}"])
    state["mean"] = _multiply(basis.mT @ state[f"basis_{side}"], state["mean"], side)
    state[f"basis_{side}"] = basis.contiguous()


def _multiply(blocks: Tensor, matrix: Tensor, side: int) -> Tensor:
    """Return `matrix` with one side multiplied by the block-diagonal matrix of `blocks`."""
    if side == 0:
        return (blocks @ torch.unflatten(matrix, 0, (len(blocks), -1))).flatten(0, 1)
    columns = torch.unflatten(matrix, 1, (len(blocks), -1)).transpose(0, 1)
    return (columns @ blocks.mT).transpose(0, 1).flatten(1)

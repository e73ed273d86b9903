"""Pad matrix products to whole tiles, so that they have few different shapes.

In bfloat16 on a CPU, torch compiles a kernel for each new shape. With AMX that takes longer than
the product does, and a megabyte or two. Batches are all of different sizes, so rows are padded.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

TILE = 64
"""Rows are padded to a multiple of this. With AMX, compiling kernels took a fifth of a step
without."""


def pad_to_tiles(rows: Tensor) -> Tensor:
    """Append rows of zeros to (N, width), up to a multiple of `TILE`."""
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % TILE))


def tiled(product: Callable[[Tensor], Tensor], left: Tensor) -> Tensor:
    """Return `product(left)`, padded under CPU autocast. `product` must map each row on its own."""
    if not torch.is_autocast_enabled("cpu"):
        return product(left)
    rows = left.flatten(0, -2)
    return product(pad_to_tiles(rows))[: len(rows)].view(*left.shape[:-1], -1)


def tiled_matmul(left: Tensor, matrix: Tensor) -> Tensor:
    return tiled(lambda rows: rows @ matrix, left)

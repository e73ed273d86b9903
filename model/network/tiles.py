"""Products of few different shapes.

In bfloat16 on a CPU, torch compiles a kernel for each new shape. With AMX that takes longer than
the product does, and a megabyte or two. Batches are all of different sizes, so rows are padded.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

TILE = 64


def whole_tiles(rows: Tensor) -> Tensor:
    """(N, width), and rows of zeros."""
    return nn.functional.pad(rows, (0, 0, 0, -len(rows) % TILE))


def tiled(product: Callable[[Tensor], Tensor], left: Tensor) -> Tensor:
    """`product(left)`, where that maps each row on its own."""
    if not torch.is_autocast_enabled("cpu"):
        return product(left)
    rows = left.flatten(0, -2)
    return product(whole_tiles(rows))[: len(rows)].view(*left.shape[:-1], -1)


def times(left: Tensor, matrix: Tensor) -> Tensor:
    return tiled(lambda rows: rows @ matrix, left)

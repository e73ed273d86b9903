"""Set torch up for the machine: the device, the precision, the threads and the allocator."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

import torch

from model.system.cores import usable_cores
from model.system.malloc import MMAP_MAX, TRIM_THRESHOLD, release_free_pages, set_malloc

_KEPT_SECONDS = 10
"""How long freed memory is kept for reuse. Never releasing it let a run grow past 5 GB."""

T = TypeVar("T")


def prepare_machine() -> torch.device:
    """Tune this process for training, which cannot be undone, and return the device to use."""
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    # The tails of a softmax are denormal numbers, and products with them are many times slower.
    torch.set_flush_denormal(True)
    # Keep freed memory. Otherwise each step's large tensors are mapped and faulted in anew.
    set_malloc(MMAP_MAX, 0)
    set_malloc(TRIM_THRESHOLD, 2**31 - 1)
    if not has_bfloat16(torch.device("cpu")):
        # oneDNN keeps a kernel for each shape of batch. Only bfloat16's are slow to make anew.
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def with_malloc_trim(batches: Iterable[T]) -> Iterator[T]:
    """Yield `batches`, and now and then return freed memory to the system between two.

    Cached kernels lie among the freed tensors and fragment the heap, which then grows by gigabytes.
    """
    since = time.monotonic()
    for batch in batches:
        yield batch
        if time.monotonic() - since > _KEPT_SECONDS:
            release_free_pages()
            since = time.monotonic()


def has_bfloat16(device: torch.device) -> bool:
    """Return whether the hardware has bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def precision(device: torch.device, bfloat16: bool) -> AbstractContextManager[object]:
    """Return a context that runs in mixed precision if `bfloat16` is set."""
    return torch.autocast(device.type, torch.bfloat16, enabled=bfloat16)

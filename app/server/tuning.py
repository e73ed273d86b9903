"""The process-wide settings of the allocator and the interpreter in a worker.

Others have to be made elsewhere: `model/__init__.py` sets the environment variables that libraries
read on import, each of the scheduler's threads lowers its own priority, and `heap.py` has those
that follow the load.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from app.budget import MIB
from model.system.malloc import ARENA_MAX, TRIM_THRESHOLD, release_free_pages, set_malloc

_MMAP_THRESHOLD = -3
"""The parameter of `mallopt`, as `malloc.h` numbers it."""
_MAPPED_FROM_BYTES, _TRIMMED_FROM_BYTES = MIB, 16 * MIB
"""Over the arrays of one search step, and over what a batch frees, so that search maps no pages."""
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
"""In place of 700. A collection stops every thread, and would keep scanning live tokens."""
_SWITCH_INTERVAL_SECONDS = 2e-4
"""Bounds the wait for the GIL. Beam search releases it at every step, and with the default would
wait 5 ms each time while another thread reads a long text."""


@contextmanager
def tuned_for_serving() -> Iterator[None]:
    """Tune the process for serving. Load the models inside the block; the settings outlast it."""
    # By default each thread has a heap of its own, and each heap stays at its peak size.
    set_malloc(ARENA_MAX, 1)
    # Left alone, malloc learns to put blocks of up to 32 MiB on the heap. Uploads that grow side by
    # side there leave holes as large as themselves.
    set_malloc(_MMAP_THRESHOLD, _MAPPED_FROM_BYTES)
    set_malloc(TRIM_THRESHOLD, _TRIMMED_FROM_BYTES)
    yield
    # Loading leaves holes in the heap, above all where the tables of hints were decompressed.
    release_free_pages()
    # What has been loaded lives as long as the process, so the collector need not scan it again.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)

"""The process-wide settings of the allocator and the interpreter in a worker.

Two more settings have to be made elsewhere: `model/__init__.py` sets the environment variables
that libraries read on import, and each of the scheduler's threads lowers its own priority.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from app.budget import MIB, Budget
from model.system.malloc import ARENA_MAX, release_free_pages, set_malloc

_SWITCH_INTERVAL_SECONDS = 2e-4
"""Bounds the wait for the GIL. Beam search releases it at every step, and with the default would
wait 5 ms each time while another thread reads a long text."""
_TIDY_AFTER_BYTES = 8 * MIB
"""Set by judgement. Tidying takes some milliseconds, and ordinary requests never cause it."""


@contextmanager
def tuned_for_serving() -> Iterator[None]:
    """Tune the process for serving. Load the models inside the block; the settings outlast it."""
    # By default each thread has a heap of its own, and each heap stays at its peak size.
    set_malloc(ARENA_MAX, 1)
    yield
    # Loading leaves holes in the heap, above all where the tables of hints were decompressed.
    release_free_pages()
    # What has been loaded lives as long as the process, so the collector need not scan it again.
    gc.freeze()
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)


def tidy_heap(budget: Budget) -> None:
    """Give what large requests have freed back to the system, if there is much of it.

    Python keeps its small objects apart from malloc's heap, so otherwise the two peaks add up.
    """
    if budget.released >= _TIDY_AFTER_BYTES:
        budget.released = 0
        gc.collect()
        release_free_pages()

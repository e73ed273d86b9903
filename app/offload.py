"""Keep long work off the event loop."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

_MAX_INLINE_SIZE = 500
"""In characters or bytes. Up to here, a trip to a thread costs about as much as the work."""
_MAX_BRIEF_SIZE = 40_000
"""Up to here, reading or writing a text takes about a tenth of a second."""
LENGTHY = sys.maxsize
"""The size to give for work whose input does not show how long it takes, such as an archive."""

# Brief work has threads of its own, so that it never waits for a large file to be read. All share
# the GIL, so more of them would not be faster.
_BRIEF_THREADS = ThreadPoolExecutor(2, thread_name_prefix="brief")
_LENGTHY_THREADS = ThreadPoolExecutor(2, thread_name_prefix="lengthy")

Value = TypeVar("Value")


async def offload(size: int, work: Callable[[], Value]) -> Value:
    """Run `work` on a thread, or right here if the `size` of its input is small.

    If the caller is cancelled, work that has not begun is dropped. Work that has begun cannot be
    stopped, and is waited for: until it ends, the caller must keep its place and its memory.
    """
    if size <= _MAX_INLINE_SIZE:
        return work()
    submitted = (_BRIEF_THREADS if size <= _MAX_BRIEF_SIZE else _LENGTHY_THREADS).submit(
        copy_context().run, work
    )
    outcome = asyncio.wrap_future(submitted)
    try:
        return await asyncio.shield(outcome)
    except asyncio.CancelledError:
        submitted.cancel()
        await asyncio.gather(outcome, return_exceptions=True)
        raise
    finally:
        del submitted, outcome  # Or an error, its traceback and this frame would form a cycle.

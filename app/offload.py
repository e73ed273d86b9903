"""Keep long work off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

_MAX_INLINE_SIZE = 500
"""In characters or bytes. Up to here, a trip to a thread costs about as much as the work."""

Value = TypeVar("Value")


async def offload(size: int, work: Callable[[], Value]) -> Value:
    """Run `work` on a thread, or right here if the `size` of its input is small."""
    return work() if size <= _MAX_INLINE_SIZE else await asyncio.to_thread(work)

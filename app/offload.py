"""Keep long work off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

_SHORT = 500
"""Characters or bytes. Up to here, a trip to a thread costs about as much as the work."""

Value = TypeVar("Value")


async def aside(size: int, work: Callable[[], Value]) -> Value:
    return work() if size <= _SHORT else await asyncio.to_thread(work)

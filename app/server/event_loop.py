"""An event loop that wakes less often while the service is overloaded.

It shares a core with search, which pushes it out of the processor's caches. Woken for every packet
of a flood, it would do each refusal cold, and search would start cold after each.
"""

import asyncio
import selectors
import time
from collections.abc import Callable

_NAP_SECONDS = 0.02
"""Under overload, the longest that an event waits for others to gather."""


class _GatheringSelector(selectors.DefaultSelector):
    def __init__(self, is_overloaded: Callable[[], bool]) -> None:
        super().__init__()
        self._is_overloaded = is_overloaded

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        """Wait for events. `timeout` is 0 if the loop has other work to do."""
        if timeout == 0 or not self._is_overloaded():
            return super().select(timeout)
        if ready := super().select(0):
            return ready
        time.sleep(min(timeout or _NAP_SECONDS, _NAP_SECONDS))
        return super().select(0)


def new_event_loop(is_overloaded: Callable[[], bool]) -> asyncio.AbstractEventLoop:
    return asyncio.SelectorEventLoop(_GatheringSelector(is_overloaded))

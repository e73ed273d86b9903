"""Admission control: accept a request only if the queue can be worked off soon.

Any other request is refused at once, with an estimate of when to try again.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from app import metrics
from model.errors import BusyError, FullError

# These are all set by judgement.
_SHORT_SHARE = 0.01
"""A request that would fill less of the queue than this is short."""
_RESERVED_FOR_SHORT = 0.1
"""The share of the queue that only short requests may use, so that long ones leave them room."""
_OVERSIZED_SHARE = 0.25
"""A request that would fill this much is oversized. One at a time is accepted outside the queue.

Otherwise a request that is larger than the whole queue could never be served.
"""
_FULL_SECONDS, _OVERLOADED_SECONDS = 0.1, 0.5
"""For how long after a `FullError` the service is taken to be still full, and to be overloaded."""
_PACE_MEMORY_SECONDS = 3.0
"""The time constant of the moving average of the pace, in seconds of work."""


class Admission:
    """A queue bounded in seconds. Work is in the caller's units, and its pace is measured."""

    def __init__(self, seconds: float, pace: float) -> None:
        """`pace` is a first guess at the seconds that a unit of work takes."""
        self._capacity_seconds = seconds
        self._recent = 1 / pace, 1.0
        """Decaying sums of work and of its seconds. As one tuple, threads see both or neither."""
        self._requests = self._total_work = 0
        self._oversized_work = 0
        """The part of `_total_work` that was accepted outside the queue."""

    @property
    def pace(self) -> float:
        """The seconds that a unit of work has taken lately."""
        work, seconds = self._recent
        return seconds / work

    def observe(self, work: int, seconds: float) -> None:
        """Record how long some work took. Any thread may call this."""
        decay = math.exp(-seconds / _PACE_MEMORY_SECONDS)
        self._recent = decay * self._recent[0] + work, decay * self._recent[1] + seconds

    @contextmanager
    def admit(self, work: int) -> Iterator[None]:
        """Hold room for `work` during the block, or raise `BusyError`. Call it from one thread."""
        pace = self.pace
        share = work * pace / self._capacity_seconds
        outside_queue = share >= _OVERSIZED_SHARE and not self._oversized_work
        is_short = share < _SHORT_SHARE
        room = self._capacity_seconds * (1 if is_short else 1 - _RESERVED_FOR_SHORT)
        excess = (self._total_work - self._oversized_work + work) * pace - room
        if excess > 0 and not outside_queue:
            kind = FullError if is_short else BusyError
            raise kind("the service has too much work waiting", retry_after=math.ceil(excess))
        self._count(1, work, outside_queue)
        try:
            yield
        finally:
            self._count(-1, -work, outside_queue)

    def _count(self, requests: int, work: int, outside_queue: bool) -> None:
        self._requests += requests
        self._total_work += work
        if outside_queue:
            self._oversized_work += work
        metrics.QUEUED_REQUESTS.set(self._requests)
        metrics.QUEUED_SECONDS.set(self._total_work * self.pace)


class Fullness:
    """Remembers that the service was just found to be full. Use it from one thread."""

    def __init__(self) -> None:
        self._error: FullError | None = None
        self._found_at = -math.inf

    @property
    def is_overloaded(self) -> bool:
        """Whether it has been full in the last moments, though there may be room right now."""
        return time.monotonic() - self._found_at < _OVERLOADED_SECONDS

    def refusal(self) -> FullError | None:
        """Return the error that found it full, unless room may have been made since."""
        return self._error if time.monotonic() - self._found_at < _FULL_SECONDS else None

    @contextmanager
    def watch(self) -> Iterator[None]:
        """Serve a request in this block. If it is not refused, it leaves room behind."""
        try:
            yield
        except FullError as error:
            # A copy, since the error's traceback holds the request.
            self._error, self._found_at = (
                FullError(error.reason, error.retry_after),
                time.monotonic(),
            )
            raise
        self._error = None

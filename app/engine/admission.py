"""Take a request only if the work that is waiting can be done soon. Refuse the rest at once."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from app import metrics
from model.errors import BusyError

_SHORT, _OUTSIZE = 0.01, 0.25
"""Requests, by the share of the queue that they would fill."""
_FOR_SHORT = 0.1
"""The share that all others leave free."""
_MEMORY_SECONDS = 3.0


class Admission:
    """Work is in units of the caller's choice. What they come to in seconds is measured."""

    def __init__(self, seconds: float, pace: float) -> None:
        """`pace` is a first guess at the seconds that a unit takes."""
        self._seconds, self._recent = seconds, (1 / pace, 1.0)
        self._requests = self._total = 0
        self._outsize = 0
        """The work of the one request that has a place beside the queue."""

    @property
    def pace(self) -> float:
        work, seconds = self._recent
        return seconds / work

    def observe(self, work: int, seconds: float) -> None:
        """From any thread."""
        kept = math.exp(-seconds / _MEMORY_SECONDS)
        self._recent = kept * self._recent[0] + work, kept * self._recent[1] + seconds

    @contextmanager
    def admit(self, work: int) -> Iterator[None]:
        """From one thread only."""
        pace = self.pace
        share = work * pace / self._seconds
        beside = share >= _OUTSIZE and not self._outsize
        room = self._seconds * (1 if share < _SHORT else 1 - _FOR_SHORT)
        if not beside and (excess := (self._total - self._outsize + work) * pace - room) > 0:
            raise BusyError("the service has too much work waiting", retry_after=math.ceil(excess))
        self._count(1, work, beside)
        try:
            yield
        finally:
            self._count(-1, -work, beside)

    def _count(self, requests: int, work: int, beside: bool) -> None:
        self._requests += requests
        self._total += work
        self._outsize += beside * work
        metrics.QUEUED_REQUESTS.set(self._requests)
        metrics.QUEUED_SECONDS.set(self._total * self.pace)

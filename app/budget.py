"""Bound memory by bookkeeping: whatever is about to take some first reserves it from a budget.

A reservation that does not fit is refused. Clients that stall cannot keep others out, since what
is held for them is *evictable*: it is taken away when someone else needs the room.
"""

import time
from collections.abc import Callable
from typing import NamedTuple, Self

from model.errors import BusyError, FullError

MIB = 2**20
STALL_SECONDS = 1.0
"""How long a client may be silent before it is evictable. Set by judgement."""

# These are set by judgement.
_SMALL_SHARE = 0.01
"""A reservation of less of the budget than this is small."""
_RESERVED_FOR_SMALL = 0.05
"""The share of the budget that only small reservations may use, so that large ones leave room."""


class _Eviction(NamedTuple):
    allowed_from: float
    evict: Callable[[], None]


class Budget:
    """So many bytes. Use it, and its reservations, from one thread."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.used = capacity, 0
        self.on_change: Callable[[int], None] = lambda used: None
        self.evictable: dict[Reservation, _Eviction] = {}

    @property
    def largest(self) -> int:
        """The most that one reservation can ever have."""
        return int(self.capacity * (1 - _RESERVED_FOR_SMALL))

    def make_room(self, claimant: "Reservation", size: int) -> None:
        """Evict others, the longest stalled first, until `claimant` can have `size` bytes.

        Raises `BusyError`, and evicts nobody, if that would not be enough.
        """
        is_small = size < self.capacity * _SMALL_SHARE
        room = self.capacity if is_small else self.largest
        excess = self.used - claimant.size + size - room
        if excess <= 0:
            return
        now = time.monotonic()
        victims = sorted(
            (r for r, e in self.evictable.items() if r is not claimant and e.allowed_from <= now),
            key=lambda reservation: self.evictable[reservation].allowed_from,
        )
        if sum(victim.size for victim in victims) < excess:
            raise (FullError if is_small else BusyError)("the service has no memory to spare")
        for victim in victims:
            excess -= victim.size
            self.evictable[victim].evict()
            victim.release()
            if excess <= 0:
                break


class Reservation:
    """One holder's share of a budget. It starts empty, and a `with` block releases it."""

    def __init__(self, budget: Budget) -> None:
        self.budget, self.size, self.peak = budget, 0, 0

    def resize(self, size: int) -> None:
        """Hold `size` bytes in all, or raise `BusyError`. Shrinking always succeeds."""
        if size > self.size:
            self.budget.make_room(self, size)
        self.budget.used += size - self.size
        self.size, self.peak = size, max(size, self.peak)
        self.budget.on_change(self.budget.used)

    def grow(self, size: int) -> None:
        self.resize(self.size + size)

    def allow_eviction(self, after_seconds: float, evict: Callable[[], None]) -> None:
        """Let others take this room after a time. `evict` must make the holder let go of it."""
        self.budget.evictable[self] = _Eviction(time.monotonic() + after_seconds, evict)

    def forbid_eviction(self) -> None:
        self.budget.evictable.pop(self, None)

    def hand_over(self) -> "Reservation":
        """Move all that is held to a new reservation, for work that outlives this one."""
        heir = Reservation(self.budget)
        heir.size, self.size = self.size, 0
        return heir

    def release(self) -> None:
        self.forbid_eviction()
        self.resize(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

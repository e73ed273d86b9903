"""Overload the service: send five times the requests that it can answer, and never back off."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from benchmarks.speed.client import Served

OVERLOAD, SECONDS, SETTLING = 5, 30, 10


@dataclass(frozen=True)
class Outcome:
    kept: float
    """The throughput under overload, as a share of the capacity."""
    refusal_ms: float
    health_ms: float
    megabytes: tuple[float, float]
    """The peak memory once the queue is full, and at the end."""


async def overload(served: Served, requests: Sequence[dict[str, Any]], capacity: float) -> Outcome:
    """`capacity` is in requests a second."""
    refusals: list[float] = []
    healths: list[float] = []
    answered: list[float] = []
    began = time.perf_counter()

    async def one(request: dict[str, Any] | None) -> None:
        [reply] = await served.ask([request])
        assert reply.status in (200, 429), reply
        if not request:
            healths.append(reply.seconds)
        elif reply.status == 429:
            refusals.append(reply.seconds)
        else:
            answered.append(time.perf_counter() - began)

    memory: list[float] = []
    async with asyncio.TaskGroup() as group:
        for number, request in enumerate(cycle(requests)):
            if (due := number / (OVERLOAD * capacity)) > SECONDS:
                break
            await asyncio.sleep(began + due - time.perf_counter())
            group.create_task(one(request))
            if due > len(memory) / 10:
                memory.append(served.megabytes)
                group.create_task(one(None))
    return Outcome(
        kept=len(answered) / max(answered) / capacity,
        refusal_ms=1000 * float(np.median(refusals)),
        health_ms=1000 * float(np.percentile(healths, 99)),
        megabytes=(max(memory[: 10 * SETTLING]), max(memory)),
    )

"""Batches jobs across requests, on threads of its own. It knows nothing of translation.

There is no timer: a free thread takes whatever is waiting, so a lone request starts at once and
batches grow with the load. Requests give jobs in turn, so a long one cannot starve a short one.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

NICENESS = 5
"""Of its threads. With only half of a core, the event loop cannot refuse a flood as it comes."""

Job = TypeVar("Job")
Result = TypeVar("Result")
_Job = TypeVar("_Job", contravariant=True)
_Result = TypeVar("_Result", covariant=True)


class Work(Protocol[_Job, _Result]):
    """What to do with some jobs. Those of requests whose work is equal may share a batch."""

    def cost(self, job: _Job) -> int: ...

    def run(self, jobs: Sequence[_Job]) -> Sequence[_Result]: ...


@dataclass(eq=False)
class _Request(Generic[Job, Result]):
    work: Work[Job, Result]
    jobs: Sequence[Job]
    waiting: list[tuple[int, int]]
    """The cost and the index of each job not yet taken, cheapest last."""
    results: dict[int, Result] = field(default_factory=dict)
    future: Future[list[Result]] = field(default_factory=Future)


_Batch = list[tuple[_Request[Any, Any], int]]


class Scheduler:
    def __init__(self, budget: int, threads: int = 1) -> None:
        """A batch has one job, and more while their costs together fit `budget`."""
        self._budget = budget
        self._queue: deque[_Request[Any, Any]] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [
            threading.Thread(target=self._serve, name="scheduler", daemon=True)
            for _ in range(threads)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def running(self) -> bool:
        return not self._closed and all(thread.is_alive() for thread in self._threads)

    def submit(self, work: Work[Job, Result], jobs: Sequence[Job]) -> Future[list[Result]]:
        """A result for each job, in order. Cancelling the future drops the jobs not yet begun."""
        waiting = sorted(((work.cost(job), index) for index, job in enumerate(jobs)), reverse=True)
        request = _Request(work, jobs, waiting)
        with self._changed:
            if self._closed:
                raise RuntimeError("the scheduler is closed")
            if jobs:
                self._queue.append(request)
                self._changed.notify_all()
            else:
                request.future.set_result([])
        return request.future

    def close(self) -> None:
        """Finish what was submitted, and stop."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _serve(self) -> None:
        if sys.platform == "linux":  # Elsewhere, niceness is the whole process's.
            with suppress(PermissionError):
                os.nice(NICENESS)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._closed)
                if not self._queue:
                    return
                batch = self._take()
            if batch:
                self._run(batch)

    def _take(self) -> _Batch:
        """One job each, round and round, from the first request and those with the same work."""
        queue = [request for request in self._queue if not request.future.done()]
        turns = deque(request for request in queue if request.work == queue[0].work)
        batch: _Batch = []
        spent = 0
        while turns:
            request = turns.popleft()
            cost, index = request.waiting[-1]
            if batch and spent + cost > self._budget:
                continue
            request.waiting.pop()
            batch.append((request, index))
            spent += cost
            if request.waiting:
                turns.append(request)
        served = {request for request, _ in batch}
        self._queue = deque(sorted((r for r in queue if r.waiting), key=served.__contains__))
        return batch

    def _run(self, batch: _Batch) -> None:
        # A future may be cancelled, or failed by another batch, at any moment: hence `suppress`.
        try:
            results = batch[0][0].work.run([request.jobs[index] for request, index in batch])
            answers = list(zip(batch, results, strict=True))
        except Exception as error:
            for request, _ in batch:
                with suppress(InvalidStateError):
                    request.future.set_exception(error)
            return
        for (request, index), result in answers:
            request.results[index] = result
            if len(request.results) == len(request.jobs):
                with suppress(InvalidStateError):
                    request.future.set_result(
                        [request.results[n] for n in range(len(request.jobs))]
                    )

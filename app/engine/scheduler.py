"""Run the jobs of many requests together, on threads of its own. It knows nothing of translation.

There is no timer: a free thread takes a *round* of whatever is waiting, so a lone request starts at
once and rounds grow with the load. Requests give jobs in turn, so a long one cannot starve a short
one. `model.decoding.batching` says how a round becomes the network's batches.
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
"""How much lower the priority of the scheduler's threads is than the event loop's.

With only half of a shared core, the event loop cannot refuse a flood as fast as it comes.
"""

JobT = TypeVar("JobT")
ResultT = TypeVar("ResultT")
JobT_contra = TypeVar("JobT_contra", contravariant=True)
ResultT_co = TypeVar("ResultT_co", covariant=True)


class Work(Protocol[JobT_contra, ResultT_co]):
    """How to weigh and run jobs. Requests whose work is equal may share a round."""

    def cost(self, job: JobT_contra) -> int: ...

    def run(self, jobs: Sequence[JobT_contra]) -> Sequence[ResultT_co]: ...


@dataclass(eq=False)
class _Request(Generic[JobT, ResultT]):
    work: Work[JobT, ResultT]
    jobs: Sequence[JobT]
    waiting: list[tuple[int, int]]
    """The cost and the index of each job not yet taken, cheapest last."""
    results: dict[int, ResultT] = field(default_factory=dict)
    future: Future[list[ResultT]] = field(default_factory=Future)


_Round = list[tuple[_Request[Any, Any], int]]


class Scheduler:
    def __init__(self, budget: int, threads: int = 1) -> None:
        """A round has at least one job, and more while the sum of their costs fits `budget`."""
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

    def submit(self, work: Work[JobT, ResultT], jobs: Sequence[JobT]) -> Future[list[ResultT]]:
        """Return the future results of `jobs`, in order. Cancelling drops those not yet begun."""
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
                taken = self._take_round()
            if taken:
                self._run_round(taken)
                del taken  # Or an idle thread would keep the last requests in memory.

    def _take_round(self) -> _Round:
        """Take the next round from the first request and those with the same work, a job at a time.

        The requests that were served go to the back of the queue.
        """
        queue = [request for request in self._queue if not request.future.done()]
        turns = deque(request for request in queue if request.work == queue[0].work)
        taken: _Round = []
        spent = 0
        while turns:
            request = turns.popleft()
            cost, index = request.waiting[-1]
            if taken and spent + cost > self._budget:
                continue
            request.waiting.pop()
            taken.append((request, index))
            spent += cost
            if request.waiting:
                turns.append(request)
        served = {request for request, _ in taken}
        self._queue = deque(sorted((r for r in queue if r.waiting), key=served.__contains__))
        return taken

    def _run_round(self, taken: _Round) -> None:
        """Run a round, and answer each request that is now complete. An error fails them all."""
        # A future may be cancelled, or failed by another round, at any moment: hence `suppress`.
        try:
            results = taken[0][0].work.run([request.jobs[index] for request, index in taken])
            answers = list(zip(taken, results, strict=True))
        except Exception as error:
            for request, _ in taken:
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

"""Run the jobs of many requests together, on threads of its own. It knows nothing of translation.

There is no timer. A thread advances its batch a step at a time, and before each step it lets in as
many waiting jobs as there is room for. So a lone request starts at once, and the batch grows with
the load. Requests give jobs in turn, so a long one cannot starve a short one.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

NICENESS = 5
"""How much lower the priority of the scheduler's threads is than the event loop's.

With only half of a shared core, the event loop cannot refuse a flood as fast as it comes.
"""

_BURST_SHARE, _MAX_HELD_STEPS = 0.3, 12
"""Complete requests are answered together: once they are this share of the jobs under way, or after
so many steps.

A step pushes the interpreter out of the processor's caches, so a request that is written alone
between two steps takes half as long again as one of a burst.
"""

JobT = TypeVar("JobT")
ResultT = TypeVar("ResultT")
JobT_contra = TypeVar("JobT_contra", contravariant=True)
ResultT_co = TypeVar("ResultT_co", covariant=True)


class Batch(Protocol[JobT_contra, ResultT_co]):
    """Jobs that run together. Each has a key, under which its result comes back."""

    def has_room(self, job: JobT_contra) -> bool:
        """Return whether the job can join now. An empty batch has room for any."""

    def add(self, key: Hashable, job: JobT_contra) -> None:
        """Take a job in. This must be quick, since it holds up `submit`."""

    def step(self) -> Iterable[tuple[Any, ResultT_co]]:
        """Do a little of every job, and return the keys and results of those that are done."""


class Work(Protocol[JobT_contra, ResultT_co]):
    """How to weigh and run jobs. Requests whose work is equal share a batch."""

    def cost(self, job: JobT_contra) -> int: ...

    def start(self) -> Batch[JobT_contra, ResultT_co]: ...


@dataclass(eq=False)
class _Request(Generic[JobT, ResultT]):
    work: Work[JobT, ResultT]
    jobs: Sequence[JobT]
    waiting: list[tuple[int, int]]
    """The cost and the index of each job not yet taken. The cheapest is last, and goes first."""
    results: dict[int, ResultT] = field(default_factory=dict)
    future: Future[list[ResultT]] = field(default_factory=Future)

    # The future may be cancelled, or failed by another thread, at any moment: hence `suppress`.
    def answer(self) -> None:
        with suppress(InvalidStateError):
            self.future.set_result([self.results[n] for n in range(len(self.jobs))])

    def fail(self, error: Exception) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)


class _Ticket(NamedTuple):
    """The key of a job in its batch."""

    request: _Request[Any, Any]
    position: int
    cost: int


class _Running:
    """The jobs that one thread has under way, in a batch for each kind of work."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._batches: dict[Work[Any, Any], tuple[Batch[Any, Any], set[_Ticket]]] = {}
        self._complete: list[_Request[Any, Any]] = []
        self._steps_held = 0

    def __bool__(self) -> bool:
        return bool(self._batches)

    def take_job(self, request: _Request[Any, Any]) -> bool:
        """Take the request's next job if there is room for it, and return whether there was."""
        cost, position = request.waiting[-1]
        if self and cost > self._room:
            return False
        if request.work not in self._batches:
            self._batches[request.work] = request.work.start(), set()
        batch, tickets = self._batches[request.work]
        if not batch.has_room(request.jobs[position]):
            return False
        request.waiting.pop()
        tickets.add(ticket := _Ticket(request, position, cost))
        batch.add(ticket, request.jobs[position])
        self._room -= cost
        return True

    def step(self) -> None:
        """Step each batch, and answer the requests that are complete. An error fails its batch."""
        for work, (batch, tickets) in [*self._batches.items()]:
            try:
                for ticket, result in batch.step():
                    tickets.remove(ticket)
                    self._room += ticket.cost
                    ticket.request.results[ticket.position] = result
                    if len(ticket.request.results) == len(ticket.request.jobs):
                        self._complete.append(ticket.request)
            except Exception as error:
                while tickets:
                    ticket = tickets.pop()
                    self._room += ticket.cost
                    ticket.request.fail(error)
            if not tickets:
                del self._batches[work]
        if self._complete:
            self._answer_if_due()

    def _answer_if_due(self) -> None:
        self._steps_held += 1
        under_way = sum(len(tickets) for _, tickets in self._batches.values())
        if len(self._complete) >= _BURST_SHARE * under_way or self._steps_held > _MAX_HELD_STEPS:
            for request in self._complete:
                request.answer()
            self._complete, self._steps_held = [], 0


class Scheduler:
    def __init__(self, budget: int, threads: int = 1) -> None:
        """A thread runs at least one job, and more while the sum of their costs fits `budget`."""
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
        running = _Running(self._budget)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: running or self._queue or self._closed)
                if not (running or self._queue):
                    return
                self._let_in(running)
            running.step()

    def _let_in(self, running: _Running) -> None:
        """Take a job from each request in turn, until one finds no room.

        That one stays first, and no smaller job overtakes it, or else it might wait for ever.
        """
        while self._queue:
            request = self._queue[0]
            if not (request.future.done() or running.take_job(request)):
                return
            self._queue.popleft()
            if request.waiting and not request.future.done():
                self._queue.append(request)

import os
import sys
import threading
from dataclasses import dataclass, field

import pytest

from app.engine.scheduler import NICENESS, Scheduler


@dataclass(eq=False)
class Shout:
    """Jobs are strings that cost their length."""

    batches: list = field(default_factory=list)

    def cost(self, job):
        return len(job)

    def run(self, jobs):
        self.batches.append(list(jobs))
        if "!" in jobs:
            raise ValueError("too loud")
        return [job.upper() for job in jobs]


class Gate(Shout):
    """Keeps the scheduler's one thread busy while a test fills the queue."""

    def __init__(self):
        self.entered, self.open = threading.Event(), threading.Event()

    def run(self, jobs):
        self.entered.set()
        self.open.wait(60)
        return jobs


@pytest.fixture
def held():
    scheduler, gate = Scheduler(budget=4), Gate()
    scheduler.submit(gate, ["x"])
    assert gate.entered.wait(60)

    def drain():
        gate.open.set()
        scheduler.close()

    yield scheduler, drain
    drain()


def test_waiting_requests_with_the_same_work_share_a_batch(held):
    (scheduler, drain), work, other = held, Shout(), Shout()
    futures = [
        scheduler.submit(*request)
        for request in [(work, "ab"), (other, "c"), (work, "d"), (work, "")]
    ]
    drain()
    assert [future.result() for future in futures] == [["A", "B"], ["C"], ["D"], []]
    assert (work.batches, other.batches) == ([["a", "d", "b"]], [["c"]])


def test_a_long_request_does_not_starve_a_short_one(held):
    (scheduler, drain), work = held, Shout()
    other = Shout(work.batches)
    for request in [(work, "a" * 40), (work, "b"), (other, "c")]:
        scheduler.submit(*request)
    drain()
    assert work.batches[:2] == [["a", "b", "a", "a"], ["c"]]


def test_the_budget_bounds_a_batch_and_an_outsize_job_runs_alone(held):
    (scheduler, drain), work = held, Shout()
    future = scheduler.submit(work, ["outsize", "aa", "b", "cc"])
    drain()
    assert work.batches == [["b", "aa"], ["cc"], ["outsize"]]
    assert future.result() == ["OUTSIZE", "AA", "B", "CC"]


def test_a_cancelled_request_is_not_run(held):
    (scheduler, drain), work = held, Shout()
    scheduler.submit(work, "a").cancel()
    scheduler.submit(work, "b")
    drain()
    assert work.batches == [["b"]]


def test_a_failed_batch_answers_its_callers_and_the_next_one_runs(held):
    (scheduler, drain), work = held, Shout()
    futures = [
        scheduler.submit(*request) for request in [(work, "!aaaaaaa"), (work, "b"), (Shout(), "c")]
    ]
    drain()
    assert [str(future.exception()) for future in futures[:2]] == ["too loud"] * 2
    assert (futures[2].result(), len(work.batches)) == (["C"], 1)


def test_many_threads_keep_every_result_in_its_place():
    scheduler, work = Scheduler(budget=12, threads=4), Shout()
    requests = [[f"r{request}j{job}" for job in range(request % 17)] for request in range(300)]
    futures = [scheduler.submit(work, jobs) for jobs in requests]
    assert [future.result(60) for future in futures] == [
        [job.upper() for job in jobs] for jobs in requests
    ]
    assert scheduler.running
    scheduler.close()
    assert not scheduler.running


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a niceness for each thread")
def test_its_threads_give_way_to_the_callers():
    class Niceness(Shout):
        def run(self, jobs):
            return [os.nice(0)]

    before, scheduler = os.nice(0), Scheduler(budget=4)
    assert scheduler.submit(Niceness(), ["x"]).result(60) == [min(before + NICENESS, 19)]
    scheduler.close()
    assert os.nice(0) == before

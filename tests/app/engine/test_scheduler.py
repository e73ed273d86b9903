import os
import sys
import threading
from dataclasses import dataclass, field

import pytest

from app.engine.scheduler import NICENESS, Scheduler


@dataclass(eq=False)
class Shout:
    """Jobs are strings, which cost their length and take a step for each letter."""

    steps: list = field(default_factory=list)
    """The jobs that each step worked on."""
    most_jobs: int = 100

    def cost(self, job):
        return len(job)

    def start(self):
        return Shouting(self)

    def answer(self, job):
        if job == "!":
            raise ValueError("too loud")
        return job.upper()


class Shouting:
    def __init__(self, work):
        self.work, self.jobs, self.steps_left = work, {}, {}

    def has_room(self, job):
        return len(self.jobs) < self.work.most_jobs

    def add(self, key, job):
        self.jobs[key], self.steps_left[key] = job, len(job)

    def step(self):
        self.work.steps.append(" ".join(self.jobs.values()))
        self.steps_left = {key: self.steps_left[key] - 1 for key in self.jobs}
        done = [key for key, left in self.steps_left.items() if not left]
        return [(key, self.work.answer(self.jobs.pop(key))) for key in done]


class Gate(Shout):
    """Keeps the scheduler's one thread busy while a test fills the queue."""

    def __init__(self):
        super().__init__()
        self.entered, self.open = threading.Event(), threading.Event()

    def answer(self, job):
        self.entered.set()
        self.open.wait(60)
        return job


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
    assert (work.steps, other.steps) == (["a d b"], ["c"])


def test_a_long_request_does_not_starve_a_short_one(held):
    (scheduler, drain), work = held, Shout()
    other = Shout(work.steps)
    for request in [(work, "a" * 40), (work, "b"), (other, "c")]:
        scheduler.submit(*request)
    drain()
    assert work.steps[:3] == ["a b a", "c", "a a a a"]


def test_the_budget_bounds_a_batch_and_an_outsize_job_runs_alone(held):
    (scheduler, drain), work = held, Shout()
    future = scheduler.submit(work, ["outsize", "aa", "b", "cc"])
    drain()
    assert work.steps == ["b aa", "aa cc", "cc"] + ["outsize"] * 7
    assert future.result() == ["OUTSIZE", "AA", "B", "CC"]


def test_a_job_joins_as_soon_as_another_leaves(held):
    (scheduler, drain), work = held, Shout()
    scheduler.submit(work, ["aaa"])
    scheduler.submit(work, "bcd")
    drain()
    assert work.steps == ["aaa b", "aaa c", "aaa d"]


def test_small_jobs_do_not_overtake_one_that_waits_for_room(held):
    (scheduler, drain), work = held, Shout()
    for jobs in (["aa"], ["bbb"], "cc"):
        scheduler.submit(work, jobs)
    drain()
    assert work.steps == ["aa", "aa", "bbb c", "bbb c", "bbb"]


def test_a_batch_can_refuse_a_job_that_the_budget_has_room_for(held):
    (scheduler, drain), work = held, Shout(most_jobs=2)
    scheduler.submit(work, "abc")
    drain()
    assert work.steps == ["a b", "c"]


def test_a_complete_request_waits_a_few_steps_at_most_for_others_to_be_answered_with():
    scheduler, gate, work = Scheduler(budget=1000), Gate(), Shout()
    scheduler.submit(gate, ["x"])
    assert gate.entered.wait(60)
    answered_at = {}
    for job in ["a", "bb", "ccc", "d" * 9, *["e" * 50] * 6]:
        future = scheduler.submit(work, [job])
        future.add_done_callback(lambda _, job=job: answered_at.update({job[0]: len(work.steps)}))
    gate.open.set()
    scheduler.close()
    assert answered_at == {"a": 3, "b": 3, "c": 3, "d": 21, "e": 50}


def test_a_cancelled_request_is_not_run(held):
    (scheduler, drain), work = held, Shout()
    scheduler.submit(work, "a").cancel()
    scheduler.submit(work, "b")
    drain()
    assert work.steps == ["b"]


def test_a_failed_batch_answers_its_callers_and_the_next_one_runs(held):
    (scheduler, drain), work = held, Shout()
    futures = [
        scheduler.submit(*request) for request in [(work, "!aaaaaaa"), (work, "b"), (Shout(), "c")]
    ]
    drain()
    assert [str(future.exception()) for future in futures[:2]] == ["too loud"] * 2
    assert (futures[2].result(), work.steps) == (["C"], ["! b a"])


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
        def answer(self, job):
            return os.nice(0)

    before, scheduler = os.nice(0), Scheduler(budget=4)
    assert scheduler.submit(Niceness(), ["x"]).result(60) == [min(before + NICENESS, 19)]
    scheduler.close()
    assert os.nice(0) == before

"""Run jobs on one model, in one continuous batch, and hand out each result as it is found."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from model.decoding.batch import Batch
from model.decoding.beam import Pruning
from model.decoding.costs import BATCH_COST, can_be_padded, memory_cost
from model.decoding.decoding import Decoding
from model.decoding.jobs import Hypothesis, Job
from model.decoding.options import SearchOptions
from model.decoding.passes import JobDecoder, Passes
from model.decoding.runtimes.base import Runtime
from model.text.vocabulary import Vocabulary

KeyT = TypeVar("KeyT")


class Search(Generic[KeyT]):
    """The jobs that one thread is running. Each has a key of the caller's, and its own options."""

    def __init__(self, runtime: Runtime, vocabulary: Vocabulary, pruning: Pruning) -> None:
        self._runtime, self._vocabulary, self._pruning = runtime, vocabulary, pruning
        self._batch = Batch(runtime, vocabulary.unwritable)
        self._lengths: dict[KeyT, int] = {}
        """The length of each unfinished job's source."""
        self._joining: list[tuple[KeyT, Job, SearchOptions]] = []
        self._running: dict[Decoding, tuple[KeyT, Passes]] = {}

    def __len__(self) -> int:
        return len(self._lengths)

    def has_room(self, job: Job) -> bool:
        """Return whether the job could join now, without making too much of the batch padding."""
        return can_be_padded(len(self) + 1, max([len(job.source), *self._lengths.values()]))

    def add(self, key: KeyT, job: Job, options: SearchOptions) -> None:
        """Make a job join at the next step. This does none of its work, so it is quick."""
        self._lengths[key] = len(job.source)
        self._joining.append((key, job, options))

    def step(self) -> list[tuple[KeyT, list[Hypothesis]]]:
        """Take one step of the decoder, and return the hypotheses of each job that it finished."""
        for key, job, options in self._joining:
            passes = JobDecoder(
                self._runtime, self._vocabulary, job, options, self._pruning
            ).passes()
            self._start(next(passes), key, passes)
        self._joining.clear()

        finished = []
        for decoding in self._batch.step():
            key, passes = self._running.pop(decoding)
            try:
                self._start(passes.send(decoding.hypotheses()), key, passes)
            except StopIteration as last:
                finished.append((key, last.value))
                del self._lengths[key]
        return finished

    def _start(self, decoding: Decoding, key: KeyT, passes: Passes) -> None:
        self._running[decoding] = key, passes
        self._batch.add(decoding)


def search_all(
    start: Callable[[], Search[int]], jobs: Sequence[Job], options: SearchOptions, threads: int
) -> list[list[Hypothesis]]:
    """Return each job's hypotheses. Each thread runs a search of its own, which `start` makes."""
    costs = [memory_cost(job, options) for job in jobs]
    # With the shortest first, a sentence that stays for a second search pads no other.
    order = sorted(range(len(jobs)), key=costs.__getitem__)
    found: dict[int, list[Hypothesis]] = {}

    def run(indices: Sequence[int]) -> None:
        search, waiting, room = start(), deque(indices), BATCH_COST
        while waiting or search:
            while waiting and (
                not search or (costs[waiting[0]] <= room and search.has_room(jobs[waiting[0]]))
            ):
                index = waiting.popleft()
                search.add(index, jobs[index], options)
                room -= costs[index]
            for index, hypotheses in search.step():
                found[index] = hypotheses
                room += costs[index]

    if threads == 1:
        run(order)
    else:
        with ThreadPoolExecutor(threads) as pool:
            [*pool.map(run, [order[thread::threads] for thread in range(threads)])]
    return [found[index] for index in range(len(jobs))]

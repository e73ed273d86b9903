"""What the scheduler does with a request's jobs: search, and record how long that took."""

import time
from collections.abc import Hashable
from dataclasses import dataclass

from app import metrics
from app.engine.admission import Admission
from model.decoding.costs import memory_cost, relative_cost
from model.decoding.jobs import Hypothesis, Job
from model.decoding.options import SearchOptions
from model.loaded import LoadedModel

SearchJob = tuple[Job, SearchOptions]


@dataclass(frozen=True)
class SearchWork:
    """All jobs for one model share a batch, whatever their options."""

    model: LoadedModel
    admission: Admission

    def cost(self, job: SearchJob) -> int:
        return memory_cost(*job)

    def start(self) -> "_MeasuredSearch":
        return _MeasuredSearch(self.model, self.admission)


class _MeasuredSearch:
    def __init__(self, model: LoadedModel, admission: Admission) -> None:
        self._search, self._admission = model.start_search(), admission
        self._pieces_read = metrics.PIECES.labels(model.manifest.name, "source")
        self._pieces_written = metrics.PIECES.labels(model.manifest.name, "target")
        self._jobs: dict[Hashable, SearchJob] = {}
        self._seconds = 0.0
        """The time of the steps since a job last finished."""

    def has_room(self, job: SearchJob) -> bool:
        return self._search.has_room(job[0])

    def add(self, key: Hashable, job: SearchJob) -> None:
        self._jobs[key] = job
        self._search.add(key, *job)

    def step(self) -> list[tuple[Hashable, list[Hypothesis]]]:
        began = time.perf_counter()
        finished = self._search.step()
        self._seconds += time.perf_counter() - began
        for key, ranked in finished:
            metrics.BATCH_SIZE.observe(len(self._jobs))
            job, options = self._jobs.pop(key)
            self._pieces_read.inc(len(job.source))
            self._pieces_written.inc(len(ranked[0].pieces) if ranked else 0)
            self._admission.observe(len(job.source) * relative_cost(options), self._seconds)
            self._seconds = 0.0
        return finished

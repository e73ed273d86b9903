"""Admit each request, take it through the pipeline, and run its jobs on a shared scheduler."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app import metrics
from app.engine.admission import Admission
from app.engine.limits import MAX_SENTENCES, count_characters, estimate_work
from app.engine.scheduler import Scheduler
from app.offload import offload
from app.settings import Settings
from model.bundle import open_all
from model.decoding.batching import BATCH_COST, memory_cost, relative_cost
from model.decoding.jobs import Hypothesis, Job
from model.decoding.options import SearchOptions
from model.errors import RequestError
from model.loaded import LoadedModel
from model.memory import Approved
from model.options import Options
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.detection import Guess
from model.routing.models import ModelSet
from model.routing.route import Route
from model.routing.router import LanguageRequest, Router
from model.text.glossary import MAX_TERMS
from model.text.spans import Span

_INITIAL_PACE = 6e-5
"""A first guess at the seconds that a unit of work takes. Measurements soon replace it."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _SearchWork:
    """What the scheduler does with jobs: search, and record how long that took.

    Requests share a round only if they have the same model and the same search options, which are
    the beam size, the number of alternatives, and whether they need attention, links or markup.
    """

    model: LoadedModel
    options: SearchOptions
    admission: Admission

    def cost(self, job: Job) -> int:
        return memory_cost(job, self.options)

    def run(self, jobs: Sequence[Job]) -> list[list[Hypothesis]]:
        began = time.perf_counter()
        found = self.model.search(jobs, self.options)
        read = sum(len(job.source) for job in jobs)
        self.admission.observe(read * relative_cost(self.options), time.perf_counter() - began)
        written = sum(len(ranked[0].pieces) for ranked in found if ranked)
        metrics.BATCH_SIZE.observe(len(jobs))
        metrics.PIECES.labels(self.model.manifest.name, "source").inc(read)
        metrics.PIECES.labels(self.model.manifest.name, "target").inc(written)
        return found


class Service:
    """One worker's models, scheduler and queue. Every protocol's routes call it."""

    def __init__(self, settings: Settings) -> None:
        """Load and try every model, so that a service that listens can translate."""
        self.settings = settings
        self.models = ModelSet(open_all(settings.models))
        for bundle in self.models.bundles:
            log.info("loading %s (%s) from %s", bundle.manifest.name, bundle.version, bundle.folder)
        approved = Approved.read(settings.memory, settings.glossary, self.models.bundles)
        self._router = Router(self.models, settings.runtime, approved)
        self._detector = self._router.detector  # Built now, so that no request waits for it.
        for bundle in self.models.bundles:
            _warm_up(self._router.loaded(bundle))
        self.scheduler = Scheduler(BATCH_COST, settings.threads)
        self._admission = Admission(settings.queue_seconds * settings.threads, _INITIAL_PACE)
        self.draining = False
        """Set when the worker has been told to stop. It still answers, but is no longer ready."""

    def why_not_ready(self) -> str | None:
        """Return why no more requests should be sent here, or None if they may."""
        if self.draining:
            return "the service is stopping"
        return None if self.scheduler.running else "the scheduler has stopped"

    async def translate(
        self, texts: Sequence[str], languages: LanguageRequest, options: Options
    ) -> list[Result]:
        characters = count_characters({"text": texts}, self.settings, attention=options.attention)

        def read() -> Plan:
            return Plan.for_texts(texts, self._router.for_texts(languages), options, MAX_SENTENCES)

        work = estimate_work(characters, len(texts), relative_cost(options.search))
        with self._admission.admit(work):
            return await self._run(read, options.search, size=characters + len(texts))

    async def align(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        languages: LanguageRequest,
        options: Options,
        pretokenized: bool = False,
        spans: Sequence[Span] | None = None,
    ) -> list[Result]:
        fields = {"source_text": sources, "target_text": targets}
        characters = count_characters(fields, self.settings, attention=options.attention)
        if len(sources) != len(targets):
            raise RequestError(
                "target_text",
                f"needs as many texts as source_text, which has {len(sources)}, not {len(targets)}",
            )

        def read() -> Plan:
            pairs = list(zip(sources, targets, strict=True))
            route = self._router.for_pairs(languages)
            return Plan.for_pairs(pairs, route, options, pretokenized, spans)

        # Work is counted in source pieces, and about half of these characters are the targets'.
        work = estimate_work(characters, len(sources), relative_cost(options.search)) // 2
        with self._admission.admit(work):
            return await self._run(read, options.search, size=characters + len(sources))

    async def detect(self, texts: Sequence[str]) -> list[Guess]:
        """Rank the loaded languages for the texts taken as one, the likeliest first."""
        characters = count_characters({"text": texts}, self.settings)
        with self._admission.admit(estimate_work(characters, texts=0, cost_per_piece=1)):
            return await offload(characters, lambda: self._detector.rank(" ".join(texts)))

    async def index_glossary(self, terms: int, build_options: Callable[[], Options]) -> Options:
        """Build options that have a glossary. Indexing its terms is work, and is admitted too."""
        with self._admission.admit(min(terms, MAX_TERMS)):
            return await asyncio.to_thread(build_options)

    async def _run(
        self, read: Callable[[], Plan], options: SearchOptions, size: int
    ) -> list[Result]:
        """Do what `Plan.run` does, with the jobs run on the scheduler's threads."""
        plan = await offload(size, read)
        found = {}
        for model, jobs in plan.jobs().items():
            work = _SearchWork(model, options, self._admission)
            found[model] = await asyncio.wrap_future(self.scheduler.submit(work, jobs))
        return await offload(size, lambda: plan.finish(found))


def _warm_up(model: LoadedModel) -> None:
    Plan.for_texts(["Hello."], lambda _: Route.through(model), Options()).run()

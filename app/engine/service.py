"""Admit each request, take it through the pipeline, and run its jobs on a shared scheduler."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from app.budget import Budget, Reservation
from app.engine import footprint
from app.engine.admission import Admission, Fullness
from app.engine.limits import MAX_SENTENCES, count_characters, estimate_indexing, estimate_work
from app.engine.scheduler import Scheduler
from app.engine.search_work import SearchWork
from app.offload import offload
from app.settings import Settings
from model.bundle import open_all
from model.decoding.costs import BATCH_COST, relative_cost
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
from model.text.glossary import Glossary
from model.text.spans import Span

_INITIAL_PACE = 6e-5
"""A first guess at the seconds that a unit of work takes. Measurements soon replace it."""
_MAX_UNDERESTIMATE = 2
"""A request that turns out to be this many times the work that was estimated is admitted anew."""

log = logging.getLogger(__name__)


class _Request(NamedTuple):
    field: str
    """The field to blame if the request is too large."""
    texts: Sequence[str]
    read: Callable[[], Plan]
    estimate_memory: Callable[[Plan, Sequence[str], Options], int]
    options: Options


class Service:
    """One worker's models, scheduler and queue. Every protocol's routes call it."""

    def __init__(self, settings: Settings) -> None:
        """Load and try every model, so that a service that listens can translate."""
        self.settings = settings
        self.models = ModelSet(open_all(settings.models))
        for bundle in self.models.bundles:
            log.info("loading %s (%s) from %s", bundle.manifest.name, bundle.version, bundle.folder)
        self.version = _version(self.models, [*settings.memory, *settings.glossary])
        """Differs between two workers if they might translate differently."""
        approved = Approved.read(settings.memory, settings.glossary, self.models.bundles)
        self.router = Router(self.models, settings.runtime, approved)
        for bundle in self.models.bundles:
            _warm_up(self.router.loaded(bundle))
        self.scheduler = Scheduler(BATCH_COST, settings.threads)
        self._admission = Admission(settings.queue_seconds * settings.threads, _INITIAL_PACE)
        self.fullness = Fullness()
        self.budget = Budget(footprint.capacity(settings))
        """The memory of all requests together."""
        self.draining = False
        """Set when the worker has been told to stop. It still answers, but is no longer ready."""

    def why_not_ready(self) -> str | None:
        """Return why no more requests should be sent here, or None if they may."""
        if self.draining:
            return "the service is stopping"
        return None if self.scheduler.running else "the scheduler has stopped"

    async def translate(
        self,
        texts: Sequence[str],
        languages: LanguageRequest,
        options: Options,
        memory: Reservation,
    ) -> list[Result]:
        """Translate texts. `memory` grows to what they need, and is the caller's to release."""
        characters = count_characters({"text": texts}, self.settings, attention=options.attention)

        def read() -> Plan:
            return Plan.for_texts(texts, self.router.for_texts(languages), options, MAX_SENTENCES)

        work = estimate_work(characters, len(texts), relative_cost(options.search))
        request = _Request("text", texts, read, footprint.of_translating, options)
        return await self._serve(request, work, memory)

    async def align(
        self,
        sides: tuple[Sequence[str], Sequence[str]],
        languages: LanguageRequest,
        options: Options,
        memory: Reservation,
        pretokenized: bool = False,
        spans: Sequence[Span] | None = None,
    ) -> list[Result]:
        """Score and align sources that come with their translations."""
        sources, targets = sides
        fields = {"source_text": sources, "target_text": targets}
        characters = count_characters(fields, self.settings, attention=options.attention)
        if len(sources) != len(targets):
            raise RequestError(
                "target_text",
                f"needs as many texts as source_text, which has {len(sources)}, not {len(targets)}",
            )

        def read() -> Plan:
            pairs = list(zip(sources, targets, strict=True))
            route = self.router.for_pairs(languages)
            return Plan.for_pairs(pairs, route, options, pretokenized, spans, MAX_SENTENCES)

        # Work is counted in source pieces, and about half of these characters are the targets'.
        work = estimate_work(characters, len(sources), relative_cost(options.search)) // 2
        request = _Request(
            "source_text", [*sources, *targets], read, footprint.of_aligning, options
        )
        return await self._serve(request, work, memory)

    async def detect(self, texts: Sequence[str], memory: Reservation) -> list[Guess]:
        """Rank the loaded languages for the texts taken as one, the likeliest first."""
        characters = count_characters({"text": texts}, self.settings)
        with self._admission.admit(estimate_work(characters, texts=0, cost_per_piece=1)):
            memory.grow(footprint.of_detection(texts))
            return await offload(characters, lambda: self.router.detector.rank(" ".join(texts)))

    async def index_glossary(
        self, terms: Mapping[str, str] | None, memory: Reservation
    ) -> Glossary | None:
        """Index a request's glossary, if it has one. That is work too, and is admitted."""
        if not terms:
            return None
        characters = sum(map(len, [*terms, *terms.values()]))
        with self._admission.admit(estimate_indexing(characters, len(terms))):
            memory.grow(footprint.of_glossary(characters, len(terms)))
            return await offload(characters, lambda: Glossary(terms))

    async def search_and_finish(self, plan: Plan, options: Options, size: int) -> list[Result]:
        """Do what `Plan.run` does, with the jobs run on the scheduler's threads."""
        found, search = {}, options.search
        for model, jobs in plan.jobs().items():
            work, searches = SearchWork(model, self._admission), [(job, search) for job in jobs]
            found[model] = await asyncio.wrap_future(self.scheduler.submit(work, searches))
        return await offload(size, lambda: plan.finish(found))

    async def _serve(self, request: _Request, work: int, memory: Reservation) -> list[Result]:
        """Admit a request by an estimate of its `work`, read it, and run it.

        Its memory is reserved in two steps, since only reading shows its tokens and pieces.
        """
        field, texts, read, estimate_memory, options = request
        size, held = sum(map(len, texts)) + len(texts), memory.size
        with self.fullness.watch(), ExitStack() as place:
            place.enter_context(self._admission.admit(work))
            needed = await offload(size, lambda: footprint.of_reading(texts))
            footprint.reserve(memory, held + needed, field)
            size = max(size, footprint.as_characters(needed))
            plan = await offload(size, read)
            needed = await offload(size, lambda: estimate_memory(plan, texts, options))
            footprint.reserve(memory, held + needed, field)
            pieces = sum(len(job.source) for jobs in plan.jobs().values() for job in jobs)
            if (actual := pieces * relative_cost(options.search)) > _MAX_UNDERESTIMATE * work:
                place.close()
                place.enter_context(self._admission.admit(actual))
            size = max(size, footprint.as_characters(needed))
            return await self.search_and_finish(plan, options, size)


def _version(models: ModelSet, files: Sequence[Path]) -> str:
    """Return a hash of the models, and of the size and time of each of the other files."""
    found = (each for file in files for each in (file, *sorted(file.rglob("*"))) if each.is_file())
    stamps = [(each.stat().st_size, each.stat().st_mtime_ns) for each in found]
    names = [(bundle.manifest.name, bundle.version) for bundle in models.bundles]
    return hashlib.sha256(repr((names, stamps)).encode()).hexdigest()


def _warm_up(model: LoadedModel) -> None:
    Plan.for_texts(["Hello."], lambda _: Route.through(model), Options()).run()

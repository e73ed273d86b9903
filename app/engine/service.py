"""The loaded models behind one scheduler, and the limits on what they are asked."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from app import metrics
from app.engine.admission import Admission
from app.engine.scheduler import Scheduler
from app.http.keys import Keys
from app.offload import aside
from app.settings import Settings
from model.bundle import open_all
from model.decoding.jobs import Hypothesis, Job
from model.errors import RequestError, SizeError
from model.options import Options, SearchOptions
from model.routing.detection import Guess
from model.routing.models import ModelSet
from model.routing.router import LanguageRequest, Plan, Result, Router
from model.translator import BATCH_COST, Translator

MAX_SENTENCES = 5_000
MAX_ATTENTION_CHARACTERS = 10_000
_CHARACTERS_PER_PIECE = 3.5
_REQUEST_WORK = 20
"""Work is in source pieces times the beam. With this, a crowd of tiny texts is bounded too."""
_FIRST_PACE = 6e-5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Search:
    """The scheduler's work. Requests share a batch if they have the same model and beam."""

    translator: Translator
    search: SearchOptions
    admission: Admission

    def cost(self, job: Job) -> int:
        return self.search.cost(job)

    def run(self, jobs: Sequence[Job]) -> list[list[Hypothesis]]:
        began, name = time.perf_counter(), self.translator.manifest.name
        found = self.translator.search(jobs, self.search)
        read = sum(len(job.source) for job in jobs)
        self.admission.observe(read * self.search.breadth, time.perf_counter() - began)
        metrics.BATCH_SIZE.observe(len(jobs))
        metrics.PIECES.labels(name, "source").inc(read)
        metrics.PIECES.labels(name, "target").inc(sum(len(f[0].pieces) for f in found if f))
        return found


class Service:
    def __init__(self, settings: Settings) -> None:
        """Load and try every model, so that a service that listens can translate."""
        self.settings = settings
        self.keys = Keys(settings.api_key)
        self.catalog = ModelSet(open_all(settings.models))
        for bundle in self.catalog.bundles:
            log.info("loading %s (%s) from %s", bundle.manifest.name, bundle.version, bundle.folder)
        self._switchboard = Router(self.catalog, settings.runtime)
        self._detector = self._switchboard.detector
        for translator in self._switchboard.translators.values():
            translator.translate(["Hello."], Options())
        self.scheduler = Scheduler(BATCH_COST, settings.threads)
        self.admission = Admission(settings.queue_seconds * settings.threads, _FIRST_PACE)
        self.draining = False

    async def translate(
        self, texts: Sequence[str], wanted: LanguageRequest, options: Options
    ) -> list[Result]:
        size = self._measure({"text": texts}, options)
        with self.admission.admit(_work(size, len(texts), options.search.breadth)):
            read = partial(self._switchboard.read, texts, wanted, options, MAX_SENTENCES)
            return await self._run(size + len(texts), read, options)

    async def align(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        wanted: LanguageRequest,
        options: Options,
        pretokenized: bool = False,
    ) -> list[Result]:
        size = self._measure({"source_text": sources, "target_text": targets}, options)
        if len(sources) != len(targets):
            raise RequestError(
                "target_text",
                f"needs as many texts as source_text, which has {len(sources)}, not {len(targets)}",
            )
        with self.admission.admit(_work(size, len(sources), options.search.breadth) // 2):
            pairs = list(zip(sources, targets, strict=True))
            read = partial(self._switchboard.read_pairs, pairs, wanted, options, pretokenized)
            return await self._run(size + len(pairs), read, options)

    async def detect(self, texts: Sequence[str]) -> list[Guess]:
        """Every loaded language, the likeliest first, for the texts as one."""
        size = self._measure({"text": texts}, Options())
        with self.admission.admit(_work(size, 0, breadth=1)):
            return await aside(size, lambda: self._detector.rank(" ".join(texts)))

    async def _run(self, size: int, read: Callable[[], Plan], options: Options) -> list[Result]:
        """Read, search on the scheduler's threads, and write."""

        def prepare() -> tuple[Plan, dict[Translator, list[Job]]]:
            plan = read()
            return plan, {t: t.jobs(documents) for t, documents in plan.documents.items()}

        def write() -> list[Result]:
            return plan.results({t: t.write(plan.documents[t], found[t], options) for t in found})

        plan, jobs = await aside(size, prepare)
        found = {}
        for translator, its_jobs in jobs.items():
            work = _Search(translator, options.search, self.admission)
            found[translator] = await asyncio.wrap_future(self.scheduler.submit(work, its_jobs))
        return await aside(size, write)

    def _measure(self, fields: Mapping[str, Sequence[str]], options: Options) -> int:
        """The characters of all the fields. One that takes the request over a limit is refused."""
        characters = 0
        for field, texts in fields.items():
            characters += sum(map(len, texts))
            if len(texts) > self.settings.max_texts:
                raise SizeError(field, self.settings.max_texts, "texts")
            if characters > self.settings.max_characters:
                raise SizeError(field, self.settings.max_characters, "characters in a request")
            if options.attention and characters > MAX_ATTENTION_CHARACTERS:
                raise SizeError(field, MAX_ATTENTION_CHARACTERS, "characters with attention")
        return characters


def _work(characters: int, texts: int, breadth: int) -> int:
    return int(_REQUEST_WORK + breadth * (texts + characters / _CHARACTERS_PER_PIECE))

"""The loaded models behind one scheduler, and the limits on what they are asked."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from app.keys import Keys
from app.scheduler import Scheduler
from app.settings import Settings
from model.bundle import open_all
from model.catalog import Catalog
from model.detection import Guess
from model.errors import BusyError, RequestError, SizeError
from model.jobs import Hypothesis, Job
from model.options import Options, Search
from model.routing import Plan, Result, Switchboard, Wanted
from model.translator import BATCH_COST, Translator

MAX_SENTENCES = 5_000
MAX_ATTENTION_CHARACTERS = 10_000
_REQUEST_WEIGHT = 100
"""What a request weighs beside its characters, so that a crowd of tiny ones is bounded too."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Search:
    """The scheduler's work. Requests share a batch if they have the same model and beam."""

    translator: Translator
    search: Search

    def cost(self, job: Job) -> int:
        return self.search.cost(job)

    def run(self, jobs: Sequence[Job]) -> list[list[Hypothesis]]:
        return self.translator.search(jobs, self.search)


class Service:
    def __init__(self, settings: Settings) -> None:
        """Load and try every model, so that a service that listens can translate."""
        self.settings = settings
        self.keys = Keys(settings.api_key)
        self.catalog = Catalog(open_all(settings.models))
        for bundle in self.catalog.bundles:
            log.info("loading %s (%s) from %s", bundle.manifest.name, bundle.version, bundle.folder)
        self._switchboard = Switchboard(self.catalog, settings.runtime)
        self._detector = self._switchboard.detector
        for translator in self._switchboard.translators.values():
            translator.translate(["Hello."], Options())
        self.scheduler = Scheduler(BATCH_COST, settings.threads)
        self._admitted = 0

    async def translate(
        self, texts: Sequence[str], wanted: Wanted, options: Options
    ) -> list[Result]:
        with self.admit(self._measure({"text": texts}, options)):
            read = partial(self._switchboard.read, texts, wanted, options, MAX_SENTENCES)
            return await self._run(read, options)

    async def align(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        wanted: Wanted,
        options: Options,
        pretokenized: bool = False,
    ) -> list[Result]:
        size = self._measure({"source_text": sources, "target_text": targets}, options)
        if len(sources) != len(targets):
            raise RequestError(
                "target_text",
                f"needs as many texts as source_text, which has {len(sources)}, not {len(targets)}",
            )
        with self.admit(size):
            pairs = list(zip(sources, targets, strict=True))
            read = partial(self._switchboard.read_pairs, pairs, wanted, options, pretokenized)
            return await self._run(read, options)

    async def detect(self, texts: Sequence[str]) -> list[Guess]:
        """Every loaded language, the likeliest first, for the texts as one."""
        with self.admit(self._measure({"text": texts}, Options())):
            return await asyncio.to_thread(self._detector.rank, " ".join(texts))

    async def _run(self, read: Callable[[], Plan], options: Options) -> list[Result]:
        """Read and write on threads of the loop's, and search on the scheduler's."""

        def prepare() -> tuple[Plan, dict[Translator, list[Job]]]:
            plan = read()
            return plan, {t: t.jobs(documents) for t, documents in plan.documents.items()}

        def write() -> list[Result]:
            return plan.results({t: t.write(plan.documents[t], found[t], options) for t in found})

        plan, jobs = await asyncio.to_thread(prepare)
        found = {
            t: await asyncio.wrap_future(self.scheduler.submit(_Search(t, options.search), jobs[t]))
            for t in jobs
        }
        return await asyncio.to_thread(write)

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

    @contextmanager
    def admit(self, characters: int) -> Iterator[None]:
        """Hold room for one request of the largest size, and for half as much again beside it."""
        weight = characters + _REQUEST_WEIGHT
        if self._admitted + weight > 1.5 * max(self.settings.max_characters, 100_000):
            raise BusyError("the service has too much text waiting; try again shortly")
        self._admitted += weight  # Only the event loop's thread comes here.
        try:
            yield
        finally:
            self._admitted -= weight

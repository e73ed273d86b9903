"""The loaded models behind one scheduler, and the limits on what they are asked."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from app.keys import Keys
from app.scheduler import Scheduler
from app.settings import Settings
from model.bundle import Bundle, open_all
from model.catalog import Catalog
from model.errors import BusyError, SizeError
from model.jobs import Hypothesis, Job
from model.options import Options, Search
from model.results import Translation
from model.text.document import Document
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
        self._translators = {}
        for bundle in self.catalog.bundles:
            log.info("loading %s (%s) from %s", bundle.manifest.name, bundle.version, bundle.folder)
            self._translators[bundle.folder] = Translator.load(bundle, settings.runtime)
            self._translators[bundle.folder].translate(["Hello."], Options())
        self.scheduler = Scheduler(BATCH_COST, settings.threads)
        self._admitted = 0

    async def translate(
        self, bundle: Bundle, texts: Sequence[str], options: Options
    ) -> list[Translation]:
        translator = self._translators[bundle.folder]
        characters = sum(map(len, texts))
        _limit(len(texts), self.settings.max_texts, "texts")
        _limit(characters, self.settings.max_characters, "characters")
        if options.attention:
            _limit(characters, MAX_ATTENTION_CHARACTERS, "characters with attention")
        with self._admit(characters + _REQUEST_WEIGHT):
            documents, jobs = await asyncio.to_thread(_read, translator, texts, options)
            search = _Search(translator, options.search)
            found = await asyncio.wrap_future(self.scheduler.submit(search, jobs))
            return await asyncio.to_thread(translator.write, documents, found, options)

    @contextmanager
    def _admit(self, weight: int) -> Iterator[None]:
        """Hold room for one request of the largest size, and for half as much again beside it."""
        if self._admitted + weight > 1.5 * max(self.settings.max_characters, 100_000):
            raise BusyError("the service has too much text waiting; try again shortly")
        self._admitted += weight  # Only the event loop's thread comes here.
        try:
            yield
        finally:
            self._admitted -= weight


def _read(
    translator: Translator, texts: Sequence[str], options: Options
) -> tuple[list[Document], list[Job]]:
    documents = translator.read(texts, options, MAX_SENTENCES)
    return documents, translator.jobs(documents)


def _limit(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise SizeError("text", limit, unit)

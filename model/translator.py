"""One model, from text to text: `read`, `search`, `write`.

The three stages are separate so that a scheduler can batch the middle one across requests.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, count, repeat

from model.alignment import align, attention_maps
from model.bundle import Bundle, Manifest, RuntimeName
from model.draft import Draft
from model.errors import RequestError, SizeError
from model.results import Translation
from model.runtimes import load_runtime
from model.runtimes.base import Runtime
from model.search import Hypothesis, Job, beam_search
from model.text.document import Document, read_sentences
from model.text.vocabulary import Vocabulary

MAX_BEAM_SIZE = 12
BATCH_COST = 6144
"""The most that one batch may cost, which bounds both its memory and how long others wait."""


@dataclass(frozen=True)
class Options:
    beam_size: int = 4
    n_best: int = 1
    alignment: bool = False
    attention: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.beam_size <= MAX_BEAM_SIZE:
            raise RequestError("beam_size", f"must be from 1 to {MAX_BEAM_SIZE}", MAX_BEAM_SIZE)
        if not 1 <= self.n_best <= self.beam_size:
            raise RequestError(
                "n_best",
                f"must be from 1 to the beam size, which is {self.beam_size}",
                self.beam_size,
            )

    @property
    def trace(self) -> bool:
        return self.alignment or self.attention

    def cost(self, job: Job) -> int:
        """Roughly its memory: a hypothesis's row of the output layer is worth 32 source pieces."""
        return (len(job.source) + 32) * max(self.beam_size, 2)


@dataclass(frozen=True, eq=False)
class Translator:
    manifest: Manifest
    version: str
    vocabulary: Vocabulary
    runtime: Runtime

    @classmethod
    def load(cls, bundle: Bundle, runtime: RuntimeName = "onnx") -> "Translator":
        return cls(
            bundle.manifest, bundle.version, bundle.vocabulary(), load_runtime(bundle, runtime)
        )

    def translate(
        self, texts: Iterable[str], options: Options, threads: int = 1
    ) -> list[Translation]:
        """All three stages, for a caller that has the model to itself."""
        documents = self.read(texts)
        jobs = self.jobs(documents)
        waiting = sorted(range(len(jobs)), key=lambda index: -options.cost(jobs[index]))
        batches, start = [], 0
        while start < len(jobs):
            end = start + max(1, BATCH_COST // options.cost(jobs[waiting[start]]))
            batches.append([jobs[index] for index in waiting[start:end]])
            start = end
        with ThreadPoolExecutor(threads) as pool:
            results = pool.map(self.search, batches, repeat(options))
            found = dict(zip(waiting, chain.from_iterable(results), strict=True))
        return self.write(documents, [found[index] for index in range(len(jobs))], options)

    def read(self, texts: Iterable[str], max_sentences: int | None = None) -> list[Document]:
        """Stops as soon as the texts turn out to have over `max_sentences` between them."""
        documents, read = [], count(1)
        for text in texts:
            documents.append(Document(text, []))
            for sentence in read_sentences(text, self.manifest.source, self.vocabulary):
                if max_sentences and next(read) > max_sentences:
                    raise SizeError("text", max_sentences, "sentences")
                documents[-1].sentences.append(sentence)
        return documents

    def jobs(self, documents: Iterable[Document]) -> list[Job]:
        sources = (s.source for document in documents for s in document.sentences if s.has_words)
        return [Job(source, max_length=2 * len(source) + 8) for source in sources]

    def search(self, jobs: Sequence[Job], options: Options) -> list[list[Hypothesis]]:
        return beam_search(
            self.runtime,
            jobs,
            options.beam_size,
            banned=self.vocabulary.unwritable,
            trace=options.trace,
        )

    def write(
        self, documents: Iterable[Document], found: Iterable[list[Hypothesis]], options: Options
    ) -> list[Translation]:
        """`found` has the hypotheses of each of `jobs(documents)`."""
        results = iter(found)
        return [self._write(document, results, options) for document in documents]

    def _write(
        self, document: Document, found: Iterator[list[Hypothesis]], options: Options
    ) -> Translation:
        ranked = [next(found) if sentence.has_words else [] for sentence in document.sentences]
        draft = Draft(document, ranked, self.vocabulary)
        manifest = self.manifest
        return Translation(
            text=draft.text,
            source=manifest.source,
            target=manifest.target,
            model=manifest.name,
            model_version=self.version,
            score=draft.score,
            alignment=align(draft) if options.alignment else None,
            attention=attention_maps(draft, manifest.architecture) if options.attention else None,
            alternatives=draft.alternatives(options.n_best - 1) if options.n_best > 1 else None,
        )

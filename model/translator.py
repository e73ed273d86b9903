"""One model, from text to text: `read`, `search`, `write`.

The three stages are separate so that a scheduler can batch the middle one across requests.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, repeat

from model.alignment import Placed, Translated, align, attention_map
from model.bundle import Bundle, Manifest, RuntimeName
from model.errors import RequestError
from model.results import Alternative, Translation
from model.runtimes import load_runtime
from model.runtimes.base import Runtime
from model.search import Hypothesis, Job, beam_search
from model.text.document import Document, Sentence, read_document
from model.text.render import Rendering, render
from model.text.tokens import tokenize
from model.text.vocabulary import Vocabulary

MAX_BEAM_SIZE = 12
BATCH_COST = 4096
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
        """Source pieces times hypotheses, with floors for what any sentence takes in memory."""
        return max(len(job.source), 16) * max(self.beam_size, 3)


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
        documents = [self.read(text) for text in texts]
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

    def read(self, text: str) -> Document:
        return read_document(text, self.manifest.source, self.vocabulary)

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
        choices = [
            self._choices(
                document, sentence, next(found) if sentence.has_words else [], options.n_best
            )
            for sentence in document.sentences
        ]
        best = [ranked[0] for ranked in choices]
        text, placed = _assemble(document, best)
        manifest = self.manifest
        maps = (
            attention_map(p, document.text, text, self.vocabulary, manifest.architecture)
            for p in placed
        )
        return Translation(
            text=text,
            source=manifest.source,
            target=manifest.target,
            model=manifest.name,
            model_version=self.version,
            score=_mean(*_totals(best)),
            alignment=align(placed) if options.alignment else None,
            attention=list(maps) if options.attention else None,
            alternatives=_alternatives(document, choices, options.n_best - 1)
            if options.n_best > 1
            else None,
        )

    def _choices(
        self, document: Document, sentence: Sentence, hypotheses: Sequence[Hypothesis], count: int
    ) -> list[Translated]:
        """Up to `count` distinct translations of a sentence or, failing that, a copy of it."""
        distinct: dict[str, Translated] = {}
        for hypothesis in hypotheses:
            rendering = render(hypothesis.pieces, sentence, self.vocabulary)
            if rendering.tokens:
                distinct.setdefault(rendering.text, Translated(sentence, rendering, hypothesis))
            if len(distinct) in (0, count):
                break
        if distinct:
            return list(distinct.values())
        text = document.text[sentence.start : sentence.end]
        return [Translated(sentence, Rendering(text, tokenize(text), []), None)]


def _assemble(document: Document, sentences: Iterable[Translated]) -> tuple[str, list[Placed]]:
    """The document with each sentence replaced, and all that lies between them as it was."""
    parts: list[str] = []
    placed = []
    read = written = 0
    for translated in sentences:
        gap = document.text[read : translated.sentence.start]
        placed.append((translated, written + len(gap)))
        parts += gap, translated.rendering.text
        read = translated.sentence.end
        written += len(gap) + len(translated.rendering.text)
    return "".join(parts) + document.text[read:], placed


def _alternatives(
    document: Document, choices: Sequence[Sequence[Translated]], count: int
) -> list[Alternative]:
    """The best whole texts that differ from the translation in one sentence."""
    best = [ranked[0] for ranked in choices]
    log_prob, pieces = _totals(best)
    swaps = []
    for index, (first, *others) in enumerate(choices):
        for other in others:
            (lost, fewer), (gained, more) = _totals([first]), _totals([other])
            swaps.append((_mean(log_prob - lost + gained, pieces - fewer + more), index, other))
    # A longer but worse choice for an easy sentence can lift the whole's mean. It is left out.
    ranked = sorted(
        (s for s in swaps if s[0] <= _mean(log_prob, pieces)), key=lambda swap: -swap[0]
    )
    return [
        Alternative(_assemble(document, [*best[:index], other, *best[index + 1 :]])[0], score)
        for score, index, other in ranked[:count]
    ]


def _totals(sentences: Iterable[Translated]) -> tuple[float, int]:
    hypotheses = [translated.hypothesis for translated in sentences if translated.hypothesis]
    return sum(h.log_prob for h in hypotheses), sum(len(h.pieces) for h in hypotheses)


def _mean(log_prob: float, pieces: int) -> float:
    return round(log_prob / pieces, 6) if pieces else 0.0

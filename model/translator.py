"""One model, from text to text: `read`, `search`, `write`.

The three stages are separate so that a scheduler can batch the middle one across requests.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count

from model.bundle import Bundle, Manifest, RuntimeName
from model.decoding.beam import MARGIN, beam_search
from model.decoding.forced import force
from model.decoding.jobs import Hypothesis, Job
from model.decoding.retry import MAX_RETRIES, job_to_retry
from model.decoding.runtimes import load_runtime
from model.decoding.runtimes.base import Runtime
from model.errors import RequestError, SizeError
from model.markup import Markup, read_markup
from model.options import Options, SearchOptions
from model.output.alignment import align, attention_maps
from model.output.draft import Draft
from model.output.offsets import into, moved, to_utf16
from model.results import Alternative, Translation
from model.text.annotations.formality import Formality
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate, annotate_pair
from model.text.document import Document, Sentence, read_sentences
from model.text.pairs import GivenPair, read_pair
from model.text.vocabulary import Vocabulary

BATCH_COST = 8192
"""The most that one batch may cost, which bounds both its memory and how long others wait."""

_SPARE_SOUGHT, _SPARE_KEPT = 14, 4
"""Runners-up beyond those asked for. Some outscore the best, and some come to the same text."""
_LINKS = Options(alignment=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class _MarkedUp(Document):
    """The plain text of a page or an XML document."""

    markup: Markup


Read = Document | GivenPair
"""A text to translate, or one that comes with its translation."""


@dataclass(frozen=True, eq=False)
class Translator:
    manifest: Manifest
    version: str
    vocabulary: Vocabulary
    runtime: Runtime
    margin: float = MARGIN

    @classmethod
    def load(cls, bundle: Bundle, runtime: RuntimeName = "onnx") -> "Translator":
        return cls(
            bundle.manifest, bundle.version, bundle.vocabulary(), load_runtime(bundle, runtime)
        )

    def translate(
        self, texts: Iterable[str], options: Options, threads: int = 1
    ) -> list[Translation]:
        """All three stages, for a caller that has the model to itself."""
        return self.finish(self.read(texts, options), options, threads)

    def align(
        self,
        pairs: Iterable[tuple[str, str]],
        options: Options = _LINKS,
        threads: int = 1,
        pretokenized: bool = False,
    ) -> list[Translation]:
        """Likewise, for texts that come with their translations."""
        return self.finish(self.read_pairs(pairs, pretokenized), options, threads)

    def read(
        self, texts: Iterable[str], options: Options, max_sentences: int | None = None
    ) -> list[Document]:
        """Stops as soon as the texts turn out to have over `max_sentences` between them."""
        if options.formality and not (self.vocabulary.formality or options.formality_optional):
            raise RequestError(
                "formality",
                f"the model {self.manifest.name} was not trained to tell formal from informal",
            )
        documents, read = [], count(1)
        for text in texts:
            document = Document(text, [])
            if options.format != "text":
                markup = read_markup(text, options.format, options.tags)
                document = _MarkedUp(markup.plain, [], markup=markup)
            for sentence in read_sentences(
                document.text,
                self.manifest.source,
                self.vocabulary,
                target=self.manifest.target,
                glossary=options.glossary,
                localize=options.numbers == "localize",
                split=options.split_sentences,
            ):
                if max_sentences and next(read) > max_sentences:
                    raise SizeError("text", max_sentences, "sentences")
                document.sentences.append(sentence)
            if classifier := self.vocabulary.formality:
                formality = options.formality or classifier.choose(document.text)
                document = replace(document, formality=formality)
            documents.append(document)
        return documents

    def read_pairs(
        self, pairs: Iterable[tuple[str, str]], pretokenized: bool = False
    ) -> list[GivenPair]:
        languages = self.manifest.source, self.manifest.target
        return [read_pair(pair, languages, self.vocabulary, pretokenized) for pair in pairs]

    def jobs(self, documents: Iterable[Read]) -> list[Job]:
        return [job for document in documents for job in _jobs(document, self.vocabulary)]

    def search(
        self, jobs: Sequence[Job], search: SearchOptions, threads: int = 1
    ) -> list[list[Hypothesis]]:
        """Each job's hypotheses, best first. One that comes with its target has that one alone."""

        def run(batch: list[int]) -> list[list[Hypothesis]]:
            return self._search_batch([jobs[index] for index in batch], search)

        batches = search.batches(jobs, BATCH_COST)
        if threads == 1:
            results = [*map(run, batches)]
        else:
            with ThreadPoolExecutor(threads) as pool:
                results = [*pool.map(run, batches)]
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        return [found[index] for index in range(len(jobs))]

    def write(
        self, documents: Iterable[Read], found: Iterable[list[Hypothesis]], options: Options
    ) -> list[Translation]:
        """`found` has the hypotheses of each of `jobs(documents)`."""
        results = iter(found)
        return [self._write(document, results, options) for document in documents]

    def finish(
        self, documents: Sequence[Read], options: Options, threads: int
    ) -> list[Translation]:
        """Search and write."""
        found = self.search(self.jobs(documents), options.search, threads)
        return self.write(documents, found, options)

    def _search_batch(self, jobs: Sequence[Job], search: SearchOptions) -> list[list[Hypothesis]]:
        free = [job for job in jobs if not job.target]
        given = [job for job in jobs if job.target]
        searched = iter(self._beam_search(free, search) if free else ())
        forced = iter(force(self.runtime, given, link=search.linked) if given else ())
        return [[next(forced)] if job.target else next(searched) for job in jobs]

    def _beam_search(self, jobs: Sequence[Job], search: SearchOptions) -> list[list[Hypothesis]]:
        """Runners-up come from a second search that drops nothing, so asking changes no result."""
        vocabulary, jobs = self.vocabulary, list(jobs)
        run = partial(
            beam_search, self.runtime, beam_size=search.beam_size, banned=vocabulary.unwritable
        )
        find_best = partial(run, margin=self.margin, trace=search.traced, link=search.linked)
        found = find_best(jobs)
        for index in range(len(jobs)):
            for _ in range(MAX_RETRIES):
                retry = found[index] and job_to_retry(jobs[index], found[index][0], vocabulary)
                if not retry:
                    break
                jobs[index], [found[index]] = retry, find_best([retry])
        if search.alternatives:
            wanted = search.alternatives + _SPARE_SOUGHT
            wide = run(jobs, wanted=wanted, margin=math.inf, link=search.marked_up)
            for job, ranked, others in zip(jobs, found, wide, strict=True):
                worse = [other for other in others if ranked and _follows(other, ranked[0])]
                worse = [other for other in worse if not job_to_retry(job, other, vocabulary)]
                ranked.extend(worse[: search.alternatives + _SPARE_KEPT])
        return found

    def _draft(self, document: Read, found: Iterator[list[Hypothesis]]) -> Draft:
        if isinstance(document, GivenPair):
            return Draft.given(document, next(found) if document.two_sided else [], self.vocabulary)
        ranked = [next(found) if sentence.has_words else [] for sentence in document.sentences]
        return Draft.write(document, ranked, self.vocabulary)

    def _write(
        self, document: Read, found: Iterator[list[Hypothesis]], options: Options
    ) -> Translation:
        manifest, draft = self.manifest, self._draft(document, found)
        markup = document.markup if isinstance(document, _MarkedUp) else None
        alignment = align(draft) if options.alignment or markup else None
        alternatives = (
            Alternative(markup.restore(d.text, align(d)).text if markup else d.text, d.score)
            for d in draft.alternatives(options.n_best - 1)
        )
        result = Translation(
            text=draft.text,
            source=manifest.source,
            target=manifest.target,
            model=manifest.name,
            model_version=self.version,
            score=draft.score,
            alignment=alignment if options.alignment else None,
            attention=attention_maps(draft, manifest.architecture) if options.attention else None,
            alternatives=list(alternatives) if options.n_best > 1 else None,
        )
        if markup and alignment:
            restored = markup.restore(draft.text, alignment)
            moves = into(markup.text, markup.span), into(restored.text, restored.span)
            result = moved(replace(result, text=restored.text), *moves)
        if options.offset_unit == "utf16":
            sent = markup.text if markup else draft.source
            result = moved(result, to_utf16(sent), to_utf16(result.text))
        return result


def _follows(other: Hypothesis, best: Hypothesis) -> bool:
    return other.score <= best.score and other.pieces != best.pieces


def _jobs(document: Read, vocabulary: Vocabulary) -> Iterator[Job]:
    if not isinstance(document, GivenPair):
        for sentence in document.sentences:
            if sentence.has_words:
                yield _job(sentence, document.formality, vocabulary)
    elif document.two_sided:
        texts, target = (document.text, document.rendering.text), document.target.source
        source = annotate_pair(texts, document.source.tokens, document.source.pieces, vocabulary)
        yield Job(source, len(target), target, plain_positions(source))


def _job(sentence: Sentence, formality: Formality | None, vocabulary: Vocabulary) -> Job:
    hints = vocabulary.hinter.find(sentence.tokens) if vocabulary.hinter else ()
    source = annotate(sentence.pieces, hints, formality, vocabulary)
    plain = plain_positions(source)
    job = Job(source, max_length=2 * len(plain) + 8, plain=plain, formality=formality)
    if not sentence.fallback:
        return job
    tokens = zip(sentence.tokens, sentence.fallback.tokens, strict=True)
    terms = [token.output for token, slotted in tokens if token.kind is not slotted.kind]
    fallback = replace(_job(sentence.fallback, formality, vocabulary), is_fallback=True)
    return replace(job, terms=terms, fallback=fallback)

"""Send each text of a request to the model for its language, and put the results back in order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product

from model.bundle import Bundle, RuntimeName
from model.errors import RequestError, SizeError
from model.languages import language_of
from model.markup import read_markup
from model.options import Options
from model.results import Translation
from model.routing.detection import Detector, Guess
from model.routing.models import AUTO, ModelSet
from model.translator import Read, Translator

_SURE, _NEARLY_ALL = 0.99, 0.75
"""The confidence, and the share of its words, at which a text is in the target language already.

No single word gets there, so `Gift` and `Die` are translated, whichever the target.
"""


@dataclass(frozen=True)
class LanguageRequest:
    """What a request says of its languages. The texts decide the rest."""

    source: str | None = None
    target: str | None = None
    model: str | None = None
    same_is_copy: bool = False
    """Whether a source equal to the target returns the text. Otherwise it is an unknown pair."""


@dataclass(frozen=True, slots=True)
class Result(Translation):
    source_confidence: float | None = None
    """Only if the source was `auto`, or if the text decided it."""


@dataclass(frozen=True)
class _Route:
    translator: Translator
    confidence: float | None = None

    @property
    def copies(self) -> bool:
        return self.translator.manifest.source == self.translator.manifest.target


class Plan:
    """A request that has been read: what each model is to do, and where its results go."""

    def __init__(self) -> None:
        self.documents: dict[Translator, list[Read]] = {}
        self._steps: list[tuple[_Route, Translation | None]] = []

    def add(self, route: _Route, document: Read, options: Options) -> None:
        translator, copy = route.translator, None
        if route.copies:  # A sentence without hypotheses is written as it was read.
            [copy] = translator.write(
                [document], ([] for _ in translator.jobs([document])), options
            )
        else:
            self.documents.setdefault(translator, []).append(document)
        self._steps.append((route, copy))

    def results(self, written: Mapping[Translator, Iterable[Translation]]) -> list[Result]:
        """`written` has a translation for each of `documents`."""
        waiting = {translator: iter(each) for translator, each in written.items()}
        return [
            _result(copy or next(waiting[route.translator]), route) for route, copy in self._steps
        ]

    def run(self, options: Options, threads: int = 1) -> list[Result]:
        """For a caller that has the models to itself."""
        work = self.documents.items()
        return self.results({t: t.finish(documents, options, threads) for t, documents in work})


class Router:
    def __init__(self, catalog: ModelSet, runtime: RuntimeName = "onnx") -> None:
        self.catalog = catalog
        self.translators = {b.folder: Translator.load(b, runtime) for b in catalog.bundles}

    @cached_property
    def detector(self) -> Detector:
        return Detector(translator.vocabulary for translator in self.translators.values())

    def read(
        self,
        texts: Sequence[str],
        wanted: LanguageRequest,
        options: Options,
        max_sentences: int | None = None,
    ) -> Plan:
        given = self._given(wanted)
        as_it_is = replace(options, numbers="keep", glossary=None, formality=None)
        plan, sentences = Plan(), 0
        for index, text in enumerate(texts):
            with _at(index, texts):
                route = given or self._detect(text, wanted, options)
                reading = as_it_is if route.copies else options
                [document] = route.translator.read([text], reading, max_sentences)
            sentences += len(document.sentences)
            if max_sentences and sentences > max_sentences:
                raise SizeError("text", max_sentences, "sentences")
            plan.add(route, document, options)
        return plan

    def read_pairs(
        self,
        pairs: Sequence[tuple[str, str]],
        wanted: LanguageRequest,
        options: Options,
        pretokenized: bool = False,
    ) -> Plan:
        fitting = self.catalog.fitting(wanted.source, wanted.target, wanted.model)
        settled = len(fitting) == 1 and wanted.source != AUTO
        given = _Route(self.translators[fitting[0].folder]) if settled else None
        plan = Plan()
        for index, pair in enumerate(pairs):
            with _at(index, pairs):
                route = given or self._detect_pair(pair, fitting)
                [document] = route.translator.read_pairs([pair], pretokenized)
            plan.add(route, document, options)
        return plan

    def _given(self, wanted: LanguageRequest) -> _Route | None:
        """The route of every text, if the request names the source or a model that has but one."""
        source, target = (language_of(tag or "") for tag in (wanted.source, wanted.target))
        if wanted.same_is_copy and source and source == target:
            for translator in self.translators.values():
                if source in (translator.manifest.source, translator.manifest.target):
                    return _Route(_copier(translator, source))
        fitting = self.catalog.fitting(wanted.source, wanted.target, wanted.model)
        by_model = wanted.source is None and wanted.model is not None and len(fitting) == 1
        if wanted.source not in (None, AUTO) or by_model:
            bundle = self.catalog.choose(wanted.source, wanted.target, wanted.model)
            return _Route(self.translators[bundle.folder])
        return None

    def _detect(self, text: str, wanted: LanguageRequest, options: Options) -> _Route:
        fitting = self.catalog.fitting(None, wanted.target, wanted.model)
        sources = {bundle.manifest.source for bundle in fitting}
        if options.format != "text":
            text = read_markup(text, options.format, options.tags).plain
        guesses = self.detector.rank(text)
        guess = next(guess for guess in guesses if guess.language in sources)
        bundle = self.catalog.choose(guess.language, wanted.target, wanted.model)
        translator, target = self.translators[bundle.folder], bundle.manifest.target
        if is_plainly(guesses[0], target):
            return _Route(_copier(translator, target), guesses[0].confidence)
        told = len(sources) > 1 or wanted.source == AUTO
        return _Route(translator, guess.confidence if told else None)

    def _detect_pair(self, pair: tuple[str, str], fitting: Iterable[Bundle]) -> _Route:
        """Both sides have a say, so a translation that is plain settles a source that is not."""
        bundles = {(bundle.manifest.source, bundle.manifest.target): bundle for bundle in fitting}
        guesses = product(*map(self.detector.rank, pair))
        source, target = max(
            (both for both in guesses if (both[0].language, both[1].language) in bundles),
            key=lambda both: both[0].confidence + both[1].confidence,
        )
        bundle = bundles[source.language, target.language]
        return _Route(self.translators[bundle.folder], source.confidence)


def is_plainly(guess: Guess, language: str) -> bool:
    return guess.language == language and guess.confidence >= _SURE and guess.share >= _NEARLY_ALL


def _copier(translator: Translator, language: str) -> Translator:
    """From one of its languages into the same. It reads and writes, and never searches."""
    manifest = translator.manifest.model_copy(update={"source": language, "target": language})
    return replace(translator, manifest=manifest)


def _result(translation: Translation, route: _Route) -> Result:
    values = {field.name: getattr(translation, field.name) for field in fields(translation)}
    return Result(**values, source_confidence=route.confidence)


@contextmanager
def _at(index: int, items: Sequence[object]) -> Iterator[None]:
    """Where a text of several is at fault, say which."""
    try:
        yield
    except RequestError as error:
        if len(items) > 1 and error.field.endswith("text"):
            error.field += f"[{index}]"
        raise

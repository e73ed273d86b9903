"""Choose each text's route: by the languages that the request names, or else by detection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

from model.bundle import Bundle, RuntimeName
from model.languages import language_of
from model.loaded import LoadedModel
from model.memory import Approved
from model.routing.detection import Detector
from model.routing.models import AUTO, ModelSet
from model.routing.route import Route


@dataclass(frozen=True)
class LanguageRequest:
    """The languages and the model that a request names. What it leaves out is detected."""

    source: str | None = None
    target: str | None = None
    model: str | None = None
    same_is_copy: bool = False
    """Whether a source equal to the target returns the text. Otherwise it is an unknown pair."""


@dataclass(frozen=True)
class FileRouter:
    """Routes the texts of one file."""

    direction: Route
    """The route of the file as a whole."""

    def __call__(self, text: str) -> Route:
        return self.direction


class Router:
    """Loads a set of models, and says which of them each text goes to."""

    def __init__(
        self, models: ModelSet, runtime: RuntimeName = "onnx", approved: Approved | None = None
    ) -> None:
        self.models = models
        self._approved = approved
        self._loaded = {b.folder: LoadedModel.load(b, runtime) for b in models.bundles}

    @cached_property
    def detector(self) -> Detector:
        """The language detector. It is built on first use, since many callers need none."""
        return Detector(model.vocabulary for model in self._loaded.values())

    def loaded(self, bundle: Bundle) -> LoadedModel:
        return self._loaded[bundle.folder]

    def for_texts(self, languages: LanguageRequest) -> Callable[[str], Route]:
        """Return the function that routes each plain text of a request."""
        route = self._for_texts(languages)
        return lambda text: replace(route(text), approved=self._approved)

    def for_file(self, languages: LanguageRequest, texts: Sequence[str]) -> "FileRouter":
        """Return the function that routes each plain text of a file, all in one direction.

        `texts` are the file's own, or the first of them, and settle the direction.
        """
        return FileRouter(self.for_texts(languages)("\n".join(texts)))

    def _for_texts(self, languages: LanguageRequest) -> Callable[[str], Route]:
        """Return the function that routes each plain text of a request.

        A request that no model fits is refused here, before any text is looked at.
        """
        if copy := self._requested_copy(languages):
            return lambda _: copy
        source, target, name = languages.source, languages.target, languages.model
        fitting = self.models.fitting(source, target, name)
        model_settles_it = source is None and name is not None and len(fitting) == 1
        if source not in (None, AUTO) or model_settles_it:
            route = Route.through(self.loaded(self.models.choose(source, target, name)))
            return lambda _: route
        return partial(self._detect, languages, {bundle.manifest.source for bundle in fitting})

    def for_pairs(self, languages: LanguageRequest) -> Callable[[tuple[str, str]], Route]:
        """Return the function that routes each pair of a text and its translation."""
        fitting = self.models.fitting(languages.source, languages.target, languages.model)
        if len(fitting) == 1 and languages.source != AUTO:
            route = Route.through(self.loaded(fitting[0]))
            return lambda _: route
        return partial(self._detect_pair, fitting)

    def _requested_copy(self, languages: LanguageRequest) -> Route | None:
        """Return a copying route, if the request may name one language twice and does so."""
        source, target = (language_of(tag or "") for tag in (languages.source, languages.target))
        if languages.same_is_copy and source and source == target:
            for model in self._loaded.values():
                if source in (model.manifest.source, model.manifest.target):
                    return Route(model, source, source)
        return None

    def _detect(self, languages: LanguageRequest, sources: set[str], text: str) -> Route:
        """Route a text by the likeliest of `sources`, or copy it if it is plainly in the target."""
        guesses = self.detector.rank(text)
        guess = next(guess for guess in guesses if guess.language in sources)
        model = self.loaded(self.models.choose(guess.language, languages.target, languages.model))
        target = model.manifest.target
        if guesses[0].is_plainly(target):
            return Route(model, target, target, guesses[0].confidence)
        report_confidence = len(sources) > 1 or languages.source == AUTO
        return Route.through(model, guess.confidence if report_confidence else None)

    def _detect_pair(self, fitting: Sequence[Bundle], pair: tuple[str, str]) -> Route:
        """Route a pair to the direction whose two sides have the highest sum of confidences.

        So a translation whose language is clear settles a source whose language is not.
        """
        bundles = {(bundle.manifest.source, bundle.manifest.target): bundle for bundle in fitting}
        directions = (
            (source, target)
            for source, target in product(*map(self.detector.rank, pair))
            if (source.language, target.language) in bundles
        )
        source, target = max(directions, key=lambda sides: sum(side.confidence for side in sides))
        model = self.loaded(bundles[source.language, target.language])
        return Route.through(model, source.confidence)

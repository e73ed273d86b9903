"""Choose each text's route: by the languages that the request names, or else by detection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from operator import attrgetter

from model.bundle import Bundle, RuntimeName
from model.languages import language_of
from model.loaded import LoadedModel
from model.memory import Approved
from model.routing.detection import Detector
from model.routing.models import AUTO, ModelSet
from model.routing.passages import UNMIXED, Mixture, PassageFinder, has_parts, is_all_unknown
from model.routing.route import UNKNOWN, Route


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
    """Routes the texts of one file, or the lines of one text, all in one direction."""

    direction: Route
    """The route of the whole. It copies if no line was seen that needs translating."""
    finder: PassageFinder
    mixture: Mixture = UNMIXED
    """How much of the whole is in the target language already."""

    def __call__(self, text: str) -> Route:
        route = self.direction
        if route.copies:
            manifest = route.model.manifest
            translating = replace(route, source=manifest.source, confidence=None)
            if route.target != manifest.target or not (
                translating.is_approved(text) or self.finder.parts_in(text, {manifest.source})
            ):
                return route
            route = translating
        passages = self.finder.find(text, route, self.mixture)
        if is_all_unknown(text, passages):
            return replace(route, source=UNKNOWN)
        return replace(route, passages=passages)


class Router:
    """Loads a set of models, and says which of them each text goes to."""

    def __init__(
        self, models: ModelSet, runtime: RuntimeName = "onnx", approved: Approved | None = None
    ) -> None:
        self.models = models
        self._approved = approved
        self._loaded = {b.folder: LoadedModel.load(b, runtime) for b in models.bundles}
        self.detector = Detector((m.manifest.source, m.vocabulary) for m in self._loaded.values())
        self._finder = PassageFinder(self.detector)

    def loaded(self, bundle: Bundle) -> LoadedModel:
        return self._loaded[bundle.folder]

    def for_texts(self, languages: LanguageRequest) -> Callable[[str], Route]:
        """Return the function that routes each plain text of a request, each on its own.

        A request that no model fits is refused here, before any text is looked at.
        """
        if copy := self._requested_copy(languages):
            return lambda _: copy
        if named := self._named_route(languages):
            return FileRouter(named, self._finder)
        return lambda text: self._with_passages(self._detect(languages, text), text)

    def for_file(self, languages: LanguageRequest, texts: Sequence[str]) -> FileRouter:
        """Return the function that routes each plain text of a file, all in one direction.

        `texts` are the file's own, or the first of them, and settle the direction.
        """
        named = self._requested_copy(languages) or self._named_route(languages)
        whole = "\n".join(texts)
        route = named or self._detect(languages, whole)
        if route.copies:
            return FileRouter(route, self._finder)
        mixture = self._finder.survey(whole, route)
        # One foreign line is no reason to doubt the rare words of a whole file.
        return FileRouter(route, self._finder, replace(mixture, has_unknown=False))

    def for_pairs(self, languages: LanguageRequest) -> Callable[[tuple[str, str]], Route]:
        """Return the function that routes each pair of a text and its translation."""
        fitting = self.models.fitting(languages.source, languages.target, languages.model)
        if len(fitting) == 1 and languages.source != AUTO:
            route = Route.through(self.loaded(fitting[0]))
            return lambda _: route
        return partial(self._detect_pair, fitting)

    def _route(self, bundle: Bundle) -> Route:
        return replace(Route.through(self.loaded(bundle)), approved=self._approved)

    def _requested_copy(self, languages: LanguageRequest) -> Route | None:
        """Return a copying route, if the request may name one language twice and does so."""
        source, target = (language_of(tag or "") for tag in (languages.source, languages.target))
        if languages.same_is_copy and source and source == target:
            for model in self._loaded.values():
                if source in (model.manifest.source, model.manifest.target):
                    return Route(model, source, source)
        return None

    def _named_route(self, languages: LanguageRequest) -> Route | None:
        """Return the route, if the request names the source language or a model that has one."""
        source, target, name = languages.source, languages.target, languages.model
        fitting = self.models.fitting(source, target, name)
        model_settles_it = source is None and name is not None and len(fitting) == 1
        if source not in (None, AUTO) or model_settles_it:
            return self._route(self.models.choose(source, target, name))
        return None

    def _with_passages(self, route: Route, text: str) -> Route:
        """Add the parts that are in another language. A lone sentence has been detected already."""
        if route.copies or not has_parts(text):
            return route
        return replace(route, passages=self._finder.find(text, route))

    def _detect(self, languages: LanguageRequest, text: str) -> Route:
        """Route a text by its likeliest language that has a model, or copy it if it is in another.

        A memory that has the text settles the matter. So do a few lines that need translating.
        """
        fitting = self.models.fitting(languages.source, languages.target, languages.model)
        sources = {bundle.manifest.source for bundle in fitting}
        approved = {b.manifest.source for b in fitting if self._route(b).is_approved(text)}
        guesses = self.detector.rank(text)
        readable = [guess for guess in guesses if guess.language in (approved or sources)]
        guess = readable[0]
        if guess is guesses[0] and "\n" in text.strip():
            # A sentence proves more than a label does, but the lines with most words should win.
            guess = max(readable, key=attrgetter("share"))
        route = self._route(self.models.choose(guess.language, languages.target, languages.model))
        if not approved and (other := self._finder.other_language(guesses, route)):
            if not (parts := self._finder.parts_in(text, sources)):
                return replace(route, source=other, confidence=guesses[0].confidence)
            return self._detect(languages, max(parts, key=len))
        report_confidence = len(sources) > 1 or languages.source == AUTO
        return replace(route, confidence=guess.confidence if report_confidence else None)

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

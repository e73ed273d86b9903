"""Translate and align with one model, for callers that need no routing and no scheduler."""

from collections.abc import Iterable

from model.loaded import LoadedModel
from model.options import Options
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.route import Route

ILL_MATCHED_BELOW = 0.04
"""Far lower than doubtful, since a model has most to learn from right pairs that it finds odd."""

_WITH_LINKS = Options(alignment=True)


class Translator(LoadedModel):
    """A loaded model that sends every text through the pipeline to itself."""

    def translate(self, texts: Iterable[str], options: Options, threads: int = 1) -> list[Result]:
        return self.read(texts, options).run(threads)

    def align(
        self,
        pairs: Iterable[tuple[str, str]],
        options: Options = _WITH_LINKS,
        threads: int = 1,
        pretokenized: bool = False,
    ) -> list[Result]:
        """Score and align texts that come with their translations."""
        route = Route.through(self)
        return Plan.for_pairs([*pairs], lambda _: route, options, pretokenized).run(threads)

    def ill_matched(self, pairs: Iterable[tuple[str, str]], threads: int = 1) -> list[bool]:
        """Return for each pair whether its sides are so unlike that it should not be learned."""
        return [each.confidence < ILL_MATCHED_BELOW for each in self.align(pairs, threads=threads)]

    def read(self, texts: Iterable[str], options: Options) -> Plan:
        """Return the plan for translating `texts`, without running it."""
        route = Route.through(self)
        return Plan.for_texts([*texts], lambda _: route, options)

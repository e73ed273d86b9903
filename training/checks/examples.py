"""Make the examples that each classifier learns from, with one model."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from model.checks.counterparts import describe
from model.checks.given import examine_given
from model.checks.own import examine_own
from model.corpus import CorpusOptions, read_pairs
from model.options import Options
from model.output.alignment import LinkedSentence, link_sentences
from model.output.draft import Draft, TranslatedSentence
from model.pipeline.plan import Plan
from model.routing.route import Route
from model.translator import Translator
from training.checks.damage import Deletion, Pair, deletions, grossly_damaged
from training.checks.labels import is_right

_WITH_LINKS = Options(alignment=True)
_PHRASE_LENGTHS = range(2, 6)


class Example(NamedTuple):
    features: ArrayLike
    answer: bool


class Aligned(NamedTuple):
    """A pair of one sentence on each side, after forced decoding."""

    pair: Pair
    translated: TranslatedSentence
    linked: LinkedSentence


class Examples:
    def __init__(self, translator: Translator, seed: int = 1) -> None:
        self._translator, self.route = translator, Route.through(translator)
        self._rng = random.Random(seed)

    def read(self, path: Path) -> list[Pair]:
        """Read a file whose columns are English and German, in the model's direction."""
        options = CorpusOptions.for_tags(self.route.source, self.route.target, ["en", "de"])
        return [(pair.source, pair.target) for pair in read_pairs([path], options)]

    def translate(self, sources: Sequence[str]) -> Iterator[Draft]:
        return self._drafts(self._translator.read(sources, Options()), Options())

    def align(self, pairs: Sequence[Pair]) -> list[Aligned]:
        """Align the pairs, and leave out those that have several sentences or an empty side."""
        drafts = self._drafts(Plan.for_pairs(pairs, lambda _: self.route, _WITH_LINKS), _WITH_LINKS)
        return [
            Aligned(pair, draft.sentences[0], link_sentences(draft)[0])
            for pair, draft in zip(pairs, drafts, strict=True)
            if len(draft.sentences) == 1 and draft.sentences[0].hypotheses
        ]

    def delete_a_word(self, aligned: Sequence[Aligned], side: Literal[0, 1]) -> list[Deletion]:
        """Delete one content word at random from a side of each pair that has one."""
        choices = ([*deletions(each.pair, each.linked, self.route, side)] for each in aligned)
        return [self._rng.choice(each) for each in choices if each]

    def delete_a_phrase(self, aligned: Sequence[Aligned], side: Literal[0, 1]) -> list[Deletion]:
        """Delete a few words in a row from a side of each pair that is long enough."""
        choices = (
            [
                *deletions(
                    each.pair, each.linked, self.route, side, self._rng.choice(_PHRASE_LENGTHS)
                )
            ]
            for each in aligned
        )
        return [self._rng.choice(each) for each in choices if each]

    def of_own(self, drafts: Sequence[Draft]) -> Iterator[Example]:
        """Yield an example for each labelled translation of a single sentence."""
        for draft in drafts:
            searched = [each for each in draft.sentences if each.hypotheses]
            if len(searched) == 1 and (label := is_right(draft.source, draft.text)) is not None:
                yield Example(examine_own(searched[0], self.route).features, label)

    def of_words(
        self, intact: Sequence[Aligned], deleted: Sequence[Deletion], side: Literal[0, 1]
    ) -> Iterator[Example]:
        """Yield the content words of a side: all in `intact`, and the orphans in `deleted`."""
        orphans = {deletion.pair: deletion.sure_orphans for deletion in deleted}
        for aligned in (*intact, *self.align([*orphans])):
            words = describe(aligned.linked, aligned.translated.hypotheses[0], self.route)[side]
            spans = orphans.get(aligned.pair)
            for token, row, is_content in zip(
                words.tokens, words.features, words.is_content, strict=True
            ):
                if is_content and (spans is None or (token.start, token.end) in spans):
                    yield Example(row, spans is not None)

    def of_given(self, aligned: Sequence[Aligned], answer: bool) -> Iterator[Example]:
        for _, translated, linked in aligned:
            yield Example(examine_given(translated, linked, self.route).features, answer)

    def damage(self, pairs: Sequence[Pair]) -> list[Pair]:
        return [grossly_damaged(pair, pairs, self._rng) for pair in pairs]

    def _drafts(self, plan: Plan, options: Options) -> Iterator[Draft]:
        jobs = plan.jobs().items()
        return plan.drafts({model: model.search(each, options.search) for model, each in jobs})

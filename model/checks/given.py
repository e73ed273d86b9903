"""Examine a sentence with its links, which show the words that have no counterpart.

For a translation that someone else made, the links and the forced score are all there is to go by.
"""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from model.arrays import Bools, Floats
from model.checks.classifiers import classifier_for
from model.checks.counterparts import Side, describe
from model.checks.evidence import Examination
from model.checks.findings import negation_warnings, untranslated_warnings
from model.checks.mismatch import mismatch_warnings
from model.output.alignment import LinkedSentence
from model.output.draft import TranslatedSentence
from model.results import ResultWarning
from model.routing.route import Route
from model.text.spans import Span

OMITTED_FROM, ADDED_FROM = 0.76, 0.96
"""The probabilities from which a word gets a warning.

Tuned on right everyday pairs, so that one in ten at most gets any. An addition must be surer, since
translators often spell out what the source only implies.
"""


class Orphans(NamedTuple):
    """Each side's words, with the probability that each has no counterpart."""

    source: Side
    target: Side
    omitted: Floats
    added: Floats

    @classmethod
    def find(
        cls, translated: TranslatedSentence, linked: LinkedSentence, route: Route
    ) -> "Orphans":
        source, target = describe(linked, translated.hypotheses[0], route)
        omitted = classifier_for("is_omitted").probability(source.features) * source.is_content
        added = classifier_for("is_added").probability(target.features) * target.is_content
        return cls(source, target, omitted, added)

    def warnings(self, offset: int) -> Iterator[ResultWarning]:
        """Warn of each run of words without a counterpart. `offset` is where the target starts."""
        for span in _runs(self.source, self.omitted >= OMITTED_FROM, 0):
            yield ResultWarning("omitted", span)
        for span in _runs(self.target, self.added >= ADDED_FROM, offset):
            yield ResultWarning("added", None, span)


def examine_given(
    translated: TranslatedSentence, linked: LinkedSentence, route: Route
) -> Examination:
    """Return a given translation's warnings, and the features that tell whether it is right."""
    orphans = Orphans.find(translated, linked, route)
    warnings = [
        *negation_warnings(translated, route),
        *mismatch_warnings(linked, translated.offset),
        *untranslated_warnings(translated, route),
        *orphans.warnings(translated.offset),
    ]
    hypothesis = translated.hypotheses[0]
    assert hypothesis.trace
    pieces = hypothesis.pieces
    letters = (sum(len(token.text) for token in side.tokens) for side in orphans[:2])
    length_ratio = np.diff(np.log([count + 5 for count in letters])).item()
    features = [
        hypothesis.score,
        math.log(0.2 - hypothesis.score),
        math.log1p(hypothesis.trace.surprisals.max()),
        math.log(len(hypothesis.trace.coverage)),
        max(0, length_ratio),
        min(0, length_ratio),
        1 - len(set(pairwise(pieces))) / max(1, len(pieces) - 1),
        *_summary(orphans.source, orphans.omitted),
        *_summary(orphans.target, orphans.added),
    ]
    return Examination(warnings, features)


def _summary(side: Side, probabilities: Floats) -> list[float]:
    total = float(probabilities.sum())
    mean = total / max(1, sum(side.is_content))
    return [side.unlinked_share, float(probabilities.max()), math.log1p(total), mean]


def _runs(side: Side, chosen: Bools, offset: int) -> Iterator[Span]:
    for is_chosen, run in groupby(zip(side.tokens, chosen.tolist(), strict=True), lambda x: x[1]):
        if is_chosen:
            tokens = [token for token, _ in run]
            yield offset + tokens[0].start, offset + tokens[-1].end

"""Test a hypothesis cheaply, before it is rendered, to say whether to search again."""

from dataclasses import dataclass

from model.checks.evidence import is_content_word, prose, sum_by_token
from model.checks.negation import unmatched_negations
from model.decoding.jobs import Hypothesis
from model.routing.route import Route
from model.text.document import Sentence

_NEGATION_WEIGHT = 3
"""A lost negation counts as this many other faults, since it reverses the meaning."""
_UNATTENDED = 0.1
"""A content word that got less attention than this in all was passed over.

A higher bound mends more, but on newstest2013 this keeps the second searches under a tenth of the
time.
"""


@dataclass(frozen=True, slots=True)
class FaultCounter:
    """Counts a hypothesis's faults: negations lost or gained, forced slots, words passed over."""

    sentence: Sentence
    route: Route

    def __call__(self, hypothesis: Hypothesis) -> int:
        route, tokens = self.route, self.sentence.tokens
        vocabulary = route.model.vocabulary
        texts = prose(tokens), vocabulary.decode(hypothesis.pieces)
        negation = any(unmatched_negations(texts, (route.source, route.target)))
        assert hypothesis.trace
        unattended = sum(
            is_content_word(token, vocabulary.cases[route.source])
            for token, coverage in zip(
                tokens, sum_by_token(hypothesis.trace.coverage, self.sentence), strict=True
            )
            if coverage < _UNATTENDED
        )
        return _NEGATION_WEIGHT * negation + hypothesis.forced_slots + unattended

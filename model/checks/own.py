"""Examine a sentence that the model translated, from what search and rendering have left.

Nothing here needs links or the network, so that every result can have it.
"""

import math

from model.checks.evidence import (
    Examination,
    has_stem,
    is_content_word,
    sum_by_token,
    translations_of,
)
from model.checks.findings import negation_warnings, span_of, untranslated_warnings
from model.output.draft import TranslatedSentence
from model.results import ResultWarning
from model.routing.route import Route
from model.text.tokens import Kind

_RARE_RANK = 2_000
"""A small model is unsure of the words that are rarer than this. Set by judgement."""


def examine_own(translated: TranslatedSentence, route: Route) -> Examination:
    """Return a sentence's warnings, and the features that tell whether it is right."""
    warnings = [
        *negation_warnings(translated, route),
        *untranslated_warnings(translated, route),
        *_repairs(translated),
    ]
    hypothesis = translated.hypotheses[0]
    features = [
        hypothesis.score,
        math.log(0.5 - hypothesis.log_prob),
        *_of_words(translated, route),
    ]
    return Examination(warnings, features)


def _repairs(translated: TranslatedSentence) -> list[ResultWarning]:
    """Warn of what rendering had to put in or cut out."""
    rendering, warnings = translated.rendering, []
    for token in (translated.sentence.tokens[index] for index in rendering.placed):
        copies = (span_of(t, translated.offset) for t in rendering.tokens if t.text == token.output)
        warnings.append(ResultWarning("placed", span_of(token), next(copies, None)))
    if rendering.cut and translated.spans:
        warnings.append(ResultWarning("cut", *translated.spans))
    return warnings


def _of_words(translated: TranslatedSentence, route: Route) -> list[float]:
    """Describe the content words: passed over, guessed at, at odds with their hints, invented."""
    sentence, vocabulary = translated.sentence, route.model.vocabulary
    source_cases, target_cases = vocabulary.cases[route.source], vocabulary.cases[route.target]
    trace, text = translated.hypotheses[0].trace, translated.rendering.text.lower()
    assert trace
    coverages = sum_by_token(trace.coverage, sentence)
    surprisals = sum_by_token(trace.source_surprisals, sentence)
    least_coverage, most_surprisal, ignored_hints, expected = 1.0, 0.0, 0, set()
    for token, coverage, surprisal in zip(sentence.tokens, coverages, surprisals, strict=True):
        expected.add(token.text.lower())
        if is_content_word(token, source_cases) and not token.is_name:
            least_coverage = min(least_coverage, coverage)
            most_surprisal = max(most_surprisal, surprisal)
            if source_cases.rank(token.form) > _RARE_RANK:
                senses = " ".join(translations_of(token, vocabulary)).lower().split()
                expected.update(senses)
                ignored_hints += bool(senses) and not any(has_stem(text, word) for word in senses)
    written = (t.text.lower() for t in translated.rendering.tokens if t.kind is Kind.WORD)
    invented = sum(not (word in expected or target_cases.knows(word)) for word in written)
    return [least_coverage, *map(math.log1p, (most_surprisal, ignored_hints, invented))]

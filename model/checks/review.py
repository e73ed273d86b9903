"""Give a draft its confidence, its warnings and its origin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from model.checks.classifiers import classifier_for
from model.checks.given import Orphans, examine_given
from model.checks.mismatch import mismatch_warnings
from model.checks.own import examine_own
from model.output.alignment import LinkedSentence
from model.output.draft import Draft, TranslatedSentence
from model.results import Origin, ResultWarning, SentencePair, WarningKind
from model.routing.route import UNKNOWN, Route
from model.text.tokens import Kind, Token

_GRAVE: set[WarningKind] = {"untranslated", "negation", "placed", "cut", "mismatch"}
_GRAVE_CEILING = 0.25
"""The most confidence that a sentence with such a warning has. It scales the classifier's.

Set by judgement, since these are too rare for the classifiers to learn.
"""
_UNMATCHED_CONFIDENCE = 0.05
"""That of a text which has a sentence with no counterpart. Set by judgement."""


@dataclass(frozen=True, slots=True)
class Review:
    confidence: float
    """That of the least sure sentence."""
    warnings: list[ResultWarning]
    origin: Origin
    sentences: list[SentencePair]


class _Verdict(NamedTuple):
    confidence: float
    warnings: Sequence[ResultWarning] = ()


def review(draft: Draft, route: Route, linked: Sequence[LinkedSentence] | None) -> Review:
    """Review each sentence. A given translation needs `linked`, and any other may have it.

    For the model's own, links add the warnings `omitted` and `added`, and change nothing else.
    """
    confidence, warnings, sentences = 1.0, list[ResultWarning](), []
    for index, translated in enumerate(draft.sentences):
        verdict = _judge(translated, linked[index] if linked else None, route, draft.given)
        confidence = min(confidence, verdict.confidence)
        warnings += verdict.warnings
        if spans := translated.spans:
            warned = bool(verdict.warnings)
            sentences.append(SentencePair(*spans, verdict.confidence, translated.origin, warned))
    return Review(confidence, warnings, _origin(draft), sentences)


def _judge(
    translated: TranslatedSentence, linked: LinkedSentence | None, route: Route, given: bool
) -> _Verdict:
    if translated.from_memory:
        return _Verdict(1.0)
    if not translated.spans:
        return _judge_unmatched(translated)
    if not translated.hypotheses:
        return _judge_copy(translated, route)
    if given:
        assert linked, "a given translation is always aligned"
        if not _has_letters(translated.sentence.tokens) and not _has_letters(
            linked.rendering.tokens
        ):
            mismatches = [*mismatch_warnings(linked, translated.offset)]
            return _Verdict(_GRAVE_CEILING if mismatches else 1.0, mismatches)
        warnings, features = examine_given(translated, linked, route)
    else:
        warnings, features = examine_own(translated, route)
        if linked:
            warnings += Orphans.find(translated, linked, route).warnings(translated.offset)
    classifier = classifier_for("given_is_right" if given else "own_is_right")
    ceiling = _GRAVE_CEILING if any(warning.kind in _GRAVE for warning in warnings) else 1
    return _Verdict(round(ceiling * float(classifier.probability(features)), 4), warnings)


def _judge_unmatched(translated: TranslatedSentence) -> _Verdict:
    """Judge a sentence of a given pair that only one side has."""
    sentence, written = translated.sentence, translated.rendering.tokens
    if _has_letters(sentence.tokens):
        warning = ResultWarning("omitted", (sentence.start, sentence.end))
    elif _has_letters(written):
        span = translated.offset + written[0].start, translated.offset + written[-1].end
        warning = ResultWarning("added", None, span)
    else:
        return _Verdict(1.0)
    return _Verdict(_UNMATCHED_CONFIDENCE, [warning])


def _judge_copy(translated: TranslatedSentence, route: Route) -> _Verdict:
    """Judge a sentence that was copied, which is right only if it needed no translating."""
    assert translated.spans
    sentence = translated.sentence
    language = route.language_at(sentence.start)
    if language == UNKNOWN and _has_letters(sentence.tokens):
        return _Verdict(0.0, [ResultWarning("unknown_language", *translated.spans)])
    if language == route.source != route.target and sentence.has_words:
        return _Verdict(0.0, [ResultWarning("untranslated", *translated.spans)])
    return _Verdict(1.0)


def _origin(draft: Draft) -> Origin:
    """Return where the sentences came from. Those without words, such as bullets, do not count."""
    origins = {
        each.origin
        for each in draft.sentences
        if each.from_memory or (each.spans and (each.hypotheses or each.sentence.has_words))
    }
    return "mixed" if len(origins) > 1 else next(iter(origins), "copy")


def _has_letters(tokens: Sequence[Token]) -> bool:
    return any(
        token.kind is not Kind.NUMBER and any(map(str.isalpha, token.text)) for token in tokens
    )

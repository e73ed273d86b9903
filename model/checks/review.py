"""Give a draft its confidence, its warnings and its origin."""

import math
from dataclasses import dataclass

from model.output.draft import Draft, TranslatedSentence
from model.results import Alignment, Origin, ResultWarning, SentencePair, WarningKind
from model.routing.route import UNKNOWN, Route


@dataclass(frozen=True, slots=True)
class Review:
    confidence: float
    warnings: list[ResultWarning]
    origin: Origin
    sentences: list[SentencePair]


def review(draft: Draft, route: Route, alignment: Alignment | None) -> Review:
    """Review each sentence."""
    sentences, warnings, origins = [], [], set()
    for translated in draft.sentences:
        if spans := translated.spans:
            confidence, found = _review_sentence(translated, route, spans)
            sentences.append(SentencePair(*spans, confidence, translated.origin, bool(found)))
            warnings += found
            origins.add(translated.origin)
    origins = origins - {"copy"} or {"copy"}
    origin = origins.pop() if len(origins) == 1 else "mixed"
    return Review(min((s.confidence for s in sentences), default=1.0), warnings, origin, sentences)


def _review_sentence(
    translated: TranslatedSentence, route: Route, spans: tuple[tuple[int, int], tuple[int, int]]
) -> tuple[float, list[ResultWarning]]:
    language = route.language_at(spans[0][0])
    if language == UNKNOWN and not translated.from_memory:
        return 0.0, [ResultWarning("unknown_language", *spans)]
    if translated.from_memory or language == route.target or not translated.sentence.has_words:
        return 1.0, []
    if not translated.hypotheses:
        kind: WarningKind = "unknown_language" if language == UNKNOWN else "untranslated"
        return 0.0, [ResultWarning(kind, *spans)]
    tokens, rendering = translated.sentence.tokens, translated.rendering
    warnings = [ResultWarning("placed", (tokens[i].start, tokens[i].end)) for i in rendering.placed]
    if rendering.cut:
        warnings.append(ResultWarning("cut", *spans))
    return round(math.exp(translated.hypotheses[0].score), 4), warnings

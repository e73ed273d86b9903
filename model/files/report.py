"""Count where a file's sentences came from, and keep the places of those to distrust."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

from model.files.base import Segment
from model.results import Origin, Result, SentencePair, WarningKind

MAX_DOUBTS = 20
"""How many doubtful sentences are listed by default. Set by judgement, to fit on a screen."""


@dataclass(frozen=True, slots=True)
class NotableSentence:
    """A sentence that someone should check, or that came from the memory."""

    location: str
    source: str
    translation: str
    confidence: float
    warnings: tuple[WarningKind, ...]
    origin: Origin
    doubtful: bool


@dataclass
class Report:
    max_doubts: int = MAX_DOUBTS
    sentences: int = 0
    from_memory: int = 0
    doubtful: int = 0
    in_target_language: int = 0
    """How many segments were left as they are, since they needed no translation."""
    direction: tuple[str, str] | None = None
    """The source and the target language, once a sentence has been translated."""
    _worst: list[tuple[float, int, NotableSentence]] = field(default_factory=list)
    """A heap, whose top is the most trusted of the doubts that are kept."""

    def add(self, segment: Segment, result: Result) -> None:
        self.in_target_language += bool(result.sentences) and result.source == result.target
        if result.origin != "copy":
            self.direction = result.source, result.target
        for sentence in result.sentences:
            self.sentences += 1
            self.from_memory += sentence.origin == "memory"
            if sentence.doubtful:
                self.doubtful += 1
                doubt = _notable(segment, result, sentence)
                heapq.heappush(self._worst, (-doubt.confidence, -self.doubtful, doubt))
                if len(self._worst) > self.max_doubts:
                    heapq.heappop(self._worst)

    @property
    def doubts(self) -> list[NotableSentence]:
        """The least trusted of the doubtful sentences, in the order in which they were added."""
        return [doubt for *_, doubt in sorted(self._worst, key=lambda entry: -entry[1])]


def notable_sentences(segment: Segment, result: Result) -> Iterator[NotableSentence]:
    for sentence in result.sentences:
        if sentence.doubtful or sentence.origin == "memory":
            yield _notable(segment, result, sentence)


def _notable(segment: Segment, result: Result, sentence: SentencePair) -> NotableSentence:
    def within(span: tuple[int, int] | None, whole: tuple[int, int]) -> bool:
        return span is not None and whole[0] <= span[0] < whole[1]

    kinds = (
        warning.kind
        for warning in result.warnings
        if within(warning.source_span, sentence.source_span)
        or within(warning.target_span, sentence.target_span)
    )
    return NotableSentence(
        segment.location_of(sentence.source_span[0]),
        segment.without_tags(segment.text[slice(*sentence.source_span)]),
        segment.without_tags(result.text[slice(*sentence.target_span)]),
        sentence.confidence,
        tuple(dict.fromkeys(kinds)),
        sentence.origin,
        sentence.doubtful,
    )

"""Find the text that a model must not be given: it is in the target language, or in a third.

A model garbles such text, so it is returned as it is.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from model.routing.detection import Detector, Guess
from model.routing.route import UNKNOWN, Passage, Route
from model.text.case import TrueCaser

# These were tuned with the detector's own constants.
_LIKELY = 0.9
"""The confidence that will do where something else speaks for a language too."""
_LIKELY_UNKNOWN = 0.7
"""The confidence from which a text that has some familiar words is in an unknown language."""
_COMMON_WORDS, _COMMON_SHARE = 3_000, 0.5
"""A line with over this share of its words among the source's commonest needs no closer look."""

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class PassageFinder:
    detector: Detector

    def other_language(self, guesses: Sequence[Guess], route: Route) -> str | None:
        """Return the language of a whole text, if that is the route's target or `UNKNOWN`.

        A short text is in the target language only if the source language lacks one of its words.
        So `Hello` is left in English, but `Gift` and `Die` are translated, whichever the target.
        """
        best = guesses[0]
        source = next(guess for guess in guesses if guess.language == route.source)
        if best.language == route.target:
            is_short_and_clear = best.confidence >= _LIKELY and source.familiar < best.familiar == 1
            return route.target if best.is_plain or is_short_and_clear else None
        if best.language == UNKNOWN:
            is_clear = best.confidence >= _LIKELY_UNKNOWN or not source.familiar
            return UNKNOWN if is_clear and route.source in self.detector.well_known else None
        # Another model reads it, but not into this target.
        return UNKNOWN if best is not source and best.is_plain else None

    def lines_in(self, text: str, languages: Set[str]) -> list[str]:
        """Return the lines that are plainly in one of `languages`."""
        guesses = ((line, self.detector.rank(line)[0]) for line in _LINE.findall(text))
        return [line for line, best in guesses if best.is_plain and best.language in languages]

    def find(self, text: str, route: Route) -> list[Passage]:
        """Return the lines that are not in the route's source language.

        Once a line is plainly in a language, less is asked of the others, such as a quoted mail's
        greeting.
        """
        if route.source not in self.detector.well_known:
            return []
        suspects = [*self._suspects(text, route)]
        met = {passage.language for passage, guess in suspects if guess.is_plain}
        return [passage for passage, _ in suspects if passage.language in met]

    def _suspects(self, text: str, route: Route) -> Iterator[tuple[Passage, Guess]]:
        cases = route.model.vocabulary.cases[route.source]
        for line in _LINE.finditer(text):
            if _has_common_words(line[0], cases) or route.is_approved(line[0]):
                continue
            guesses = self.detector.rank(line[0])
            if guesses[0].confidence >= _LIKELY and (other := self.other_language(guesses, route)):
                yield Passage(*line.span(), other), guesses[0]


def is_all_unknown(text: str, passages: Sequence[Passage]) -> bool:
    """Return whether passages in an unknown language hold every word of a text."""
    unknown = [passage for passage in passages if passage.language == UNKNOWN]
    ends, starts = [0, *(p.end for p in unknown)], [*(p.start for p in unknown), len(text)]
    return bool(unknown) and not any(map(_WORD.search, [text] * len(ends), ends, starts))


def _has_common_words(line: str, cases: TrueCaser) -> bool:
    """Return whether most of a line's words are common ones. This is far quicker than detection."""
    words = _WORD.findall(line)
    common = sum(cases.is_common(word, _COMMON_WORDS) for word in words)
    return not words or common > _COMMON_SHARE * len(words)

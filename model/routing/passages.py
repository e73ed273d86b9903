"""Find the text that a model must not be given: it is in the target language, or in a third.

A model garbles such text, so it is returned as it is.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache, partial

import regex

from model.routing.detection import Detector, Guess
from model.routing.route import UNKNOWN, Passage, Route
from model.text.case import TrueCaser
from model.text.spans import Span

# These were tuned with the detector's own constants.
_LIKELY = 0.9
"""The confidence that will do where something else speaks for a language too."""
_LIKELY_UNKNOWN = 0.7
"""The confidence from which a text that has some familiar words is in an unknown language."""
_COMMON_WORDS, _COMMON_SHARE = 3_000, 0.5
"""A line with over this share of its words among the source's commonest needs no closer look."""
_MIN_SENTENCE_WORDS = 4
"""A shorter sentence is taken to be in the language of its line. Set by judgement."""

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_WORD = re.compile(r"[^\W\d_]+")
_BETWEEN_SENTENCES = regex.compile(r"""(?<=\p{L}{3})[.!?]["”“)]?\K ++(?=["“„(¿¡]?\p{Lu})""")


@dataclass(frozen=True, slots=True)
class Mixture:
    """Which languages a text has beside its source language."""

    has_unknown: bool = False
    has_target: bool = False
    mostly_target: bool = False
    """Whether more of its words are in the target language than in the source language."""

    def __or__(self, other: "Mixture") -> "Mixture":
        return Mixture(
            self.has_unknown or other.has_unknown,
            self.has_target or other.has_target,
            self.mostly_target or other.mostly_target,
        )


UNMIXED = Mixture()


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

    def parts_in(self, text: str, languages: Set[str]) -> list[str]:
        """Return the lines and the sentences that are plainly in one of `languages`."""
        guesses = ((part, self.detector.rank(part)[0]) for part in _parts(text))
        return [part for part, best in guesses if best.is_plain and best.language in languages]

    def survey(self, text: str, route: Route) -> Mixture:
        """Return which other languages a text plainly has. This is quick if it has none."""
        if route.source not in self.detector.well_known:
            return UNMIXED
        cases = route.model.vocabulary.cases[route.source]
        plain: set[str] = set()
        in_target: list[str] = []
        for part in dict.fromkeys(_parts(text)):
            if _has_common_words(part, cases) or route.is_approved(part):
                continue
            guesses = self.detector.rank(part)
            if language := self._likely_other(guesses, route):
                if guesses[0].is_plain:
                    plain.add(language)
                if language == route.target:
                    in_target.append(part)
        # Labels that are each too short to tell may be plain together.
        if in_target and self.detector.rank("\n".join(in_target))[0].is_plain:
            plain.add(route.target)
        if route.target not in plain:
            return Mixture(has_unknown=UNKNOWN in plain)
        shares = {guess.language: guess.share for guess in self.detector.rank(text)}
        return Mixture(UNKNOWN in plain, True, shares[route.target] > shares[route.source])

    def find(self, text: str, route: Route, whole: Mixture = UNMIXED) -> list[Passage]:
        """Return the parts of a text that are not in the route's source language.

        Once a text plainly has a language, less is asked of its other lines, such as a quoted
        mail's greeting. `whole` is the survey of the file that the text comes from.
        """
        mixture = self.survey(text, route) | whole
        if mixture == UNMIXED:
            return []
        passages = []
        language_of_line = cache(partial(self._language_of_line, route=route, mixture=mixture))
        for line in _LINE.finditer(text):
            language = language_of_line(line[0])
            sentences = _sentences(text, *line.span())
            # If no sentence differs from its line, the line is one passage.
            own = [self._plain_language(text[start:end], route) for start, end in sentences]
            if set(own) <= {None, language}:
                sentences, own = [line.span()], [language]
            passages += [
                Passage(*span, each or language)
                for span, each in zip(sentences, own, strict=True)
                if (each or language) != route.source
            ]
        return passages

    def _language_of_line(self, line: str, route: Route, mixture: Mixture) -> str:
        """Return the language of a line of a mixed text. In doubt, it is the source language."""
        words, cases = len(_WORD.findall(line)), route.model.vocabulary.cases
        looks_like_source = _has_common_words(line, cases[route.source])
        looks_like_target = mixture.has_target and _has_common_words(line, cases[route.target])
        if not words or (looks_like_source and not looks_like_target) or route.is_approved(line):
            return route.source
        guesses = self.detector.rank(line)
        best, other = guesses[0], self._likely_other(guesses, route)
        if best.language == route.target and mixture.has_target:
            is_likely = words > 1 and best.confidence >= _LIKELY and best.share == 1
            return route.target if other or is_likely or mixture.mostly_target else route.source
        is_unknown = other == UNKNOWN and mixture.has_unknown and not looks_like_source
        return UNKNOWN if is_unknown else route.source

    def _plain_language(self, sentence: str, route: Route) -> str | None:
        """Return a sentence's language, if it is clear enough to overrule that of its line."""
        if not _is_long_enough(sentence):
            return None
        if route.is_approved(sentence):
            return route.source
        guesses = self.detector.rank(sentence)
        if not guesses[0].is_plain:
            return None
        return self.other_language(guesses, route) or route.source

    def _likely_other(self, guesses: Sequence[Guess], route: Route) -> str | None:
        return self.other_language(guesses, route) if guesses[0].confidence >= _LIKELY else None


def has_parts(text: str) -> bool:
    """Return whether a text has several lines or sentences, whose languages might differ."""
    return len(text.strip().splitlines()) > 1 or bool(_BETWEEN_SENTENCES.search(text))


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


def _parts(text: str) -> Iterator[str]:
    """Yield each line, and then those of its sentences that are long enough to judge alone."""
    for line in _LINE.finditer(text):
        yield line[0]
        sentences = (text[start:end] for start, end in _sentences(text, *line.span()))
        yield from filter(_is_long_enough, sentences)


def _sentences(text: str, start: int, end: int) -> list[Span]:
    """Return the spans of a line's sentences, or none if it has only one.

    This is rougher than the sentence splitter, which needs the language and takes far longer.
    """
    edges = [at for gap in _BETWEEN_SENTENCES.finditer(text, start, end) for at in gap.span()]
    return [*zip([start, *edges[1::2]], [*edges[::2], end], strict=True)] if edges else []


def _is_long_enough(sentence: str) -> bool:
    return len(_WORD.findall(sentence)) >= _MIN_SENTENCE_WORDS

"""Find the passages of a text that have an approved translation."""

import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

import regex

from model.corpus.po import plain_pair
from model.memory.adaptation import NumberWriter, adapt
from model.memory.formatting import Formatting, Unformatted
from model.memory.labels import hide_mnemonics, put_mnemonics
from model.memory.store import Entry, Memory
from model.memory.template import LINE_BREAK, Template, Value, ValueKind, letters_of
from model.text.document import Document, Sentence
from model.text.spans import EMBEDDED
from model.text.tokens import Token

# Both were set by judgement. They bound the look-ups that one sentence causes.
MAX_PASSAGE_SENTENCES = 64
"""The most sentences of an entry that is found within a longer text."""
_MAX_LETTERLESS = 2
"""How many sentences without a letter, such as a bullet, may follow each other in such an entry."""

_EDGES = regex.compile(r"\A[\s\p{Cf}]++|(?<![\s\p{Cf}])[\s\p{Cf}]++\Z")
_NOT_DIGITS = regex.compile(r"\D+")


class Match(NamedTuple):
    """The approved translation of a text, with that text's values."""

    translation: str
    copies: Mapping[int, int]
    """For the offset of each `EMBEDDED` in the translation, its offset in the text."""
    formatting: Formatting | None
    """Where the entry has its tags, if they were taken off."""


@dataclass(frozen=True, slots=True)
class Recall:
    """Looks up the passages of one text."""

    memory: Memory
    language: str
    """That of the translation."""
    is_parsed: bool = False
    """Whether the text is what remains of markup, so that it has no tags of its own."""
    may_have_lines: Callable[[int, int], bool] = lambda start, end: True
    """Whether a span may be matched across its line breaks, which the translation then replaces."""

    def passages(self, document: Document) -> Iterator[tuple[range, Match]]:
        """Yield each run of sentences that has an entry, from the left and the longest first."""
        text, sentences = document.text, document.sentences
        letters = [letters_of(text[sentence.start : sentence.end]) for sentence in sentences]
        first = 0
        while first < len(sentences):
            for last in self._last_sentences(letters, first):
                if match := self._match_sentences(text, sentences[first : last + 1]):
                    yield range(first, last + 1), match
                    first = last
                    break
            first += 1

    def match(self, text: str, write: NumberWriter = attrgetter("text")) -> Match | None:
        """Return the translation of the first candidate that can be adapted to a whole text."""
        template = None
        for entry in self.memory.candidates(text):
            template = template or Template.of(text)
            for (source, target), formatting in self._readings(entry, template):
                trimmed = Entry(source, _EDGES.sub("", target))
                if trimmed.target and (adapted := adapt(trimmed, template, self.language, write)):
                    return Match(*adapted, formatting)
        return None

    def _match_sentences(self, text: str, run: Sequence[Sentence]) -> Match | None:
        start, write = run[0].start, _number_writer(run)
        passage = text[start : run[-1].end]
        if LINE_BREAK.search(passage) and not self.may_have_lines(start, run[-1].end):
            return None
        match = self.match(passage, write)
        if not match and len(run) == 1 and run[0].mnemonics and EMBEDDED not in passage:
            match = self.match(hide_mnemonics(passage, run[0]), write)
            return match and Match(put_mnemonics(match.translation, run[0]), {}, None)
        return match and match._replace(copies={to: start + at for to, at in match.copies.items()})

    def _last_sentences(self, letters: Sequence[bytes], first: int) -> list[int]:
        """Return where a passage that begins at sentence `first` may end, the furthest first."""
        checksums, checksum, letterless = [], 0, 0
        for own in letters[first : first + MAX_PASSAGE_SENTENCES]:
            letterless = 0 if own else letterless + 1
            if letterless > _MAX_LETTERLESS:
                break
            checksums.append(checksum := zlib.crc32(own, checksum))
        found = enumerate(zip(checksums, self.memory.has_letters(checksums), strict=True), first)
        ends = [last for last, (checksum, is_known) in found if checksum and is_known]
        # A whole text is looked up whatever its length, and even if it has no letter.
        if not first and len(letters) - 1 not in ends:
            ends.append(len(letters) - 1)
        return ends[::-1]

    def _readings(self, entry: Entry, text: Template) -> Iterator[tuple[Entry, Formatting | None]]:
        """Yield an entry as it stands, and as it would be with the text's layout, tags and keys."""
        if not LINE_BREAK.search(text.text):  # One line in, one line out.
            entry = Entry(*(LINE_BREAK.sub(" ", side) for side in entry))
        if not self.is_parsed:
            yield entry, None
        source, target = Unformatted.of(entry.source), Unformatted.of(entry.target)
        yield Entry(source.text, target.text), (source, target) if self.is_parsed else None
        if self.is_parsed:
            yield entry, None
        before, after = _outer_tags(text)
        if before or after:
            yield Entry(before + source.text + after, before + target.text + after), None
        if (label := plain_pair(*entry)) != entry:
            yield Entry(*label), None


def _outer_tags(text: Template) -> tuple[str, str]:
    """Return the tags that a text begins with, and those that it ends with."""

    def is_outer(value_and_gap: tuple[Value, str]) -> bool:
        return value_and_gap[0].kind is ValueKind.TAG and not value_and_gap[1].strip()

    leading = [*takewhile(is_outer, zip(text.values, text.wording, strict=False))]
    trailing = [*takewhile(is_outer, zip(text.values[::-1], text.wording[::-1], strict=False))]
    return (
        text.text[: leading[-1][0].end] if leading else "",
        text.text[trailing[-1][0].start :] if trailing else "",
    )


def _number_writer(sentences: Sequence[Sentence]) -> NumberWriter:
    """Return the function that writes these sentences' numbers as their tokens would be written.

    The tokens know whether `3.10` is a quantity to localise, or a time or a part of a name.
    """
    numbers = [t for s in sentences for t in s.tokens if t.protected and t.replacement]

    def write(value: Value) -> str | None:
        end = sentences[0].start + value.start + len(value.text)
        index = bisect_right(numbers, end - 1, key=attrgetter("start"))
        if not index or numbers[index - 1].end < end:
            return value.text
        return _localised(value.text, end, numbers[index - 1])

    return write


def _localised(number: str, end: int, token: Token) -> str | None:
    """Return a token's output for the part of it that ends at `end`, or None if digits changed."""
    if _NOT_DIGITS.sub("", token.output) != _NOT_DIGITS.sub("", token.text):
        return None
    wanted = _NOT_DIGITS.sub("", number)
    digits = [at for at, character in enumerate(token.output) if character.isdecimal()]
    last = len(_NOT_DIGITS.sub("", token.text[: end - token.start]))
    if last < len(wanted):
        return number
    sign = number[: number.index(wanted[0])]
    return sign + token.output[digits[last - len(wanted)] : digits[last - 1] + 1]

"""Give a translation the source's quotation marks and brackets.

The source decides which marks there are, and the model where they go.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from model.output.words import OutputWord, best_position, space_like_source
from model.text.marks import BRACKETS, HIDDEN, QUOTE, SINGLE_QUOTES, is_mark
from model.text.tokens import Kind, Token


class _Mark(NamedTuple):
    """What must agree for a mark that the model wrote to stand for one of the source's."""

    family: str
    """The bracket itself, `QUOTE` for any quotation mark, or `HIDDEN`."""
    opens: bool


def restore_marks(words: list[OutputWord], source: Sequence[Token]) -> list[OutputWord]:
    """Return the words with exactly the source's marks, in the source's order."""
    wanted, written = _find_marks(source), _find_marks(words)
    if not wanted and not written:
        return words
    copies = _replace_matching(words, source, wanted, written)
    words = _drop(words, [index for index in written if not words[index].copied])
    _insert_missing(words, source, wanted, copies)
    for (start, opening), (end, closing) in pairwise(wanted.items()):
        if opening.opens and not closing.opens and end == start + 2 and source[start + 1].protected:
            _enclose_span(words, copies, start + 1)
    for origin in wanted:
        space_like_source(words, words.index(copies[origin]), source)
    return words


def _find_marks(tokens: Sequence[Token]) -> dict[int, _Mark]:
    """Return the marks by index, without the apostrophes of `the dogs' bowls` and `the 90's`."""
    marks, quoting = {}, False
    for index, token in enumerate(tokens):
        if not is_mark(token):
            continue
        if token.form in BRACKETS:
            bracket = unicodedata.normalize("NFKC", token.form)
            marks[index] = _Mark(bracket, bracket in "([【")
            continue
        # The neighbours that it touches, if any.
        before = tokens[index - 1] if index and not token.spaced else None
        after = next((t for t in tokens[index + 1 : index + 2] if not t.spaced), None)
        if token.form in SINGLE_QUOTES:
            possessive = before and (
                (after and after.text in "sS") or (not quoting and before.text[-1] in "sSxzß")
            )
            if possessive and not token.replacement:
                continue
            quoting = not quoting
        leans_right = after and (not before or after.kind is not Kind.PUNCTUATION)
        family = HIDDEN if token.form == HIDDEN else QUOTE
        marks[index] = _Mark(family, bool(leans_right) or (token.text == "«" and not before))
    return marks


def _replace_matching(
    words: list[OutputWord],
    source: Sequence[Token],
    wanted: Mapping[int, _Mark],
    written: Mapping[int, _Mark],
) -> dict[int, OutputWord]:
    """Replace the model's marks by the source's where the two sequences match.

    Return the copies by their index in the source.
    """
    copies = {}
    matcher = SequenceMatcher(None, [*wanted.values()], [*written.values()], autojunk=False)
    for i, j, size in matcher.get_matching_blocks():
        for origin, index in zip([*wanted][i : i + size], [*written][j : j + size], strict=True):
            copies[origin] = words[index] = OutputWord.copy_of(source, origin, words[index])
    return copies


def _drop(words: Sequence[OutputWord], surplus: Sequence[int]) -> list[OutputWord]:
    """Return the words without those at the indices `surplus`, whose spaces pass to the next."""
    for index in surplus:
        if words[index].spaced and index + 1 < len(words):
            words[index + 1].spaced = True
    return [word for index, word in enumerate(words) if index not in surplus]


def _insert_missing(
    words: list[OutputWord],
    source: Sequence[Token],
    wanted: Mapping[int, _Mark],
    copies: dict[int, OutputWord],
) -> None:
    """Insert each mark that the model left out between its neighbours, and add it to `copies`."""
    first = 0
    for origin, mark in wanted.items():
        if origin not in copies:
            last = min((words.index(copies[o]) for o in copies if o > origin), default=len(words))
            copies[origin] = OutputWord.copy_of(source, origin)
            words.insert(_position_of(words, source, origin, mark, first, last), copies[origin])
        first = words.index(copies[origin]) + 1


def _position_of(
    words: Sequence[OutputWord],
    source: Sequence[Token],
    origin: int,
    mark: _Mark,
    first: int,
    last: int,
) -> int:
    """Return the index, from `first` to `last`, at which to insert a missing mark.

    A mark at either end of the source stays there. A pair encloses a word if there is one.
    """
    if all(token.kind is Kind.PUNCTUATION for token in source[:origin]):
        return first
    content = [index for index in range(first, last) if words[index].kind is not Kind.PUNCTUATION]
    if not content:
        return first
    if mark.opens:
        return best_position(words, origin, first, content[-1], prefer_last=True)
    if all(token.kind is Kind.PUNCTUATION for token in source[origin:]):
        after_stop = source[origin - 1].kind is Kind.PUNCTUATION and origin + 1 == len(source)
        return last if after_stop else content[-1] + 1
    return best_position(words, origin, content[0] + 1, last)


def _enclose_span(words: list[OutputWord], marks: Mapping[int, OutputWord], origin: int) -> None:
    """Move the marks that held only the protected span at `origin` back around it.

    They stay where they are if they would have to pass other marks.
    """
    opening, closing = marks[origin - 1], marks[origin + 1]
    span = next(word for word in words if word.copied and word.origin == origin)
    first, _, last = sorted(map(words.index, (opening, span, closing)))
    if sum(word in marks.values() for word in words[first : last + 1]) == 2:
        words[words.index(opening) + 1].spaced = True
        words.remove(opening)
        words.remove(closing)
        index = words.index(span)
        words[index : index + 1] = opening, span, closing

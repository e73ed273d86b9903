"""Move a result's offsets: from plain text into markup, or from code points to UTF-16 units."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import regex

from model.results import Result, ResultWarning, SentencePair, Word

Move = Callable[[Word], Word]

_ASTRAL = regex.compile("[\U00010000-\U0010ffff]")


def to_utf16(text: str) -> Move:
    """Return the move to UTF-16 units, in which a character such as an emoji counts twice."""
    astral = [match.start() for match in _ASTRAL.finditer(text)]
    return lambda word: Word(
        word.text,
        word.start + bisect_left(astral, word.start),
        word.end + bisect_left(astral, word.end),
    )


def into_markup(text: str, span: Callable[[int, int], tuple[int, int]]) -> Move:
    """Return the move to the offsets that `span` gives. A word is then read again from `text`."""

    def move(word: Word) -> Word:
        start, end = span(word.start, word.end)
        return Word(text[start:end], start, end)

    return move


def move_offsets(result: Result, source: Move, target: Move) -> Result:
    """Apply `source` to the offsets into the source text, and `target` to those into the target."""

    def span(move: Move, span: tuple[int, int]) -> tuple[int, int]:
        word = move(Word("", *span))
        return word.start, word.end

    def moved_pair(pair: SentencePair) -> SentencePair:
        return replace(
            pair,
            source_span=span(source, pair.source_span),
            target_span=span(target, pair.target_span),
        )

    def moved_warning(warning: ResultWarning) -> ResultWarning:
        return ResultWarning(
            warning.kind,
            warning.source_span and span(source, warning.source_span),
            warning.target_span and span(target, warning.target_span),
        )

    sentences = [*map(moved_pair, result.sentences)]
    alignment, attention = result.alignment, result.attention
    if alignment:
        alignment = replace(
            alignment,
            source_words=[*map(source, alignment.source_words)],
            target_words=[*map(target, alignment.target_words)],
            sentences=sentences,
        )
    if attention:
        attention = [
            replace(
                each,
                source_pieces=[*map(source, each.source_pieces)],
                target_pieces=[*map(target, each.target_pieces)],
            )
            for each in attention
        ]
    return replace(
        result,
        warnings=[*map(moved_warning, result.warnings)],
        sentences=sentences,
        alignment=alignment,
        attention=attention,
    )

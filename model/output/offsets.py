"""Move a result's offsets: from plain text into markup, or from code points to UTF-16 units."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import regex

from model.results import SentencePair, Translation, Word

Move = Callable[[Word], Word]

_ASTRAL = regex.compile("[\U00010000-\U0010ffff]")


def to_utf16(text: str) -> Move:
    """A character beyond the basic plane, as most emoji are, counts twice."""
    astral = [match.start() for match in _ASTRAL.finditer(text)]
    return lambda word: Word(
        word.text,
        word.start + bisect_left(astral, word.start),
        word.end + bisect_left(astral, word.end),
    )


def into(text: str, span: Callable[[int, int], tuple[int, int]]) -> Move:
    """To the place in `text` that `span` gives. A word becomes what is written there."""

    def move(word: Word) -> Word:
        start, end = span(word.start, word.end)
        return Word(text[start:end], start, end)

    return move


def moved(translation: Translation, source: Move, target: Move) -> Translation:
    def span(move: Move, span: tuple[int, int]) -> tuple[int, int]:
        word = move(Word("", *span))
        return word.start, word.end

    alignment, attention = translation.alignment, translation.attention
    if alignment:
        alignment = replace(
            alignment,
            source_words=[*map(source, alignment.source_words)],
            target_words=[*map(target, alignment.target_words)],
            sentences=[
                SentencePair(span(source, pair.source_span), span(target, pair.target_span))
                for pair in alignment.sentences
            ],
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
    return replace(translation, alignment=alignment, attention=attention)

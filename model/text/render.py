"""From a hypothesis's pieces back to text, and where in a text each piece stands."""

import codecs
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from model.text.case import opening_word
from model.text.document import Sentence
from model.text.tokens import Token, normalise, tokenize
from model.text.vocabulary import JOINER, UNWRITABLE, Vocabulary

Span = tuple[int, int]

_Utf8 = codecs.getincrementaldecoder("utf-8")


@dataclass(frozen=True, slots=True)
class Rendering:
    text: str
    tokens: list[Token]
    spans: list[Span]
    """Of each piece. One that writes nothing, such as the end piece, has an empty span."""


def render(pieces: Sequence[int], sentence: Sentence, vocabulary: Vocabulary) -> Rendering:
    """Spell out the translation of `sentence`, with its protected tokens in place of the slots."""
    # Search bans the pieces of digits, but a rare digit could still be spelled in bytes.
    parts = [UNWRITABLE.sub("", part) for part in _surfaces(pieces, vocabulary)]
    verbatim = {
        index: sentence.tokens[sentence.slots[piece]].output
        for index, piece in enumerate(pieces)
        if piece in sentence.slots
    }
    text, spans = _join(parts, verbatim, apart=set())
    tokens = tokenize(text)
    # The model may glue a slot to its neighbours so that they read as one number or one address.
    if fused := {edge for index in verbatim for edge in _fused(index, spans, tokens)}:
        text, spans = _join(parts, verbatim, apart=fused)
        tokens = tokenize(text)
    word = opening_word(tokens)
    if sentence.capitalised and word and all(spans[index][0] != word.start for index in verbatim):
        word.text = _capitalised(word.text)
        text = text[: word.start] + word.text + text[word.end :]
    return Rendering(text, tokens, spans)


def _capitalised(word: str) -> str:
    """`iPhone` stays, and so does a word that would grow (`ß`), since offsets are already set."""
    first = word[0].title()
    return first + word[1:] if word.islower() and len(first) == 1 else word


def source_spans(sentence: Sentence, vocabulary: Vocabulary) -> list[Span]:
    """Where each piece of `sentence.source` stands in the text as sent."""
    spans = []
    for token, pieces in zip(sentence.tokens, sentence.pieces, strict=True):
        start, spelled = token.start, 0
        for part in _surfaces(pieces, vocabulary):
            spelled += len(part.strip(" " + JOINER))
            end = token.end if token.protected else token.start + _offset_in(token, spelled)
            spans.append((start, end))
            start = end
    return [*spans, (sentence.end, sentence.end)]


def _offset_in(token: Token, length: int) -> int:
    """How much of a token's text makes the first `length` characters of its form."""
    text = token.text
    if len(text) == len(token.form):
        return length
    return bisect_right(range(1, len(text) + 1), length, key=lambda n: len(normalise(text[:n])))


def _surfaces(pieces: Iterable[int], vocabulary: Vocabulary) -> Iterator[str]:
    """What each piece writes. A character spelled in bytes comes with its last byte."""
    decoder = _Utf8(errors="ignore")
    return (decoder.decode(vocabulary.surfaces[piece]) for piece in pieces)


def _join(
    parts: Sequence[str], verbatim: dict[int, str], apart: set[int]
) -> tuple[str, list[Span]]:
    """Join pieces by their spaces and joiners. A piece in `apart` gets a space regardless."""
    text, spans = "", []
    space = joined = forced = False
    for index, part in enumerate(parts):
        space |= index in verbatim or part.startswith(" ")
        forced |= index in apart
        body = verbatim.get(index) or part.replace(JOINER, "").strip()
        if body:
            text += " " if text and (forced or (space and not joined)) else ""
            space = joined = forced = False
        spans.append((len(text), len(text) + len(body)))
        text += body
        joined |= part.endswith(JOINER)
    return text, spans


def _fused(index: int, spans: Sequence[Span], tokens: Sequence[Token]) -> Iterator[int]:
    """The pieces that need a space before them to keep the slot at `index` a token of its own."""
    start, end = spans[index]
    if all(token.start != start for token in tokens):
        yield index
    if all(token.end != end for token in tokens):
        yield index + 1

"""Handle the scripts that are written without spaces, where one token can be a whole clause."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from model.text.document import Sentence
from model.text.rendering import Rendering, source_spans
from model.text.spans import Span
from model.text.tokens import UNSPACED, Kind, Token, normalise
from model.text.vocabulary import Vocabulary

_LETTER = regex.compile(rf"(?V1)[\p{{L}}&&[{UNSPACED}]]")
_WIDE_END = regex.compile(r"""[。！？、，；：][」』）”"]*\Z""", regex.REVERSE)


def by_pieces(
    sentence: Sentence, rendering: Rendering, vocabulary: Vocabulary
) -> tuple[Sentence, Rendering]:
    """Split such tokens on both sides into their pieces, which then serve as words for links.

    A piece is roughly what a reader of these scripts takes for a word.
    """
    if any(map(_is_unspaced, rendering.tokens)):
        words = [
            part for token in rendering.tokens for part in _split_token(token, rendering.spans)
        ]
        rendering = replace(rendering, tokens=words)
    if any(map(_is_unspaced, sentence.tokens)):
        sentence = _split_source(sentence, iter(source_spans(sentence, vocabulary)))
    return sentence, rendering


def needs_space(source: str, translation: str) -> bool:
    """Return whether a translation needs a space after it that its source did not.

    Wide punctuation, such as `。`, has the space built in.
    """
    return bool(_WIDE_END.search(source) and not _WIDE_END.search(translation))


def _split_source(sentence: Sentence, spans: Iterator[Span]) -> Sentence:
    """Split a sentence's unspaced tokens, and share out their pieces among the parts."""
    tokens: list[Token] = []
    pieces: list[list[int]] = []
    for token, its_pieces in zip(sentence.tokens, sentence.pieces, strict=True):
        its_spans = [next(spans) for _ in its_pieces]
        parts = _split_token(token, its_spans)
        starts = [part.start for part in parts]
        shares: list[list[int]] = [[] for _ in parts]
        for piece, (start, _) in zip(its_pieces, its_spans, strict=True):
            shares[bisect_right(starts, start) - 1].append(piece)
        tokens += parts
        pieces += shares
    slots = {p: index for index, share in enumerate(pieces) for p in share if p in sentence.slots}
    return replace(sentence, tokens=tokens, pieces=pieces, slots=slots)


def _split_token(token: Token, spans: Sequence[Span]) -> list[Token]:
    """Split an unspaced word where its pieces begin, but not before a combining character."""
    if not _is_unspaced(token):
        return [token]
    inside = {start - token.start for start, _ in spans if token.start < start < token.end}
    cuts = [0, *sorted(at for at in inside if _LETTER.match(token.text, at)), len(token.text)]
    parts = []
    for start, end in pairwise(cuts):
        text, at, spaced = token.text[start:end], token.start, token.spaced and not start
        parts.append(Token(at + start, at + end, text, normalise(text), token.kind, spaced))
    return parts


def _is_unspaced(token: Token) -> bool:
    return token.kind is Kind.WORD and not token.text.isascii() and bool(_LETTER.match(token.text))

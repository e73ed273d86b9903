"""Find where in a text each of its pieces stands."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from model.text.document import Sentence
from model.text.spans import Span
from model.text.tokens import Token, normalise
from model.text.vocabulary import JOINER, Vocabulary


@dataclass(frozen=True, slots=True)
class Rendering:
    """The text of a translated sentence, with the offsets of its tokens and of its pieces."""

    text: str
    tokens: list[Token]
    spans: list[Span]
    """The span of each piece. It is empty for one that writes nothing, such as the end piece."""
    placed: Sequence[int] = ()
    """The indices of the source's tokens that were put in by force, not by the model's choice."""
    cut: bool = False
    """Whether a loop or an excess was cut."""


def source_spans(sentence: Sentence, vocabulary: Vocabulary) -> list[Span]:
    """Return the span of each piece of `sentence.source` in the text as sent."""
    spans = []
    for token, pieces in zip(sentence.tokens, sentence.pieces, strict=True):
        start, spelled = token.start, 0
        for surface in vocabulary.decode_each(pieces):
            spelled += len(surface.strip(" " + JOINER))
            if token.form.startswith(" ", spelled):  # A glossary's match may have several words.
                spelled += 1
            whole = token.protected or spelled >= len(token.form)
            end = token.end if whole else token.start + _offset_in(token, spelled)
            spans.append((start, end))
            start = end
    return [*spans, (sentence.end, sentence.end)]


def _offset_in(token: Token, length: int) -> int:
    """Return how many characters of a token's text make the first `length` of its form."""
    text = token.text
    if len(text) == len(token.form):
        return length
    return bisect_right(range(1, len(text) + 1), length, key=lambda n: len(normalise(text[:n])))

"""Spell out a hypothesis's pieces, and read the result as words that can be repaired."""

from bisect import bisect_right
from collections.abc import Sequence

from model.decoding.jobs import Hypothesis
from model.output.repetition import stuttered_pieces
from model.output.words import OutputWord
from model.text.document import Sentence
from model.text.spans import EMBEDDED, Span
from model.text.tokens import Kind, tokenize
from model.text.vocabulary import JOINER, UNWRITABLE, Vocabulary


def spell(
    pieces: Sequence[int], sentence: Sentence, vocabulary: Vocabulary
) -> tuple[str, list[Span]]:
    """Return the text that the pieces spell, with `EMBEDDED` for a slot, and each piece's span."""
    surfaces = vocabulary.decode_each(pieces)
    # Search bans the pieces of digits and signs, but a rare one could still be spelled in bytes.
    if UNWRITABLE.search("".join(surfaces)):
        surfaces = [UNWRITABLE.sub("", surface) for surface in surfaces]
    stuttered = stuttered_pieces(surfaces)
    text, spans = "", []
    begins_word = joined = False  # What the pieces since the last visible one have asked for.
    for index, (piece, surface) in enumerate(zip(pieces, surfaces, strict=True)):
        if piece in sentence.slots:
            visible, begins_word = EMBEDDED, True
        else:
            visible = "" if index in stuttered else surface.replace(JOINER, "").strip()
            begins_word |= surface.startswith(" ")
        if visible:
            if text and begins_word and not joined:
                text += " "
            begins_word = joined = False
        spans.append((len(text), len(text) + len(visible)))
        text += visible
        joined |= surface.endswith(JOINER)
    return text, spans


def read_words(
    spelled: str, spans: Sequence[Span], hypothesis: Hypothesis, sentence: Sentence
) -> list[OutputWord]:
    """Tokenise what `spell` gave, with a copy of the source's token for each slot.

    Any other word's origin is the source token that its first piece attended to most.
    """
    token_of_piece = [index for index, pieces in enumerate(sentence.pieces) for _ in pieces]
    ends = [end for _, end in spans]
    words = []
    for token in tokenize(spelled):
        first_piece = bisect_right(ends, token.start)
        if token.text == EMBEDDED:
            origin = sentence.slots[hypothesis.pieces[first_piece]]
            word = OutputWord.copy_of(sentence.tokens, origin, token)
            word.spaced = token.spaced
        else:
            kind = token.kind
            if token.protected:  # It only looks so. What the model spelled itself is not a copy.
                kind = Kind.WORD if any(map(str.isalpha, token.text)) else Kind.PUNCTUATION
            word = OutputWord(token.start, token.end, token.text, token.form, kind, token.spaced)
            if hypothesis.attended and hypothesis.attended[first_piece] < len(token_of_piece):
                word.origin = token_of_piece[hypothesis.attended[first_piece]]
        words.append(word)
    return words

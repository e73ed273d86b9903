"""Put hints and the formality marker among a sentence's pieces, for the encoder alone to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from model.text.annotations.formality import MARKERS, Formality, forms_of_address
from model.text.annotations.hints import SELDOM, Hint
from model.text.annotations.markers import CLOSE, OR, TERM
from model.text.tokens import Token, tokenize
from model.text.vocabulary import END, Vocabulary


class _Allowance(NamedTuple):
    meetings: int
    """Words that training met more often get no hint."""
    pieces: int
    """The most that hints may add to a sentence."""


SHORT_PIECES = 20
_SHORT, _LONG = _Allowance(SELDOM, 20), _Allowance(20, 12)
"""For a sentence of up to `SHORT_PIECES`, and for a longer one, whose context helps with its words.

Hints cost time as any pieces do, and these keep the growth of news under a fifth.
"""
_TERM_PIECES = 80
"""The most that a glossary's terms may add, beside that: room for a dozen short terms."""


def annotate(
    pieces: Sequence[Sequence[int]],
    hints: Iterable[tuple[int, Hint]],
    formality: Formality | None,
    vocabulary: Vocabulary,
) -> list[int]:
    """Return the encoder's source: each token's `pieces` and hints, the end, and the marker.

    If there is not room for all hints, the rarest words get theirs.
    """
    meetings, room = _SHORT if sum(map(len, pieces)) <= SHORT_PIECES else _LONG
    following: dict[int, list[int]] = defaultdict(list)
    room_for_terms = _TERM_PIECES
    for index, hint in sorted(hints, key=lambda each: each[1].meetings):
        spelled = _spell(hint, vocabulary) if hint.meetings <= meetings else ()
        if hint.marker == TERM and len(spelled) <= room_for_terms:
            room_for_terms -= len(spelled)
        elif len(spelled) <= room:
            room -= len(spelled)
        else:
            continue
        following[index] += spelled
    source: list[int] = []
    for index, own in enumerate(pieces):
        source += own
        source += following.get(index, ())
    return [*source, END, MARKERS[formality]] if formality else [*source, END]


def annotate_pair(
    texts: tuple[str, str],
    tokens: Sequence[Token],
    pieces: Sequence[Sequence[int]],
    vocabulary: Vocabulary,
) -> list[int]:
    """Annotate a source whose translation is given, with the formality that this one has."""
    formality = None
    if vocabulary.formality:
        shown = forms_of_address(texts[1])
        formality = shown[0] if shown else vocabulary.formality.choose(texts[0])
    hints = vocabulary.hinter.find(tokens) if vocabulary.hinter else ()
    return annotate(pieces, hints, formality, vocabulary)


@lru_cache(maxsize=2**11)
def _spell(hint: Hint, vocabulary: Vocabulary) -> Sequence[int]:
    spelled = []
    for marker, translation in zip((hint.marker, OR), hint.translations, strict=False):
        spelled.append(marker)
        for pieces in vocabulary.encode(tokenize(translation), {}):
            spelled += pieces
    return [*spelled, CLOSE]

"""Marker pieces, which set annotations apart from the user's own text in a source.

    ▁the ▁k ett le HINT ▁K essel OR ▁Wasser k ocher CLOSE ▁is ▁hot . END FORMAL

UTF-8 never uses the bytes from 0xF8 up, so no text is spelled with their pieces. Every vocabulary
has them, and so a model can be taught to read markers without a change to its shape.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_FIRST_BYTE_PIECE = 27
"""After padding, begin, end and the 24 slots."""

MARKERS = range(_FIRST_BYTE_PIECE + 0xF8, _FIRST_BYTE_PIECE + 0xFF)
HINT, GUESS, TERM, OR, CLOSE, FORMAL, INFORMAL = MARKERS
"""`HINT` opens a word's own translations, `GUESS` those of its stem or of its parts, and `TERM` a
glossary's term. `OR` separates two translations. The last two follow the end piece."""
HINT_MARKERS, FORMALITY_MARKERS = (HINT, GUESS, TERM, OR, CLOSE), (FORMAL, INFORMAL)


def plain_positions(source: Sequence[int]) -> list[int]:
    """Return the positions in `source` that hold the user's text or the end piece."""
    positions, in_hint = [], False
    for position, piece in enumerate(source):
        if piece in MARKERS:
            in_hint = piece in (HINT, GUESS, TERM, OR)
        elif not in_hint:
            positions.append(position)
    return positions


def without_annotations(source: Sequence[int]) -> list[int]:
    return [source[position] for position in plain_positions(source)]


def fold_attention(
    weights: NDArray[np.float32], plain: Sequence[int] | None
) -> NDArray[np.float32]:
    """Reduce (target, source) to the `plain` positions. A hint counts for the piece before it."""
    return weights if plain is None else np.add.reduceat(weights, plain, axis=1)


def fold_centers(centers: NDArray[np.float32], plain: Sequence[int] | None) -> NDArray[np.float32]:
    """Return the centres of local attention as positions among the `plain` ones."""
    if plain is None or len(plain) == plain[-1] + 1:
        return centers
    return np.interp(centers, plain, np.arange(len(plain))).astype(np.float32)

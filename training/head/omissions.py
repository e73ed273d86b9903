"""Delete words from labelled pairs, so that the head learns to leave a word without a link.

In a training pair nearly every content word has a counterpart. A head that has seen only those
links a word to whatever is nearest when its translation is missing, and so hides the omission.
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor

from model.text.annotations.markers import plain_positions
from training.head.examples import PiecePair

_LENGTHS = 1, 1, 1, 2, 3
"""How many words in a row are deleted. A single one is the hardest to notice."""
_MIN_WORDS_LEFT = 2


def with_omission(
    pair: PiecePair, links: Tensor, starts_word: Sequence[bool], rng: random.Random
) -> tuple[PiecePair, Tensor]:
    """Return the pair without a few words of one side, and its `links` (J, I) without theirs.

    A source word goes with its hint. A side that is too short comes back whole.
    """
    side, length = rng.randrange(2), rng.choice(_LENGTHS)
    pieces = pair[side]
    first, *others = plain_positions(pieces)
    starts = [first, *(position for position in others if starts_word[pieces[position]])]
    words = len(starts) - 1  # The last is the end piece.
    if words - length < _MIN_WORDS_LEFT:
        return pair, links
    # A word of many pieces is drawn more often, since it is more likely to be a content word.
    sizes = [starts[word + 1] - starts[word] for word in range(words - length + 1)]
    [start] = rng.choices(range(len(sizes)), sizes)
    shortened = pieces[: starts[start]] + pieces[starts[start + length] :]
    kept = torch.tensor([*range(start), *range(start + length, len(starts))])
    if side == 0:
        return (shortened, pair[1]), links[:, kept]
    return (pair[0], shortened), links[kept]

import random

import torch

from model.text.annotations.markers import CLOSE, FORMAL, HINT
from model.text.vocabulary import END
from training.head.omissions import with_omission

A, B, C, D, ENDING = range(300, 305)
STARTS_WORD = [piece != ENDING for piece in range(305)]


def test_a_word_is_deleted_with_its_pieces_its_hint_and_its_links():
    source_words = [[A], [B, ENDING, HINT, D, CLOSE], [C], [D], [END, FORMAL]]
    target_words = [[D, ENDING], [C], [B], [A], [END]]
    pair = tuple(
        [piece for word in side for piece in word] for side in (source_words, target_words)
    )
    links = torch.arange(25).view(5, 5)  # Each cell tells its row and its column.
    shapes = set()
    for seed in range(60):
        (source, target), left = with_omission(pair, links, STARTS_WORD, random.Random(seed))
        assert source == [piece for cell in left[0] for piece in source_words[cell % 5]]
        assert target == [piece for cell in left[:, 0] for piece in target_words[cell // 5]]
        assert left[-1, -1] == 24
        shapes.add(left.shape)
    assert shapes == {(5, 5), (5, 4), (5, 3), (4, 5), (3, 5)}

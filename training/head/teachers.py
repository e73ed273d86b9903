"""Who says what the links are. No teacher has seen a gold link."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from model.arrays import Floats
from model.bundle import Bundle
from model.text.annotations.markers import without_annotations
from model.text.vocabulary import Vocabulary
from training.head import hmm
from training.head.lessons import PiecePair, batched, traces
from training.head.words import Speller, WordPair
from training.weights import load_head, load_network

_AT_ONCE = 256


class Teacher(Protocol):
    name: str

    def teach(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        """The links (J, I) of the first `wanted` pairs. It may learn from the rest."""


class StatisticalTeacher:
    name = "hmm"

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._speller = Speller(vocabulary)

    def teach(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        return map(_with_ends, hmm.align(_spelled(pairs, self._speller), wanted))


class BertTeacher:
    def __init__(self, vocabulary: Vocabulary, device: torch.device) -> None:
        from training.head import bert  # Only the bert extra has what it imports.

        self.name, self._bert, self._speller = bert.NAME, bert.Bert(device), Speller(vocabulary)

    def teach(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        return map(_with_ends, self._bert.align(_spelled(pairs[:wanted], self._speller)))


class BaseTeacher:
    """The model that a run started from, whose links a new head should not fall short of."""

    def __init__(self, base: Bundle, turned: bool, device: torch.device) -> None:
        """If `turned`, it translates the other way."""
        head = load_head(base)
        assert head, "only a model with a head can teach"
        self.name, self._turned = head.record.teacher, turned
        self._annotated = base.has_hints
        self._network, self._head = load_network(base).to(device).eval(), head.module.to(device)

    @torch.no_grad()
    def teach(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        table = self._network.output
        for start in range(0, wanted, _AT_ONCE):
            some = pairs[start : min(start + _AT_ONCE, wanted)]
            if self._turned:
                some = [(target, source) for source, target in _plain(some)]
            elif not self._annotated:
                some = _plain(some)
            for trace in traces(self._network, some):
                links = self._head(batched([trace], table.device), table).logits[0].sigmoid().cpu()
                yield links.T if self._turned else links


def _plain(pairs: Sequence[PiecePair]) -> list[PiecePair]:
    return [(without_annotations(source), target) for source, target in pairs]


def _spelled(pairs: Sequence[PiecePair], speller: Speller) -> list[WordPair]:
    return [
        (speller.words(source[:-1]), speller.words(target[:-1])) for source, target in _plain(pairs)
    ]


def _with_ends(links: Floats) -> Tensor:
    """(source, target) -> (J, I), in which the two end pieces are linked to each other."""
    whole = np.pad(links.T, (0, 1))
    whole[-1, -1] = 1
    return torch.from_numpy(whole)

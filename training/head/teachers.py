"""Provide the teachers that label pairs with links for the head. None has seen a gold link."""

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
from training.head.examples import PiecePair, batched, traces
from training.head.words import WordPair, WordSplitter
from training.weights import load_head, load_network

_PAIRS_AT_ONCE = 256


class Teacher(Protocol):
    name: str

    def label(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        """Yield the links (J, I) of the first `wanted` pairs. It may learn from the rest."""


class StatisticalTeacher:
    name = "hmm"

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._splitter = WordSplitter(vocabulary)

    def label(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        return map(_with_ends, hmm.align(_as_words(pairs, self._splitter), wanted))


class BertTeacher:
    def __init__(self, vocabulary: Vocabulary, device: torch.device) -> None:
        from training.head import bert  # Only the bert extra has what it imports.

        self.name, self._bert, self._splitter = (
            bert.NAME,
            bert.Bert(device),
            WordSplitter(vocabulary),
        )

    def label(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        return map(_with_ends, self._bert.align(_as_words(pairs[:wanted], self._splitter)))


class BaseTeacher:
    """Labels with the head of a run's base model, so that the new head is no worse than that."""

    def __init__(self, base: Bundle, is_reversed: bool, device: torch.device) -> None:
        """Load `base`. If `is_reversed`, it translates in the opposite direction to the pairs."""
        head = load_head(base)
        assert head, "only a model with a head can teach"
        self.name, self._is_reversed = head.record.teacher, is_reversed
        self._annotated = base.has_hints
        self._network, self._head = load_network(base).to(device).eval(), head.module.to(device)

    @torch.no_grad()
    def label(self, pairs: Sequence[PiecePair], wanted: int) -> Iterator[Tensor]:
        table = self._network.output
        for start in range(0, wanted, _PAIRS_AT_ONCE):
            chunk = pairs[start : min(start + _PAIRS_AT_ONCE, wanted)]
            if self._is_reversed:
                chunk = [(target, source) for source, target in _plain(chunk)]
            elif not self._annotated:
                chunk = _plain(chunk)
            for trace in traces(self._network, chunk):
                links = self._head(batched([trace], table.device), table).logits[0].sigmoid().cpu()
                yield links.T if self._is_reversed else links


def _plain(pairs: Sequence[PiecePair]) -> list[PiecePair]:
    return [(without_annotations(source), target) for source, target in pairs]


def _as_words(pairs: Sequence[PiecePair], splitter: WordSplitter) -> list[WordPair]:
    return [
        (splitter.words(source[:-1]), splitter.words(target[:-1]))
        for source, target in _plain(pairs)
    ]


def _with_ends(links: Floats) -> Tensor:
    """Turn links (source, target) into (J, I), with the two end pieces linked to each other."""
    whole = np.pad(links.T, (0, 1))
    whole[-1, -1] = 1
    return torch.from_numpy(whole)

"""Score how likely it is that some target sentences translate some source sentences.

A score is a log-likelihood ratio against the sentences being unrelated. It has two terms: the
lengths, as in Gale and Church's method, and the pieces, by IBM Model 1.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from model.arrays import Floats, Ints
from model.shortlist import ShortlistTables
from model.text.pairs import span_key
from model.text.tokens import Token
from model.text.vocabulary import Vocabulary

# These four were tuned on FLORES dev, newstest2013 and help pages, as in `benchmarks/pairing.py`.
_EXPLAINED = 0.7
"""The share of a predictable piece's occurrences that its own source sentence accounts for."""
_COPY_PROBABILITY = 0.3
"""The probability that a piece comes through as it is, as those of a name do."""
_LENGTH_SPREAD, _LENGTH_WEIGHT = 0.45, 6.0
"""The scale of the logarithm of the lengths' ratio, and how fast its probability falls off."""

_LENGTH_REWARD = 1.5
"""The score of lengths that fit exactly. Unrelated lengths spread about e^1.5 times as widely."""
_LENGTH_SLACK = 10
"""Characters added to both lengths, since short sentences vary by any ratio. Set by judgement."""
_SPAN_BUCKETS = 4096
"""A protected span counts as one piece, whose number is one of this many after the vocabulary's."""
_MAX_SENTENCE_PIECES = 400
"""No more of a sentence's pieces are compared, which bounds the work for each pair of sentences."""


@dataclass(frozen=True, slots=True)
class Side:
    """The sentences of one text, as bags of pieces."""

    pieces: Ints
    piece_starts: Ints
    """(sentences + 1): the index in `pieces` at which each sentence starts."""
    character_starts: Ints
    """(sentences + 1): how many characters, without spaces, precede each sentence."""

    @classmethod
    def of(cls, sentences: Iterable[Sequence[Token]], vocabulary: Vocabulary) -> "Side":
        bags, lengths = [np.zeros(0, np.int32)], [0]
        for tokens in sentences:
            spelled = zip(tokens, vocabulary.encode(tokens, {}), strict=True)
            pieces = chain.from_iterable(
                [len(vocabulary) + _bucket(token)] if token.protected else own
                for token, own in spelled
            )
            bags.append(np.fromiter(islice(pieces, _MAX_SENTENCE_PIECES), np.int32))
            lengths.append(sum(len(token.text) for token in tokens))
        return cls(np.concatenate(bags), np.cumsum([*map(len, bags)]), np.cumsum(lengths))

    def __len__(self) -> int:
        return len(self.piece_starts) - 1

    def in_blocks(self, size: int) -> "Side":
        """Return the same text with each `size` sentences taken as one."""
        edges = [*range(0, len(self), size), len(self)]
        return Side(self.pieces, self.piece_starts[edges], self.character_starts[edges])


class Evidence:
    """The statistics of two whole texts, by which their sentences are compared."""

    def __init__(
        self, source: Side, target: Side, vocabulary: Vocabulary, lexicon: ShortlistTables | None
    ) -> None:
        """Without a `lexicon`, a piece predicts only itself. Names and numbers still count then."""
        self._size = len(vocabulary) + _SPAN_BUCKETS
        self._lexicon = lexicon
        self._length_ratio = _characters_per_piece(target) / _characters_per_piece(source)

        # Compare what the whole source predicts with what the whole target has. A piece is evidence
        # only as far as it is predicted at all, so the lexicon's gaps count against no sentence.
        expected = self.predict(source.pieces) / max(len(source.pieces), 1)
        observed = np.bincount(target.pieces, minlength=self._size) / max(len(target.pieces), 1)
        self._gain = _EXPLAINED / np.maximum(expected, observed).clip(min=1e-12)
        self._floor = 1 - self._gain * expected

    def predict(self, pieces: Ints) -> Floats:
        """Return how often each piece is expected in a translation of these source pieces."""
        distinct, counts = np.unique(pieces, return_counts=True)
        expected = np.zeros(self._size, np.float32)
        if self._lexicon:
            listed = distinct < len(self._lexicon.partners)
            partners = self._lexicon.partners[distinct[listed]]
            chances = self._lexicon.chances[distinct[listed]] * counts[listed, None]
            expected += np.bincount(partners.ravel(), chances.ravel(), self._size)
        is_span = distinct >= self._size - _SPAN_BUCKETS
        expected[distinct] += counts * np.where(is_span, 1, _COPY_PROBABILITY)
        return expected

    def piece_scores(self, pieces: Ints, probabilities: Floats) -> Floats:
        """Score target `pieces` (P) by their `probabilities` (n, P) under each of n sources."""
        scores: Floats = np.log(self._floor[pieces] + self._gain[pieces] * probabilities)
        return scores

    def length_scores(self, source: Ints, target: Ints) -> Floats:
        """Score lengths in characters. The tails are heavy, since a translator may be free."""
        ratio = (target + _LENGTH_SLACK) / (source * self._length_ratio + _LENGTH_SLACK)
        misfit = np.log1p(np.square(np.log(ratio) / _LENGTH_SPREAD))
        return (_LENGTH_REWARD - _LENGTH_WEIGHT * misfit).astype(np.float32)


def _bucket(span: Token) -> int:
    return zlib.crc32(span_key(span).encode(errors="replace")) % _SPAN_BUCKETS


def _characters_per_piece(side: Side) -> float:
    """A text and its translation have about as many pieces, whatever their scripts."""
    return float(side.character_starts[-1] + 1) / (len(side.pieces) + 1)

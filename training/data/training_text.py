"""Read a run's corpora into weighted training pairs and a validation set."""

import hashlib
import logging
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from model.bundle import Credit
from model.corpus.entries import Entry, Pair
from model.corpus.find import Corpus
from model.errors import DataError
from model.text.vocabulary import Vocabulary
from training.corpus.cleaning import Cleaner
from training.corpus.direction import DIRECTION_PAIRS, check_direction
from training.data.batching import weighted_order
from training.data.pair_file import PairFile
from training.data.slots import Dictionary
from training.recipe import Recipe

MAX_VALIDATION_PAIRS = 500
"""Bounds the time of a validation, which translates every pair."""
_HOLD_OUT_ONE_IN = 20
"""Without `--valid`, 5% of the pairs are held out, up to that limit."""
_VOCABULARY_PAIRS = 200_000
"""Bounds the time and the memory of learning a vocabulary."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingText:
    """The cleaned pairs of a run. Iterating yields each pair to train on, with its weight."""

    pairs: PairFile
    weights: NDArray[np.float64]
    """How often an epoch holds each of `pairs`. It is 0 for one that is held out."""
    size: int
    """The size of `pairs` in bytes."""
    dictionary: Dictionary
    """The translations of each word, from the pairs that have one word a side."""
    given_hints: Mapping[str, Sequence[str]]
    """The translations of each word, in order, from the corpora that set hints."""
    validation: list[Pair]
    validation_name: str
    credits: list[Credit]
    fingerprints: dict[Corpus, str]
    """A hash of each corpus, by which a resumed run can tell that it has the same data."""

    def __len__(self) -> int:
        return int(np.count_nonzero(self.weights))

    def __iter__(self) -> Iterator[tuple[Pair, float]]:
        return compress(zip(self.pairs, map(float, self.weights), strict=True), self.weights)

    def sample(self) -> list[Pair]:
        """Return pairs to learn a vocabulary from, in the proportions that training will see."""
        probabilities = self.weights * (_VOCABULARY_PAIRS / self.weights.sum())
        chosen = np.random.default_rng(0).random(len(probabilities)) < probabilities
        return self.pairs.pick(np.flatnonzero(chosen).tolist())

    def draw(self, count: int) -> list[Pair]:
        """Return up to `count` distinct pairs, drawn at random by their weights."""
        order = weighted_order(self.weights, np.random.default_rng(0))
        return self.pairs.pick(order[: min(count, len(self))].tolist())


@contextmanager
def read_training_text(
    train: Sequence[Corpus],
    valid: Sequence[Corpus],
    recipe: Recipe,
    known: Vocabulary | None = None,
) -> Iterator[TrainingText]:
    """Read and clean the corpora. With a `known` vocabulary, swapped languages are refused."""
    # The validation set is read first, so that its pairs count as duplicates in training.
    reader = _CorpusReader(recipe.training.max_words, known)
    valid_pairs = [pair for corpus in valid for pair in reader.read(corpus)]
    if valid and not valid_pairs:
        raise DataError("--valid has no usable pair")
    if {*train} & {*valid}:
        reader.forget_duplicates()

    with closing(PairFile()) as pairs:
        weights, dictionary, hints, credits = _store(train, reader, recipe, pairs)
        size = pairs.bytes_written()
        if valid_pairs:
            count = min(len(valid_pairs), MAX_VALIDATION_PAIRS)
            validation = random.Random(0).sample(valid_pairs, count)
        else:
            held_out = _choose_held_out(len(weights))
            validation, weights[held_out] = pairs.pick(held_out), 0
        origin = ", ".join(corpus.name for corpus in valid) or "the training data, held out"
        name = f"{len(validation):,} pairs of {origin}"
        text = TrainingText(
            pairs, weights, size, dictionary, hints, validation, name, credits, reader.fingerprints
        )
        # Nothing else can show the user that the columns are the wrong way round.
        options, (source, target) = train[0].options, next(iter(pairs))
        log.info(
            "the first pair: %s %.60r, %s %.60r", options.source, source, options.target, target
        )
        log.info("training on %s pairs; validating on %s", f"{len(text):,}", name)
        yield text


class _CorpusReader:
    """Cleans corpora one after another, and fingerprints and checks each in the same pass."""

    def __init__(self, max_words: int, known: Vocabulary | None) -> None:
        self.fingerprints: dict[Corpus, str] = {}
        self._max_words, self._known = max_words, known
        self._cleaner = Cleaner(max_words)

    def forget_duplicates(self) -> None:
        self._cleaner = Cleaner(self._max_words)

    def read(self, corpus: Corpus) -> Iterator[Pair]:
        digest = hashlib.sha256()
        first_pairs: list[Pair] = []

        def hashed(entries: Iterable[Entry]) -> Iterator[Entry]:
            for entry in entries:
                if not entry.flaw:
                    digest.update("\t".join(entry.pair).encode() + b"\n")
                yield entry

        for pair in self._cleaner.clean(corpus, hashed(corpus.read())):
            if len(first_pairs) < DIRECTION_PAIRS:
                first_pairs.append(pair)
            yield pair
        self.fingerprints[corpus] = digest.hexdigest()[:16]
        if self._known:
            check_direction(corpus, first_pairs, self._known)


def _store(
    corpora: Sequence[Corpus], reader: _CorpusReader, recipe: Recipe, pairs: PairFile
) -> tuple[NDArray[np.float64], Dictionary, dict[str, list[str]], list[Credit]]:
    """Append the corpora to `pairs`. Return the weights, dictionary, given hints and credits."""
    hints: dict[str, list[str]] = defaultdict(list)
    weights, credits = [], []
    dictionary: dict[str, set[str]] = defaultdict(set)
    # Those that set hints go first, or a pair that another corpus has would be a duplicate there.
    for corpus in sorted(
        corpora, key=lambda corpus: not recipe.rule(corpus.paths[0])[1].sets_hints
    ):
        name, rule = recipe.rule(corpus.paths[0])
        count = 0
        for source, target in reader.read(corpus):
            count += 1
            pairs.append((source, target))
            if source.isalpha() and target.isalpha():
                dictionary[source].add(target)
            if rule.sets_hints:
                hints[source].append(target)
        weights.append(np.full(count, rule.weight, np.float64))
        if count:
            credits.append(Credit(corpus=name, pairs=count, credit=rule.credit))
    reader.forget_duplicates()  # The hashes of a large corpus take much memory.
    if (total := sum(map(len, weights))) < 2:
        raise DataError(f"training needs at least 2 usable pairs, and --train has {total}")
    return np.concatenate(weights), dictionary, hints, credits


def _choose_held_out(total: int) -> list[int]:
    count = min(total // _HOLD_OUT_ONE_IN + 1, MAX_VALIDATION_PAIRS)
    return sorted(random.Random(0).sample(range(total), count))

"""The cleaned text of a run, with_nonzero_weight, with some of it held out.

It is kept in a temporary file. In memory, ten million pairs would take 5 GB.
"""

import hashlib
import logging
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from types import TracebackType
from typing import Self

import numpy as np

from model.bundle import Credit
from model.errors import DataError
from model.text.vocabulary import Vocabulary
from training.corpus.cleaning import Cleaner
from training.corpus.entries import Entry
from training.corpus.find import DIRECTION_PAIRS, Corpus, Pair, check_direction
from training.data.batching import Indices, weighted_order
from training.recipe import Recipe

MAX_VALIDATION_PAIRS = 500
_VOCABULARY_PAIRS = 200_000

log = logging.getLogger(__name__)


class TrainingText:
    def __init__(
        self,
        train: Sequence[Corpus],
        valid: Sequence[Corpus],
        recipe: Recipe,
        known: Vocabulary | None = None,
    ) -> None:
        """`known` is a vocabulary by which to tell that a corpus is the wrong way round."""
        self.credits: list[Credit] = []
        self.fingerprints: dict[Corpus, str] = {}
        """Of each file's content, so that a run can tell whether it was given the same data."""
        self.dictionary: dict[str, set[str]] = defaultdict(set)
        """Every pair of single words is an entry."""
        self._known = known
        # The validation set is read first, so that its pairs count as duplicates in training.
        cleaner = Cleaner(recipe.training.max_words)
        offered = [pair for corpus in valid for pair in self._clean(corpus, cleaner)]
        if valid and not offered:
            raise DataError("--valid has no usable pair")
        if {*train} & {*valid}:
            cleaner = Cleaner(recipe.training.max_words)
        self._file = tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n")  # noqa: SIM115
        try:
            self.weights = np.concatenate([[], *(self._add(c, cleaner, recipe) for c in train)])
            """How often a pass holds each pair; 0 if it is held out."""
            self.size = self._file.tell()
            """In bytes."""
            if len(self.weights) < 2:
                raise DataError(
                    f"training needs at least 2 usable pairs, and --train has {len(self.weights)}"
                )
        except BaseException:
            self._file.close()
            raise
        self.validation = self._hold_out(offered)
        origin = ", ".join(corpus.name for corpus in valid) or "the training data, held out"
        self.validation_name = f"{len(self.validation):,} pairs of {origin}"
        # Nothing else can show the user that the columns are the wrong way round.
        layout, first = train[0].layout, next(self._pairs())
        log.info(
            "the first pair: %s %.60r, %s %.60r", layout.source, first[0], layout.target, first[1]
        )
        log.info("training on %s pairs; validating on %s", f"{len(self):,}", self.validation_name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._file.close()

    def __len__(self) -> int:
        return int(np.count_nonzero(self.weights))

    def __iter__(self) -> Iterator[tuple[Pair, float]]:
        """Each pair to train on, with its weight."""
        return compress(zip(self._pairs(), map(float, self.weights), strict=True), self.weights)

    def sample(self) -> list[Pair]:
        """Text in the proportions that training will see, for the vocabulary."""
        chances = self.weights * (_VOCABULARY_PAIRS / self.weights.sum())
        return self._pick(np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances))

    def draw(self, count: int) -> list[Pair]:
        """Distinct pairs in random order, by their weights."""
        order = weighted_order(self.weights, np.random.default_rng(0))
        return self._pick(order[: min(count, len(self))])

    def _clean(self, corpus: Corpus, cleaner: Cleaner) -> Iterator[Pair]:
        digest = hashlib.sha256()
        first: list[Pair] = []

        def digested(entries: Iterable[Entry]) -> Iterator[Entry]:
            for entry in entries:
                digest.update(b"" if entry.flaw else "\t".join(entry.pair).encode() + b"\n")
                yield entry

        for pair in cleaner.clean(corpus, digested(corpus.read())):
            if len(first) < DIRECTION_PAIRS:
                first.append(pair)
            yield pair
        self.fingerprints[corpus] = digest.hexdigest()[:16]
        if self._known:
            check_direction(corpus, first, self._known)

    def _add(self, corpus: Corpus, cleaner: Cleaner, recipe: Recipe) -> np.ndarray:
        """Returns the weight of each pair."""
        name, rule = recipe.rule(corpus.paths[0])
        count = 0
        for source, target in self._clean(corpus, cleaner):
            count += 1
            self._file.write(f"{source}\t{target}\n")
            if source.isalpha() and target.isalpha():
                self.dictionary[source].add(target)
        if count:
            self.credits.append(Credit(corpus=name, pairs=count, credit=rule.credit))
        return np.full(count, rule.weight)

    def _hold_out(self, offered: Sequence[Pair]) -> list[Pair]:
        rng, size = random.Random(0), len(self.weights)
        if offered:
            return rng.sample(offered, min(len(offered), MAX_VALIDATION_PAIRS))
        held = np.sort(rng.sample(range(size), min(size // 20 + 1, MAX_VALIDATION_PAIRS)))
        self.weights[held] = 0
        return self._pick(held)

    def _pairs(self) -> Iterator[Pair]:
        self._file.seek(0)
        return map(_pair, self._file)

    def _pick(self, indices: Indices) -> list[Pair]:
        self._file.seek(0)
        wanted = set(indices.tolist())
        found = {index: line for index, line in enumerate(self._file) if index in wanted}
        return [_pair(found[index]) for index in indices.tolist()]


def _pair(line: str) -> Pair:
    source, _, target = line[:-1].partition("\t")
    return source, target

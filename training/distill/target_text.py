"""Use real text in the target language to speed a teacher up and to correct its spelling."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import regex

from model.corpus.entries import CorpusOptions
from model.errors import DataError
from training.distill.sentences import read_plain_lines
from training.distill.teacher import UNKNOWN

MIN_WORDS = 100_000
"""A shortlist from less text would lack pieces that the teacher often needs."""
MAX_DISTINCT_WORDS = 5_000_000
SHORTLIST_COVERAGE = 0.9995
"""The share of the text's pieces that the shortlist must cover."""

WORD = regex.compile(rf"[\p{{L}}\p{{M}}{UNKNOWN}]+")


@dataclass(frozen=True)
class TargetText:
    counts: Counter[str]
    """How often each string between spaces occurs, with its punctuation."""
    checksum: str

    @classmethod
    def read(cls, paths: Sequence[Path], corpus_options: CorpusOptions) -> "TargetText":
        counts: Counter[str] = Counter()
        checksum = hashlib.sha256()
        for line in (each for path in paths for each in read_plain_lines(path, corpus_options)):
            counts.update(line.split())
            checksum.update(f"{line}\n".encode())
            if len(counts) > MAX_DISTINCT_WORDS:
                raise DataError(
                    f"--target-text is over the limit of {MAX_DISTINCT_WORDS:,} distinct words"
                )
        if counts.total() < MIN_WORDS:
            raise DataError(
                f"--target-text has {counts.total():,} words, and needs at least {MIN_WORDS:,}"
            )
        return cls(counts, checksum.hexdigest())

    def shortlist(self, tokenize: Callable[[list[str]], Iterable[list[str]]]) -> list[str]:
        """Return the commonest pieces. `tokenize` gives the pieces of each of a list of words."""
        pieces: Counter[str] = Counter()
        for spelled, count in zip(tokenize(list(self.counts)), self.counts.values(), strict=True):
            for piece in spelled:
                pieces[piece] += count
        kept, uncovered = [], SHORTLIST_COVERAGE * pieces.total()
        for piece, count in pieces.most_common():
            if uncovered <= 0:
                break
            kept.append(piece)
            uncovered -= count
        return kept

    def spellings(self, alphabet: Set[str]) -> dict[str, str]:
        """Map words as a teacher with this alphabet writes them to their commonest real spelling.

        T5 has no `Ö`, for example, so it writes `Österreich` with `UNKNOWN` as the first letter.
        """
        found: dict[str, str] = {}
        for text, _ in self.counts.most_common():
            if alphabet >= set(text):
                continue
            for word in WORD.findall(text):
                written = "".join(letter if letter in alphabet else UNKNOWN for letter in word)
                # A lone unknown character could as well be a dash or a quotation mark.
                if UNKNOWN in written and written.strip(UNKNOWN):
                    found.setdefault(written, word)
        return found

    def words(self) -> set[str]:
        """Return all the words, in lower case and without punctuation."""
        return {word for text in self.counts for word in WORD.findall(text.lower())}

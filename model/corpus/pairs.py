"""Stream the pairs of corpus files as they stand, for translation memories and for checking."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus, find_corpora

log = logging.getLogger(__name__)


class CorpusPair(NamedTuple):
    """A text and its translation, with where they stand."""

    source: str
    target: str
    path: Path
    line: int
    unit: str
    """What the file calls it, if anything: an id, a context or a sheet's name."""
    flaw: str | None
    """Why it is not approved, such as "fuzzy", or None if it is."""

    @property
    def place(self) -> str:
        """Where a person would look for it, as in `memory.tmx, line 12 (unit 7)`."""
        return f"{self.path}, line {self.line}" + (self.unit and f" (unit {self.unit})")


def read_pairs(
    paths: Iterable[Path],
    options: CorpusOptions,
    *,
    unapproved: bool = False,
    skipped: Counter[str] | None = None,
) -> Iterator[CorpusPair]:
    """Yield the approved pairs of files and folders in their order, with no cleaning.

    With `unapproved`, yield every unit that has both texts. The others are counted by reason in
    `skipped`, and in the log.
    """
    for corpus in find_corpora(paths, options):
        path, kept, skips = corpus.paths[-1], 0, Counter[str]()
        for (source, target), flaw, line, unit, _ in corpus.read():
            if source.strip() and target.strip() and (unapproved or not flaw):
                kept += 1
                yield CorpusPair(source, target, path, line, unit, flaw)
            else:
                skips[flaw or "empty"] += 1
        log_counts(corpus, kept, skips)
        if skipped is not None:
            skipped.update(skips)


def log_counts(corpus: Corpus, kept: int, skipped: Counter[str]) -> None:
    """Log how many pairs of a corpus were kept, and how many were skipped for each reason."""
    skips = ", ".join(f"{count:,} {reason}" for reason, count in skipped.most_common())
    log.info("%s: %s pairs%s", corpus, f"{kept:,}", skips and f"; skipped {skips}")

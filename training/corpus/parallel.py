"""A file for each language, line for line."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from model.errors import DataError
from training.corpus.entries import CorpusOptions, Entry, lines_of


def read_parallel(source: Path, target: Path, layout: CorpusOptions) -> Iterator[Entry]:
    """Blank lines at the end of one file do not make it the longer one."""
    sources = targets = 0
    shifted = False
    for first, second in zip_longest(lines_of(source, layout), lines_of(target, layout)):
        sources, targets = sources + (first is not None), targets + (second is not None)
        if first is None or second is None:
            shifted |= bool((first or second).strip())
        else:
            yield Entry((first.strip(), second.strip()), line=sources)
    if shifted:
        raise DataError(
            f"{source} has {sources:,} lines and {target} has {targets:,}, so they cannot be paired"
        )

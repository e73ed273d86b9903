"""Read a line-parallel corpus, which has a file for each language."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from model.corpus.entries import CorpusOptions, Entry, lines_of
from model.errors import DataError


def read_parallel(source: Path, target: Path, options: CorpusOptions) -> Iterator[Entry]:
    """Yield an entry for each line. The files may differ only by blank lines at the end."""
    sources = targets = 0
    shifted = False
    for first, second in zip_longest(lines_of(source, options), lines_of(target, options)):
        sources, targets = sources + (first is not None), targets + (second is not None)
        if first is None or second is None:
            shifted |= bool((first or second).strip())
        else:
            yield Entry((first.strip(), second.strip()), line=sources)
    if shifted:
        raise DataError(
            f"{source} has {sources:,} lines and {target} has {targets:,}, so they cannot be paired"
        )

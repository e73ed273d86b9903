"""Keep pairs of texts in a temporary file. In memory, ten million of them would take 5 GB."""

import tempfile
from collections.abc import Iterator, Sequence

from model.corpus.entries import Pair


class PairFile:
    """Holds cleaned pairs, which have no tab or line break. All are added before any is read."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n")  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def append(self, pair: Pair) -> None:
        self._file.write(f"{pair[0]}\t{pair[1]}\n")

    def bytes_written(self) -> int:
        """Return the size of the file. Call it before reading."""
        return self._file.tell()

    def __iter__(self) -> Iterator[Pair]:
        self._file.seek(0)
        return map(_parse, self._file)

    def pick(self, indices: Sequence[int]) -> list[Pair]:
        """Return the pairs at `indices`, in that order, from one pass over the file."""
        self._file.seek(0)
        wanted = set(indices)
        found = {index: line for index, line in enumerate(self._file) if index in wanted}
        return [_parse(found[index]) for index in indices]


def _parse(line: str) -> Pair:
    source, _, target = line[:-1].partition("\t")
    return source, target

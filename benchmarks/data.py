"""Read the benchmarks' data files."""

import lzma
from pathlib import Path


def read_rows(path: Path) -> list[list[str]]:
    """Return the cells of each line of a `.tsv.xz` file, exactly as they are written.

    The corpus reader is not used, since it takes markup out and has no column for labels.
    """
    with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.removesuffix("\n").split("\t") for line in lines]

"""Writing that survives a kill at any moment."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or a folder at. It becomes `path` whole, or not at all."""
    draft = path.with_name(f".{path.name}.partial")
    _remove(draft)  # A killed process may have left one.
    try:
        yield draft
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        _remove(draft)


def occupied(path: Path) -> bool:
    """Whether writing a folder at `path` would meet anything that is already there."""
    return path.exists() and (path.is_file() or any(path.iterdir()))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

"""Write files and folders atomically, so that a killed process leaves none half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or a flat folder, and rename it to `path` on success."""
    temporary = path.with_name(f".{path.name}.partial")
    _remove(temporary)  # A killed process may have left one.
    try:
        yield temporary
        files = temporary.iterdir() if temporary.is_dir() else [temporary]
        for file in files:
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        _remove(temporary)


def occupied(path: Path) -> bool:
    """Return whether `path` is a file, or a folder that is not empty."""
    return path.exists() and (path.is_file() or any(path.iterdir()))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

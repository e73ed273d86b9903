"""Open files that may be compressed as `.gz`, `.bz2` or `.xz`."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from model.errors import DataError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def uncompressed(path: Path) -> Path:
    """Return the path without a compression suffix: `news.en` for `news.en.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def suffix_of(path: Path) -> str:
    """Return the suffix that tells a file's format, in lower case: `.tsv` for `news.TSV.gz`."""
    return uncompressed(path).suffix.lower()


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a file for reading bytes, and decompress it if its suffix says so."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {path}: {cause}") from error

"""Define what every corpus reader takes and yields, and open compressed files for them."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from model.errors import DataError
from model.formats.lines import read_lines, split_at_returns
from model.formats.pharaoh import Gold

Pair = tuple[str, str]

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class CorpusOptions:
    """Says how to read the corpora of one command."""

    source: str
    target: str
    columns: Sequence[str] | None = None
    """The language of each column of a table with no header. By default source, then target."""
    encoding: str | None = None
    """The default is what a file declares, or else UTF-8."""

    def oriented(self, languages: tuple[str | None, str | None], texts: Pair) -> Pair | None:
        """Return `texts` with the source first, or None if they are in other languages.

        A language of None is unknown, and matches either side.
        """
        first, second = languages
        if first in (self.source, None) and second in (self.target, None):
            return texts
        if first in (self.target, None) and second in (self.source, None):
            return texts[1], texts[0]
        return None


class Entry(NamedTuple):
    pair: Pair = ("", "")
    flaw: str | None = None
    """The reason to skip it that the file itself gives, such as "fuzzy"."""
    line: int = 0
    gold: Gold | None = None


UNTRANSLATED, FUZZY, FOREIGN = (
    Entry(flaw=flaw) for flaw in ("untranslated", "fuzzy", "in other languages")
)


class LanguageError(DataError):
    """The file is sound, but it has nothing for this pair of languages."""

    def __init__(self, path: Path, found: Sequence[str], options: CorpusOptions) -> None:
        wanted = f"{options.source} and {options.target}"
        super().__init__(f"{path} has no pair in {wanted}; it has {', '.join(found[:20])}")


def uncompressed(path: Path) -> Path:
    """Return the path without a compression suffix: `news.en` for `news.en.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a file for reading bytes, and decompress it if its suffix says so."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {path}: {cause}") from error


def lines_of(path: Path, options: CorpusOptions) -> Iterator[str]:
    """Yield the lines of a text file, with their endings."""
    with opened(path) as file:
        yield from split_at_returns(read_lines(file, str(path), options.encoding))

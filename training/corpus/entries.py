"""What every reader is given, and what it yields."""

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
    """How to read the files of one command."""

    source: str
    target: str
    columns: Sequence[str] | None = None
    """The language of each column of a table with no header. By default source, then target."""
    encoding: str | None = None
    """By default what a file declares, or else UTF-8."""

    def oriented(self, languages: tuple[str | None, str | None], texts: Pair) -> Pair | None:
        """The source's text and the target's, if they are in these. None may be any language."""
        for order in (1, -1):
            first, second = languages[::order]
            if first in (self.source, None) and second in (self.target, None):
                return texts if order == 1 else (texts[1], texts[0])
        return None


class Entry(NamedTuple):
    pair: Pair = ("", "")
    flaw: str | None = None
    """Why the file itself says that this is no translation."""
    line: int = 0
    gold: Gold | None = None


UNTRANSLATED, FUZZY, FOREIGN = (
    Entry(flaw=flaw) for flaw in ("untranslated", "fuzzy", "in other languages")
)


class LanguageError(DataError):
    """The file is sound, but it has nothing for this pair of languages."""

    def __init__(self, path: Path, found: Sequence[str], layout: CorpusOptions) -> None:
        wanted = f"{layout.source} and {layout.target}"
        super().__init__(f"{path} has no pair in {wanted}; it has {', '.join(found[:20])}")


def uncompressed(path: Path) -> Path:
    """`news.en` for `news.en.gz`."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {path}: {cause}") from error


def lines_of(path: Path, layout: CorpusOptions) -> Iterator[str]:
    """With their endings."""
    with opened(path) as file:
        yield from split_at_returns(read_lines(file, str(path), layout.encoding))

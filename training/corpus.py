"""Read parallel text: TSV or a file for each language, plain or compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from model.errors import DataError
from model.languages import language_of
from model.text.lines import read_lines
from model.text.vocabulary import Vocabulary
from training.table import Row, read_table

Pair = tuple[str, str]

_OPENERS: dict[str, Callable[..., IO[Any] | gzip.GzipFile]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@dataclass(frozen=True)
class Layout:
    """How to read the files of one command."""

    source: str
    target: str
    columns: Sequence[str] | None = None
    """The language of each column of a table. By default the source, then the target."""
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Corpus:
    paths: tuple[Path, ...]
    """One table, or the source's file and the target's."""
    layout: Layout

    def __str__(self) -> str:
        return " + ".join(map(str, self.paths))

    @property
    def name(self) -> str:
        """`news` for `data/news.en.gz`."""
        return _plain(self.paths[0]).stem

    @property
    def pairs(self) -> list[Pair]:
        return self._content[0]

    @property
    def linked(self) -> list[Row]:
        """Its rows, if it has gold links. Those are for scoring; training never reads them."""
        return self._content[1]

    @cached_property
    def _content(self) -> tuple[list[Pair], list[Row]]:
        """Read once, so that a pipe serves as well as a file."""
        if len(self.paths) == 2:
            return list(self._parallel_lines()), []
        [path], layout = self.paths, self.layout
        rows = list(
            read_table(self._lines(path), str(path), layout.source, layout.target, layout.columns)
        )
        return [row.pair for row in rows], [row for row in rows if row.gold]

    def _parallel_lines(self) -> Iterator[Pair]:
        sources, targets = ([line.strip() for line in self._lines(path)] for path in self.paths)
        if len(sources) != len(targets):
            raise DataError(
                f"{self.paths[0]} has {len(sources):,} lines and {self.paths[1]} has "
                f"{len(targets):,}, so they cannot be paired"
            )
        return zip(sources, targets, strict=True)

    def _lines(self, path: Path) -> Iterator[str]:
        try:
            with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
                for number, line in enumerate(read_lines(file, str(path), self.layout.encoding)):
                    if not number and "\r" in line.strip() and not line.endswith("\n"):
                        raise DataError(
                            f"{path} ends its lines with CR alone; save it with LF or CRLF"
                        )
                    yield line.rstrip("\r\n")
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise DataError(
                f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
            ) from error


def find_corpora(paths: Iterable[Path], layout: Layout) -> list[Corpus]:
    """A corpus for each table, and one for each two files like `news.en` and `news.de.gz`."""
    found: dict[Path, dict[str | None, Path]] = {}
    for path in paths:
        plain = _plain(path)
        language = language_of(plain.suffix[1:])
        if language not in (layout.source, layout.target):
            found[path] = {None: path}
        elif (
            first := found.setdefault(plain.with_suffix(".*"), {}).setdefault(language, path)
        ) != path:
            raise DataError(f"{first} and {path} are both the {language} side of one corpus")
    corpora = []
    for sides in found.values():
        if None in sides:
            corpora.append(Corpus((sides[None],), layout))
        elif len(sides) == 2:
            corpora.append(Corpus((sides[layout.source], sides[layout.target]), layout))
        else:
            [(language, path)] = sides.items()
            other = layout.target if language == layout.source else layout.source
            raise DataError(f"{path} has no partner: list the file that ends in .{other} as well")
    return corpora


def check_directions(corpora: Iterable[Corpus], vocabulary: Vocabulary) -> None:
    """Refuse a corpus that is plainly the wrong way round, by the words that a model knows."""
    for corpus in corpora:
        source, target = corpus.layout.source, corpus.layout.target
        lean = words = 0
        for pair in corpus.pairs[:200]:
            for text, (own, other) in zip(pair, ((source, target), (target, source)), strict=True):
                for word in text.split():
                    lean += vocabulary.cases[other].knows(word) - vocabulary.cases[own].knows(word)
                    words += 1
        if lean > 5 + words / 10:
            raise DataError(
                f"{corpus} seems to have {target} where {source} is expected. For a table whose "
                f"first column is {target}, add --columns {target},{source}"
            )


def _plain(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path

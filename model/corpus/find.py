"""Find the corpora among files and folders, and choose a reader for each."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

from model.corpus.entries import CorpusOptions, Entry, LanguageError, Pair, uncompressed
from model.corpus.parallel import read_parallel
from model.errors import DataError
from model.languages import language_of

_READERS = {
    **dict.fromkeys((".tsv", ".tab", ".csv", ".txt"), "table:read_delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook:read_workbook"),
    **dict.fromkeys(
        (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".xml"), "tmx_xliff:read_tmx_or_xliff"
    ),
    **dict.fromkeys((".po", ".pot"), "po:read_po"),
}
"""The reader of each suffix. It is imported on first use, so that a format's library is needed only
by those who read that format."""
_NOTES = ("readme", "license", "licence", "copying")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    paths: tuple[Path, ...]
    """One file, or the source's and the target's."""
    options: CorpusOptions = field(hash=False)
    named: bool = True
    """Whether the user named it. If it was only found in a folder, other languages are no error."""

    def __str__(self) -> str:
        return " + ".join(map(str, self.paths))

    @property
    def name(self) -> str:
        """Return the name without folder or suffixes: `news` for `data/news.en.gz`."""
        return uncompressed(self.paths[0]).stem

    def read(self) -> Iterator[Entry]:
        """Yield the entries. Call it only once, since the file may be a pipe."""
        try:
            if len(self.paths) == 2:
                yield from read_parallel(self.paths[0], self.paths[1], self.options)
            else:
                suffix = uncompressed(self.paths[0]).suffix.lower()
                read = resolve_name(f"model.corpus.{_READERS.get(suffix, _READERS['.tsv'])}")
                yield from read(self.paths[0], self.options)
        except LanguageError as error:
            if self.named:
                raise
            log.info("%s", error)

    @cached_property
    def entries(self) -> list[Entry]:
        """Return all the finished entries without cleaning them, as a test set needs."""
        return [entry for entry in self.read() if not entry.flaw]

    @property
    def pairs(self) -> list[Pair]:
        return [entry.pair for entry in self.entries]


def find_corpora(paths: Iterable[Path], options: CorpusOptions) -> list[Corpus]:
    """Return a corpus for each file, or for each two files like `news.en` and `news.de.gz`."""
    given = list(paths)
    found: dict[Path, dict[str | None, Path]] = {}
    for path in (file for each in given for file in _files(each, options)):
        language, stem = _side(path, options)
        if (first := found.setdefault(stem, {}).setdefault(language, path)) != path:
            raise DataError(f"{first} and {path} are both the {language} side of one corpus")
    corpora = []
    for sides in found.values():
        (language, path), *partner = sides.items()
        if partner:
            corpora.append(Corpus((sides[options.source], sides[options.target]), options))
        elif language is None or uncompressed(path).suffix.lower() == ".txt":
            corpora.append(Corpus((path,), options, named=path in given))
        else:
            other = options.target if language == options.source else options.source
            raise DataError(f"{path} has no partner: list the file that ends in .{other} as well")
    return corpora


def _side(path: Path, options: CorpusOptions) -> tuple[str | None, Path]:
    """Return the language of a line-parallel file, or None, and the name that both sides share."""
    plain = uncompressed(path)
    plain = plain.with_suffix("") if plain.suffix.lower() == ".txt" else plain
    language = language_of(plain.name.rpartition(".")[2])
    if language in (options.source, options.target):
        return language, plain.with_name(plain.name.rpartition(".")[0] + ".*")
    return None, path


def _files(path: Path, options: CorpusOptions) -> Iterator[Path]:
    """Yield a file itself, or a folder's corpus files at any depth, but no hidden or lock file."""
    if not path.is_dir():
        yield path
        return
    found = False
    for file in sorted(path.rglob("*")):
        if file.is_dir() or any(part[0] in ".~" for part in file.relative_to(path).parts):
            continue
        readable = uncompressed(file).suffix.lower() in _READERS or _side(file, options)[0]
        if readable and file.stem.lower() not in _NOTES:
            found = True
            yield file
        else:
            log.info("%s: left out, since its name is that of no corpus", file)
    if not found:
        raise DataError(f"{path} holds no corpus: no file ends in {', '.join(_READERS)}")

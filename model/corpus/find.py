"""Find the corpora among files and folders, and choose a reader for each."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from model.corpus.entries import CorpusOptions, Entry, Pair
from model.corpus.parallel import read_parallel
from model.errors import DataError
from model.formats.compression import suffix_of, uncompressed
from model.formats.table import WORKBOOK_SUFFIXES
from model.formats.varieties import LanguageError
from model.languages import language_of

_READERS = {
    **dict.fromkeys((".tsv", ".tab", ".csv", ".txt"), "table"),
    **dict.fromkeys(WORKBOOK_SUFFIXES, "workbook"),
    **dict.fromkeys((".tmx", ".tbx", ".xml"), "xml"),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"), "xml"),
    **dict.fromkeys((".po", ".pot"), "po"),
}
"""The module that reads each suffix. It is imported on first use, so that a format's library is
needed only by those who read that format."""
_NOTES = ("readme", "license", "licence", "copying")

log = logging.getLogger(__name__)


class _Reader(Protocol):
    def read_entries(self, path: Path, options: CorpusOptions) -> Iterator[Entry]: ...
    def read_tags(self, path: Path, known: Sequence[str], encoding: str | None) -> list[str]: ...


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
                yield from _reader(self.paths[0]).read_entries(self.paths[0], self.options)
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
    given, wanted = list(paths), (options.source, options.target)
    files, named = [file for path in given for file in _files(path, options)], set(given)
    found: dict[Path, dict[str | None, Path]] = {}
    for path in files:
        language, stem = _side(path, wanted)
        if (first := found.setdefault(stem, {}).setdefault(language, path)) != path:
            raise DataError(f"{first} and {path} are both the {language} side of one corpus")
    # A folder may have a file for each variety, such as `pt.po` and `pt_BR.po`.
    tagged = (f for f in files if f not in named and _READERS.get(suffix_of(f)) in ("xml", "po"))
    in_folders = options.among(
        tag for file in tagged for tag in _reader(file).read_tags(file, (), options.encoding)
    )
    corpora = []
    for sides in found.values():
        (language, path), *partner = sides.items()
        if partner:
            corpora.append(Corpus((sides[options.source], sides[options.target]), options))
        elif language is None or suffix_of(path) == ".txt":
            corpora.append(Corpus((path,), options if path in named else in_folders, path in named))
        else:
            other = options.target if language == options.source else options.source
            raise DataError(f"{path} has no partner: list the file that ends in .{other} as well")
    return corpora


def languages_in(path: Path, known: Sequence[str], encoding: str | None = None) -> list[str]:
    """Return the languages that a corpus or a glossary says that it has, its source first.

    A table's heading or a file's suffix could be any word, so only the `known` languages count
    there. For a folder, return the languages of all its files. A pipe is not read, and has none.
    """
    tags: list[str] = []
    for file in _corpus_files(path, known) if path.is_dir() else [path]:
        if language := _side(file, known)[0]:
            tags.append(language)
        elif not file.is_fifo():
            tags += _reader(file).read_tags(file, known, encoding)
    return list(dict.fromkeys(filter(None, map(language_of, tags))))


def _reader(path: Path) -> _Reader:
    return cast(_Reader, import_module(f"model.corpus.{_READERS.get(suffix_of(path), 'table')}"))


def _side(path: Path, languages: Sequence[str]) -> tuple[str | None, Path]:
    """Return the language of a line-parallel file, or None, and the name that both sides share."""
    plain = uncompressed(path)
    plain = plain.with_suffix("") if plain.suffix.lower() == ".txt" else plain
    language = language_of(plain.name.rpartition(".")[2])
    if language in languages:
        return language, plain.with_name(plain.name.rpartition(".")[0] + ".*")
    return None, path


def _files(path: Path, options: CorpusOptions) -> list[Path]:
    """Return a file itself, or a folder's corpus files. Log the files that are left out."""
    if not path.is_dir():
        return [path]
    files = _corpus_files(path, (options.source, options.target))
    for other in sorted({*_visible_files(path)}.difference(files)):
        log.info("%s: left out, since its name is that of no corpus", other)
    if not files:
        raise DataError(f"{path} holds no corpus: no file ends in {', '.join(_READERS)}")
    return files


def _corpus_files(folder: Path, languages: Sequence[str]) -> list[Path]:
    return [
        file
        for file in _visible_files(folder)
        if (suffix_of(file) in _READERS or _side(file, languages)[0])
        and file.stem.lower() not in _NOTES
    ]


def _visible_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files at any depth and in order, but no hidden or lock file."""
    for file in sorted(folder.rglob("*")):
        if not (file.is_dir() or any(part[0] in ".~" for part in file.relative_to(folder).parts)):
            yield file

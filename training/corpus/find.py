"""Find the corpora among files and folders, and choose a reader for each."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

from model.errors import DataError
from model.languages import language_of
from model.text.vocabulary import Vocabulary
from training.corpus.entries import CorpusOptions, Entry, LanguageError, Pair, uncompressed
from training.corpus.parallel import read_parallel
from training.recipe import Recipe

__all__ = [
    "Corpus",
    "CorpusOptions",
    "Pair",
    "check_direction",
    "find_corpora",
    "with_nonzero_weight",
]

_READERS = {
    **dict.fromkeys((".tsv", ".tab", ".csv", ".txt"), "delimited:read_delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "workbook:read_workbook"),
    **dict.fromkeys(
        (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".xml"), "tmx_xliff:read_memory"
    ),
    **dict.fromkeys((".po", ".pot"), "po:read_catalogue"),
}
"""By name, so that a format's library is needed only by those who read that format."""
_NOTES = ("readme", "license", "licence", "copying")
DIRECTION_PAIRS = 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    paths: tuple[Path, ...]
    """One file, or the source's and the target's."""
    layout: CorpusOptions = field(hash=False)
    named: bool = True
    """Whether the user named it. A folder may well hold other languages too."""

    def __str__(self) -> str:
        return " + ".join(map(str, self.paths))

    @property
    def name(self) -> str:
        """`news` for `data/news.en.gz`."""
        return uncompressed(self.paths[0]).stem

    def read(self) -> Iterator[Entry]:
        """Call it once, so that a pipe serves as well as a file."""
        try:
            if len(self.paths) == 2:
                yield from read_parallel(self.paths[0], self.paths[1], self.layout)
            else:
                suffix = uncompressed(self.paths[0]).suffix.lower()
                read = resolve_name(f"training.corpus.{_READERS.get(suffix, _READERS['.tsv'])}")
                yield from read(self.paths[0], self.layout)
        except LanguageError as error:
            if self.named:
                raise
            log.info("%s", error)

    @cached_property
    def entries(self) -> list[Entry]:
        """All of a test set, uncleaned."""
        return [entry for entry in self.read() if not entry.flaw]

    @property
    def pairs(self) -> list[Pair]:
        return [entry.pair for entry in self.entries]


def find_corpora(paths: Iterable[Path], layout: CorpusOptions) -> list[Corpus]:
    """A corpus for each file, and one for each two like `news.en` and `news.de.gz`."""
    given = list(paths)
    found: dict[Path, dict[str | None, Path]] = {}
    for path in (file for each in given for file in _files(each, layout)):
        language, stem = _side(path, layout)
        if (first := found.setdefault(stem, {}).setdefault(language, path)) != path:
            raise DataError(f"{first} and {path} are both the {language} side of one corpus")
    corpora = []
    for sides in found.values():
        (language, path), *partner = sides.items()
        if partner:
            corpora.append(Corpus((sides[layout.source], sides[layout.target]), layout))
        elif language is None or uncompressed(path).suffix.lower() == ".txt":
            corpora.append(Corpus((path,), layout, named=path in given))
        else:
            other = layout.target if language == layout.source else layout.source
            raise DataError(f"{path} has no partner: list the file that ends in .{other} as well")
    return corpora


def with_nonzero_weight(corpora: Iterable[Corpus], recipe: Recipe) -> list[Corpus]:
    """Those that the recipe gives any weight. The others are not even read."""
    kept = []
    for corpus in corpora:
        if recipe.rule(corpus.paths[0])[1].weight:
            kept.append(corpus)
        else:
            log.info("%s: left out, since the recipe gives it no weight", corpus)
    return kept


def _side(path: Path, layout: CorpusOptions) -> tuple[str | None, Path]:
    """Its language, if it is one side of a corpus, and what it shares with the other."""
    plain = uncompressed(path)
    plain = plain.with_suffix("") if plain.suffix.lower() == ".txt" else plain
    language = language_of(plain.name.rpartition(".")[2])
    if language in (layout.source, layout.target):
        return language, plain.with_name(plain.name.rpartition(".")[0] + ".*")
    return None, path


def _files(path: Path, layout: CorpusOptions) -> Iterator[Path]:
    """Of a folder, those at any depth that can be corpora. Hidden and lock files cannot."""
    if not path.is_dir():
        yield path
        return
    found = False
    for file in sorted(path.rglob("*")):
        if file.is_dir() or any(part[0] in ".~" for part in file.relative_to(path).parts):
            continue
        readable = uncompressed(file).suffix.lower() in _READERS or _side(file, layout)[0]
        if readable and file.stem.lower() not in _NOTES:
            found = True
            yield file
        else:
            log.info("%s: left out, since its name is that of no corpus", file)
    if not found:
        raise DataError(f"{path} holds no corpus: no file ends in {', '.join(_READERS)}")


def check_direction(corpus: Corpus, pairs: Sequence[Pair], vocabulary: Vocabulary) -> None:
    """Refuse a corpus that is plainly the wrong way round, by the words that a model knows."""
    source, target = corpus.layout.source, corpus.layout.target
    lean = words = 0
    for pair in pairs[:DIRECTION_PAIRS]:
        for text, (own, other) in zip(pair, ((source, target), (target, source)), strict=True):
            for word in text.split():
                lean += vocabulary.cases[other].knows(word) - vocabulary.cases[own].knows(word)
                words += 1
    if lean > 5 + words / 10:
        raise DataError(
            f"{corpus} seems to have {target} where {source} is expected. For a table whose "
            f"first column is {target}, add --columns {target},{source}"
        )

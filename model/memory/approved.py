"""Read the files of approved translations, for each direction that has a model."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from model.bundle import Bundle
from model.corpus import CorpusOptions, LanguageError, languages_in, read_pairs
from model.corpus.entries import Pair
from model.corpus.find import Corpus, find_corpora
from model.errors import DataError
from model.formats.compression import suffix_of
from model.formats.glossary_file import glossary_of, read_terms
from model.memory.columns import SAMPLE_PAIRS, ColumnGuesser, Direction
from model.memory.recall import Recall
from model.memory.store import Memory, Store
from model.text.annotations.formality import Formality, forms_of_address
from model.text.glossary import Glossary, spelling_of

log = logging.getLogger(__name__)

_Reader = Callable[[Sequence[Path], Direction], Iterable[Pair]]


@dataclass(frozen=True)
class Approved:
    """The memory and the glossary of each direction that has any."""

    memories: dict[Direction, Memory] = field(default_factory=dict)
    glossaries: dict[Direction, Glossary] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        memories: Sequence[Path],
        glossaries: Sequence[Path],
        bundles: Sequence[Bundle],
        glossary_encoding: str | None = None,
    ) -> "Approved":
        """Read the files for these models. Each serves both directions, and a later one wins."""
        return cls(
            _FileReader(bundles).memories(memories),
            _FileReader(bundles, glossary_encoding).glossaries(glossaries),
        )

    def knows(self, text: str, source: str, target: str) -> bool:
        """Return whether a whole text has an approved translation in this direction."""
        memory = self.memories.get((source, target))
        return bool(memory and Recall(memory, target).match(text.strip()))

    def address_for(self, texts: Iterable[str], source: str, target: str) -> Formality | None:
        """Return the form of address that the approved translations of these texts mostly have."""
        if not (memory := self.memories.get((source, target))):
            return None
        matches = (Recall(memory, target).match(text.strip()) for text in texts)
        return usual_address(match.translation for match in matches if match)


def usual_address(translations: Iterable[str]) -> Formality | None:
    """Return the form of address that most of the translations have, if any has one."""
    counts = Counter(form for text in translations for form in forms_of_address(text))
    return max(counts, key=counts.__getitem__, default=None)


class _FileReader:
    def __init__(self, bundles: Sequence[Bundle], encoding: str | None = None) -> None:
        self._served = [*dict.fromkeys((b.manifest.source, b.manifest.target) for b in bundles)]
        self._languages = [*dict.fromkeys(chain.from_iterable(self._served))]
        self._guesser = ColumnGuesser(bundles)
        self._encoding = encoding

    def memories(self, paths: Sequence[Path]) -> dict[Direction, Memory]:
        stores: dict[Direction, Store] = {}
        for corpus in self._corpora(paths):
            try:
                for (first, second), pairs in self._read(corpus.paths, self._pairs):
                    store = stores.setdefault(min((first, second), (second, first)), Store())
                    for pair in pairs:
                        store.add(*(pair if first < second else pair[::-1]))
            except LanguageError as error:
                if corpus.named:
                    raise
                log.info("%s", error)
        if paths and not any(stores.values()):
            raise DataError(f"there is no approved pair in {', '.join(map(str, paths))}")
        return {
            direction: Memory(store, languages.index(direction[0]))
            for languages, store in stores.items()
            for direction in (languages, languages[::-1])
            if direction in self._served
        }

    def glossaries(self, paths: Sequence[Path]) -> dict[Direction, Glossary]:
        glossaries: dict[Direction, Glossary] = {}
        for path in paths:
            for forward, pairs in self._read([path], self._terms):
                terms = list(pairs)
                log.info("%s: %s terms in %s and %s", path, f"{len(terms):,}", *forward)
                for direction in filter(self._served.__contains__, (forward, forward[::-1])):
                    chosen = (
                        terms if direction == forward else self._reversed(path, terms, direction)
                    )
                    glossaries[direction] = glossary_of(path, dict(chosen)).over(
                        glossaries.get(direction)
                    )
        return glossaries

    def _corpora(self, paths: Sequence[Path]) -> list[Corpus]:
        """List the files, those in folders too, with `news.en` and `news.de` together."""
        *others, last = (CorpusOptions(*pair) for pair in self._served)
        for options in others:
            with suppress(DataError):  # The two sides may be in a later model's languages.
                return find_corpora(paths, options)
        return find_corpora(paths, last)

    def _read(
        self, files: Sequence[Path], read: _Reader
    ) -> Iterator[tuple[Direction, Iterable[Pair]]]:
        """Yield the pairs of each two languages that the files have, in the files' own order."""
        named = [
            language
            for file in files
            for language in languages_in(file, self._languages, self._encoding)
        ]
        if not named:
            pairs = iter(read(files, self._served[0]))
            sample = list(islice(pairs, SAMPLE_PAIRS))
            yield self._guesser.guess(files[0], sample), chain(sample, pairs)
            return
        # A PO file names its target alone, and fits whichever language is served with that one.
        wanted = min(len(set(named)), 2)
        fitting = [pair for pair in self._served if len(set(pair).intersection(named)) >= wanted]
        if not fitting:
            raise LanguageError(files[0], named, self._served[0])
        for direction in dict.fromkeys(_in_order(pair, named) for pair in fitting):
            yield direction, read(files, direction)

    def _pairs(self, files: Sequence[Path], direction: Direction) -> Iterator[Pair]:
        options = CorpusOptions(*direction, keep_tags=True, keep_mnemonics=True)
        return ((pair.source, pair.target) for pair in read_pairs(files, options))

    def _terms(self, files: Sequence[Path], direction: Direction) -> Iterable[Pair]:
        return read_terms(files[0], *direction, self._encoding).items()

    def _reversed(self, path: Path, terms: Sequence[Pair], direction: Direction) -> Iterable[Pair]:
        """Turn a glossary round. Of synonyms, take a termbase's preferred, or a table's first."""
        if suffix_of(path) in (".tbx", ".xml"):
            return self._terms([path], direction)
        first = {spelling_of(target): (target, source) for source, target in reversed(terms)}
        return first.values()


def _in_order(pair: Direction, named: Sequence[str]) -> Direction:
    """Put two languages in the order of the file. One that it does not name is its source."""
    first, second = sorted(
        pair, key=lambda language: named.index(language) if language in named else -1
    )
    return first, second

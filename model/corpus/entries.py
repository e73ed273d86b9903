"""Define what every corpus reader takes and yields."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from model.formats.compression import opened
from model.formats.lines import read_lines, split_at_returns
from model.formats.pharaoh import Gold
from model.formats.varieties import serves
from model.languages import language_of

Pair = tuple[str, str]

# The reasons to skip an entry that several formats share. Each reads on from a count.
UNTRANSLATED = "untranslated"
FUZZY = "fuzzy"
UNAPPROVED = "unapproved"
FOREIGN = "in other languages"


@dataclass(frozen=True)
class CorpusOptions:
    """Says how to read the corpora of one command."""

    source: str
    """A bare language, such as `zh`."""
    target: str
    columns: Sequence[str] | None = None
    """The language of each column of a table with no header. By default source, then target."""
    encoding: str | None = None
    """The default is what a file declares, or else UTF-8."""
    keep_tags: bool = False
    """Whether inline codes for formatting become tags. Placeholders are kept in any case."""
    keep_mnemonics: bool = False
    """Whether the labels of a PO file keep their access keys, as in `_Open`."""
    varieties: Pair | None = None
    """The two languages as the user named them, such as `zh-TW`."""
    offered: frozenset[str] = frozenset()
    """The language tags that are known to occur in the file, or in the folder that it is in."""

    @classmethod
    def for_tags(
        cls,
        source: str,
        target: str,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        keep_tags: bool = False,
    ) -> "CorpusOptions":
        """Return the options for two language tags, which may name a region or a script."""
        languages = language_of(source) or source, language_of(target) or target
        return cls(*languages, columns, encoding, keep_tags, varieties=(source, target))

    @cached_property
    def wanted(self) -> Pair:
        """The tags of the source and the target."""
        return self.varieties or (self.source, self.target)

    def among(self, tags: Iterable[str]) -> "CorpusOptions":
        """Return the options for choosing among these tags as well."""
        return replace(self, offered=self.offered.union(tags))

    def oriented(self, tags: tuple[str | None, str | None], texts: Pair) -> Pair | None:
        """Return `texts` with the source first, or None if they are in other languages.

        A tag that is missing, or names no language, matches either side.
        """

        def is_side(tag: str | None, side: int) -> bool:
            return not (tag and language_of(tag)) or serves(tag, self.wanted[side], self.offered)

        if is_side(tags[0], 0) and is_side(tags[1], 1):
            return texts
        if is_side(tags[0], 1) and is_side(tags[1], 0):
            return texts[1], texts[0]
        return None


class Entry(NamedTuple):
    """One unit of a corpus file, whether or not it is fit for use."""

    pair: Pair = ("", "")
    flaw: str | None = None
    """The reason to skip it that the file itself gives, such as "fuzzy".

    An entry that has a flaw and yet both texts is a translation that nobody has approved.
    """
    line: int = 0
    unit: str = ""
    """What the file calls it: an id, a context or a sheet's name."""
    gold: Gold | None = None


def lines_of(path: Path, options: CorpusOptions) -> Iterator[str]:
    """Yield the lines of a text file, with their endings."""
    with opened(path) as file:
        yield from split_at_returns(read_lines(file, str(path), options.encoding))

"""Find the header of a table, and the columns that it gives to the source and the target."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from importlib.util import find_spec
from itertools import combinations, islice
from typing import NamedTuple

import langcodes

from model.formats.table.rows import Row
from model.formats.varieties import serves
from model.languages import language_of, name_of

MAX_HEADER_ROW = 30
"""The header is looked for in this many rows, which leaves room for a title and notes."""

_SOURCE, _TARGET = 0, 1
_ROLES = (
    {"source", "source text", "source segment", "src", "original", "quelle", "ausgangstext"},
    {"target", "target text", "target segment", "tgt", "trg", "translation", "ziel", "übersetzung"},
)
_GLOSSARY_ROLES = _ROLES[0] | {"source term", "term", "begriff"}, _ROLES[1] | {"target term"}
_FILLERS = frozenset(
    "text texts sentence sentences segment string term source target translation original".split()  # noqa: SIM905
)
"""Words that may stand beside a language in a heading, as in `German text`."""
_MAX_WORDS = 4
"""A cell with more words is text, and no heading."""
_WORD = re.compile(r"[^\W\d_]+")
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")

_HAS_CLDR_NAMES = find_spec("language_data") is not None
"""The `train` extra brings the name of every language in every other."""
_GERMAN_NAMES = {"en": "englisch", "de": "deutsch"}
"""The German names of the shipped languages, which are known in any install."""


class _Certainty(IntEnum):
    """Ranks the ways in which a heading can name a side."""

    NONE = 0
    ROLE = 1  # Target
    LANGUAGE_AMONG_WORDS = 2  # German text, Target (de)
    LANGUAGE = 3  # German, de-AT


class Header(NamedTuple):
    row: Row
    sources: list[int]
    """The columns that name the source most clearly. Several are a tie."""
    targets: list[int]


@dataclass(frozen=True)
class Headings:
    """Recognises the headings of a table from `source` to `target`."""

    source: str
    """A language tag. Among columns in several varieties of its language, the closest is chosen."""
    target: str
    is_glossary: bool = False
    """If set, `Term` and its like name the source too."""

    def find_header(self, rows: Iterable[Row]) -> Header | None:
        """Return the first row near the top that has a heading for each side."""
        return next(filter(None, map(self._as_header, islice(rows, MAX_HEADER_ROW))), None)

    def names_only_roles(self, header: Header) -> bool:
        """Return whether the header would read the same in the opposite direction.

        That is so for `Source` and `Target`, which do not say what language they hold.
        """
        opposite = replace(self, source=self.target, target=self.source)
        return opposite._as_header(header.row) == header

    def lone_language(self, row: Row) -> str | None:
        """Return the heading that is the name of the source or the target, if just one is."""
        names = [
            cell
            for cell in row.cells
            if any(self._names_language(_split(cell)[0], side) for side in (_SOURCE, _TARGET))
        ]
        return names[0] if len(names) == 1 else None

    def other_languages(self, row: Row) -> list[str]:
        """Return the headings of a row that is a header for other languages, as `en`, `fr` is."""
        headings, ours = [cell for cell in row.cells if cell], self.lone_language(row)
        others = [cell for cell in headings if cell != ours]
        has_other_variety = Headings(*self._languages)._as_header(row) is not None
        has_other_language = ours and others and all(map(_is_language, others))
        return headings if has_other_variety or has_other_language else []

    @property
    def _languages(self) -> tuple[str, str]:
        return language_of(self.source) or self.source, language_of(self.target) or self.target

    def _as_header(self, row: Row) -> Header | None:
        roles = [self._role(cell) for cell in row.cells]
        has_both_roles = {_SOURCE, _TARGET} <= set(roles)
        named: tuple[dict[int, _Certainty], dict[int, _Certainty]] = {}, {}
        for column, (cell, role) in enumerate(zip(row.cells, roles, strict=True)):
            side, certainty = self._side(cell, role, has_both_roles)
            if certainty:
                named[side][column] = certainty
        sources = _best_columns(row, named[_SOURCE], self.source)
        targets = _best_columns(row, named[_TARGET], self.target)
        return Header(row, sources, targets) if sources and targets else None

    def _side(self, cell: str, role: int | None, has_both_roles: bool) -> tuple[int, _Certainty]:
        """Return the side that a heading names, and how clearly it does."""
        heading, bracketed = _split(cell)
        words = _WORD.findall(heading)
        if len(words) > _MAX_WORDS:
            return _SOURCE, _Certainty.NONE
        rest = " ".join(word for word in words if word not in _FILLERS)
        if has_both_roles and rest and role is None:
            bracketed = []  # Beside `Source` and `Target`, `Comment (en)` is not the English text.
        ways = (
            (_Certainty.LANGUAGE, [heading]),
            (_Certainty.LANGUAGE_AMONG_WORDS, [rest, *bracketed]),
        )
        for certainty, names in ways:
            for side in (_SOURCE, _TARGET):
                if any(self._names_language(name, side) for name in names):
                    return side, certainty
        return (_SOURCE, _Certainty.NONE) if role is None else (role, _Certainty.ROLE)

    def _role(self, cell: str) -> int | None:
        """Return the side that a heading such as `Source` or `Translation` stands for."""
        words = " ".join(_WORD.findall(_split(cell)[0]))
        roles = _GLOSSARY_ROLES if self.is_glossary else _ROLES
        return next((side for side in (_SOURCE, _TARGET) if words in roles[side]), None)

    def _names_language(self, name: str, side: int) -> bool:
        pair = self._languages
        is_its_tag = language_of(name.replace(" ", "-")) == pair[side]
        return is_its_tag or name in _language_names(pair[side], pair)


def named_languages(rows: Sequence[Row], known: Sequence[str]) -> list[str]:
    """Return those of the `known` languages that a table's header names, from left to right."""
    columns: dict[str, int] = {}
    for source, target in combinations(known, 2):
        headings = Headings(source, target)
        if (header := headings.find_header(rows)) and not headings.names_only_roles(header):
            columns |= {source: header.sources[0], target: header.targets[0]}
    return sorted(columns, key=columns.__getitem__)


def _best_columns(row: Row, named: dict[int, _Certainty], wanted: str) -> list[int]:
    """Return those of a side's columns that have the wanted variety, and say so most clearly."""
    tags = {
        column: _tag_in(row.cells[column], wanted)
        for column, certainty in named.items()
        if certainty > _Certainty.ROLE
    }
    offered = frozenset(tags.values())
    fitting = [c for c, tag in tags.items() if serves(tag, wanted, offered)] if tags else [*named]
    clearest = max((named[column] for column in fitting), default=None)
    return [column for column in fitting if named[column] == clearest]


def _tag_in(cell: str, wanted: str) -> str:
    """Return the tag that a heading gives for a language, or the bare language if it has none."""
    language, (heading, bracketed) = language_of(wanted) or wanted, _split(cell)
    tags = [heading.replace(" ", "-"), *bracketed, *heading.split()]
    return next((tag for tag in tags if language_of(tag) == language), language)


def _split(cell: str) -> tuple[str, list[str]]:
    """Return a heading in lower case without its brackets, and what each of them holds."""
    heading = cell.strip(" *:#_\ufeff").casefold()
    return _BRACKETS.sub("", heading), _BRACKETS.findall(heading)


@cache
def _language_names(language: str, pair: tuple[str, str]) -> set[str]:
    """Return the names of a language in English and, where known, in the table's languages."""
    if _HAS_CLDR_NAMES:
        names = {langcodes.get(language).display_name(each) for each in ("en", *pair)}
    else:
        names = {name_of(language)}
    return {name.casefold() for name in (*names, _GERMAN_NAMES.get(language, language))}


def _is_language(heading: str) -> bool:
    """Return whether a heading is a tag of two letters, or the English name of a language."""
    if re.fullmatch(r"[A-Za-z]{2}([-_][A-Za-z]{2})?", heading):
        return bool(langcodes.tag_is_valid(heading))
    if not _HAS_CLDR_NAMES:
        return False
    try:
        return bool(langcodes.find(heading, "en").display_name() == heading.capitalize())
    except LookupError:
        return False

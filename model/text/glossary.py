"""Terms whose translation the user has chosen. A match is protected, and comes out as its term."""

import csv
import io
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import regex

from model.errors import DataError, RequestError, SizeError
from model.languages import language_of
from model.text.case import opens
from model.text.lines import read_lines
from model.text.tokens import Kind, Token, merged, normalise, tokenize

MAX_TERMS = 5_000
MAX_TERM_LENGTH = 200
"""Characters, on either side."""
MAX_FILE_LINES = 100_000

_NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\ufffc]")
_INNER_STOP = regex.compile(r"\p{Sentence_Terminal}\s")
_HYPHENS = frozenset("-‐‑")


class Glossary:
    def __init__(self, terms: Mapping[str, str]) -> None:
        if len(terms) > MAX_TERMS:
            raise SizeError("glossary", MAX_TERMS, "terms")
        self._exact: dict[str, str] = {}
        for source, target in terms.items():
            spelling, term = _spelling(tokenize(_checked(source))), _checked(target)
            if self._exact.setdefault(spelling, term) != term:
                raise RequestError("glossary", f"has two translations for {spelling!r}")
        # Of entries that differ only in case, the last in order is the one in lower case.
        self._folded = {key.casefold(): self._exact[key] for key in sorted(self._exact)}
        self._keys = sorted(self._folded)
        self._has_stops = any(map(_INNER_STOP.search, self._keys))

    def __len__(self) -> int:
        return len(self._exact)

    def apply(self, text: str, tokens: Sequence[Token], any_case: bool = False) -> list[Token]:
        """The tokens of a sentence in `text`, with each match made one protected token."""
        return [token for token, _ in self._matched(text, tokens, any_case)]

    def keep_whole(self, text: str, tokens: list[Token]) -> list[Token]:
        """A line's tokens, with only those matches made one that a sentence could end inside."""
        if not self._has_stops:
            return tokens
        return [
            token
            for match, parts in self._matched(text, tokens, any_case=False)
            for token in ([match] if _INNER_STOP.search(match.text) else parts)
        ]

    def _matched(
        self, text: str, tokens: Sequence[Token], any_case: bool
    ) -> Iterator[tuple[Token, Sequence[Token]]]:
        """Each match, or token outside one, with the tokens that it is made of."""
        start = 0
        while start < len(tokens):
            token, end = tokens[start], start + 1
            if match := self._longest(tokens, start, any_case):
                end, term = match
                token = merged(text, tokens[start:end], Kind.VERBATIM)
                token.replacement = term
            yield token, tokens[start:end]
            start = end

    def _longest(
        self, tokens: Sequence[Token], start: int, any_case: bool
    ) -> tuple[int, str] | None:
        """Where the longest match from `start` ends, and its term."""
        match, spelling = None, ""
        for end in range(start, len(tokens)):
            token = tokens[end]
            spelling += " " * (token.spaced and end > start) + normalise(token.text)
            folded = spelling.casefold()
            place = bisect_left(self._keys, folded)
            if place == len(self._keys) or not self._keys[place].startswith(folded):
                break
            if folded in self._folded and not _in_compound(tokens, start, end):
                term = self._exact.get(spelling)
                if not term and opens(tokens, start):
                    term = self._exact.get(spelling[0].lower() + spelling[1:])
                if not term and (any_case or spelling.isupper()):
                    term = self._folded[folded]
                match = (end + 1, term) if term else match
        return match


def _checked(term: str) -> str:
    term = term.strip()
    if len(term) > MAX_TERM_LENGTH:
        raise SizeError("glossary", MAX_TERM_LENGTH, f"characters a term, at {term[:30]!r}")
    if found := _NOT_TEXT.search(term):
        raise RequestError("glossary", f"has the character U+{ord(found[0]):04X} in {term!r}")
    if not tokenize(term):
        raise RequestError("glossary", "has an empty term")
    return term


def _spelling(tokens: Sequence[Token]) -> str:
    return "".join(" " * token.spaced + normalise(token.text) for token in tokens).lstrip()


def _in_compound(tokens: Sequence[Token], first: int, last: int) -> bool:
    """Whether a hyphen ties these tokens to a word on either side."""

    def ties(hyphen: int, word: int) -> bool:
        return (
            0 <= word < len(tokens)
            and tokens[hyphen].text in _HYPHENS
            and tokens[word].kind is Kind.WORD
            and not (tokens[hyphen].spaced or tokens[hyphen + 1].spaced)
        )

    return ties(first - 1, first - 2) or ties(last + 1, last + 2)


_HEADINGS = {
    "source": ("source", "source term", "term", "quelle", "begriff"),
    "target": ("target", "target term", "translation", "ziel", "übersetzung"),
    "en": ("english", "englisch"),
    "de": ("german", "deutsch"),
}
_MEANINGS = {heading: meaning for meaning, headings in _HEADINGS.items() for heading in headings}
_PREAMBLE = 20
"""Rows in which to look for the header and the separator."""


def read_glossary(path: Path, source: str, target: str, encoding: str = "utf-8") -> Glossary:
    """From a table of two columns, or of more under a header that names the two languages."""
    terms: dict[str, str] = {}
    for number, term, translation in _entries(path, source, target, encoding):
        try:
            Glossary({term: translation})
        except RequestError as error:
            raise DataError(f"{path}, line {number}: the glossary {error}") from error
        if terms.setdefault(term, translation) != translation:
            raise DataError(
                f"{path}, line {number}: {term!r} is already translated as {terms[term]!r}"
            )
    if not terms:
        raise DataError(f"{path} has no terms")
    return Glossary(terms)


def _entries(path: Path, source: str, target: str, encoding: str) -> Iterator[tuple[int, str, str]]:
    rows = list(_rows(path, encoding))
    # DeepL's files name the two languages after each entry.
    if all([*map(language_of, cells[2:])] == [source, target] for _, cells in rows):
        rows = [(number, cells[:2]) for number, cells in rows]
    for index, (_, header) in enumerate(rows[:_PREAMBLE]):
        if columns := _columns(header, source, target):
            for number, cells in rows[index + 1 :]:
                if len(cells) > len(header):
                    raise DataError(f"{path}, line {number}: more columns than the header has")
                if cells != header:
                    padded = cells + [""] * len(header)
                    yield number, padded[columns[0]], padded[columns[1]]
            return
    for number, cells in rows:
        if number == rows[0][0] and {source, target} & {*cells} and all(len(c) == 2 for c in cells):
            found = " and ".join(cells)
            raise DataError(f"{path}, line {number}: has {found}, not {source} and {target}")
        if len(cells) != 2:
            raise DataError(
                f"{path}, line {number}: expected a term and its translation, separated by a tab, "
                f"comma or semicolon, and found {len(cells)} column{'s' * (len(cells) > 1)}. "
                f"A table with other columns or a title needs a header with {source} and {target}"
            )
        yield number, cells[0], cells[1]


def _columns(cells: Sequence[str], source: str, target: str) -> tuple[int, int] | None:
    """Where the terms and their translations are, if this row is a header."""
    names = (regex.sub(r"\(.{0,40}\)|[\s_:*]", " ", cell).strip().lower() for cell in cells)
    meanings = [_MEANINGS.get(name) or language_of(name.replace(" ", "-")) for name in names]
    for first, second in (source, target), ("source", "target"):
        if first in meanings and second in meanings:
            return meanings.index(first), meanings.index(second)
    return None


def _rows(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that has any, without the empty ones at its end."""
    try:
        read = [*islice(read_lines(path.open("rb"), str(path), encoding), MAX_FILE_LINES + 1)]
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    if len(read) > MAX_FILE_LINES:
        raise DataError(f"{path} is over the limit of {MAX_FILE_LINES:,} lines")
    lines = io.StringIO("".join(read), newline=None).readlines()
    sample = [line for line in lines if line.strip()][:_PREAMBLE]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in sample))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith(("sep=", "# ")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}") from error

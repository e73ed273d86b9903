"""Glossaries: find the source terms whose translation the user has chosen."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import accumulate, pairwise
from operator import itemgetter

import regex

from model.errors import RequestError, SizeError
from model.text.case import TrueCaser, opens
from model.text.tokens import Kind, Token, merge_tokens, normalise

# Both were set by judgement. They bound the time that reading a request's glossary takes.
MAX_TERMS = 5_000
MAX_TERM_LENGTH = 200
"""The most characters on either side of an entry."""
MAX_GROWTH = 100_000
"""The most characters that terms may add to a request, beyond doubling it. Set by judgement.

What comes after search takes memory by the length of the translation, not that of the source.
"""

_NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\ufffc]")
_INVISIBLE = regex.compile(r"\p{Cf}+")
_INNER_STOP = regex.compile(r"\p{Sentence_Terminal}\s")
_HYPHENS = frozenset("-‐‑")


class _Entries:
    """The entries of one glossary, sorted so that one binary search finds all that match."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self.exact: dict[str, str] = {}
        for source, target in terms.items():
            spelling, term = spelling_of(_validated(source)), _validated(target)
            if self.exact.setdefault(spelling, term) != term:
                raise RequestError("glossary", f"has two translations for {spelling!r}")
        # Of entries that differ only in case, the one in lower case sorts last, and so wins.
        self.folded = {key.casefold(): self.exact[key] for key in sorted(self.exact)}
        self._keys = ["", *sorted(self.folded)]
        self._longest = max(map(len, self._keys))
        self.has_stops = any(map(_INNER_STOP.search, self._keys))
        # For each key, the longest other key that it begins with.
        self._parents: dict[str, str] = {}
        for before, key in pairwise(self._keys):
            self._parents[key] = self._prefix_of(key, before)

    def keys_at(self, folded: str, start: int) -> Iterator[str]:
        """Yield the keys that a case-folded text has at an offset, the longest first."""
        ahead = folded[start : start + self._longest]
        key = self._prefix_of(ahead, self._keys[bisect_right(self._keys, ahead) - 1])
        while key:
            yield key
            key = self._parents[key]

    def _prefix_of(self, text: str, before: str) -> str:
        """Return the longest key that `text` begins with. `before` is the last key up to `text`."""
        while not text.startswith(before):
            before = self._parents[before]
        return before


class _Spelled:
    """A sentence, spelled as the keys of a glossary are."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        parts = [_space(token) + spelling_of(_without_mnemonic(token)) for token in tokens]
        folded = [part.casefold() for part in parts]
        self._text, self.folded = "".join(parts), "".join(folded)
        self._edges = [*accumulate(map(len, parts), initial=0)]
        self._folded_edges = [*accumulate(map(len, folded), initial=0)]
        self._token_after = {edge: index for index, edge in enumerate(self._folded_edges)}

    def longest_match(
        self, entries: _Entries, start: int, any_case: bool
    ) -> tuple[int, str] | None:
        """Return the end and the term of the longest entry that matches at token `start`."""
        offset = self._folded_edges[start] + self.tokens[start].spaced
        for key in entries.keys_at(self.folded, offset):
            end = self._token_after.get(offset + len(key))
            if end is None:  # The key ends inside a word.
                continue
            spelling = self._text[self._edges[start] : self._edges[end]].lstrip()
            term = entries.exact.get(spelling)
            if not term and opens(self.tokens, start):
                term = entries.exact.get(spelling[0].lower() + spelling[1:])
            if not term and (any_case or spelling.isupper()):
                term = entries.folded[key]
            if term and not _in_compound(self.tokens, start, end - 1):
                return end, term
        return None


class Glossary:
    """Source terms with their translations. Making one takes time linear in their characters."""

    def __init__(self, terms: Mapping[str, str], max_terms: int = MAX_TERMS) -> None:
        if len(terms) > max_terms:
            raise SizeError("glossary", max_terms, "terms")
        self._layers = [_Entries(terms)]

    def __len__(self) -> int:
        return sum(len(entries.exact) for entries in self._layers)

    def over(self, other: "Glossary | None") -> "Glossary":
        """Return both glossaries as one, copying neither. For the same words, this one wins."""
        both = copy(self)
        both._layers = self._layers + (other._layers if other else [])
        return both

    def apply(
        self, text: str, tokens: Sequence[Token], cases: TrueCaser, any_case: bool
    ) -> list[Token]:
        """Merge each match in a sentence into one token, whose replacement is its term.

        A slot hides a word's meaning and grammar, which spoils the sentence around it. So a word
        that the model knows stays a word, and the term replaces whatever is written for it. With
        `any_case`, as for a title, entries match whatever their case.
        """
        result = []
        for match, (first, *others) in self._scan(text, tokens, any_case):
            known = not others and first.kind is Kind.WORD and cases.knows(first.form)
            if known and match.replacement not in (None, match.text):
                match.kind, match.form = Kind.WORD, first.form
            elif match.replacement:  # A model that reads hints is shown these words after all.
                match.form = first.form + "".join(_space(each) + each.form for each in others)
            result.append(match)
        return result

    def keep_whole(self, text: str, tokens: list[Token]) -> list[Token]:
        """Merge only the matches that have a stop inside, so that no sentence ends there."""
        if not any(entries.has_stops for entries in self._layers):
            return tokens
        return [
            token
            for match, parts in self._scan(text, tokens, any_case=False)
            for token in ([match] if _INNER_STOP.search(match.text) else parts)
        ]

    def _scan(
        self, text: str, tokens: Sequence[Token], any_case: bool
    ) -> Iterator[tuple[Token, Sequence[Token]]]:
        """Yield each match, and each token outside one, with the tokens that it is made of."""
        start, spelled = 0, _Spelled(tokens)
        while start < len(tokens):
            token, end = tokens[start], start + 1
            matches = (spelled.longest_match(entries, start, any_case) for entries in self._layers)
            if match := max(filter(None, matches), key=itemgetter(0), default=None):
                end, term = match
                token = merge_tokens(text, tokens[start:end], Kind.VERBATIM)
                token.replacement = term
            yield token, tokens[start:end]
            start = end


def check_growth(added: int, characters: int) -> None:
    """Refuse a request of so many `characters` if a glossary has `added` too many to them."""
    if added > characters + MAX_GROWTH:
        raise SizeError("glossary", characters + MAX_GROWTH, "characters added to these texts")


def _validated(term: str) -> str:
    """Return one side of an entry without its outer whitespace, or raise if it is unusable."""
    term = term.strip()
    if len(term) > MAX_TERM_LENGTH:
        raise SizeError("glossary", MAX_TERM_LENGTH, f"characters a term, at {term[:30]!r}")
    if found := _NOT_TEXT.search(term):
        raise RequestError("glossary", f"has the character U+{ord(found[0]):04X} in {term!r}")
    if not spelling_of(term):
        raise RequestError("glossary", "has an empty term")
    return term


def spelling_of(text: str) -> str:
    """Return a text as a key: normalised, and with one space for any run of whitespace."""
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", normalise(text))).split())


def _without_mnemonic(token: Token) -> str:
    is_label = token.kind is Kind.WORD and ("&" in token.text or "_" in token.text)
    return token.spelling if is_label else token.text


def _space(token: Token) -> str:
    return " " if token.spaced else ""


def _in_compound(tokens: Sequence[Token], first: int, last: int) -> bool:
    """Return whether a hyphen joins the tokens `first` to `last` to a word on either side."""

    def joins(hyphen: int, word: int) -> bool:
        return (
            0 <= word < len(tokens)
            and tokens[hyphen].text in _HYPHENS
            and tokens[word].kind is Kind.WORD
            and not (tokens[hyphen].spaced or tokens[hyphen + 1].spaced)
        )

    return joins(first - 1, first - 2) or joins(last + 1, last + 2)

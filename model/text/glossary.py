"""Glossaries: find the source terms whose translation the user has chosen."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

import regex

from model.errors import RequestError, SizeError
from model.text.case import TrueCaser, opens
from model.text.tokens import Kind, Token, merge_tokens, normalise, tokenize

# Both were set by judgement. They bound the time that reading a request's glossary takes.
MAX_TERMS = 5_000
MAX_TERM_LENGTH = 200
"""The most characters on either side of an entry."""

_NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\ufffc]")
_INNER_STOP = regex.compile(r"\p{Sentence_Terminal}\s")
_HYPHENS = frozenset("-‐‑")


class Glossary:
    def __init__(self, terms: Mapping[str, str]) -> None:
        if len(terms) > MAX_TERMS:
            raise SizeError("glossary", MAX_TERMS, "terms")
        self._exact: dict[str, str] = {}
        for source, target in terms.items():
            spelling, term = _spelling(tokenize(_validated(source))), _validated(target)
            if self._exact.setdefault(spelling, term) != term:
                raise RequestError("glossary", f"has two translations for {spelling!r}")
        # Of entries that differ only in case, the one in lower case sorts last, and so wins.
        self._folded = {key.casefold(): self._exact[key] for key in sorted(self._exact)}
        self._keys = sorted(self._folded)
        self._has_stops = any(map(_INNER_STOP.search, self._keys))

    def __len__(self) -> int:
        return len(self._exact)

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
        if not self._has_stops:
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
        start = 0
        while start < len(tokens):
            token, end = tokens[start], start + 1
            if match := self._longest_match(tokens, start, any_case):
                end, term = match
                token = merge_tokens(text, tokens[start:end], Kind.VERBATIM)
                token.replacement = term
            yield token, tokens[start:end]
            start = end

    def _longest_match(
        self, tokens: Sequence[Token], start: int, any_case: bool
    ) -> tuple[int, str] | None:
        """Return the end and the term of the longest entry that matches at `start`, if any."""
        match, spelling = None, ""
        for end in range(start, len(tokens)):
            token = tokens[end]
            spelling += (_space(token) if end > start else "") + normalise(token.text)
            folded = spelling.casefold()
            index = bisect_left(self._keys, folded)
            if index == len(self._keys) or not self._keys[index].startswith(folded):
                break  # No entry begins like this.
            if folded in self._folded and not _in_compound(tokens, start, end):
                term = self._exact.get(spelling)
                if not term and opens(tokens, start):
                    term = self._exact.get(spelling[0].lower() + spelling[1:])
                if not term and (any_case or spelling.isupper()):
                    term = self._folded[folded]
                match = (end + 1, term) if term else match
        return match


def _validated(term: str) -> str:
    """Return one side of an entry without its outer whitespace, or raise if it is unusable."""
    term = term.strip()
    if len(term) > MAX_TERM_LENGTH:
        raise SizeError("glossary", MAX_TERM_LENGTH, f"characters a term, at {term[:30]!r}")
    if found := _NOT_TEXT.search(term):
        raise RequestError("glossary", f"has the character U+{ord(found[0]):04X} in {term!r}")
    if not tokenize(term):
        raise RequestError("glossary", "has an empty term")
    return term


def _spelling(tokens: Sequence[Token]) -> str:
    """Return the tokens as a key: normalised, and with one space for any run of whitespace."""
    return "".join(_space(token) + normalise(token.text) for token in tokens).lstrip()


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

"""Terms whose translation the user has chosen. Each match comes out as its term."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence

import regex

from model.errors import RequestError, SizeError
from model.text.case import TrueCaser, opens
from model.text.tokens import Kind, Token, merged, normalise, tokenize

MAX_TERMS = 5_000
MAX_TERM_LENGTH = 200
"""Characters, on either side."""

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

    def apply(
        self, text: str, tokens: Sequence[Token], cases: TrueCaser, any_case: bool
    ) -> list[Token]:
        """The tokens of a sentence in `text`, with each match made one that has its term.

        A slot hides a word's meaning and grammar, which spoils the sentence around it. So a word
        that the model knows stays a word, and the term replaces whatever is written for it.
        """
        result = []
        for match, (first, *others) in self._matched(text, tokens, any_case):
            known = not others and first.kind is Kind.WORD and cases.knows(first.form)
            if known and match.replacement not in (None, match.text):
                match.kind, match.form = Kind.WORD, first.form
            elif match.replacement:  # For a model that is shown the words after all, with a hint.
                match.form = first.form + "".join(" " * each.spaced + each.form for each in others)
            result.append(match)
        return result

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

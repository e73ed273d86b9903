"""Truecasing: the model sees each word as it is written in the middle of an ordinary sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import filterfalse, pairwise

from model.text.tokens import Kind, Token, is_clause

# All of these were set by judgement.
MAX_FORMS = 30_000
"""The most words that a truecaser lists. It bounds the size of a bundle and its memory."""
_SECOND_FORM_SHARE = 0.1
"""How common `march` must be, beside `March`, to be a word of its own and not a slip."""
_NOUN_SAMPLE, _NOUN_SHARE = 1_000, 0.2
"""A language capitalises its nouns if over this share of so many commonest words have a capital."""
_ENDING_LETTERS = 3
"""How many of an unknown word's last letters are used to guess its case."""

_OPENERS = frozenset([*".!?:…\"'“„«»‘‚(-–—", "..", "..."])


def opening_word(tokens: Sequence[Token]) -> Token | None:
    """Return the word that a sentence begins with. `"Yes` has one, and `3 dogs` has none."""
    first = next((token for token in tokens if token.kind is not Kind.PUNCTUATION), None)
    return first if first and first.kind is Kind.WORD else None


def opens(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a word at `index` may owe its capital to its position."""
    return not index or tokens[index - 1].form in _OPENERS


def capitalise(word: str) -> str:
    """Give a word a first capital, unless it has one elsewhere, as `iPhone` does."""
    return word[0].title() + word[1:] if word.partition(" ")[0].islower() else word


class TrueCaser:
    """One language's commonest words, each in its usual case, in order of frequency."""

    def __init__(self, forms: Iterable[str]) -> None:
        """A word's first entry in `forms` is its usual form, and a later one its second form."""
        self.forms: list[str] = []
        """The usual forms, commonest first."""
        self.second_forms: set[str] = set()
        """Words in lower case that usually have a capital, but are right without one too."""
        self._ranks: dict[str, int] = {}
        for form in forms:
            lower = form if form.islower() else form.lower()  # Sharing the string saves memory.
            if lower in self._ranks:
                self.second_forms.add(form)
            else:
                self._ranks[lower] = len(self.forms)
                self.forms.append(form)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[Token]]) -> "TrueCaser":
        """Count the forms that words have where their position explains no capital."""
        counts = Counter(
            token.form
            for tokens in sentences
            for before, token in pairwise(tokens)
            if token.kind is Kind.WORD and before.form not in _OPENERS
        )
        usual: dict[str, str] = {}
        for form in sorted(filterfalse(is_clause, counts), key=lambda form: (-counts[form], form)):
            usual.setdefault(form.lower(), form)
        forms = list(usual.values())[:MAX_FORMS]
        second_forms = [
            form.lower()
            for form in forms
            if form != form.lower()
            and counts[form.lower()] >= max(2, _SECOND_FORM_SHARE * counts[form])
        ]
        return cls([*forms, *second_forms])

    def apply(self, tokens: Sequence[Token]) -> None:
        """Lower-case the opening word's form if it is usually so. An unknown word stays."""
        word = opening_word(tokens)
        if word and self.has_extra_capital(word.form):
            word.form = word.form.lower()

    def knows(self, word: str) -> bool:
        """Return whether the word is listed, in any case."""
        return word.lower() in self._ranks

    def is_common(self, word: str, among: int) -> bool:
        """Return whether the word is one of the `among` commonest, in any case."""
        return self._ranks.get(word.lower(), among) < among

    def rank(self, word: str) -> int:
        """Return how many words are commoner than this one, in any case, or else `MAX_FORMS`."""
        return self._ranks.get(word.lower(), MAX_FORMS)

    def usual(self, word: str) -> str:
        """Return the word's usual form, or the word itself if it is unknown."""
        rank = self._ranks.get(word.lower())
        return word if rank is None else self.forms[rank]

    def usual_of_capitals(self, word: str) -> str | None:
        """Return the usual form of a word in capitals, where `SS` may be `ß`, if it is known."""
        lower = word.lower()
        ranks = [table[lower] for table in (self._ranks, self._casefolded_ranks) if lower in table]
        return self.forms[min(ranks)] if ranks else None

    def has_extra_capital(self, word: str) -> bool:
        """Return whether the word has a first capital that it usually lacks."""
        return word[:1].isupper() and word == word.capitalize() and self.usual(word).islower()

    def ends_like_capitalised_words(self, lower: str) -> bool:
        """Return whether most listed words with the ending of this lower-case one have capitals."""
        return lower[-_ENDING_LETTERS:] in self._capitalised_endings

    @cached_property
    def capitalises_nouns(self) -> bool:
        """Whether the language gives all its nouns a capital, as German does."""
        common = self.forms[:_NOUN_SAMPLE]
        return sum(form[0].isupper() for form in common) > _NOUN_SHARE * len(common)

    @cached_property
    def _casefolded_ranks(self) -> dict[str, int]:
        """The ranks of the words with `ß`, under their spelling with `ss`."""
        return {word.casefold(): rank for word, rank in self._ranks.items() if "ß" in word}

    @cached_property
    def _capitalised_endings(self) -> frozenset[str]:
        votes: dict[str, int] = defaultdict(int)
        for form in self.forms:
            votes[form[-_ENDING_LETTERS:].lower()] += 1 if form[0].isupper() else -1
        return frozenset(ending for ending, count in votes.items() if count > 0)

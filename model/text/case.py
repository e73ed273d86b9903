"""True case: the model sees a sentence's first word as it is written in the middle of one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from model.text.tokens import Kind, Token

MAX_FORMS = 30_000
_OPENERS = frozenset([*".!?:…\"'“„«»‘‚(-–—", "..", "..."])


def opening_word(tokens: Sequence[Token]) -> Token | None:
    """The word that is capitalised for its position. `"Yes` has one, and `3 dogs` has none."""
    first = next((token for token in tokens if token.kind is not Kind.PUNCTUATION), None)
    return first if first and first.kind is Kind.WORD else None


def opens(tokens: Sequence[Token], index: int) -> bool:
    """Whether a word there may owe its capital to its position."""
    return not index or tokens[index - 1].form in _OPENERS


class TrueCaser:
    """The usual form of one language's commonest words."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._forms = {
            form if form.islower() else form.lower(): form for form in forms
        }  # One string, if it can be.

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[Token]]) -> "TrueCaser":
        counts = Counter(
            token.form
            for tokens in sentences
            for before, token in pairwise(tokens)
            if token.kind is Kind.WORD and before.form not in _OPENERS
        )
        usual: dict[str, str] = {}
        for form in sorted(counts, key=lambda form: (-counts[form], form)):
            usual.setdefault(form.lower(), form)
        return cls(list(usual.values())[:MAX_FORMS])

    @property
    def forms(self) -> list[str]:
        """Commonest first."""
        return list(self._forms.values())

    def knows(self, word: str) -> bool:
        return word.lower() in self._forms

    def apply(self, tokens: Sequence[Token]) -> None:
        """Take the positional capital off the opening word's form. An unknown word keeps it."""
        word = opening_word(tokens)
        if word and word.form == word.form.capitalize():
            lower = word.form.lower()
            if self._forms.get(lower) == lower:
                word.form = lower

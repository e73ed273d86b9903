"""True case: the model sees each word as it is written in the middle of an ordinary sentence."""

import enum
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from model.text.tokens import Kind, Token

MAX_FORMS = 30_000
_SECOND_FORM = 0.1
"""How common `march` must be, beside `March`, to be a word of its own and no slip."""
_OPENERS = frozenset([*".!?:…\"'“„«»‘‚(-–—", "..", "..."])
_VOWELS = frozenset("aeiouyäöü")
_MINOR = frozenset(
    "a an and as at but by for from in into nor of off on onto or over per than the to up via vs "  # noqa: SIM905
    "with is are am das dem den der des die ein eine für im mit und von zu zum zur".split()
)
"""What a title may leave in lower case."""
_POLITE = frozenset(["Sie", "Ihr", "Ihnen", "Ihre", "Ihrem", "Ihren", "Ihrer", "Ihres"])
_ACRONYMS = frozenset(["WHO", "MIT", "AIDS", "SWIFT"])
_SHOUTED_AMONG = {1: 0, 2: 0, 3: 250, 4: 3_000}
"""By its length, how common a word must be for its capitals to be emphasis, and no acronym."""


class Case(enum.Enum):
    ORDINARY = enum.auto()
    TITLE = enum.auto()
    UPPER = enum.auto()


def opening_word(tokens: Sequence[Token]) -> Token | None:
    """The word that is capitalised for its position. `"Yes` has one, and `3 dogs` has none."""
    first = next((token for token in tokens if token.kind is not Kind.PUNCTUATION), None)
    return first if first and first.kind is Kind.WORD else None


def opens(tokens: Sequence[Token], index: int) -> bool:
    """Whether a word there may owe its capital to its position."""
    return not index or tokens[index - 1].form in _OPENERS


def capitalise(word: str) -> str:
    """`iPhone` stays as it is."""
    return word[0].title() + word[1:] if word.partition(" ")[0].islower() else word


def titled(word: str) -> str:
    """As it is written in the middle of an English title."""
    return word if word in _MINOR - {"is", "are", "am"} else capitalise(word)


class TrueCaser:
    """The usual form of one language's commonest words."""

    def __init__(self, forms: Iterable[str]) -> None:
        """A word's first entry in `forms` is its usual form."""
        self.forms: list[str] = []
        """The usual ones, commonest first."""
        self.second_forms: set[str] = set()
        """Words in lower case that usually have a capital, but are right without one too."""
        self._ranks: dict[str, int] = {}
        for form in forms:
            lower = form if form.islower() else form.lower()  # One string, if it can be.
            if lower in self._ranks:
                self.second_forms.add(form)
            else:
                self._ranks[lower] = len(self.forms)
                self.forms.append(form)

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
        forms = list(usual.values())[:MAX_FORMS]
        return cls([*forms, *_second_forms(forms, counts)])

    def knows(self, word: str) -> bool:
        return word.lower() in self._ranks

    def is_common(self, word: str, among: int) -> bool:
        return self._ranks.get(word.lower(), among) < among

    def usual(self, word: str) -> str:
        """An unknown word stays as it is."""
        rank = self._ranks.get(word.lower())
        return word if rank is None else self.forms[rank]

    def is_raised(self, word: str) -> bool:
        """Whether it has a first capital that it usually lacks."""
        return word[:1].isupper() and word == word.capitalize() and self.usual(word).islower()

    def apply(self, tokens: Sequence[Token]) -> None:
        """Take the positional capital off the opening word's form. An unknown word keeps it."""
        word = opening_word(tokens)
        if word and self.is_raised(word.form):
            word.form = word.form.lower()

    def recase(self, tokens: Sequence[Token], is_name: Callable[[str], bool]) -> Case:
        """Give each word its ordinary form, and say how the sentence was written.

        `is_name` says whether a capitalised word is often part of a name, as `New` is.
        """
        words = [token for token in tokens if token.kind is Kind.WORD]
        capitals = [word for word in words if word.form[0].isupper()]
        shouted = [word for word in capitals if word.form.replace("ß", "").isupper()]
        case = Case.ORDINARY
        if len(shouted) == len(words) and any(len(word.form) > 1 for word in words):
            case = Case.UPPER
            first = opening_word(tokens)
            for word in words:
                word.form = self._from_capitals(word.form, word is first)
        elif not capitals or capitals == words[:1]:
            self._supply_capitals(tokens, guess=not capitals and self._capitalises_nouns)
        if case is Case.ORDINARY and shouted:
            self._lower_emphasis(words)
        if case is Case.ORDINARY and len(capitals) > 1 and self._is_title(tokens, words):
            case = Case.TITLE
            self._lower_title(words, is_name)
        self.apply(tokens)
        return case

    def _from_capitals(self, word: str, opening: bool = False) -> str:
        """An unknown word is an acronym if it looks like one, or else like those that end alike."""
        lower = word.lower()
        if ranks := [table[lower] for table in (self._ranks, self._respelled) if lower in table]:
            return self.forms[min(ranks)]
        if len(word) <= 3 or (word.isascii() and _VOWELS.isdisjoint(lower)):
            return word
        return word.capitalize() if opening or lower[-3:] in self._capital_endings else lower

    def _supply_capitals(self, tokens: Sequence[Token], guess: bool) -> None:
        """Chat leaves them out, and to the model `datei` is another word than `Datei`."""
        for token, after in zip(tokens, [*tokens[1:], None], strict=True):
            word = token.form
            if token.kind is not Kind.WORD or not word.islower() or word in self.second_forms:
                continue
            if len(word) == 1 and not (token.spaced and (not after or after.spaced)):
                continue  # i.e.
            if self.knows(word):
                token.form = self.usual(word)
            elif guess and len(word) > 3 and word[-3:] in self._capital_endings:
                token.form = capitalise(word)

    def _lower_emphasis(self, words: Sequence[Token]) -> None:
        """`Do NOT open` has a word in capitals, and `the US` an acronym."""
        upper = [len(word.form) > 1 and word.form.isupper() for word in words]
        sure = [
            capitals
            and word.form not in _ACRONYMS
            and self.is_common(word.form, _SHOUTED_AMONG.get(len(word.form), MAX_FORMS))
            and not self.usual(word.form).isupper()
            for word, capitals in zip(words, upper, strict=True)
        ]
        for index, word in enumerate(words):
            beside = upper[index] and any(sure[max(0, index - 1) : index + 2])
            if sure[index] or (beside and self.is_common(word.form, 1_000)):
                word.form = self.usual(word.form)

    def _is_title(self, tokens: Sequence[Token], words: Sequence[Token]) -> bool:
        """All but its minor words have capitals, and some that are no names."""
        for before, token in pairwise(tokens):
            major = token.kind is Kind.WORD and token.form.islower() and token.form not in _MINOR
            if major and (token.spaced or before.kind is Kind.WORD):
                return False
        raised = sum(
            token.kind is Kind.WORD
            and token.form not in _POLITE
            and not opens(tokens, index)
            and token is not words[0]
            and self.is_raised(token.form)
            for index, token in enumerate(tokens)
        )
        # One such word is no proof where nouns have capitals, as in `Gutes Essen`.
        return raised > (tokens[-1].text == "." or self._capitalises_nouns)

    def _lower_title(self, words: Sequence[Token], is_name: Callable[[str], bool]) -> None:
        for word, after in zip(words, [*words[1:], None], strict=True):
            if word.form in _POLITE or word.form != word.form.capitalize():
                continue
            if not self.knows(word.form):
                continue
            begins_name = (
                after
                and not self._capitalises_nouns
                and word.form.lower() not in _MINOR
                and is_name(word.form)
                and self.usual(after.form).istitle()
            )
            if self.is_raised(word.form) and not begins_name:
                word.form = word.form.lower()

    @cached_property
    def _capitalises_nouns(self) -> bool:
        common = self.forms[:1_000]
        return 5 * sum(form[0].isupper() for form in common) > len(common)

    @cached_property
    def _respelled(self) -> dict[str, int]:
        """The ranks of words that capitals spell otherwise: `strasse` for `Straße`."""
        return {word.casefold(): rank for word, rank in self._ranks.items() if "ß" in word}

    @cached_property
    def _capital_endings(self) -> frozenset[str]:
        votes: dict[str, int] = defaultdict(int)
        for form in self.forms:
            votes[form[-3:].lower()] += 1 if form[0].isupper() else -1
        return frozenset(ending for ending, count in votes.items() if count > 0)


def _second_forms(forms: Iterable[str], counts: Counter[str]) -> list[str]:
    return [
        form.lower()
        for form in forms
        if form != form.lower() and counts[form.lower()] >= max(2, _SECOND_FORM * counts[form])
    ]

"""What a model's word lists know about a word: whether it exists, is ordinary, or is a name."""

from dataclasses import dataclass
from statistics import median

from model.text.annotations.hint_table import HintTable
from model.text.annotations.hints import Hinter
from model.text.case import MAX_FORMS, TrueCaser
from model.text.vocabulary import Vocabulary

# All of these were set by judgement.
_FUNCTION_WORDS = 50
"""So many of the commonest words are taken for articles, pronouns and the like."""
_SURVIVING_SHARE = 0.5
"""How common a word must be in the target language, beside the source, to be usually copied."""
_CAPITALISED_SHARE = 0.25
"""How common a word must be with a capital, beside without, to be a name as well."""
_NEIGHBOURS = 9
"""How many words of about the same rank are used to estimate a count from that rank."""
_MIN_MODIFIER, _MIN_HEAD = 3, 5
"""The fewest letters in the two parts of a compound of which only the last is a known word."""
_INFLECTIONS = ("e", "n", "s", "er", "em", "ed", "ing")
"""English and German endings. A short word without one is no form of another, however alike."""
_MAX_LETTERS = 48
"""A longer word is not taken apart, which bounds the time."""
_OWN_NAME_RANK = 5_000
"""A name among so many of a language's commonest words is at home in that language."""
_OWN_NAME_RATIO = 1.25
"""So is one whose rank is at most so many times that of the name which it is said to translate."""

_NO_WORDS, _NO_HINTS = TrueCaser([]), Hinter(HintTable.of({}))


@dataclass(frozen=True, slots=True)
class Lexicon:
    """The two truecasers of a model and its table of hints, as seen from the source language."""

    source: TrueCaser
    target: TrueCaser = _NO_WORDS
    hinter: Hinter = _NO_HINTS

    @classmethod
    def of(cls, vocabulary: Vocabulary, source: str, target: str) -> "Lexicon":
        """Return the lexicon for a direction. Text that is only copied has no target side."""
        if target == source or target not in vocabulary.cases:
            return cls(vocabulary.cases[source])
        cases = vocabulary.cases
        return cls(cases[source], cases[target], vocabulary.hinter or _NO_HINTS)

    @property
    def table(self) -> HintTable:
        return self.hinter.table

    def knows(self, word: str) -> bool:
        """Return whether the source language has the word, in any case."""
        return self.source.knows(word) or any(map(self.table.get, (word.lower(), word.title())))

    def is_function_word(self, word: str) -> bool:
        return self.source.is_common(word, _FUNCTION_WORDS)

    def translations(self, word: str) -> tuple[str, ...]:
        """Return the usual translations of a word in exactly this case. A name has none."""
        entry = self.table.get(word)
        return entry.translations if entry else ()

    def is_translated(self, word: str) -> bool:
        """Return whether a word has a usual translation, as `Munich` does.

        Another name that the source language has too is none. Corpora have `Maria` for `Mary`, but
        a user's Mary remains Mary. Without a table, any word that the target lacks may have one.
        """
        if self.hinter is _NO_HINTS:
            return not self.is_in_target(word)
        translations = self.translations(word)
        return bool(translations) and not self._is_another_name(word, translations[0])

    def is_derived(self, word: str) -> bool:
        """Return whether an unlisted word is a form or a compound of listed words."""
        if len(word) > _MAX_LETTERS or self.table.get(word):
            return False
        if len(word) < 2 * _MIN_MODIFIER + 1 and not word.endswith(_INFLECTIONS):  # `Birgit`
            return False
        heads = (word[start:].title() for start in range(_MIN_MODIFIER, len(word) - _MIN_HEAD + 1))
        return bool(self.hinter.for_word(word, True)) or any(map(self.translations, heads))

    def is_ordinary(self, word: str) -> bool:
        """Return whether a capitalised word is also a word of the source language in lower case."""
        lower = word.lower()
        if self.source.knows(word) and self.source.usual(word) == lower:
            return True
        return lower in self.source.second_forms or bool(self.translations(lower))

    def is_noun(self, word: str) -> bool:
        """Return whether a word is a noun, if the target language shows that by a capital.

        A rare word without a translation is taken for one, as most are.
        """
        if not self.target.capitalises_nouns:
            return False
        if translations := self.translations(word.lower()):
            return translations[0][0].isupper()
        return self.is_in_target(word.capitalize()) or not self.source.knows(word)

    def is_in_target(self, word: str) -> bool:
        """Return whether the target language usually writes the word just so, capital and all."""
        return self.target.knows(word) and self.target.usual(word) == word

    def is_usually_copied(self, word: str) -> bool:
        """Return whether a capitalised word is about as common in the target text as in the source.

        That holds for `Bush` and `Rose`, and not for `World`, which German has only in a few names.
        """
        entry, lower = self.table.get(word), self.table.get(word.lower())
        is_cognate = lower and not lower.translations and self.source.usual(word).islower()
        if not entry or entry.translations or is_cognate or not self.is_in_target(word):
            return False
        return self._meetings_at(self.target.rank(word)) >= _SURVIVING_SHARE * entry.meetings

    def is_mostly_a_name(self, word: str) -> bool:
        """Return whether a capitalised word is more often a name than a word to translate."""
        if self.is_ordinary(word):
            return self.is_usually_copied(word)
        return not self.is_translated(word)

    def is_often_capitalised(self, word: str) -> bool:
        """Return whether a word often has a capital, and then no translation, like `Penny`."""
        entry, lower = self.table.get(word), self.table.get(word.lower())
        if not entry or entry.translations:
            return False
        return not lower or entry.meetings >= _CAPITALISED_SHARE * lower.meetings

    def _meetings_at(self, rank: int) -> float:
        """Estimate how often training met a word of this rank. Only the source side has counts."""
        entries = map(self.table.get, self.source.forms[rank : rank + _NEIGHBOURS])
        return median([entry.meetings for entry in entries if entry] or [0])

    def _is_another_name(self, word: str, translation: str) -> bool:
        """Return whether a word's translation is a name that the source language has as well."""
        limit = max(_OWN_NAME_RANK, min(MAX_FORMS, int(_OWN_NAME_RATIO * self.source.rank(word))))
        return (
            self.is_in_target(word)
            and translation.istitle()
            and self.source.usual(translation) == translation
            and self.source.is_common(translation, limit)
            and translation.lower() not in self.target.second_forms
            and not word.startswith(translation)  # `Londoner` is a form of `London`.
        )

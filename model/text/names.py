"""Find the names in a sentence: the words that must be in its translation as they are.

The model reads a name as a word, which gives it the gender and the grammar. Only if it then loses
or translates one is the sentence searched again, with slots for its names.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from model.text.case import opens
from model.text.conventions import SHARED_PATTERNS, SHARED_WORDS, abbreviations_of
from model.text.correspondence import ROLE, is_greeted, words_of_full_names
from model.text.lexicon import Lexicon
from model.text.tokens import Kind, Token, merge_tokens, retokenize

_POSSESSIVE = "'s"
_STREET = regex.compile(rf"(?<![\w-])(?:{SHARED_PATTERNS.street})\b")
_STREET_ENDINGS = tuple(SHARED_WORDS.street_endings)
_POSSIBLE_STREET_ENDINGS = tuple(SHARED_WORDS.possible_street_endings)
_NAME_ENDINGS = tuple(SHARED_WORDS.name_endings)
_BEFORE_TOWN = regex.compile(rf"(?i)(?<=\b(?:\d{{5}}(?<!00)|{SHARED_PATTERNS.before_town}) )")
_BEFORE_NAME = regex.compile(rf"(?i)(?<=\b(?:{SHARED_PATTERNS.before_name}) )")
_KEY = regex.compile(r"[A-Za-z]|[ivx]{2,4}")
_ROMAN_NUMERAL = regex.compile(r"[IVX]+")
_ADJECTIVE = regex.compile(r"\p{Ll}+e[mnrs]?")
"""What can stand between a German article and its noun."""
_NOTHING = Token(0, 0, "", "", Kind.PUNCTUATION, spaced=True)
"""The neighbour of a sentence's first and last tokens."""

# All of these were set by judgement, and checked on newstest2013.
_MAX_WORDS = 4
"""The most words in a name, and between an article and its noun."""
_MAX_LETTERS = 12
"""Where nouns have capitals, a longer unknown word is more often a compound than a name."""
_EVERYDAY_WORDS = 3_000
"""A word in capitals that is among so many of the commonest is emphasised, and no acronym."""
_COMMON_LETTERS = 200
"""A letter that is among so many of the commonest words is one, as `a` is."""


def mark_names(text: str, tokens: Sequence[Token], language: str, lexicon: Lexicon) -> None:
    """Set `is_name` on the names of a truecased sentence, and give them back any capital."""
    finder = _Finder(text, tokens, language, lexicon)
    for index, token in enumerate(tokens):
        is_plain = token.form.islower() and token.text.islower() and not _KEY.fullmatch(token.text)
        if token.kind is Kind.WORD and not (is_plain or token.replacement):
            token.is_name = finder.is_name(index)
    for token in finder.words_of_longer_names():
        token.is_name = token.kind is Kind.WORD and not token.replacement
    for left, hyphen, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if hyphen.text == "-" and left.is_name and right.is_name:  # `Meier-Schulze`
            hyphen.is_name = text[left.start : right.end].istitle() and not hyphen.spaced
    for token in tokens:
        if token.is_name and token.form.islower() and not token.text.islower():
            token.form = token.form.capitalize()


def name_of(token: Token) -> str:
    """Return what a translation must have of a name, which is all but a possessive ending."""
    return token.form.removesuffix(_POSSESSIVE)


def protect_names(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Return the tokens with a protected span for each run of names."""
    result: list[Token] = []
    for are_names, run in groupby(tokens, key=lambda token: token.is_name):
        words = [*run]
        result += protect_words(text, words) if are_names else words
    return result


def protect_words(text: str, words: Sequence[Token]) -> list[Token]:
    """Return one protected span for some words. A possessive ending is left to be translated."""
    span = merge_tokens(text, words, Kind.VERBATIM)
    if not span.text.endswith(("'s", "’s")):
        return [span]
    *name, apostrophe, ending = retokenize(text, span, [span.end - 2, span.end - 1])
    return [merge_tokens(text, name, Kind.VERBATIM), apostrophe, ending]


@dataclass(frozen=True, slots=True)
class _Finder:
    text: str
    tokens: Sequence[Token]
    language: str
    lexicon: Lexicon

    def is_name(self, index: int) -> bool:
        """Judge one word. The words before it have been judged already."""
        token, lexicon = self.tokens[index], self.lexicon
        if _KEY.fullmatch(token.text) and self._is_key(index):
            return True
        if not (token.form[0].isupper() or token.text[0].isupper()):
            return False
        word = name_of(token)
        if len(word) < 2 or self._is_title_or_abbreviation(index):
            return False
        if word.isupper():
            return self._is_acronym(word)
        if self._is_introduced(index, word[0].upper() + word[1:]):
            return True
        if word.islower() or lexicon.is_translated(word):
            return False
        if lexicon.source.capitalises_nouns:
            return self._is_street(index, word) or self._is_name_among_nouns(index, word)
        if lexicon.is_ordinary(word):
            return self._is_name_of_ordinary_words(index)
        return not (opens(self.tokens, index) and lexicon.is_derived(word))

    def words_of_longer_names(self) -> Iterator[Token]:
        """Yield the words of `Blue Sky Ltd`, `Church Street`, and a person's full name."""
        tokens = self.tokens
        for index, token in enumerate(tokens):
            if token.text in SHARED_WORDS.legal_forms and (company := self._company(index)):
                yield from (*company, token)
        streets = _STREET.finditer(self.text, tokens[0].start, tokens[-1].end)
        inside = {offset for street in streets for offset in range(*street.span())}
        if inside:
            yield from (t for t in tokens if t.start in inside and not t.form.islower())
        yield from words_of_full_names(self.text, tokens, self.lexicon)

    def _at(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING

    def _is_key(self, index: int) -> bool:
        """Return whether a letter stands for itself: `(a)` and `press q`, but not `a dog`."""
        token, before, after = self._at(index), self._at(index - 1), self._at(index + 1)
        if after.text == ")" and not after.spaced:
            return token.spaced or (before.text == "(" and before.spaced)
        is_word = len(token.text) > 1 or self.lexicon.source.is_common(token.text, _COMMON_LETTERS)
        return not is_word and token.spaced and (after.spaced or after.text == ",")

    def _is_title_or_abbreviation(self, index: int) -> bool:
        word = self.tokens[index].form.lower()
        has_stop = self._at(index + 1).text == "." and index + 2 < len(self.tokens)
        is_abbreviation = has_stop and word in abbreviations_of(self.language)
        return is_abbreviation or word in SHARED_WORDS.personal_titles

    def _is_acronym(self, word: str) -> bool:
        lexicon = self.lexicon
        if lexicon.is_translated(word) or _ROMAN_NUMERAL.fullmatch(word):
            return False
        is_listed = lexicon.source.knows(word) and lexicon.source.usual(word) == word
        is_word = lexicon.source.is_common(word, _EVERYDAY_WORDS) or lexicon.translations(
            word.lower()
        )
        return is_listed or word in SHARED_WORDS.acronyms or not is_word

    def _is_street(self, index: int, word: str) -> bool:
        """Return whether a word is unlisted and like `Goethestraße`, or like `Amselweg 5`."""
        may_be_street = self._at(index + 1).protected and word.endswith(_POSSIBLE_STREET_ENDINGS)
        return (may_be_street or word.endswith(_STREET_ENDINGS)) and not self.lexicon.knows(word)

    def _is_name_among_nouns(self, index: int, word: str) -> bool:
        """Judge a word that has no translation, in a language where a capital shows nothing."""
        lexicon = self.lexicon
        if self._has_determiner(index) or lexicon.source.usual(word).islower():
            return False
        if lexicon.target.knows(word):
            return lexicon.is_in_target(word)
        if not self.tokens[index].spaced and self._at(index - 1).text == "-":
            return self._at(index - 2).is_name
        if word.endswith(_NAME_ENDINGS):
            return True
        return not (
            len(word) > _MAX_LETTERS or lexicon.is_ordinary(word) or lexicon.is_derived(word)
        )

    def _has_determiner(self, index: int) -> bool:
        """Return whether an article or a number precedes a word, perhaps before adjectives."""
        for token in reversed(self.tokens[max(0, index - _MAX_WORDS) : index]):
            if token.form.lower() in SHARED_WORDS.determiners or token.kind is Kind.NUMBER:
                return True
            if not _ADJECTIVE.fullmatch(token.form) or token.form in SHARED_WORDS.verbs_of_persons:
                break
        return False

    def _is_name_of_ordinary_words(self, index: int) -> bool:
        """Tell `with Bill Gates` from `the City Council`, by the whole run of capitalised words."""
        lexicon, word = self.lexicon, name_of(self.tokens[index])
        first = last = index
        while first > index - _MAX_WORDS and self._at(first - 1).form.istitle():
            first -= 1
        while last < index + _MAX_WORDS and self._at(last + 1).form.istitle():
            last += 1
        always_capitalised = lexicon.source.knows(word) and (
            word.lower() not in lexicon.source.second_forms
        )
        if opens(self.tokens, index) and not always_capitalised:
            return False
        if self._at(first - 1).form in SHARED_WORDS.determiners:
            return False
        if first == last and lexicon.is_often_capitalised(word):
            return True
        return all(lexicon.is_mostly_a_name(name_of(t)) for t in self.tokens[first : last + 1])

    def _is_introduced(self, index: int, word: str) -> bool:
        """Return whether its neighbours show a word to be a name, even if it has a translation."""
        lexicon, after = self.lexicon, self._at(index + 1)
        if ROLE.fullmatch(word):
            return False
        token = self.tokens[index]
        if is_greeted(self.text, token, after, word, lexicon):
            return True
        if _BEFORE_NAME.match(self.text, token.start):
            return True
        if lexicon.is_function_word(word):
            return False
        if self._follows_title(index):
            return True
        if after.form in SHARED_WORDS.verbs_of_persons and not self._has_determiner(index):
            if not lexicon.source.capitalises_nouns:
                return not index and lexicon.is_usually_copied(word)  # `Bill said`
            if lexicon.is_derived(word):  # `Brandt sagte`
                return len(word) <= _MAX_LETTERS and not lexicon.is_ordinary(word)
        before = self._at(index - 1)
        is_surname = before.is_name and before.form.istitle() and lexicon.source.capitalises_nouns
        is_town = bool(_BEFORE_TOWN.match(self.text, token.start)) and not any(
            map(str.istitle, lexicon.translations(word))
        )
        if is_surname and lexicon.is_derived(word) and len(word) <= _MAX_LETTERS:
            return not before.form.endswith("s")  # not `Annas Hündchen`
        return (is_surname or is_town) and lexicon.is_in_target(word)

    def _follows_title(self, index: int) -> bool:
        at = index - 1 - (self._at(index - 1).text == ".")
        title = self._at(at)
        is_noun = self._at(at - 1).form.lower() in SHARED_WORDS.determiners  # `die Frau`
        is_title = title.form.lower() in SHARED_WORDS.personal_titles
        return is_title and not (is_noun or title.text.islower())

    def _company(self, index: int) -> list[Token]:
        """Return the capitalised words before a legal form. Where nouns have capitals, just one."""
        reach = 1 if self.lexicon.source.capitalises_nouns else _MAX_WORDS
        words: list[Token] = []
        for at in range(index - 1, max(-1, index - 1 - reach), -1):
            word = self.tokens[at]
            only_opens = words and opens(self.tokens, at) and word.form.islower()
            is_article = word.form.lower() in SHARED_WORDS.determiners
            if only_opens or is_article or not word.text[0].isupper():
                break
            words.append(word)
        return words

"""Bring text that is in capitals, in title case or all in lower case into ordinary case."""

import enum
from collections.abc import Callable, Sequence
from itertools import pairwise

from model.text.case import MAX_FORMS, TrueCaser, capitalise, opening_word, opens
from model.text.conventions import SHARED_WORDS
from model.text.lexicon import Lexicon
from model.text.tokens import Kind, Token

_VOWELS = frozenset("aeiouyäöü")
_MINOR = SHARED_WORDS.minor_words | SHARED_WORDS.minor_verbs
_CAPITAL_MATTERS = SHARED_WORDS.abbreviations_of_number | {
    month.lower() for month in SHARED_WORDS.ambiguous_months
}

# All of these were set by judgement.
_SHORT_WORD = 3
"""The case of an unknown word of up to this many letters is not guessed, but left as it is."""
_EMPHASIS_RANKS = {1: 0, 2: 0, 3: 250, 4: 3_000}
"""By its length, among how many of the commonest a word in capitals must be to count as emphasis.

The shorter it is, the likelier it is to be an acronym. A longer one need only be known.
"""
_NEIGHBOUR_RANK = 1_000
"""The same for a word of any length beside one that is emphasised, as `DO` is in `DO NOT`."""


class Case(enum.Enum):
    """How a sentence as a whole is capitalised."""

    ORDINARY = enum.auto()
    TITLE = enum.auto()
    UPPER = enum.auto()


def normalise_case(
    tokens: Sequence[Token], lexicon: Lexicon, is_name: Callable[[str], bool]
) -> Case:
    """Give each word of a sentence its ordinary form, and return how the sentence was written.

    `is_name` says whether a capitalised word is often part of a name, as `New` is.
    """
    cases = lexicon.source
    words = [token for token in tokens if token.kind is Kind.WORD]
    capitalised = [word for word in words if word.form[0].isupper()]
    in_capitals = [word for word in capitalised if word.form.replace("ß", "").isupper()]
    case = Case.ORDINARY
    if len(in_capitals) == len(words) and any(len(word.form) > 1 for word in words):
        case = Case.UPPER
        first = opening_word(tokens)
        for index, token in enumerate(tokens):
            if token.kind is Kind.WORD and not _is_acronym(tokens, index, lexicon):
                token.form = _from_capitals(token.form, cases, is_opening=token is first)
    else:
        if not capitalised or capitalised == words[:1]:
            _supply_capitals(tokens, cases, guess=not capitalised and cases.capitalises_nouns)
        if in_capitals:
            _lower_emphasis(words, cases)
        if len(capitalised) > 1 and _is_title(tokens, words[0], cases):
            case = Case.TITLE
            _lower_title(words, cases, is_name)
    cases.apply(tokens)
    for index, token in enumerate(tokens):
        if token.form in _CAPITAL_MATTERS and _needs_capital(tokens, index, lexicon):
            token.form = token.form.capitalize()
    return case


def _needs_capital(tokens: Sequence[Token], index: int, lexicon: Lexicon) -> bool:
    """Tell the month of `May 7` and the number of `room no. 4` from the words `may` and `no`."""
    token = tokens[index]
    before, after = tokens[max(0, index - 1) : index], tokens[index + 1 : index + 3]
    if token.form not in SHARED_WORDS.abbreviations_of_number:
        has_day = any(other.kind is Kind.NUMBER for other in (*before, *after[:1]))
        follows_preposition = any(other.form in SHARED_WORDS.minor_words for other in before)
        return token.text[0].isupper() and (has_day or follows_preposition)
    if len(after) < 2 or after[0].text != "." or not after[1].protected:
        return False
    return not any(  # Not in `I said no. 5 people left.`
        other.kind is Kind.WORD and not lexicon.is_noun(other.form) for other in before
    )


def _is_acronym(tokens: Sequence[Token], index: int, lexicon: Lexicon) -> bool:
    """Tell the acronym of `IT SUPPORT` and `THE US` from the word of `IT WORKS` and `CALL US`."""
    word = tokens[index].form
    if word not in SHARED_WORDS.acronyms:
        return False
    before = tokens[index - 1].form.lower() if index else ""
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    in_compound = after and after.text == "-" and not after.spaced
    if before in SHARED_WORDS.determiners or in_compound or len(tokens) == 1:
        return True
    if not after or after.kind is not Kind.WORD or before in SHARED_WORDS.verbs_with_two_objects:
        return False
    # A verb with an `s` is often spelled like a plural, so the singular must be a noun too.
    singular = after.form.removesuffix("S")
    return lexicon.is_noun(after.form) and (
        lexicon.is_noun(singular) or not lexicon.knows(singular)
    )


def _from_capitals(word: str, cases: TrueCaser, is_opening: bool) -> str:
    """Return the ordinary form of a word in a sentence that is all in capitals.

    An unknown word stays if it looks like an acronym, and else is cased like those that end alike.
    """
    if usual := cases.usual_of_capitals(word):
        return usual
    lower = word.lower()
    if len(word) <= _SHORT_WORD or (word.isascii() and _VOWELS.isdisjoint(lower)):
        return word
    return word.capitalize() if is_opening or cases.ends_like_capitalised_words(lower) else lower


def _supply_capitals(tokens: Sequence[Token], cases: TrueCaser, guess: bool) -> None:
    """Add the capitals that chat leaves out. To the model, `datei` is not the word `Datei`.

    With `guess`, an unknown word is judged by its ending.
    """
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        word = token.form
        if token.kind is not Kind.WORD or not word.islower() or word in cases.second_forms:
            continue
        if len(word) == 1 and not (token.spaced and (not after or after.spaced)):
            continue  # The `i` of `i.e.` is no pronoun.
        if cases.knows(word):
            token.form = cases.usual(word)
        elif guess and len(word) > _SHORT_WORD and cases.ends_like_capitalised_words(word):
            token.form = capitalise(word)


def _lower_emphasis(words: Sequence[Token], cases: TrueCaser) -> None:
    """Give emphasised words their usual form, as in `Do NOT open`, but not acronyms: `the US`."""
    upper = [len(word.form) > 1 and word.form.isupper() for word in words]
    emphasised = [
        is_upper
        and word.form not in SHARED_WORDS.acronyms
        and cases.is_common(word.form, _EMPHASIS_RANKS.get(len(word.form), MAX_FORMS))
        and not cases.usual(word.form).isupper()
        for word, is_upper in zip(words, upper, strict=True)
    ]
    for index, word in enumerate(words):
        is_neighbour = upper[index] and any(emphasised[max(0, index - 1) : index + 2])
        if emphasised[index] or (is_neighbour and cases.is_common(word.form, _NEIGHBOUR_RANK)):
            word.form = cases.usual(word.form)


def _is_title(tokens: Sequence[Token], first_word: Token, cases: TrueCaser) -> bool:
    """Return whether all major words have capitals, and enough of them are not names."""
    for before, token in pairwise(tokens):
        lower_major = token.kind is Kind.WORD and token.form.islower() and token.form not in _MINOR
        if lower_major and (token.spaced or before.kind is Kind.WORD):
            return False
    unexplained_capitals = sum(
        token.kind is Kind.WORD
        and token.form not in SHARED_WORDS.polite_pronouns
        and not opens(tokens, index)
        and token is not first_word
        and cases.has_extra_capital(token.form)
        for index, token in enumerate(tokens)
    )
    # One is no proof before a full stop, or where nouns have capitals, as in `Gutes Essen`.
    needed = 2 if tokens[-1].text == "." or cases.capitalises_nouns else 1
    return unexplained_capitals >= needed


def _lower_title(words: Sequence[Token], cases: TrueCaser, is_name: Callable[[str], bool]) -> None:
    """Lower-case the words that a title capitalised, but for those that begin a name."""
    for word, after in zip(words, [*words[1:], None], strict=True):
        if word.form in SHARED_WORDS.polite_pronouns or not cases.has_extra_capital(word.form):
            continue
        begins_name = (
            after
            and not cases.capitalises_nouns
            and word.form.lower() not in _MINOR
            and is_name(word.form)
            and cases.usual(after.form).istitle()
        )
        if not begins_name:
            word.form = word.form.lower()

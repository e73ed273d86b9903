"""Put a glossary's terms in place of what the model wrote for the words that it was shown."""

from collections.abc import Sequence

from model.output.copies import insert_copies
from model.output.words import OutputWord
from model.text.inflection import form_at
from model.text.tokens import Kind, Token, tokenize

_MIN_STEM, _MAX_ENDING = 4, 3
"""A word is taken for a term of at least the first many letters if it has the second many more."""


def place_terms(
    words: list[OutputWord], source: Sequence[Token], *, inflect: bool
) -> list[OutputWord]:
    """Return the words with each term that the model was shown as words in its place, once.

    The surest signs of where a term belongs are tried first, for all of the terms. Each attempt
    returns whether it found the place. With `inflect`, the model was shown the terms, and the
    endings that it gave them stay.
    """
    terms = [i for i, token in enumerate(source) if token.replacement and token.kind is Kind.WORD]
    missing = terms
    exact = _as_written, _inflected, _by_attention
    for attempt in (_as_form, *exact) if inflect else exact:
        missing = [origin for origin in missing if not attempt(words, source, origin)]
    insert_copies(words, [OutputWord.copy_of(source, origin) for origin in missing])
    for origin in terms:  # The model may have written it twice, or left it untranslated as well.
        spellings = source[origin].output.casefold(), source[origin].text.casefold()
        words = [
            word
            for word in words
            if word.copied
            or word.origin not in (origin, None)
            or word.text.casefold() not in spellings
        ]
    return words


def _as_form(words: list[OutputWord], source: Sequence[Token], origin: int) -> bool:
    """Keep the term where the model wrote it, with any endings or capital that it gave it."""
    term = tokenize(source[origin].output)
    forms = {
        index: form
        for index in range(len(words))
        if (form := form_at(words, index, term))
        and not any(word.copied for word in words[index : index + len(term)])
    }
    if forms:
        first = _nearest(words, [*forms], origin)
        _swap(words, first, first + len(term), source, origin)
        words[first].text = forms[first]
    return bool(forms)


def _as_written(words: list[OutputWord], source: Sequence[Token], origin: int) -> bool:
    """Put the term where the model wrote it, or else where it left the source word untranslated."""
    said = [None if word.copied else word.text.casefold() for word in words]
    for text in source[origin].output, source[origin].text:
        wanted = [token.text.casefold() for token in tokenize(text)]
        if found := [i for i in range(len(words)) if said[i : i + len(wanted)] == wanted]:
            first = _nearest(words, found, origin)
            _swap(words, first, first + len(wanted), source, origin)
            return True
    return False


def _inflected(words: list[OutputWord], source: Sequence[Token], origin: int) -> bool:
    """Put the term in place of a word that is the term with an ending."""
    term = source[origin].output.casefold()
    found = [
        index
        for index, word in enumerate(words)
        if not word.copied
        and word.text.casefold().startswith(term)
        and _MIN_STEM <= len(term) >= len(word.text) - _MAX_ENDING
    ]
    if found:
        index = _nearest(words, found, origin)
        _swap(words, index, index + 1, source, origin)
    return bool(found)


def _by_attention(words: list[OutputWord], source: Sequence[Token], origin: int) -> bool:
    """Put the term in place of the longest word that was written while attending to its source."""
    found = [
        index
        for index, word in enumerate(words)
        if word.origin == origin and word.kind is Kind.WORD and not word.copied
    ]
    if found:
        index = max(found, key=lambda index: len(words[index].text))
        _swap(words, index, index + 1, source, origin)
    return bool(found)


def _nearest(words: Sequence[OutputWord], found: Sequence[int], origin: int) -> int:
    return min(found, key=lambda index: abs((words[index].origin or 0) - origin))


def _swap(
    words: list[OutputWord], first: int, last: int, source: Sequence[Token], origin: int
) -> None:
    copy = OutputWord.copy_of(source, origin, words[first])
    copy.end, copy.spaced = words[last - 1].end, words[first].spaced
    words[first:last] = [copy]

"""Put a glossary's terms in place of what the model wrote for the words that it was shown."""

from collections.abc import Sequence

from model.text.copies import place_overlooked
from model.text.tokens import Kind, Token, tokenize
from model.text.words import Word

_MIN_STEM, _MAX_ENDING = 4, 3  # Letters.


def place_terms(words: list[Word], source: Sequence[Token]) -> list[Word]:
    """The surest signs of where a term belongs are tried first, for all of the terms."""
    terms = [i for i, token in enumerate(source) if token.replacement and token.kind is Kind.WORD]
    missing = terms
    for attempt in _as_written, _inflected, _by_attention:
        missing = [origin for origin in missing if not attempt(words, source, origin)]
    place_overlooked(words, [Word.copy_of(source, origin) for origin in missing])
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


def _as_written(words: list[Word], source: Sequence[Token], origin: int) -> bool:
    """The model wrote the term itself, or else left the word as it was."""
    said = [None if word.copied else word.text.casefold() for word in words]
    for text in source[origin].output, source[origin].text:
        wanted = [token.text.casefold() for token in tokenize(text)]
        if found := [i for i in range(len(words)) if said[i : i + len(wanted)] == wanted]:
            first = _nearest(words, found, origin)
            _swap(words, first, first + len(wanted), source, origin)
            return True
    return False


def _inflected(words: list[Word], source: Sequence[Token], origin: int) -> bool:
    """It wrote the term with an ending."""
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


def _by_attention(words: list[Word], source: Sequence[Token], origin: int) -> bool:
    """It chose another word: the longest that it wrote while attending to this one."""
    found = [
        index
        for index, word in enumerate(words)
        if word.origin == origin and word.kind is Kind.WORD and not word.copied
    ]
    if found:
        index = max(found, key=lambda index: len(words[index].text))
        _swap(words, index, index + 1, source, origin)
    return bool(found)


def _nearest(words: Sequence[Word], found: Sequence[int], origin: int) -> int:
    return min(found, key=lambda index: abs((words[index].origin or 0) - origin))


def _swap(words: list[Word], first: int, last: int, source: Sequence[Token], origin: int) -> None:
    copy = Word.copy_of(source, origin, words[first])
    copy.end, copy.spaced = words[last - 1].end, words[first].spaced
    words[first:last] = [copy]

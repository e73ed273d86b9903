"""Tell prose from code where their shapes are the same, by the words that the model knows.

The tokeniser sees only shapes, so it protects `won.People` like `os.Exit` and splits `3.5to` like
`10fold`.
"""

from collections.abc import Sequence
from itertools import pairwise

import regex

from model.text.conventions import SHARED_PATTERNS
from model.text.lexicon import Lexicon
from model.text.tokens import Kind, Token, merge_spans, retokenize

_TWO_WORDS = regex.compile(r"(\p{L}\p{Ll}+)([.:])(\p{L}\p{Ll}*)")
_DIGIT_ENDING = regex.compile(SHARED_PATTERNS.digit_ending, regex.IGNORECASE)
_CODE_WORD = regex.compile(SHARED_PATTERNS.code_word, regex.IGNORECASE)
_LATIN = regex.compile(r"\p{Latin}+")

# Both were set by judgement.
_REACH = 4
"""How many tokens before a span may show that it is code."""
_MAX_UNIT = 3
"""Up to this many letters on a number are a unit or a code, even if they spell a word."""


def release_prose(text: str, line: list[Token], lexicon: Lexicon) -> list[Token]:
    """Return a line's tokens with words in place of the protected spans that are only prose."""
    result: list[Token] = []
    for index, token in enumerate(line):
        if token.kind is not Kind.VERBATIM:
            result.append(token)
        elif token.text.isalpha() and lexicon.translations(token.text):  # `MwSt` is `VAT`.
            result.append(
                Token(token.start, token.end, token.text, token.spelling, Kind.WORD, token.spaced)
            )
        elif (words := _TWO_WORDS.fullmatch(token.text)) and _lacks_space(
            words, line, index, lexicon
        ):
            result += retokenize(text, token, [token.start + at for at in words.span(2)])
        else:
            result.append(token)
    return result


def protect_units(text: str, tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """Protect the letters on a number with it, unless they are an ending or a word: `3.5to`."""
    spans = [
        (number.start, word.end)
        for number, word in pairwise(tokens)
        if number.kind is Kind.NUMBER
        and word.kind is Kind.WORD
        and number.end == word.start
        and _LATIN.fullmatch(word.text)
        and not _DIGIT_ENDING.fullmatch(text, word.start, word.end)
        and (len(word.text) <= _MAX_UNIT or not lexicon.knows(word.form))
    ]
    return merge_spans(text, tokens, spans, Kind.VERBATIM)


def _lacks_space(
    words: regex.Match[str], line: Sequence[Token], index: int, lexicon: Lexicon
) -> bool:
    """Return whether two words with a full stop or a colon between them are running text."""
    first, sign, second = words.groups()
    before, after = line[max(0, index - 1) : index], line[index + 1 : index + 2]
    if not (lexicon.knows(first) and lexicon.knows(second)):
        return False
    if any(
        _CODE_WORD.fullmatch(token.text)
        for token in (*line[max(0, index - _REACH) : index], *after)
    ):
        return False
    if sign == ":":
        return second.istitle() or lexicon.is_function_word(second)
    follows_word = any(token.kind is not Kind.PUNCTUATION for token in before)
    return follows_word and second.istitle() and not lexicon.source.has_extra_capital(first)

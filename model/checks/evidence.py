"""What the checks know of each word of a sentence, from the bundle and from decoding."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from model.arrays import Floats
from model.results import ResultWarning
from model.text.case import TrueCaser
from model.text.document import Sentence
from model.text.spans import EMBEDDED
from model.text.tokens import Kind, Token
from model.text.vocabulary import Vocabulary

_MIN_STEM, _MAX_ENDING = 4, 3
"""Letters. Words that differ only in so short an ending are taken for one. Set by judgement."""
_FUNCTION_WORDS = 80
"""So many of a language's commonest words are taken for articles, pronouns and the like."""


class Examination(NamedTuple):
    """What was found in one sentence."""

    warnings: list[ResultWarning]
    features: list[float]
    """What a classifier makes the confidence from."""


def prose(tokens: Sequence[Token]) -> str:
    """Return the text from the first token on, with each code blotted out at equal length.

    So the `no` of `--no-cache` is not read as a word.
    """
    parts, end = list[str](), tokens[0].start
    for token in tokens:
        text = EMBEDDED * len(token.text) if token.kind is Kind.VERBATIM else token.text
        parts += " " * (token.start - end), text
        end = token.end
    return "".join(parts)


def is_content_word(token: Token, cases: TrueCaser) -> bool:
    """Return whether a token is a word that a translation can hardly do without."""
    return (
        token.kind is Kind.WORD
        and (len(token.form) > 2 or not token.form.isascii())
        and "'" not in token.form
        and not cases.is_common(token.form, _FUNCTION_WORDS)
    )


def sum_by_token(values: Floats, sentence: Sentence) -> Sequence[float]:
    """Add up a number for each of a sentence's pieces to one for each of its tokens."""
    running = [0.0, *accumulate(values.tolist())]
    bounds = pairwise(accumulate(map(len, sentence.pieces), initial=0))
    return [running[end] - running[start] for start, end in bounds]


def translations_of(token: Token, vocabulary: Vocabulary) -> Sequence[str]:
    """Return a source word's likely translations, if the bundle has a hint table that knows it."""
    if not (vocabulary.hinter and token.kind is Kind.WORD):
        return ()
    table, form = vocabulary.hinter.table, token.form
    for spelling in dict.fromkeys([form, form.lower(), form.capitalize()]):
        if (entry := table.get(spelling)) and entry.translations:
            return entry.translations
    return ()


def has_stem(text: str, word: str) -> bool:
    """Return whether a text in lower case has a word, perhaps inflected or within a compound."""
    return len(word) > 2 and word.lower()[: max(_MIN_STEM, len(word) - _MAX_ENDING)] in text

"""What the checks know of each word of a sentence, from the bundle and from decoding."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from model.arrays import Floats
from model.text.case import TrueCaser
from model.text.document import Sentence
from model.text.tokens import Kind, Token

_FUNCTION_WORDS = 100
"""So many of a language's commonest words are taken for articles, pronouns and the like."""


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

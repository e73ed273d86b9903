"""A translation as a list of words, which can be cut, moved and added to before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from model.text.tokens import Kind, Token


@dataclass(slots=True, eq=False)
class OutputWord(Token):
    """`start` and `end` index what the model spelled, and are equal if it did not write this."""

    origin: int | None = None
    """The source token that it is a copy of, or else the one attended to in writing it."""
    copied: bool = False

    __eq__, __hash__ = object.__eq__, object.__hash__  # Two equal words are still two.

    @classmethod
    def copy_of(
        cls, source: Sequence[Token], index: int, written: Token | None = None
    ) -> "OutputWord":
        """`written` is what the model put in its place."""
        token = source[index]
        start, end = (written.start, written.end) if written else (0, 0)
        return cls(
            start, end, token.output, token.form, token.kind, token.spaced, None, index, True
        )


def place(
    words: Sequence[OutputWord], origin: int, first: int, last: int, late: bool = False
) -> int:
    """Where, from `first` to `last`, the source token at `origin` belongs among the words.

    That is where the fewest words would be on the other side of it than their origins are. The
    nearer a word's origin, the more it counts. Of equal places, `late` takes the last.
    """
    pulls = (
        0 if word.origin is None or word.origin == origin else 1 / (word.origin - origin)
        for word in words[first:last]
    )
    costs = [*accumulate(pulls, initial=0.0)]

    def rank(index: int) -> tuple[bool, float, int]:
        glued = first < index < last and not words[index].spaced
        compound = glued and "-" in (words[index - 1].text, words[index].text)
        return compound, costs[index - first], -index if late else index

    return min(range(first, last + 1), key=rank)


def tail(tokens: Sequence[Token]) -> int:
    """Where the punctuation at the end begins."""
    index = len(tokens)
    while index and tokens[index - 1].kind is Kind.PUNCTUATION:
        index -= 1
    return index


def space_like_source(words: Sequence[OutputWord], index: int, source: Sequence[Token]) -> None:
    """Make the copy at `index` lean on its neighbours as it did in the source."""
    word = words[index]
    origin = word.origin or 0
    word.spaced = source[origin].spaced
    if index + 1 == len(words):
        return
    after = words[index + 1]
    follower = source[origin + 1] if origin + 1 < len(source) else None
    leans = follower and not follower.spaced and (word.spaced or not _is_mark(follower))
    if not _is_mark(after) or (leans and not after.copied):
        after.spaced = not leans


def _is_mark(token: Token) -> bool:
    return token.kind is Kind.PUNCTUATION

"""A translation as a list of words, which repairs can cut, move and add to before it is joined."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from model.text.tokens import Kind, Token


@dataclass(slots=True, eq=False)
class OutputWord(Token):
    """A token of a translation that is being repaired.

    `start` and `end` index the text that the model spelled. They are equal if a repair added it.
    """

    origin: int | None = None
    """The index of the source token that it copies, or else that the model attended to for it."""
    copied: bool = False
    space: str = " "
    """What is written before it if it is `spaced`."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # Lists find a word by identity.

    @classmethod
    def copy_of(
        cls, source: Sequence[Token], index: int, written: Token | None = None
    ) -> "OutputWord":
        """Return a copy of `source[index]`. `written` is what the model wrote for it, if any."""
        token = source[index]
        start, end = (written.start, written.end) if written else (0, 0)
        return cls(
            start, end, token.output, token.form, token.kind, token.spaced, None, index, True
        )


def best_position(
    words: Sequence[OutputWord], origin: int, first: int, last: int, prefer_last: bool = False
) -> int:
    """Return the index, from `first` to `last`, at which to insert the source token `origin`.

    That is where the fewest words are on the other side of it than their origins are. The nearer
    a word's origin, the more it counts. The inside of a hyphenated compound is avoided, and
    `prefer_last` breaks ties.
    """
    # Passing a word costs something if its origin is later, and gains if it is earlier.
    steps = (
        0 if word.origin is None or word.origin == origin else 1 / (word.origin - origin)
        for word in words[first:last]
    )
    costs = [*accumulate(steps, initial=0.0)]

    def rank(index: int) -> tuple[bool, float, int]:
        unspaced = first < index < last and not words[index].spaced
        in_compound = unspaced and "-" in (words[index - 1].text, words[index].text)
        return in_compound, costs[index - first], -index if prefer_last else index

    return min(range(first, last + 1), key=rank)


def space_like_source(words: Sequence[OutputWord], index: int, source: Sequence[Token]) -> None:
    """Give the copy at `index` the spaces on each side that it had in the source."""
    word = words[index]
    origin = word.origin or 0
    word.spaced = source[origin].spaced
    if index + 1 == len(words):
        return
    after = words[index + 1]
    source_after = source[origin + 1] if origin + 1 < len(source) else None
    touched = source_after is not None and not source_after.spaced
    if source_after and _is_punctuation(source_after):
        # An opening mark leans on whatever follows it, but a span touched only that punctuation.
        touched &= word.spaced and (_is_punctuation(word) or _is_punctuation(after))
    # Punctuation keeps its own spacing, but for the model's, which may be drawn closer.
    if not _is_punctuation(after) or (touched and not after.copied):
        after.spaced = not touched


def _is_punctuation(token: Token) -> bool:
    return token.kind is Kind.PUNCTUATION

"""Choose which tokens of a training pair are shown as slots, so that the model learns to copy."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence, Set

from model.text.pairs import matching_spans
from model.text.tokens import Kind, Token
from model.text.vocabulary import SLOTS

TERM_RATE = 0.06
"""The share of pairs in which names and dictionary nouns become slots too."""
MAX_TERMS = 3
"""The most such slots in one pair. Both figures were set by judgement."""
_MIN_TERM_LETTERS = 4
"""Shorter words are mostly function words."""

_DIGITS_AND_SEPARATORS = re.compile(r"[\d\s.,:'’–-]")

Dictionary = Mapping[str, Set[str]]
Slots = dict[int, int]


def choose_slots(
    source: Sequence[Token],
    target: Sequence[Token],
    dictionary: Dictionary | None,
    rng: random.Random,
) -> tuple[Slots, Slots]:
    """Return for each side the slots of the chosen tokens, by the token's index.

    Only a span that is on both sides becomes a slot; any other is spelled out. Numbering starts
    anywhere and wraps around, so that the last slot is learned as well as the first. With a
    `dictionary`, even an empty one, a few words become slots too.
    """
    matches = list(_protected_matches(source, target))
    if dictionary is not None:
        terms = list(_term_matches(source, target, dictionary))
        matches += rng.sample(terms, min(len(terms), rng.randint(1, MAX_TERMS)))
    source_slots: Slots = {}
    target_slots: Slots = {}
    if not matches:
        return source_slots, target_slots
    for kind, pieces in SLOTS.items():
        first = rng.randrange(len(pieces))
        of_kind = sorted((i, j) for found, i, j in matches if found is kind)
        for piece, (i, j) in zip([*pieces[first:], *pieces[:first]], of_kind, strict=False):
            source_slots[i] = target_slots[j] = piece
    return source_slots, target_slots


def _protected_matches(
    source: Sequence[Token], target: Sequence[Token]
) -> Iterator[tuple[Kind, int, int]]:
    """Yield the kind and the two indices of each span that has the same signs on both sides.

    A slot for both `£9` and the `9` of `9 Pfund` would teach the model to invent the word.
    """

    def signs(token: Token) -> list[str]:
        return sorted(_DIGITS_AND_SEPARATORS.sub("", token.text))

    for kind, i, j in matching_spans(source, target):
        if signs(source[i]) == signs(target[j]):
            yield kind, i, j


def _term_matches(
    source: Sequence[Token], target: Sequence[Token], dictionary: Dictionary
) -> Iterator[tuple[Kind, int, int]]:
    """Yield the words that have one certain counterpart, and a capital on either side.

    Those are names and German nouns.
    """
    source_forms = [token.form for token in source]
    taken = set()
    for i, token in enumerate(source):
        is_long_word = token.kind is Kind.WORD and len(token.form) >= _MIN_TERM_LETTERS
        if is_long_word and source_forms.count(token.form) == 1:
            accepted = {token.form, *dictionary.get(token.form, ())}
            positions = [j for j, other in enumerate(target) if other.form in accepted]
            if len(positions) != 1 or (j := positions[0]) in taken:
                continue
            if token.form.istitle() or target[j].form.istitle():
                taken.add(j)
                yield Kind.VERBATIM, i, j

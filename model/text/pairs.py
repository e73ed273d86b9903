"""Encode a sentence with an existing translation, for forced decoding."""

import html
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

import regex

from model.text.conventions import SHARED_PATTERNS
from model.text.document import Sentence
from model.text.rendering import Rendering, source_spans
from model.text.tokens import Kind, Token, tokenize
from model.text.vocabulary import ALL_SLOTS, SLOTS, Vocabulary, slot_kind

GIVEN_WORD = regex.compile(r"[^ \t\r\n\v\f]+")
"""A word of pretokenized text. As in other aligners, a no-break space does not end one."""
MAX_WORD_PIECES = 64
"""The network reads no more of one word, so that a text can always be cut into short parts."""

_NO_SPACE_BEFORE = regex.compile(rf"[.,;:!?)\]}}…%]+|(?i:{SHARED_PATTERNS.enclitic})")
_NO_SPACE_AFTER = regex.compile(rf"[(\[{{„]|(?i:{SHARED_PATTERNS.proclitic})")


class GivenWord(NamedTuple):
    """A word that is to be aligned, with the tokens that the model reads for it."""

    token: Token
    parts: list[Token]


@dataclass(frozen=True, slots=True)
class GivenPair:
    """Sentences that translate each other. A sentence with no counterpart has an empty side."""

    source: Sentence
    target: Sentence
    """Its offsets are those in the rendering."""
    rendering: Rendering
    """The translation, as if the model had written it."""
    offset: int
    """Where the rendering starts in the whole translation."""

    @property
    def two_sided(self) -> bool:
        """Whether both sides have tokens, so that there is something to align."""
        return bool(self.source.tokens and self.target.tokens)


@dataclass(frozen=True, slots=True)
class GivenTranslation:
    """A translation that the model did not write, paired with the sentences of its source."""

    text: str
    start: int
    """Where its source starts in the text."""
    end: int
    pairs: list[GivenPair]


def read_words(text: str, start: int, end: int, pretokenized: bool = False) -> list[GivenWord]:
    """Return the words of `text[start:end]`.

    If `pretokenized`, they are what lies between spaces, as is usual for aligners. The other
    tokeniser's spacing and escapes are then undone for the model, which has only read running text.
    """
    if not pretokenized:
        return [GivenWord(token, [token]) for token in tokenize(text, start, end)]
    words = []
    for match in GIVEN_WORD.finditer(text, start, end):
        form = html.unescape(match[0]) or match[0]
        word = Token(*match.span(), match[0], form, Kind.WORD, spaced=True)
        words.append(GivenWord(word, tokenize(form) or [word]))
    for (before, _), (word, parts) in pairwise(words):
        if _NO_SPACE_BEFORE.fullmatch(word.form) or _NO_SPACE_AFTER.fullmatch(before.form):
            parts[0].spaced = False
    return words


def tokens_of(words: Sequence[GivenWord]) -> list[Token]:
    """Return the tokens that the model reads for these words."""
    return [token for word in words for token in word.parts]


def spell_words(
    words: Sequence[GivenWord], slots: Mapping[int, int], vocabulary: Vocabulary
) -> list[list[int]]:
    """Return the pieces of each word. `slots` gives the slot of each of `tokens_of(words)`."""
    spelled = iter(vocabulary.encode(tokens_of(words), slots))
    return [
        [*chain.from_iterable(islice(spelled, len(word.parts)))][:MAX_WORD_PIECES] for word in words
    ]


def encode_pair(
    source: Sequence[GivenWord],
    target: Sequence[GivenWord],
    vocabulary: Vocabulary,
    copies: Mapping[int, int],
) -> tuple[Sentence, Sentence]:
    """Encode both sides. As in training, a protected span is a slot if it is on both.

    Equal spans are paired in order, unless `copies` has the offset of a span's original by its own.
    """
    source_tokens, target_tokens = tokens_of(source), tokens_of(target)
    index_at = {token.start: index for index, token in enumerate(source_tokens)} if copies else {}
    slots: tuple[dict[int, int], dict[int, int]] = {}, {}
    supply = {kind: iter(pieces) for kind, pieces in SLOTS.items()}
    for kind, in_order, j in matching_spans(source_tokens, target_tokens):
        i = index_at.get(copies.get(target_tokens[j].start, -1), in_order)
        if i not in slots[0] and (slot := next(supply[kind], None)):
            slots[0][i] = slots[1][j] = slot

    def sentence(words: Sequence[GivenWord], chosen: Mapping[int, int]) -> Sentence:
        pieces = spell_words(words, chosen, vocabulary)
        word_of_slot = {p: index for index, own in enumerate(pieces) for p in own if p in ALL_SLOTS}
        return Sentence([word.token for word in words], pieces, word_of_slot, capitalised=False)

    return sentence(source, slots[0]), sentence(target, slots[1])


def given_pair(
    source: Sentence, target: Sentence, translation: str, vocabulary: Vocabulary, pretokenized: bool
) -> GivenPair:
    """Render `target`, which has tokens, with their offsets in the whole `translation`."""
    offset, text = target.start, translation[target.start : target.end]
    tokens = [replace(t, start=t.start - offset, end=t.end - offset) for t in target.tokens]
    target = replace(target, tokens=tokens)
    if pretokenized:
        words = zip(tokens, target.pieces, strict=True)
        spans = [(word.start, word.end) for word, pieces in words for _ in pieces]
        spans.append((target.end, target.end))
    else:
        spans = source_spans(target, vocabulary)
    return GivenPair(source, target, Rendering(text, tokens, spans), offset)


def matching_spans(
    source: Sequence[Token], target: Sequence[Token]
) -> Iterator[tuple[Kind, int, int]]:
    """Pair equal protected spans in order, and yield each pair's kind of slot and its indices."""
    unmatched = defaultdict(list)
    for j, token in enumerate(target):
        if token.protected:
            unmatched[token.kind, span_key(token)].append(j)
    for i, token in enumerate(source if unmatched else ()):
        if token.protected and (indices := unmatched[token.kind, span_key(token)]):
            yield slot_kind(token), i, indices.pop(0)


def span_key(token: Token) -> str:
    """Return what a span is compared by. For a number it is the digits: `1,500` is `1.500`."""
    return "".join(filter(str.isdigit, token.text)) if token.kind is Kind.NUMBER else token.text

"""Read a text with an existing translation, for forced decoding. Neither is split."""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import regex

from model.errors import SizeError
from model.text.conventions import SHARED_PATTERNS
from model.text.document import Sentence
from model.text.rendering import Rendering, source_spans
from model.text.tokens import Kind, Token, tokenize
from model.text.vocabulary import SLOTS, Vocabulary, slot_kind

MAX_PAIR_PIECES = 512
"""The most pieces on a side, without its end piece.

Set by judgement. It bounds the memory of forced decoding, which grows with both lengths.
"""
GIVEN_WORD = regex.compile(r"[^ \t\r\n\v\f]+")
"""A word of pretokenized text. As in other aligners, a no-break space does not end one."""

_FIELDS = "source_text", "target_text"
_NO_SPACE_BEFORE = regex.compile(rf"[.,;:!?)\]}}…%]+|(?i:{SHARED_PATTERNS.enclitic})")
_NO_SPACE_AFTER = regex.compile(rf"[(\[{{„]|(?i:{SHARED_PATTERNS.proclitic})")

_Words = list[tuple[Token, list[Token]]]
"""Each word that is to be aligned, with the tokens that the model reads for it."""


@dataclass(frozen=True, slots=True)
class GivenPair:
    """A source and the translation that came with it."""

    text: str
    source: Sentence
    target: Sentence
    rendering: Rendering
    """The translation, as if the model had written it."""
    pretokenized: bool = False

    @property
    def two_sided(self) -> bool:
        """Whether both sides have tokens, so that there is something to align."""
        return bool(self.source.tokens and self.target.tokens)


def read_pair(
    texts: tuple[str, str], languages: tuple[str, str], vocabulary: Vocabulary, pretokenized: bool
) -> GivenPair:
    """Encode a source and its translation, each as one sentence.

    If `pretokenized`, the words are what lies between spaces, as is usual for aligners.
    """
    sides = [*map(_pretokenized_words if pretokenized else _tokenized_words, texts)]
    source, target = ([*chain.from_iterable(parts for _, parts in side)] for side in sides)
    for field, language, tokens in zip(_FIELDS, languages, (source, target), strict=True):
        _check_size(field, len(tokens))
        vocabulary.cases[language].apply(tokens)

    # As in training, a protected span is a slot if it is on both sides, and else is spelled out.
    slots: tuple[dict[int, int], dict[int, int]] = {}, {}
    supply = {kind: iter(pieces) for kind, pieces in SLOTS.items()}
    for kind, i, j in matching_spans(source, target):
        if slot := next(supply[kind], None):
            slots[0][i] = slots[1][j] = slot

    sentences = []
    for field, side, tokens, chosen in zip(_FIELDS, sides, (source, target), slots, strict=True):
        spelled = iter(vocabulary.encode(tokens, chosen))
        pieces = [[*chain.from_iterable(islice(spelled, len(parts)))] for _, parts in side]
        _check_size(field, sum(map(len, pieces)))
        word_of_token = [index for index, (_, parts) in enumerate(side) for _ in parts]
        word_of_slot = {slot: word_of_token[index] for index, slot in chosen.items()}
        words = [word for word, _ in side]
        sentences.append(Sentence(words, pieces, word_of_slot, capitalised=False))
    read, given = sentences
    rendering = _rendering(texts[1], given, vocabulary, pretokenized)
    return GivenPair(texts[0], read, given, rendering, pretokenized)


def matching_spans(
    source: Sequence[Token], target: Sequence[Token]
) -> Iterator[tuple[Kind, int, int]]:
    """Pair equal protected spans in order, and yield each pair's kind of slot and its indices.

    Numbers are compared by their digits, so `1,500` equals `1.500`.
    """

    def key(token: Token) -> str:
        return "".join(filter(str.isdigit, token.text)) if token.kind is Kind.NUMBER else token.text

    unmatched = defaultdict(list)
    for j, token in enumerate(target):
        if token.protected:
            unmatched[token.kind, key(token)].append(j)
    for i, token in enumerate(source if unmatched else ()):
        if token.protected and (indices := unmatched[token.kind, key(token)]):
            yield slot_kind(token), i, indices.pop(0)


def _tokenized_words(text: str) -> _Words:
    return [(token, [token]) for token in tokenize(text)]


def _pretokenized_words(text: str) -> _Words:
    """Split at spaces, and undo another tokeniser's spacing and escapes for the model.

    The model has only ever read running text.
    """
    words = []
    for match in GIVEN_WORD.finditer(text):
        form = html.unescape(match[0]) or match[0]
        word = Token(*match.span(), match[0], form, Kind.WORD, spaced=True)
        words.append((word, tokenize(form) or [word]))
    for (before, _), (word, parts) in pairwise(words):
        if _NO_SPACE_BEFORE.fullmatch(word.form) or _NO_SPACE_AFTER.fullmatch(before.form):
            parts[0].spaced = False
    return words


def _rendering(
    text: str, sentence: Sentence, vocabulary: Vocabulary, pretokenized: bool
) -> Rendering:
    if not sentence.tokens:
        return Rendering(text, [], [])
    if not pretokenized:
        return Rendering(text, sentence.tokens, source_spans(sentence, vocabulary))
    words = zip(sentence.tokens, sentence.pieces, strict=True)
    spans = [(word.start, word.end) for word, pieces in words for _ in pieces]
    return Rendering(text, sentence.tokens, [*spans, (sentence.end, sentence.end)])


def _check_size(field: str, pieces: int) -> None:
    if pieces > MAX_PAIR_PIECES:
        raise SizeError(field, MAX_PAIR_PIECES, "pieces; align it a few sentences at a time")

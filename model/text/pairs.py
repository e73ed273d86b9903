"""A text beside a translation that someone already has, each read whole."""

import html
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import regex

from model.errors import SizeError
from model.output.render import Rendering, source_spans
from model.text.document import Sentence
from model.text.tokens import Kind, Token, tokenize
from model.text.vocabulary import SLOTS, Vocabulary, slot_kind

MAX_PAIR_PIECES = 512
"""A side, without its end piece."""
GIVEN_WORD = regex.compile(r"[^ \t\r\n\v\f]+")
"""A word of pretokenized text. As for other aligners, a no-break space parts nothing."""

_FIELDS = "source_text", "target_text"
_NO_SPACE_BEFORE = regex.compile(r"[.,;:!?)\]}…%]+|(?i:['’](?:s|re|ve|ll|d|m|t)|n['’]t)")
_NO_SPACE_AFTER = regex.compile(r"[(\[{„]|(?i:[cdjlmnst]|\w*qu)['’]")


@dataclass(frozen=True, slots=True)
class GivenPair:
    text: str
    source: Sentence
    target: Sentence
    rendering: Rendering
    """The translation, as if the model had written it."""
    pretokenized: bool = False

    @property
    def two_sided(self) -> bool:
        return bool(self.source.tokens and self.target.tokens)


def read_pair(
    texts: tuple[str, str], languages: tuple[str, str], vocabulary: Vocabulary, pretokenized: bool
) -> GivenPair:
    """If `pretokenized`, the words are what lies between spaces, as aligners have it."""
    sides = [*map(_given_words if pretokenized else _our_words, texts)]
    source, target = ([*chain.from_iterable(parts for _, parts in side)] for side in sides)
    for field, language, tokens in zip(_FIELDS, languages, (source, target), strict=True):
        _within_limit(field, len(tokens))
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
        _within_limit(field, sum(map(len, pieces)))
        owners = [index for index, (_, parts) in enumerate(side) for _ in parts]
        places = {slot: owners[index] for index, slot in chosen.items()}
        sentences.append(Sentence([word for word, _ in side], pieces, places, capitalised=False))
    read, given = sentences
    rendering = _rendering(texts[1], given, vocabulary, pretokenized)
    return GivenPair(texts[0], read, given, rendering, pretokenized)


def matching_spans(
    source: Sequence[Token], target: Sequence[Token]
) -> Iterator[tuple[Kind, int, int]]:
    """Equal protected spans, paired in order, with their kind of slot. 1,500 equals 1.500."""

    def key(token: Token) -> str:
        return "".join(filter(str.isdigit, token.text)) if token.kind is Kind.NUMBER else token.text

    waiting = defaultdict(list)
    for j, token in enumerate(target):
        if token.protected:
            waiting[token.kind, key(token)].append(j)
    for i, token in enumerate(source if waiting else ()):
        if token.protected and (places := waiting[token.kind, key(token)]):
            yield slot_kind(token), i, places.pop(0)


def _our_words(text: str) -> list[tuple[Token, list[Token]]]:
    """Each word, with the tokens that the model reads for it."""
    return [(token, [token]) for token in tokenize(text)]


def _given_words(text: str) -> list[tuple[Token, list[Token]]]:
    """The model has only ever read running text, so a tokeniser's spaces and escapes are undone."""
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


def _within_limit(field: str, pieces: int) -> None:
    if pieces > MAX_PAIR_PIECES:
        raise SizeError(field, MAX_PAIR_PIECES, "pieces; align it a few sentences at a time")

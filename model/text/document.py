"""A text as the model will read it: sentences short enough to translate, in pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from model.text.case import opening_word
from model.text.glossary import Glossary
from model.text.numbers import check_localizable, localize_numbers
from model.text.sentences import split_sentences
from model.text.tokens import Kind, Token
from model.text.vocabulary import END, SLOTS, SLOTS_PER_KIND, Vocabulary

MAX_PIECES = 150
"""A longer sentence is translated in parts."""

_CUTS = (".!?…。！？", ";:；：", ",–—、，")
"""What a long sentence is best cut after, best first."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, or a part of a long one."""

    tokens: list[Token]
    pieces: list[list[int]]
    """Of each token."""
    slots: dict[int, int]
    """For each slot, the index of the token that it stands for."""
    capitalised: bool
    """Whether its translation begins with a capital."""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def has_words(self) -> bool:
        """If not, it is returned as it is, and the model gets no chance to invent any."""
        return any(token.kind is Kind.WORD for token in self.tokens)

    @property
    def source(self) -> list[int]:
        return [piece for pieces in self.pieces for piece in pieces] + [END]


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: list[Sentence]


def read_sentences(
    text: str,
    language: str,
    vocabulary: Vocabulary,
    *,
    target: str | None = None,
    glossary: Glossary | None = None,
    localize: bool = False,
    split: bool = True,
) -> Iterator[Sentence]:
    """`target` is the language whose quotation marks come out, and with `localize` its separators.

    Without `split`, only line breaks and the limits end a sentence.
    """
    target = target or language
    if localize:
        check_localizable(language, target)
    for found in split_sentences(text, language, split):
        vocabulary.cases[language].apply(found)
        tokens = glossary.apply(text, found) if glossary else found
        if localize:
            localize_numbers(text, tokens, language, target)
        sizes = _sizes(tokens, vocabulary)
        if unreadable := _unreadable(tokens, sizes, vocabulary):
            for token in unreadable:
                token.kind = Kind.VERBATIM
            sizes = _sizes(tokens, vocabulary)
        word = opening_word(tokens)
        capitalised = not (word and word.text.islower())
        for part in _parts(tokens, sizes):
            yield _encode(part, vocabulary, capitalised)
            capitalised = False


def _sizes(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[int]:
    """Pieces in each token."""
    slots = {index: END for index, token in enumerate(tokens) if token.protected}
    return [len(pieces) for pieces in vocabulary.encode(tokens, slots)]


def _unreadable(
    tokens: Sequence[Token], sizes: Sequence[int], vocabulary: Vocabulary
) -> list[Token]:
    """Words in a foreign script, or too long for any sentence to hold: to be copied like names."""
    return [
        token
        for token, size in zip(tokens, sizes, strict=True)
        if token.kind is Kind.WORD and (size >= MAX_PIECES or not vocabulary.can_read(token.form))
    ]


def _parts(tokens: list[Token], sizes: Sequence[int]) -> Iterator[list[Token]]:
    """Runs of tokens that fit the limit on pieces and the supply of slots."""
    start = end = pieces = 0
    kinds: Counter[Kind] = Counter()
    while end < len(tokens):
        token = tokens[end]
        pieces += sizes[end]
        kinds[token.kind] += 1
        if pieces >= MAX_PIECES or (token.protected and kinds[token.kind] > SLOTS_PER_KIND):
            cut = _best_cut(tokens, start, end)
            yield tokens[start:cut]
            start, end, pieces, kinds = cut, cut, 0, Counter()
        else:
            end += 1
    yield tokens[start:]


def _best_cut(tokens: Sequence[Token], start: int, end: int) -> int:
    """The last clause boundary up to `end`, or else the last space; not in the first third."""

    def rank(cut: int) -> tuple[int, bool, int]:
        before = tokens[cut - 1].text[0]
        strength = next((-n for n, marks in enumerate(_CUTS) if before in marks), -len(_CUTS))
        clean = tokens[cut].spaced or not before.isascii()
        return strength if clean else -len(_CUTS), tokens[cut].spaced, cut

    return max(range(start + (end - start) // 3 + 1, end + 1), key=rank)


def _encode(tokens: list[Token], vocabulary: Vocabulary, capitalised: bool) -> Sentence:
    tokens[0] = replace(tokens[0], spaced=True)
    supply = {kind: iter(slots) for kind, slots in SLOTS.items()}
    slots = {
        index: next(supply[token.kind]) for index, token in enumerate(tokens) if token.protected
    }
    tokens_of = {slot: index for index, slot in slots.items()}
    return Sentence(tokens, vocabulary.encode(tokens, slots), tokens_of, capitalised)

"""A text as the model will read it: sentences short enough to translate, in pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import regex

from model.text import protected
from model.text.annotations.formality import Formality
from model.text.case import Case, TrueCaser, opening_word
from model.text.glossary import Glossary
from model.text.marks import is_mark, pair_marks
from model.text.numbers import check_localizable, localize_numbers
from model.text.sentences import split_lines, split_sentences
from model.text.tokens import Kind, Token, merged
from model.text.vocabulary import END, SLOTS, SLOTS_PER_KIND, Vocabulary, slot_kind

MAX_PIECES = 150
"""A longer sentence is translated in parts."""

_CUTS = (".!?…。！？", ";:；：", ",–—、，")
"""What a long sentence is best cut after, best first."""
_STOPS = regex.compile(r"[!?]{2,}|\.{4,}")
_ORNAMENT = regex.compile(
    rf"(?V1){protected.ITEM}|(?![\p{{Sc}}%{protected.EMBEDDED}])"
    rf"(?:{protected.EMOTICON}|{protected.EMOJI_CODE}|{protected.SIGN}|[-–—·])++"
)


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
    case: Case = Case.ORDINARY
    """That of its translation."""
    fallback: "Sentence | None" = None
    """If a glossary's terms are hints here: the same sentence with slots for them."""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def has_words(self) -> bool:
        """If not, it is returned as it is, and the model gets no chance to invent any."""
        return any(token.kind is Kind.WORD and not token.replacement for token in self.tokens)

    @property
    def source(self) -> list[int]:
        return [piece for pieces in self.pieces for piece in pieces] + [END]


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: list[Sentence]
    formality: Formality | None = None
    """That of its whole translation, if the model knows the two forms."""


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
    cases = vocabulary.cases[language]
    for tokenized in split_lines(text):
        line = glossary.keep_whole(text, tokenized) if glossary else tokenized
        pair_marks(line, None if target == language else target)
        for found in split_sentences(line, language, cases) if split else [line]:
            for tokens in _peel(found, cases):
                case = cases.recase(tokens, vocabulary.is_piece)
                word = opening_word(tokens)
                capitalised = not (word and word.text.islower())
                if glossary:
                    tokens[:] = glossary.apply(text, tokens, cases, case is Case.TITLE)
                if localize:
                    localize_numbers(text, tokens, language, target)
                if case is Case.TITLE and target != "en":  # Titles are an English habit.
                    case = Case.ORDINARY
                for part in _parts(*_readable(text, tokens, vocabulary)):
                    sentence = _encode(part, vocabulary, capitalised, case)
                    yield _without_term_slots(sentence, vocabulary) if glossary else sentence
                    capitalised = False


def _peel(tokens: list[Token], cases: TrueCaser) -> Iterator[list[Token]]:
    """Set apart what stands beside a sentence and is no part of it, so that it stays there.

    That is a sign at either end, and anything before a capital that shows where the sentence
    begins: a heading's number, a log's timestamp.
    """
    words = [index for index, token in enumerate(tokens) if token.kind is Kind.WORD]
    start, end = 0, len(tokens)
    if words and words[0]:
        while start < words[0] and _ORNAMENT.fullmatch(tokens[start].text):
            start += 1
        first = tokens[words[0]].form
        if cases.is_raised(first) or first == "I":
            lead = max((i for i in range(words[0] + 1) if tokens[i].spaced), default=0)
            start = max(start, lead)
    while words and tokens[end - 1].protected and _ORNAMENT.fullmatch(tokens[end - 1].text):
        last = tokens[end - 1]
        if _STOPS.fullmatch(last.text):  # The model sees one mark, and the whole run comes out.
            last.kind, last.form = Kind.PUNCTUATION, "..." if "." in last.text else last.text[0]
        else:
            end -= 1
    yield from filter(None, (tokens[:start], tokens[start:end], tokens[end:]))


def _readable(
    text: str, tokens: list[Token], vocabulary: Vocabulary
) -> tuple[list[Token], list[int]]:
    """The tokens and their sizes, with each run of words that the model cannot read made a name.

    Those are words in a foreign script, or too long for any sentence to hold.
    """
    sizes = _sizes(tokens, vocabulary)
    unreadable = [
        token.kind is Kind.WORD
        and not token.replacement
        and (size >= MAX_PIECES or not vocabulary.can_read(token.form))
        for token, size in zip(tokens, sizes, strict=True)
    ]
    if not any(unreadable):
        return tokens, sizes
    result: list[Token] = []
    for foreign, run in groupby(zip(tokens, unreadable, strict=True), key=itemgetter(1)):
        found = [token for token, _ in run]
        result += [merged(text, found, Kind.VERBATIM)] if foreign else found
    return result, _sizes(result, vocabulary)


def _sizes(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[int]:
    """Pieces in each token."""
    slots = {index: END for index, token in enumerate(tokens) if token.protected}
    return [len(pieces) for pieces in vocabulary.encode(tokens, slots)]


def _parts(tokens: list[Token], sizes: Sequence[int]) -> Iterator[list[Token]]:
    """Runs of tokens that fit the limit on pieces and the supply of slots."""
    start = end = pieces = 0
    kinds: Counter[Kind] = Counter()
    while end < len(tokens):
        token = tokens[end]
        pieces += sizes[end]
        if token.protected:
            kinds[slot_kind(token)] += 1
        if pieces >= MAX_PIECES or (token.protected and max(kinds.values()) > SLOTS_PER_KIND):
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


def _encode(tokens: list[Token], vocabulary: Vocabulary, capitalised: bool, case: Case) -> Sentence:
    tokens[0] = replace(tokens[0], spaced=True)
    supply = {kind: iter(slots) for kind, slots in SLOTS.items()}
    slots = {
        index: next(supply[slot_kind(token)])
        for index, token in enumerate(tokens)
        if token.protected
    }
    tokens_of = {slot: index for index, slot in slots.items()}
    # A mark that the model has never met would derail it, and is put back in any case.
    pieces = [
        [] if is_mark(token) and not vocabulary.has_met(token.form) else spelled
        for token, spelled in zip(tokens, vocabulary.encode(tokens, slots), strict=True)
    ]
    return Sentence(tokens, pieces, tokens_of, capitalised, case)


def _without_term_slots(sentence: Sentence, vocabulary: Vocabulary) -> Sentence:
    """Show a model that reads hints the words that a glossary matched, so that it can inflect."""
    if not (vocabulary.hinter and sentence.has_words):
        return sentence
    tokens = [
        replace(token, kind=Kind.WORD) if _can_inflect(token, vocabulary) else token
        for token in sentence.tokens
    ]
    if tokens == sentence.tokens or sum(_sizes(tokens, vocabulary)) >= MAX_PIECES:
        return sentence
    hinted = _encode(tokens, vocabulary, sentence.capitalised, sentence.case)
    return replace(hinted, fallback=sentence)


def _can_inflect(token: Token, vocabulary: Vocabulary) -> bool:
    """Return whether it is a glossary's match, with words that the model can spell on each side."""
    if token.kind is not Kind.VERBATIM or token.replacement in (None, token.text):
        return False
    words = [*token.form.split(" "), *regex.split("[ -]", token.output)]
    return all(word.isalpha() and all(map(vocabulary.has_met, word)) for word in words)

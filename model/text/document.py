"""Prepare a text for the model: sentences that are short enough to translate, in pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import regex

from model.text.annotations.formality import Formality
from model.text.case import TrueCaser, opening_word
from model.text.casing import Case, normalise_case
from model.text.conventions import SHARED_WORDS, conventions_of
from model.text.glossary import Glossary
from model.text.marks import is_mark, pair_marks
from model.text.numbers import check_localizable, localize_numbers
from model.text.protected import compile_pattern
from model.text.sentences import split_lines, split_sentences
from model.text.tokens import Kind, Token, merge_tokens
from model.text.vocabulary import END, SLOTS, SLOTS_PER_KIND, Vocabulary, slot_kind

MAX_PIECES = 150
"""The most pieces in a sentence, with its end piece. A longer one is translated in parts.

Set by judgement. It bounds the time and the memory of one search, and the length of a training
example.
"""

_CUT_STRENGTHS = (
    dict.fromkeys(".!?…。！？", 3) | dict.fromkeys(";:；：", 2) | dict.fromkeys(",–—、，", 1)
)
"""How good a cut after each punctuation character is, for a sentence that is too long."""
_RUN_OF_STOPS = regex.compile(r"[!?]{2,}|\.{4,}")
_ORNAMENT = compile_pattern(
    r"""
    (?&list_label)
  | (?! [\p{Sc}%] | (?&embedded) )      # These are part of what the sentence says.
    (?: (?&emoticon) | (?&emoji_code) | (?&emoji) | (?&sign) | [-–—·] )++
    """
)
"""A token that decorates a sentence if it stands at either end: a bullet, an emoji, a sign."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, or a part of a long one."""

    tokens: list[Token]
    pieces: list[list[int]]
    """The pieces of each token."""
    slots: dict[int, int]
    """For each slot, the index of the token that it stands for."""
    capitalised: bool
    """Whether its translation begins with a capital."""
    case: Case = Case.ORDINARY
    """The case that its translation is to have."""
    fallback: "Sentence | None" = None
    """The same sentence with slots for `terms` and `names`, for when the model leaves one out."""
    terms: Sequence[str] = ()
    """The glossary's terms that the model is shown as hints."""
    names: Sequence[str] = ()
    """The names that the model is shown as words, and must copy."""

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def has_words(self) -> bool:
        """Whether there is anything to translate. If not, it is copied, so nothing is invented."""
        return any(token.kind is Kind.WORD and not token.replacement for token in self.tokens)

    @property
    def source(self) -> list[int]:
        """The pieces of the whole sentence, with the end piece."""
        return [piece for pieces in self.pieces for piece in pieces] + [END]


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    sentences: list[Sentence]
    formality: Formality | None = None
    """The form of address of the whole translation, if the model knows the two forms."""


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
    """Yield the sentences of a text, tokenised, truecased and encoded as pieces.

    `target` is the language whose quotation marks come out, and with `localize` its separators.
    Without `split`, only line breaks and the limits on length end a sentence.
    """
    target = target or language
    if localize:
        check_localizable(language, target)
    cases = vocabulary.cases[language]
    for tokenized in split_lines(text):
        line = glossary.keep_whole(text, tokenized) if glossary else tokenized
        pair_marks(line, None if target == language else target)
        for found in split_sentences(line, language, cases) if split else [line]:
            for tokens in _split_off_ornaments(found, cases):
                case = normalise_case(tokens, cases, is_name=vocabulary.is_piece)
                word = opening_word(tokens)
                capitalised = not (word and word.text.islower())
                if glossary:
                    tokens[:] = glossary.apply(text, tokens, cases, case is Case.TITLE)
                if localize:
                    localize_numbers(text, tokens, language, target)
                if case is Case.TITLE and not conventions_of(target).title_case:
                    case = Case.ORDINARY
                for part in _split_to_fit(*_protect_unreadable(text, tokens, vocabulary)):
                    sentence = _encode(part, vocabulary, capitalised, case)
                    yield _with_terms_as_hints(sentence, vocabulary) if glossary else sentence
                    capitalised = False


def _split_off_ornaments(tokens: list[Token], cases: TrueCaser) -> Iterator[list[Token]]:
    """Yield a sentence apart from the ornaments before and after it, so that those stay put.

    An ornament is a sign at either end, or anything before a capital that shows where the sentence
    begins, such as a heading's number or a log's timestamp.
    """
    words = [index for index, token in enumerate(tokens) if token.kind is Kind.WORD]
    start, end = 0, len(tokens)
    if words and words[0]:
        while start < words[0] and _ORNAMENT.fullmatch(tokens[start].text):
            start += 1
        first = tokens[words[0]].form
        if cases.has_extra_capital(first) or first in SHARED_WORDS.capitalised_pronouns:
            lead = max((i for i in range(words[0] + 1) if tokens[i].spaced), default=0)
            start = max(start, lead)
    while words and tokens[end - 1].protected and _ORNAMENT.fullmatch(tokens[end - 1].text):
        last = tokens[end - 1]
        if _RUN_OF_STOPS.fullmatch(
            last.text
        ):  # The model sees one stop, and the whole run comes out.
            last.kind, last.form = Kind.PUNCTUATION, "..." if "." in last.text else last.text[0]
        else:
            end -= 1
    yield from filter(None, (tokens[:start], tokens[start:end], tokens[end:]))


def _protect_unreadable(
    text: str, tokens: list[Token], vocabulary: Vocabulary
) -> tuple[list[Token], list[int]]:
    """Make a protected span of each run of words that the model cannot read.

    Those are words in a foreign script, or too long for any sentence to hold. Return the new
    tokens, and the number of pieces in each.
    """
    sizes = _piece_counts(tokens, vocabulary)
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
        result += [merge_tokens(text, found, Kind.VERBATIM)] if foreign else found
    return result, _piece_counts(result, vocabulary)


def _piece_counts(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[int]:
    """Return the number of pieces in each token. `END` stands in for slots not yet assigned."""
    slots = {index: END for index, token in enumerate(tokens) if token.protected}
    return [len(pieces) for pieces in vocabulary.encode(tokens, slots)]


def _split_to_fit(tokens: list[Token], sizes: Sequence[int]) -> Iterator[list[Token]]:
    """Yield parts of a sentence that fit the limit on pieces and the supply of slots."""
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
    """Return the strongest clause boundary up to `end`, or else a space; of equals, the last.

    The first third is passed over, so that no part is very short.
    """

    def rank(cut: int) -> tuple[int, bool, int]:
        before = tokens[cut - 1].text[0]
        is_break = tokens[cut].spaced or not before.isascii()  # Wide punctuation needs no space.
        return _CUT_STRENGTHS.get(before, 0) if is_break else 0, tokens[cut].spaced, cut

    return max(range(start + (end - start) // 3 + 1, end + 1), key=rank)


def _encode(tokens: list[Token], vocabulary: Vocabulary, capitalised: bool, case: Case) -> Sentence:
    """Give each protected span a slot, and spell the other tokens in pieces."""
    tokens[0] = replace(tokens[0], spaced=True)
    supply = {kind: iter(slots) for kind, slots in SLOTS.items()}
    slots = {
        index: next(supply[slot_kind(token)])
        for index, token in enumerate(tokens)
        if token.protected
    }
    token_of_slot = {slot: index for index, slot in slots.items()}
    # A mark that the model has never met would derail it, and is put back in any case.
    pieces = [
        [] if is_mark(token) and not vocabulary.has_met(token.form) else spelled
        for token, spelled in zip(tokens, vocabulary.encode(tokens, slots), strict=True)
    ]
    return Sentence(tokens, pieces, token_of_slot, capitalised, case)


def _with_terms_as_hints(sentence: Sentence, vocabulary: Vocabulary) -> Sentence:
    """Show a model that reads hints the words that a glossary matched, so that it can inflect.

    The sentence as it was, with slots for those words, becomes the fallback.
    """
    if not (vocabulary.hinter and sentence.has_words):
        return sentence
    tokens = [
        replace(token, kind=Kind.WORD) if _can_inflect(token, vocabulary) else token
        for token in sentence.tokens
    ]
    if tokens == sentence.tokens or sum(_piece_counts(tokens, vocabulary)) >= MAX_PIECES:
        return sentence
    hinted = _encode(tokens, vocabulary, sentence.capitalised, sentence.case)
    pairs = zip(tokens, sentence.tokens, strict=True)
    terms = [token.output for token, slotted in pairs if token.kind is not slotted.kind]
    return replace(hinted, fallback=sentence, terms=terms)


def _can_inflect(token: Token, vocabulary: Vocabulary) -> bool:
    """Return whether a token is a glossary's match that the model can spell on both sides."""
    if token.kind is not Kind.VERBATIM or token.replacement in (None, token.text):
        return False
    words = [*token.form.split(" "), *regex.split("[ -]", token.output)]
    return all(word.isalpha() and all(map(vocabulary.has_met, word)) for word in words)

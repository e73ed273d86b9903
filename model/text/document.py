"""Prepare a text for the model: sentences that are short enough to translate, in pieces."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter

import regex

from model.text.addresses import protect_addresses
from model.text.annotations.formality import Formality
from model.text.case import opening_word
from model.text.casing import Case, normalise_case
from model.text.conventions import SHARED_WORDS, conventions_of
from model.text.glossary import Glossary
from model.text.lexicon import Lexicon
from model.text.marks import free_tags, is_mark, pair_marks
from model.text.mnemonics import Mnemonic, read_mnemonics
from model.text.names import mark_names, name_of, protect_names, protect_words
from model.text.numbers import check_localizable, localize_numbers
from model.text.ornaments import protect_list_markers, split_off_ornaments
from model.text.prose import protect_units, release_prose
from model.text.sentences import split_lines, split_sentences
from model.text.stops import convert_stops
from model.text.times import protect_dates, protect_times
from model.text.tokens import UNSPACED, Kind, Token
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
_MAX_COMMAND_TOKENS = 4
"""The most tokens in a menu's command, with its ellipsis. Set by judgement."""
_NO_BREAK_SPACE = regex.compile("[\u00a0\u2007\u202f]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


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
    languages: tuple[str, str] = ("", "")
    """Its own language, and that of its translation."""
    mnemonics: Sequence[Mnemonic] = ()
    no_break_spaces: Mapping[int, str] = field(default_factory=dict)
    """Each by the offset at which it ends."""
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
    lexicon = Lexicon.of(vocabulary, language, target)
    reader = _Reader(text, language, target, vocabulary, lexicon, glossary, localize)
    for tokenized in split_lines(text):
        line = reader.read_line(tokenized)
        for found in split_sentences(line, language, lexicon.source) if split else [line]:
            tokens, mnemonics = read_mnemonics(text, found, lexicon)
            for part in split_off_ornaments(tokens, lexicon.source):
                yield from reader.read_sentence(part, mnemonics)


@dataclass(frozen=True, slots=True)
class _Reader:
    """The steps between a text's tokens and its sentences."""

    text: str
    source: str
    target: str
    vocabulary: Vocabulary
    lexicon: Lexicon
    glossary: Glossary | None
    localize: bool

    def read_line(self, line: list[Token]) -> list[Token]:
        """Settle the spans and the marks that bear on where a line's sentences end."""
        text = self.text
        line = release_prose(text, line, self.lexicon)
        line = protect_addresses(text, line, self.lexicon)
        line = protect_list_markers(text, line, self.lexicon)
        line = free_tags(text, line)
        if self.glossary:
            line = self.glossary.keep_whole(text, line)
        pair_marks(line, None if self.target == self.source else self.target)
        return line

    def read_sentence(
        self, tokens: list[Token], mnemonics: Sequence[Mnemonic]
    ) -> Iterator[Sentence]:
        """Yield a sentence in pieces, in several parts if it is long."""
        text, lexicon, vocabulary = self.text, self.lexicon, self.vocabulary
        translates = self.target != self.source
        if translates:
            tokens = protect_times(text, tokens, self.source, self.target, self.localize)
            tokens = protect_dates(text, tokens, self.source)
            tokens = protect_units(text, tokens, lexicon)
        case = normalise_case(tokens, lexicon, is_name=vocabulary.is_piece)
        word = opening_word(tokens)
        capitalised = not (word and word.text.islower())
        if self.glossary:
            tokens = self.glossary.apply(text, tokens, lexicon.source, case is Case.TITLE)
        if self.localize:
            localize_numbers(text, tokens, self.source, self.target, lexicon)
        if translates:
            mark_names(text, tokens, self.source, lexicon)
            self._show_known_stops(tokens)
        if case is Case.TITLE and not conventions_of(self.target).title_case:
            case = Case.ORDINARY
        for part in _split_to_fit(*self._protect_unreadable(tokens)):
            own = [each for each in mnemonics if part[0].start <= each.offset < part[-1].end]
            found = _NO_BREAK_SPACE.finditer(text, part[0].start, part[-1].end)
            spaces = {space.end(): space[0] for space in found}
            style = Sentence([], [], {}, capitalised, case, (self.source, self.target), own, spaces)
            yield self._encode_with_fallback(part, style)
            capitalised = False

    def _show_known_stops(self, tokens: Sequence[Token]) -> None:
        """Show the model its own language's punctuation for that of a script that it never met."""
        for token in tokens:
            foreign = token.kind is Kind.PUNCTUATION and not token.form.isascii()
            if foreign and not self.vocabulary.has_met(token.form):
                token.form = convert_stops(token.form, self.source, self.source)

    def _protect_unreadable(self, tokens: list[Token]) -> tuple[list[Token], list[int]]:
        """Protect each run of words that the model cannot read. Also count each token's pieces."""
        sizes = _piece_counts(tokens, self.vocabulary)
        unreadable = [*map(self._is_unreadable, tokens, sizes)]
        if not any(unreadable):
            return tokens, sizes
        result: list[Token] = []
        for foreign, run in groupby(zip(tokens, unreadable, strict=True), key=itemgetter(1)):
            found = [token for token, _ in run]
            result += protect_words(self.text, found) if foreign else found
        return result, _piece_counts(result, self.vocabulary)

    def _is_unreadable(self, token: Token, size: int) -> bool:
        """Return whether a word is too long, in a foreign script, or has a letter with no piece.

        The model would lose such a letter in copying, so that word is left to it only if it has a
        translation. Where there are no spaces, a token is a whole clause, which must be translated.
        """
        if token.kind is not Kind.WORD or token.replacement:
            return False
        word = token.form
        if size >= MAX_PIECES or not self.vocabulary.can_read(word):
            return True
        if word.isascii() or self.vocabulary.has_met(word) or _UNSPACED.match(word):
            return False
        return not self.lexicon.translations(word)

    def _encode_with_fallback(self, tokens: list[Token], style: Sentence) -> Sentence:
        """Encode a sentence so that the model reads its names, and its terms if it reads hints.

        It can then inflect them. The sentence with slots for them becomes the fallback.
        """
        vocabulary = self.vocabulary
        names = [name_of(token) for token in tokens if token.is_name]
        slotted = _encode(protect_names(self.text, tokens) if names else tokens, vocabulary, style)
        if not slotted.has_words:
            return slotted
        terms = []
        if self.glossary and vocabulary.hinter:
            hinted = [_as_hinted(token, vocabulary) for token in tokens]
            if sum(_piece_counts(hinted, vocabulary)) < MAX_PIECES:
                terms = [
                    new.output for new, old in zip(hinted, tokens, strict=True) if new is not old
                ]
                tokens = hinted
        if not (names or terms):
            return slotted
        return replace(
            _encode(tokens, vocabulary, style), fallback=slotted, terms=terms, names=names
        )


def _piece_counts(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[int]:
    """Return the number of pieces in each token. `END` stands in for slots not yet assigned.

    A hidden mark counts as one, so that the limit on pieces bounds the tokens too.
    """
    slots = {index: END for index, token in enumerate(tokens) if token.protected}
    return [len(pieces) or 1 for pieces in vocabulary.encode(tokens, slots)]


def _split_to_fit(tokens: list[Token], sizes: Sequence[int]) -> Iterator[list[Token]]:
    """Yield parts of a sentence that fit the limit on pieces and the supply of slots."""
    start = end = pieces = 0
    kinds: Counter[Kind] = Counter()
    while end < len(tokens):
        token = tokens[end]
        pieces += sizes[end]
        # A run of names takes one slot in the fallback.
        opens_name = token.is_name and not (end > start and tokens[end - 1].is_name)
        if takes_slot := token.protected or opens_name:
            kinds[slot_kind(token) if token.protected else Kind.VERBATIM] += 1
        if pieces >= MAX_PIECES or (takes_slot and max(kinds.values()) > SLOTS_PER_KIND):
            cut = best_cut(tokens, start, end)
            yield tokens[start:cut]
            start, end, pieces, kinds = cut, cut, 0, Counter()
        else:
            end += 1
    yield tokens[start:]


def best_cut(tokens: Sequence[Token], start: int, end: int) -> int:
    """Return the strongest clause boundary up to `end`, or else a space; of equals, the last.

    The first third is passed over, so that no part is very short.
    """

    def rank(cut: int) -> tuple[int, bool, int]:
        before = tokens[cut - 1].text[0]
        is_break = tokens[cut].spaced or not before.isascii()  # Wide punctuation needs no space.
        return _CUT_STRENGTHS.get(before, 0) if is_break else 0, tokens[cut].spaced, cut

    return max(range(start + (end - start) // 3 + 1, end + 1), key=rank)


def _encode(tokens: list[Token], vocabulary: Vocabulary, style: Sentence) -> Sentence:
    """Give each protected span a slot, and spell the other tokens in pieces.

    `style` is a sentence without tokens that has all the rest.
    """
    tokens = [replace(tokens[0], spaced=True), *tokens[1:]]
    supply = {kind: iter(slots) for kind, slots in SLOTS.items()}
    slots = {
        index: next(supply[slot_kind(token)])
        for index, token in enumerate(tokens)
        if token.protected
    }
    token_of_slot = {slot: index for index, slot in slots.items()}
    # A mark that the model has never met would derail it, and is put back in any case.
    pieces = [
        [] if is_mark(token) and not (token.form and vocabulary.has_met(token.form)) else spelled
        for token, spelled in zip(tokens, vocabulary.encode(tokens, slots), strict=True)
    ]
    if _is_open_command(tokens):
        pieces[-1] = []
    return replace(style, tokens=tokens, pieces=pieces, slots=token_of_slot)


def _is_open_command(tokens: Sequence[Token]) -> bool:
    """Return whether a label is like `Save as...`. With the dots, the model drops the verb."""
    return (
        2 < len(tokens) <= _MAX_COMMAND_TOKENS
        and tokens[-1].text in ("...", "…")
        and tokens[-2].form in SHARED_WORDS.minor_words
    )


def _as_hinted(token: Token, vocabulary: Vocabulary) -> Token:
    """Return a glossary's match as a word, if the model can spell it on both sides."""
    if token.kind is not Kind.VERBATIM or token.replacement in (None, token.text):
        return token
    words = [*token.form.split(" "), *regex.split("[ -]", token.output)]
    can_spell = all(word.isalpha() and all(map(vocabulary.has_met, word)) for word in words)
    return replace(token, kind=Kind.WORD) if can_spell else token

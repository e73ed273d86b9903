"""The subword vocabulary: one set of SentencePiece pieces for both of a model's languages.

A word is spelled by the same pieces wherever it stands: it always begins with a space, and where
the text has none, the token before it ends in `JOINER`. So `(dog)` is `▁(￭ ▁dog )`.

A protected token is never spelled. It is swapped for a *slot*, a piece that stands for it, and
search makes the model write each slot of the source exactly once.
"""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from model.caching import cache_short
from model.text.annotations.formality import FORMALITY_FILE, FormalityClassifier
from model.text.annotations.hint_table import HINTS_FILE, HintTable
from model.text.annotations.hints import Hinter
from model.text.annotations.markers import MARKERS
from model.text.case import TrueCaser
from model.text.patterns import SYMBOL
from model.text.protected import compile_pattern
from model.text.spans import EMBEDDED
from model.text.tokens import Kind, Token

PIECES_FILE = "pieces.model"
CASES_FILE = "cases.json"

JOINER = "￭"
PAD, BEGIN, END = 0, 1, 2
SLOTS_PER_KIND = 12
"""Set by judgement, and fixed by every trained vocabulary. A sentence that needs more is split."""
FIRST_SLOT = END + 1
SLOTS = {
    Kind.NUMBER: range(FIRST_SLOT, FIRST_SLOT + SLOTS_PER_KIND),
    Kind.VERBATIM: range(FIRST_SLOT + SLOTS_PER_KIND, FIRST_SLOT + 2 * SLOTS_PER_KIND),
}
ALL_SLOTS = range(FIRST_SLOT, FIRST_SLOT + len(SLOTS) * SLOTS_PER_KIND)

UNWRITABLE = compile_pattern(
    rf"[[\p{{N}}\p{{C}}\p{{Zl}}\p{{Zp}}{EMBEDDED}{SYMBOL}]--[{JOINER}\u200c\u200d]]"
)
"""Digits, signs and control characters, which a translation gets only through slots."""
_NUMERIC_PLACEHOLDER = compile_pattern("(?&numeric_placeholder)")
_Utf8Decoder = codecs.getincrementaldecoder("utf-8")
_CACHED_SPELLINGS = 2**14
"""Set by judgement. It bounds the memory of the cache of words' pieces."""


def slot_kind(token: Token) -> Kind:
    """Return the kind of slot that a protected span takes.

    `%d` is copied as any placeholder is, but has the grammar of the number that will fill it.
    """
    numeric = token.kind is Kind.VERBATIM and _NUMERIC_PLACEHOLDER.fullmatch(token.text)
    return Kind.NUMBER if numeric else token.kind


def spellings(tokens: Sequence[Token], slots: Mapping[int, int]) -> Iterator[str]:
    """Yield the string that SentencePiece encodes for each token, or for what follows its slot.

    A percentage's slot is followed by its sign and a time's by its cue, for the sake of grammar.
    """
    for index, token in enumerate(tokens):
        after = tokens[index + 1] if index + 1 < len(tokens) else None
        joins = after and not after.spaced and after.kind is not Kind.PUNCTUATION
        joiner = JOINER if joins else ""
        if index in slots:
            percent = token.kind is Kind.NUMBER and token.text.endswith("%")
            yield ("%" if percent else token.cue and f" {token.cue}") + joiner
        elif token.spaced or token.kind is not Kind.PUNCTUATION:
            yield f" {token.form}{joiner}"
        else:
            yield token.form + joiner


class Vocabulary:
    """A model's pieces, with the truecaser of each language and any tables for annotations."""

    def __init__(self, pieces: bytes, cases: Mapping[str, TrueCaser]) -> None:
        self.cases = cases
        self.hinter: Hinter | None = None
        """Present only if the model has learned to read hints."""
        self.formality: FormalityClassifier | None = None
        """Present only if the model has learned to obey the formality markers."""
        self._processor = SentencePieceProcessor(model_proto=pieces)
        self._spell = cache_short(self._processor.encode, _CACHED_SPELLINGS)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        forms = json.loads((folder / CASES_FILE).read_bytes())
        cases = {language: TrueCaser(words) for language, words in forms.items()}
        vocabulary = cls((folder / PIECES_FILE).read_bytes(), cases)
        if (folder / HINTS_FILE).exists():
            vocabulary.hinter = Hinter(HintTable.load(folder))
        if (folder / FORMALITY_FILE).exists():
            vocabulary.formality = FormalityClassifier.load(folder)
        return vocabulary

    def save(self, folder: Path) -> list[str]:
        """Write its files, remove those of a part that it lacks, and return the names written."""
        forms = {
            language: [*caser.forms, *sorted(caser.second_forms)]
            for language, caser in sorted(self.cases.items())
        }
        text = json.dumps(forms, ensure_ascii=False, separators=(",", ":"))
        (folder / CASES_FILE).write_text(text, encoding="utf-8")
        (folder / PIECES_FILE).write_bytes(self._processor.serialized_model_proto())
        optional = {HINTS_FILE: self.hinter and self.hinter.table, FORMALITY_FILE: self.formality}
        for file, part in optional.items():
            if part:
                part.save(folder)
            else:
                (folder / file).unlink(missing_ok=True)
        return [PIECES_FILE, CASES_FILE, *(file for file, part in optional.items() if part)]

    def __len__(self) -> int:
        return len(self._processor)

    def encode(self, tokens: Sequence[Token], slots: Mapping[int, int]) -> list[list[int]]:
        """Return the pieces of each token. `slots` gives the slot of a token by its index."""
        return [
            [slots[index], *self._spell(spelling)] if index in slots else [*self._spell(spelling)]
            for index, spelling in enumerate(spellings(tokens, slots))
        ]

    def decode(self, pieces: Iterable[int]) -> str:
        """Return the text that pieces spell, with one stand-in character for each slot."""
        slot = f" {EMBEDDED}".encode()
        spelled = b"".join(slot if piece in ALL_SLOTS else self.surfaces[piece] for piece in pieces)
        return spelled.decode(errors="ignore").replace(f"{JOINER} ", "").strip(" " + JOINER)

    def decode_each(self, pieces: Iterable[int]) -> list[str]:
        """Return what each piece writes. A character spelled in bytes comes with its last byte."""
        decoder = _Utf8Decoder(errors="ignore")
        return [decoder.decode(self.surfaces[piece]) for piece in pieces]

    def is_piece(self, word: str) -> bool:
        """Return whether a word was so common in training, in this case, that it is one piece."""
        return len(self._spell(f" {word}")) == 1

    def has_met(self, text: str) -> bool:
        """Return whether training met all of these characters, so that none is spelled in bytes."""
        return not any(map(self._processor.is_byte, self._spell(text)))

    def can_read(self, word: str) -> bool:
        """Return whether half of a word's letters have a piece. If not, its script is foreign."""
        return 2 * sum(map(self._alphabet.__contains__, word)) >= len(word)

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return frozenset(b" ".join(self.surfaces).decode(errors="ignore"))

    @cached_property
    def surfaces(self) -> list[bytes]:
        """The UTF-8 of each piece, with spaces and joiners. A rare character takes several."""
        return [self._surface(piece) for piece in range(len(self))]

    @cached_property
    def unwritable(self) -> frozenset[int]:
        """The pieces that are banned from search."""
        return frozenset(
            piece
            for piece, surface in enumerate(self.surfaces)
            if piece in MARKERS or UNWRITABLE.search(surface.decode(errors="ignore"))
        )

    def _surface(self, piece: int) -> bytes:
        name: str = self._processor.id_to_piece(piece)
        if self._processor.is_byte(piece):
            return bytes.fromhex(name[3:5])  # <0xE2>
        return b"" if piece < ALL_SLOTS.stop else name.replace("▁", " ").encode()

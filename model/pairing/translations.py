"""Read a text with a given translation as pairs that are short enough for forced decoding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from model.errors import SizeError
from model.loaded import LoadedModel
from model.pairing.beads import MAX_BEAD_SENTENCES, find_beads
from model.pairing.evidence import Evidence, Side
from model.pairing.sentences import Words, sentences_of
from model.text.document import best_cut
from model.text.pairs import (
    GivenPair,
    GivenTranslation,
    encode_pair,
    given_pair,
    spell_words,
    tokens_of,
)
from model.text.rendering import Rendering
from model.text.spans import Span

MAX_PAIR_PIECES = 200
"""The most pieces on either side of a pair that the network is given.

Forced decoding takes memory by the product of the two lengths. This leaves room for the longest
sentence that is translated whole, and for a translation that is a third longer.
"""
_MAX_CLAUSE_PIECES = MAX_PAIR_PIECES // MAX_BEAD_SENTENCES
"""What overlong sentences are cut into, so that any bead of the parts is short enough."""

_WordPair = tuple[Words, Words]


@dataclass(frozen=True, slots=True)
class PairReader:
    """Reads given translations for one model."""

    model: LoadedModel
    pretokenized: bool = False
    """Whether the words are what lies between spaces, as is usual for aligners."""

    def read(
        self, text: str, translation: str, max_sentences: int | None = None
    ) -> GivenTranslation:
        """Pair two texts sentence by sentence.

        They stay one pair if they are short and either is a single sentence, or if they are short
        and pretokenized, since an aligner's input is paired already.
        """
        sources, targets = self._sentences(text, (0, len(text)), translation)
        for field, sentences in ("source_text", sources), ("target_text", targets):
            if max_sentences and len(sentences) > max_sentences:
                raise SizeError(field, max_sentences, "sentences")
        keep_whole = self.pretokenized or min(len(sources), len(targets)) < 2
        pairs = self._encode(self._pair(sources, targets, keep_whole), translation, {})
        return GivenTranslation(translation, 0, len(text), pairs)

    def read_passage(
        self, text: str, span: Span, translation: str, copies: Mapping[int, int]
    ) -> list[GivenPair]:
        """Pair a part of a text with its translation, as one pair if they are short.

        `copies` has the offset in `text` of each span that the translation copies, by its own.
        """
        sources, targets = self._sentences(text, span, translation)
        return self._encode(self._pair(sources, targets, keep_whole=True), translation, copies)

    def _sentences(self, text: str, span: Span, translation: str) -> list[list[Words]]:
        manifest, cases = self.model.manifest, self.model.vocabulary.cases
        sides = (text, span, manifest.source), (translation, (0, len(translation)), manifest.target)
        return [
            sentences_of(side, at, language, cases[language], self.pretokenized)
            for side, at, language in sides
        ]

    def _pair(
        self, sources: Sequence[Words], targets: Sequence[Words], keep_whole: bool
    ) -> Iterator[_WordPair]:
        """Pair sentences. Where that leaves an overlong one, pair the clauses around it instead."""
        whole = _joined(sources), _joined(targets)
        if not all(whole) or (keep_whole and self._fits(whole)):
            yield whole
            return
        beads = self._beads(sources, targets)
        for settled, run in groupby(beads, lambda pair: all(pair) and self._fits(pair)):
            pairs = list(run)
            if settled or all(map(self._fits, pairs)):
                yield from pairs
            else:
                sides = zip(*pairs, strict=True)
                yield from self._beads(*([*self._clauses(_joined(side))] for side in sides))

    def _beads(self, sources: Sequence[Words], targets: Sequence[Words]) -> Iterator[_WordPair]:
        vocabulary = self.model.vocabulary
        source, target = (Side.of(map(tokens_of, side), vocabulary) for side in (sources, targets))
        evidence = Evidence(source, target, vocabulary, self.model.shortlist)
        for rows, columns in find_beads(source, target, evidence):
            yield _joined([sources[i] for i in rows]), _joined([targets[j] for j in columns])

    def _clauses(self, words: Words) -> Iterator[Words]:
        """Cut words into parts of at most `_MAX_CLAUSE_PIECES`, at punctuation if there is any."""
        tokens, sizes = [word.token for word in words], self._sizes(words)
        start = end = pieces = 0
        while end < len(words):
            pieces += sizes[end]
            if pieces > _MAX_CLAUSE_PIECES:
                cut = best_cut(tokens, start, end)
                yield words[start:cut]
                start, end, pieces = cut, cut, 0
            else:
                end += 1
        if words:
            yield words[start:]

    def _fits(self, pair: _WordPair) -> bool:
        return all(
            len(words) <= MAX_PAIR_PIECES and sum(self._sizes(words)) <= MAX_PAIR_PIECES
            for words in pair
        )

    def _sizes(self, words: Words) -> list[int]:
        return [len(pieces) for pieces in spell_words(words, {}, self.model.vocabulary)]

    def _encode(
        self, pairs: Iterator[_WordPair], translation: str, copies: Mapping[int, int]
    ) -> list[GivenPair]:
        vocabulary, written, encoded = self.model.vocabulary, 0, []
        for source_words, target_words in pairs:
            source, target = encode_pair(source_words, target_words, vocabulary, copies)
            if target_words:
                encoded.append(
                    given_pair(source, target, translation, vocabulary, self.pretokenized)
                )
                written = target.end
            else:
                encoded.append(GivenPair(source, target, Rendering("", [], []), written))
        return encoded


def _joined(sentences: Sequence[Words]) -> Words:
    return [*chain.from_iterable(sentences)]

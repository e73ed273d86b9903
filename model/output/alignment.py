"""Make the word links and the attention maps of a draft."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from model.architecture import Architecture
from model.arrays import Floats
from model.decoding.jobs import Hypothesis
from model.output.draft import Draft, TranslatedSentence
from model.output.unspaced import by_pieces
from model.results import Alignment, Attention, Link, SentencePair, Word
from model.text.document import Sentence
from model.text.pairs import matching_spans
from model.text.rendering import Rendering, source_spans
from model.text.spans import Span


class LinkedSentence(NamedTuple):
    """A sentence and its translation, split into the words that links join."""

    sentence: Sentence
    rendering: Rendering
    weights: dict[tuple[int, int], float]
    """The weight of each linked (source word, target word)."""


def link_sentences(draft: Draft) -> list[LinkedSentence]:
    """Return the words and the links of each of a draft's sentences."""
    linked = []
    for translated in draft.sentences:
        sentence, rendering = translated.sentence, translated.rendering
        if translated.hypotheses and not draft.pretokenized:
            sentence, rendering = by_pieces(sentence, rendering, draft.vocabulary)
        weights = _word_links(sentence, rendering, translated.hypotheses)
        linked.append(LinkedSentence(sentence, rendering, weights))
    return linked


def align(draft: Draft, linked: Sequence[LinkedSentence] | None = None) -> Alignment:
    """Return the words of both texts, with offsets into the whole, and the links between them.

    `linked` saves making the draft's `link_sentences` again.
    """
    source_words: list[Word] = []
    target_words: list[Word] = []
    links: list[Link] = []
    pairs = []
    for translated, (sentence, rendering, weights) in zip(
        draft.sentences, linked or link_sentences(draft), strict=True
    ):
        offset = translated.offset
        links += (
            Link(len(source_words) + i, len(target_words) + j, round(weight, 4))
            for (i, j), weight in sorted(weights.items())
        )
        source_words += (Word(token.text, token.start, token.end) for token in sentence.tokens)
        target_words += (Word(t.text, offset + t.start, offset + t.end) for t in rendering.tokens)
        if spans := translated.spans:
            pairs.append(SentencePair(*spans))
    return Alignment(source_words, target_words, links, _pharaoh(links), pairs)


def joined(alignments: Iterable[Alignment]) -> Alignment:
    """Join alignments into one, as if each text began on a new line after the last word before."""
    sources: list[Word] = []
    targets: list[Word] = []
    links: list[Link] = []
    pairs: list[SentencePair] = []
    for each in alignments:
        i, j = len(sources), len(targets)  # What the indices of words move by.
        s, t = (words[-1].end + 1 if words else 0 for words in (sources, targets))  # And offsets.
        links += (Link(i + x.source_index, j + x.target_index, x.weight) for x in each.links)
        sources += (Word(word.text, s + word.start, s + word.end) for word in each.source_words)
        targets += (Word(word.text, t + word.start, t + word.end) for word in each.target_words)
        for pair in each.sentences:
            (a, b), (c, d) = pair.source_span, pair.target_span
            pairs.append(replace(pair, source_span=(s + a, s + b), target_span=(t + c, t + d)))
    return Alignment(sources, targets, links, _pharaoh(links), pairs)


def _pharaoh(links: Iterable[Link]) -> str:
    return " ".join(f"{link.source_index}-{link.target_index}" for link in links)


def _word_links(
    sentence: Sentence, rendering: Rendering, hypotheses: Sequence[Hypothesis]
) -> dict[tuple[int, int], float]:
    """Return the weight of each linked (source word, target word) of one sentence.

    It is the weight of the strongest link between their pieces. A copied word links to itself.
    """
    if not hypotheses:
        copied = min(len(sentence.tokens), len(rendering.tokens))
        return {(index, index): 1.0 for index in range(copied)}
    hypothesis = hypotheses[0]
    # The source word of each source piece, and the target words that each target piece overlaps.
    owners = [index for index, pieces in enumerate(sentence.pieces) for _ in pieces]
    starts, ends = [t.start for t in rendering.tokens], [t.end for t in rendering.tokens]
    written = [
        range(bisect_right(ends, start), bisect_left(starts, end) if start < end else 0)
        for start, end in rendering.spans
    ]
    if hypothesis.links is not None:
        weights = hypothesis.links.matrix()[:, :-1]
    else:
        assert hypothesis.attention is not None, "the search was not asked for links"
        weights = _most_attended(hypothesis.attention[:, :-1], owners, written)

    # A slot links to itself and to nothing else, since it is known where its span came from.
    for row, piece in enumerate(hypothesis.pieces):
        if piece in sentence.slots:
            column = sentence.source.index(piece)
            weights[row] = weights[:, column] = 0
            weights[row, column] = 1

    links: dict[tuple[int, int], float] = {}
    rows, columns = weights.nonzero()
    found = zip(weights[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    for weight, row, column in sorted(found):
        for word in written[row]:
            links[owners[column], word] = weight

    # A given pair can have more protected spans than there are slots. Those that match on the two
    # sides are linked in the same way.
    if sum(token.protected for token in sentence.tokens) > len(sentence.slots):
        for _, i, j in matching_spans(sentence.tokens, rendering.tokens):
            links = {(a, b): weight for (a, b), weight in links.items() if a != i and b != j}
            links[i, j] = 1.0
    return links


def _most_attended(attention: Floats, owners: Sequence[int], written: Sequence[range]) -> Floats:
    """Link each target word to the source word that it attended to most, for want of a head."""
    on_words = attention @ (np.array(owners)[:, None] == owners)
    weights = np.zeros_like(attention)
    for word in set(written):
        rows = [row for row, other in enumerate(written) if other == word]
        mean = on_words[rows].mean(axis=0)
        weights[rows, mean.argmax()] = min(mean.max(), 1)
    return weights


def attention_maps(draft: Draft, architecture: Architecture) -> list[Attention]:
    """Return each sentence's attention weights, with its pieces' offsets in the whole texts."""
    return [_attention(draft, translated, architecture) for translated in draft.sentences]


def _attention(
    draft: Draft, translated: TranslatedSentence, architecture: Architecture
) -> Attention:
    if not translated.hypotheses:
        return Attention([], [], [])
    weights, centers = translated.hypotheses[0].attention, translated.hypotheses[0].centers
    assert weights is not None, "the search was not asked for attention"
    assert centers is not None

    def located(text: str, spans: Sequence[Span], shift: int) -> list[Word]:
        return [Word(text[shift + a : shift + b], shift + a, shift + b) for a, b in spans]

    return Attention(
        located(draft.source, source_spans(translated.sentence, draft.vocabulary), 0),
        located(draft.text, translated.rendering.spans, translated.offset),
        weights.astype(float).round(4).tolist(),
        centers.astype(float).round(4).tolist() if architecture.local else None,
        architecture.window if architecture.local else None,
    )

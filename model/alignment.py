"""Word links and attention maps for a translated text."""

from collections.abc import Iterator, Sequence

import numpy as np

from model.architecture import Architecture
from model.draft import Draft, Translated
from model.results import Alignment, Attention, Link, SentencePair, Word
from model.text.render import Span, source_spans


def align(draft: Draft) -> Alignment:
    source_words: list[Word] = []
    target_words: list[Word] = []
    links: list[Link] = []
    pairs = []
    for translated in draft.sentences:
        sentence, rendering, offset = translated.sentence, translated.rendering, translated.offset
        links += (
            Link(len(source_words) + i, len(target_words) + j, round(weight, 4))
            for i, j, weight in sorted(_links(translated))
        )
        source_words += (Word(token.text, token.start, token.end) for token in sentence.tokens)
        target_words += (Word(t.text, offset + t.start, offset + t.end) for t in rendering.tokens)
        pairs.append(SentencePair((sentence.start, sentence.end), (offset, translated.end)))
    pharaoh = " ".join(f"{link.source_index}-{link.target_index}" for link in links)
    return Alignment(source_words, target_words, links, pharaoh, pairs)


def _links(translated: Translated) -> Iterator[tuple[int, int, float]]:
    """Link each target word to the source word that its pieces attended to most, on average.

    A protected span is linked to its original, which is known. The end piece is never linked to.
    """
    sentence, rendering = translated.sentence, translated.rendering
    if not translated.hypotheses:
        yield from ((index, index, 1.0) for index in range(len(sentence.tokens)))
        return
    hypothesis = translated.hypotheses[0]
    assert hypothesis.attention is not None, "links need a traced search"
    firsts = np.cumsum([0, *map(len, sentence.pieces[:-1])])
    on_words = np.add.reduceat(hypothesis.attention[:, :-1], firsts, axis=1)
    starts, ends = np.array(rendering.spans).T
    for j, word in enumerate(rendering.tokens):
        rows = np.flatnonzero(np.maximum(starts, word.start) < np.minimum(ends, word.end))
        if slots := [piece for row in rows if (piece := hypothesis.pieces[row]) in sentence.slots]:
            yield from ((sentence.slots[slot], j, 1.0) for slot in slots)
        elif (weights := on_words[rows].mean(axis=0)).any():
            yield int(weights.argmax()), j, float(weights.max())


def attention_maps(draft: Draft, architecture: Architecture) -> list[Attention]:
    """Each sentence's attention, with its pieces located in the whole texts."""
    return [_attention(draft, translated, architecture) for translated in draft.sentences]


def _attention(draft: Draft, translated: Translated, architecture: Architecture) -> Attention:
    if not translated.hypotheses:
        return Attention([], [], [])
    weights, centers = translated.hypotheses[0].attention, translated.hypotheses[0].centers
    assert weights is not None, "the search was not traced"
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

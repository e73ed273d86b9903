"""Assemble a translation from its sentences, keeping the text between them as it was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from model.decoding.jobs import Hypothesis
from model.output.render import copy, render
from model.output.unspaced import needs_space
from model.results import Origin
from model.text.document import Sentence
from model.text.pairs import GivenTranslation
from model.text.rendering import Rendering
from model.text.spans import Span
from model.text.vocabulary import Vocabulary

HypothesesBySentence = Mapping[int, Sequence[Hypothesis]]
"""The hypotheses, best first, by the index that their sentence has in the draft."""


@dataclass(frozen=True, slots=True)
class TranslatedSentence:
    """The outcome for one sentence: what was written for it, where, and from which hypotheses."""

    sentence: Sentence
    rendering: Rendering
    offset: int
    """Where the rendering starts in the whole translation."""
    hypotheses: Sequence[Hypothesis]
    """The hypothesis that was rendered, then the runners-up. Empty if the sentence was copied."""
    from_memory: bool = False
    """Whether the rendering is an approved translation. Any hypothesis is then a forced one."""

    @property
    def origin(self) -> Origin:
        if self.from_memory:
            return "memory"
        return "model" if self.hypotheses else "copy"

    @property
    def spans(self) -> tuple[Span, Span] | None:
        """Where the sentence stands in the source and in the translation, if it is in both."""
        written = self.rendering.tokens
        if not (self.sentence.tokens and written):
            return None
        target = self.offset + written[0].start, self.offset + written[-1].end
        return (self.sentence.start, self.sentence.end), target

    @property
    def end(self) -> int:
        return self.offset + len(self.rendering.text)


@dataclass(frozen=True)
class Draft:
    """A plain text and its translation, sentence by sentence. Links are made from this."""

    source: str
    text: str
    sentences: list[TranslatedSentence]
    score: float
    vocabulary: Vocabulary
    pretokenized: bool = False
    """Whether the words are the caller's own, and so may not be split further."""
    given: bool = False
    """Whether the translation is the caller's own."""

    @classmethod
    def of_parts(
        cls,
        source: str,
        parts: Sequence[Sentence | GivenTranslation],
        found: HypothesesBySentence,
        vocabulary: Vocabulary,
    ) -> "Draft":
        """Render a text, whose parts are sentences to render and passages from the memory."""
        sentences: list[TranslatedSentence] = []
        written: list[str] = []
        last_start = read = length = 0
        for part in parts:
            gap = source[read : part.start]
            if written and not gap and needs_space(source[last_start:read], written[-1]):
                gap = " "
            offset, index = length + len(gap), len(sentences)
            if isinstance(part, Sentence):
                hypotheses = found.get(index, ())
                sentences.append(_render_or_copy(source, part, hypotheses, offset, vocabulary))
                written += gap, sentences[-1].rendering.text
            else:
                sentences += _given_sentences(part, found, index, offset, from_memory=True)
                written += gap, part.text
            last_start, read, length = part.start, part.end, offset + len(written[-1])
        text = "".join(written) + source[read:]
        return cls(source, text, sentences, _mean(*_totals(sentences)), vocabulary)

    @classmethod
    def of_pair(
        cls,
        source: str,
        translation: GivenTranslation,
        found: HypothesesBySentence,
        vocabulary: Vocabulary,
        pretokenized: bool,
    ) -> "Draft":
        """Wrap the caller's own translation. A sentence with no counterpart has an empty side."""
        sentences = [*_given_sentences(translation, found, 0, 0, from_memory=False)]
        score = _mean(*_totals(sentences))
        return cls(source, translation.text, sentences, score, vocabulary, pretokenized, given=True)

    def alternatives(self, count: int) -> Iterator["Draft"]:
        """Yield up to `count` distinct drafts that differ from this in one sentence, best first."""
        found = {self.text}
        for score, index, other in sorted(self._swaps(), key=lambda swap: -swap[0]):
            if len(found) > count:
                break
            old = self.sentences[index]
            rendering = render(other, old.sentence, self.vocabulary)
            if not rendering:
                continue
            text = self.text[: old.offset] + rendering.text + self.text[old.end :]
            if text not in found:
                found.add(text)
                growth = len(text) - len(self.text)
                sentences = [
                    *self.sentences[:index],
                    replace(old, rendering=rendering, hypotheses=[other]),
                    *(replace(s, offset=s.offset + growth) for s in self.sentences[index + 1 :]),
                ]
                yield replace(self, text=text, sentences=sentences, score=score)

    def _swaps(self) -> Iterator[tuple[float, int, Hypothesis]]:
        """For each runner-up, yield the text's score with it, its sentence's index, and itself."""
        log_prob, pieces = _totals(self.sentences)
        for index, translated in enumerate(self.sentences):
            for other in translated.hypotheses[1:]:
                best = translated.hypotheses[0]
                score = _mean(
                    log_prob - best.log_prob + other.log_prob,
                    pieces - len(best.pieces) + len(other.pieces),
                )
                # A worse but longer choice for an easy sentence can lift the mean of the whole.
                if score <= self.score:
                    yield score, index, other


def _given_sentences(
    translation: GivenTranslation,
    found: HypothesesBySentence,
    first_index: int,
    offset: int,
    from_memory: bool,
) -> Iterator[TranslatedSentence]:
    for index, pair in enumerate(translation.pairs, first_index):
        forced = found.get(index, ())
        yield TranslatedSentence(
            pair.source, pair.rendering, offset + pair.offset, forced, from_memory
        )


def _render_or_copy(
    source: str,
    sentence: Sentence,
    hypotheses: Sequence[Hypothesis],
    offset: int,
    vocabulary: Vocabulary,
) -> TranslatedSentence:
    """Render the best hypothesis, or copy the sentence if there is none or it has no word."""
    if hypotheses and hypotheses[0].of_fallback:
        assert sentence.fallback
        sentence = sentence.fallback
    if hypotheses and (rendering := render(hypotheses[0], sentence, vocabulary)):
        return TranslatedSentence(sentence, rendering, offset, hypotheses)
    return TranslatedSentence(sentence, copy(source, sentence), offset, ())


def _totals(sentences: Sequence[TranslatedSentence]) -> tuple[float, int]:
    """Return the log-probability of the rendered hypotheses, and their number of pieces.

    Those of the memory do not count, or asking for their links would change the score.
    """
    chosen = [each.hypotheses[0] for each in sentences if each.origin == "model"]
    return sum(each.log_prob for each in chosen), sum(len(each.pieces) for each in chosen)


def _mean(log_prob: float, pieces: int) -> float:
    return round(log_prob / pieces, 6) if pieces else 0.0

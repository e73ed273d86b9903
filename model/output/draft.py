"""A document with its sentences replaced by their translations, and all between them as it was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from model.decoding.jobs import Hypothesis
from model.output.render import Rendering, copy, render
from model.output.unspaced import needs_space
from model.text.document import Document, Sentence
from model.text.pairs import GivenPair
from model.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class TranslatedSentence:
    """A sentence and what became of it."""

    sentence: Sentence
    rendering: Rendering
    offset: int
    """Of the rendering, in the whole translation."""
    hypotheses: Sequence[Hypothesis]
    """The one rendered, and then the runners-up. None at all if the sentence was copied."""

    @property
    def end(self) -> int:
        return self.offset + len(self.rendering.text)


@dataclass(frozen=True)
class Draft:
    source: str
    text: str
    sentences: list[TranslatedSentence]
    score: float
    vocabulary: Vocabulary
    pretokenized: bool = False
    """Whether the caller has said what the words are."""

    @classmethod
    def write(
        cls, document: Document, ranked: Sequence[Sequence[Hypothesis]], vocabulary: Vocabulary
    ) -> "Draft":
        """`ranked` has each sentence's hypotheses, best first."""
        source = document.text
        sentences: list[TranslatedSentence] = []
        parts: list[str] = []
        read = written = 0
        for sentence, hypotheses in zip(document.sentences, ranked, strict=True):
            gap = source[read : sentence.start]
            if sentences and not gap:
                last = sentences[-1]
                gap = " " * needs_space(source[last.sentence.start : read], last.rendering.text)
            translated = _translated(source, sentence, hypotheses, written + len(gap), vocabulary)
            sentences.append(translated)
            parts += gap, translated.rendering.text
            read, written = sentence.end, translated.end
        text = "".join(parts) + source[read:]
        return cls(source, text, sentences, _mean(*_totals(sentences)), vocabulary)

    @classmethod
    def given(
        cls, pair: GivenPair, forced: Sequence[Hypothesis], vocabulary: Vocabulary
    ) -> "Draft":
        """The caller's own translation, as one sentence."""
        sentences = [TranslatedSentence(pair.source, pair.rendering, 0, forced)]
        score = _mean(*_totals(sentences))
        return cls(pair.text, pair.rendering.text, sentences, score, vocabulary, pair.pretokenized)

    def alternatives(self, count: int) -> Iterator["Draft"]:
        """The best distinct texts that differ from this one in a single sentence."""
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


def _translated(
    source: str,
    sentence: Sentence,
    hypotheses: Sequence[Hypothesis],
    offset: int,
    vocabulary: Vocabulary,
) -> TranslatedSentence:
    """A sentence is copied if it has no hypothesis, or if the best one has no word."""
    if hypotheses and hypotheses[0].of_fallback:
        assert sentence.fallback
        sentence = sentence.fallback
    if hypotheses and (rendering := render(hypotheses[0], sentence, vocabulary)):
        return TranslatedSentence(sentence, rendering, offset, hypotheses)
    return TranslatedSentence(sentence, copy(source, sentence), offset, ())


def _totals(sentences: Sequence[TranslatedSentence]) -> tuple[float, int]:
    """The log-probability of what was written, and its number of pieces."""
    chosen = [each.hypotheses[0] for each in sentences if each.hypotheses]
    return sum(each.log_prob for each in chosen), sum(len(each.pieces) for each in chosen)


def _mean(log_prob: float, pieces: int) -> float:
    return round(log_prob / pieces, 6) if pieces else 0.0

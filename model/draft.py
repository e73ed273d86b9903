"""A document with its sentences replaced by their translations, and all between them as it was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from model.results import Alternative
from model.search import Hypothesis
from model.text.document import Document, Sentence
from model.text.render import Rendering, render
from model.text.tokens import tokenize
from model.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Translated:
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


class Draft:
    def __init__(
        self, document: Document, ranked: Sequence[Sequence[Hypothesis]], vocabulary: Vocabulary
    ) -> None:
        """`ranked` has each sentence's hypotheses, best first."""
        self.source = document.text
        self.vocabulary = vocabulary
        self.sentences: list[Translated] = []
        parts: list[str] = []
        read = written = 0
        for sentence, hypotheses in zip(document.sentences, ranked, strict=True):
            gap = self.source[read : sentence.start]
            translated = self._translated(sentence, hypotheses, written + len(gap))
            self.sentences.append(translated)
            parts += gap, translated.rendering.text
            read, written = sentence.end, translated.end
        self.text = "".join(parts) + self.source[read:]
        chosen = [each.hypotheses[0] for each in self.sentences if each.hypotheses]
        self._log_prob = sum(hypothesis.log_prob for hypothesis in chosen)
        self._pieces = sum(len(hypothesis.pieces) for hypothesis in chosen)
        self.score = _mean(self._log_prob, self._pieces)

    def alternatives(self, count: int) -> list[Alternative]:
        """The best distinct texts that differ from this one in a single sentence."""
        found = {self.text: self.score}
        for score, translated, other in sorted(self._swaps(), key=lambda swap: -swap[0]):
            if len(found) > count:
                break
            if text := render(other.pieces, translated.sentence, self.vocabulary).text:
                found.setdefault(
                    self.text[: translated.offset] + text + self.text[translated.end :], score
                )
        return [Alternative(text, score) for text, score in found.items()][1:]

    def _swaps(self) -> Iterator[tuple[float, Translated, Hypothesis]]:
        for translated in self.sentences:
            for other in translated.hypotheses[1:]:
                best = translated.hypotheses[0]
                score = _mean(
                    self._log_prob - best.log_prob + other.log_prob,
                    self._pieces - len(best.pieces) + len(other.pieces),
                )
                # A worse but longer choice for an easy sentence can lift the mean of the whole.
                if score <= self.score:
                    yield score, translated, other

    def _translated(
        self, sentence: Sentence, hypotheses: Sequence[Hypothesis], offset: int
    ) -> Translated:
        """A sentence is copied if it has no hypothesis, or if the best one writes nothing."""
        if hypotheses:
            rendering = render(hypotheses[0].pieces, sentence, self.vocabulary)
            if rendering.tokens:
                return Translated(sentence, rendering, offset, hypotheses)
        text = self.source[sentence.start : sentence.end]
        return Translated(sentence, Rendering(text, tokenize(text), []), offset, ())


def _mean(log_prob: float, pieces: int) -> float:
    return round(log_prob / pieces, 6) if pieces else 0.0

"""Read one text, say what the network must do for it, and make a draft of what comes back.

A task names its sentences by their index. `jobs` has an entry for each sentence that needs the
network, and `draft` gets the hypotheses under the same keys. A sentence without any is copied.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from model.decoding.jobs import Hypothesis, Job
from model.errors import RequestError
from model.options import Options
from model.output.draft import Draft
from model.pipeline.jobs import sentence_job
from model.pipeline.source import SourceText
from model.routing.route import Route
from model.text.annotations.formality import Formality
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate_pair
from model.text.document import Document, Sentence, read_sentences
from model.text.numbers import can_localize
from model.text.pairs import GivenPair, read_pair

HypothesesBySentence = Mapping[int, Sequence[Hypothesis]]


@dataclass(frozen=True, slots=True)
class TextTask:
    """A text to translate."""

    source: SourceText
    route: Route
    document: Document

    @classmethod
    def read(
        cls, source: SourceText, route: Route, options: Options, stop_after: int | None = None
    ) -> "TextTask":
        """Split the text into sentences of pieces, giving up after `stop_after` sentences."""
        if route.copies:
            options = replace(options, numbers="keep", glossary=None, formality=None)
        formality = _choose_formality(source.plain, route, options)
        language = route.target if route.copies else route.source
        numbers = options.numbers or (
            "localize" if can_localize(language, route.target) else "keep"
        )
        sentences = read_sentences(
            source.plain,
            language,
            route.model.vocabulary,
            target=route.target,
            glossary=options.glossary,
            localize=numbers == "localize",
            split=options.split_sentences,
        )
        if route.passages:
            sentences = (_as_sent(s) if route.copies_at(s.start) else s for s in sentences)
        document = Document(source.plain, [*islice(sentences, stop_after)], formality)
        return cls(source, route, document)

    def jobs(self) -> dict[int, Job]:
        return {
            index: sentence_job(sentence, self.document.formality, self.route)
            for index, sentence in enumerate(self.document.sentences)
            if sentence.has_words and not self.route.copies_at(sentence.start)
        }

    def draft(self, found: HypothesesBySentence) -> Draft:
        return Draft.of_document(self.document, found, self.route.model.vocabulary)


@dataclass(frozen=True, slots=True)
class PairTask:
    """A text that comes with its translation, to score and align. It is read as one sentence."""

    source: SourceText
    route: Route
    pair: GivenPair

    @classmethod
    def read(cls, source: SourceText, target: str, route: Route, pretokenized: bool) -> "PairTask":
        texts = source.plain, target
        pair = read_pair(texts, (route.source, route.target), route.model.vocabulary, pretokenized)
        return cls(source, route, pair)

    def jobs(self) -> dict[int, Job]:
        pair, vocabulary = self.pair, self.route.model.vocabulary
        if not pair.two_sided:
            return {}
        texts, target = (pair.text, pair.rendering.text), pair.target.source
        source = annotate_pair(texts, pair.source.tokens, pair.source.pieces, vocabulary)
        return {0: Job(source, len(target), target, plain_positions(source))}

    def draft(self, found: HypothesesBySentence) -> Draft:
        return Draft.of_pair(self.pair, found.get(0, ()), self.route.model.vocabulary)


Task = TextTask | PairTask


def _choose_formality(text: str, route: Route, options: Options) -> Formality | None:
    """Return the form of address for the whole text, or None if the model does not know the two."""
    if classifier := route.model.vocabulary.formality:
        return options.formality or classifier.choose(text)
    if options.formality and not options.formality_optional:
        name = route.model.manifest.name
        raise RequestError(
            "formality", f"the model {name} was not trained to tell formal from informal"
        )
    return None


def _as_sent(sentence: Sentence) -> Sentence:
    """Return a sentence whose copy has no number localised, no quote changed and no term put in."""
    return replace(sentence, tokens=[replace(token, replacement=None) for token in sentence.tokens])

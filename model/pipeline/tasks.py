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
from model.pipeline.source import SourceText
from model.routing.route import Route
from model.text.annotations.formality import Formality
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate, annotate_pair
from model.text.document import Document, Sentence, read_sentences
from model.text.pairs import GivenPair, read_pair
from model.text.vocabulary import Vocabulary

_MAX_LENGTH_RATIO, _MAX_LENGTH_EXTRA = 2, 8
"""A translation may have this many times its source's pieces, and this many more.

Set by judgement. They bound the time that a hypothesis which never ends can take.
"""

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
        sentences = read_sentences(
            source.plain,
            route.source,
            route.model.vocabulary,
            target=route.target,
            glossary=options.glossary,
            localize=options.numbers == "localize",
            split=options.split_sentences,
        )
        document = Document(source.plain, [*islice(sentences, stop_after)], formality)
        return cls(source, route, document)

    def jobs(self) -> dict[int, Job]:
        if self.route.copies:
            return {}
        return {
            index: _sentence_job(sentence, self.document.formality, self.route.model.vocabulary)
            for index, sentence in enumerate(self.document.sentences)
            if sentence.has_words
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
    def read(cls, texts: tuple[str, str], route: Route, pretokenized: bool) -> "PairTask":
        pair = read_pair(texts, (route.source, route.target), route.model.vocabulary, pretokenized)
        return cls(SourceText(pair.text), route, pair)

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


def _sentence_job(sentence: Sentence, formality: Formality | None, vocabulary: Vocabulary) -> Job:
    """Return the job for a sentence, with its hints and its formality marker added.

    If glossary terms are shown as hints, the job has a fallback that has slots for them instead.
    """
    hints = vocabulary.hinter.find(sentence.tokens) if vocabulary.hinter else ()
    source = annotate(sentence.pieces, hints, formality, vocabulary)
    plain = plain_positions(source)
    max_length = _MAX_LENGTH_RATIO * len(plain) + _MAX_LENGTH_EXTRA
    job = Job(source, max_length, plain=plain, formality=formality)
    if not sentence.fallback:
        return job
    tokens = zip(sentence.tokens, sentence.fallback.tokens, strict=True)
    terms = [token.output for token, slotted in tokens if token.kind is not slotted.kind]
    fallback = replace(_sentence_job(sentence.fallback, formality, vocabulary), is_fallback=True)
    return replace(job, terms=terms, fallback=fallback)

"""Read one text, say what the network must do for it, and make a draft of what comes back.

A task names its sentences by their index in the draft. `jobs` has an entry for each that needs the
network, and `draft` gets the hypotheses under the same keys. A sentence without any is copied,
unless its translation is given.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from model.decoding.jobs import Job
from model.errors import RequestError
from model.memory.approved import usual_address
from model.memory.formatting import follow_formatting
from model.options import Options
from model.output.draft import Draft, HypothesesBySentence
from model.pairing.translations import PairReader
from model.pipeline.jobs import sentence_job
from model.pipeline.recalling import (
    Recalled,
    differs_by_tags,
    is_all_recalled,
    is_approved_as_sent,
    recall_sentences,
)
from model.pipeline.source import SourceText
from model.routing.route import Route
from model.text.annotations.formality import Formality
from model.text.annotations.markers import plain_positions
from model.text.annotations.source import annotate_pair
from model.text.document import Document, Sentence, read_sentences
from model.text.numbers import can_localize
from model.text.pairs import GivenPair, GivenTranslation
from model.text.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class TextTask:
    """A text to translate."""

    source: SourceText
    route: Route
    document: Document
    parts: Sequence[Sentence | Recalled]
    """The sentences, with approved translations for those that the memory has."""
    aligns_recalled: bool
    """Whether the approved translations need forced decoding, for links or attention."""

    @classmethod
    def read(
        cls, source: SourceText, route: Route, options: Options, stop_after: int | None = None
    ) -> "TextTask":
        """Split the text into sentences of pieces, giving up after `stop_after` sentences."""
        memory, direction = None, (route.source, route.target)
        if route.copies:
            options = replace(options, numbers="keep", glossary=None, formality=None)
        elif route.approved:
            memory = route.approved.memories.get(direction)
            served = route.approved.glossaries.get(direction)
            glossary = options.glossary.over(served) if options.glossary else served
            options = replace(options, glossary=glossary)
        if memory and is_approved_as_sent(source, memory, options):
            options = replace(options, format="text")
            source = SourceText.parse(source.sent, options)
        document = _read_document(source.plain, route, options, stop_after)
        parts: Sequence[Sentence | Recalled] = document.sentences
        if memory:
            parts = [*recall_sentences(document, source, memory, route)]
            if options.format == "text" and differs_by_tags(source.plain, parts, memory):
                as_html = cls._read_as_html(source.sent, route, options, stop_after)
                if as_html:
                    return as_html
            if document.formality and not options.formality:  # A text never has both forms.
                approved = usual_address(part.text for part in parts if isinstance(part, Recalled))
                document = replace(document, formality=approved or document.formality)
        return cls(source, route, document, parts, options.search.return_links or options.attention)

    @classmethod
    def _read_as_html(
        cls, text: str, route: Route, options: Options, stop_after: int | None
    ) -> "TextTask | None":
        """Read plain text as HTML, so that links put its tags on the approved translation.

        Return None unless the memory has all of it, since search makes no links for plain text.
        """
        options = replace(options, format="html")
        try:
            task = cls.read(SourceText.parse(text, options), route, options, stop_after)
        except RequestError:
            return None
        return task if is_all_recalled(task.parts) else None

    @property
    def added_by_glossary(self) -> int:
        """By how many characters the glossary's terms are longer than the words they replace."""
        tokens = (t for part in self.parts if isinstance(part, Sentence) for t in part.tokens)
        return sum(
            len(token.replacement) - len(token.text) for token in tokens if token.replacement
        )

    def jobs(self) -> dict[int, Job]:
        jobs: dict[int, Job] = {}
        for index, part in self._indexed_parts():
            if isinstance(part, Recalled):
                if self.aligns_recalled:
                    jobs |= _forced_jobs(self.document.text, part, index, self._vocabulary)
            elif part.has_words and not self.route.copies_at(part.start):
                jobs[index] = sentence_job(part, self.document.formality, self.route)
        return jobs

    def draft(self, found: HypothesesBySentence) -> Draft:
        found = dict(found)
        for index, part in self._indexed_parts():
            if isinstance(part, Recalled) and part.formatting and index in found:
                [forced] = found[index]
                found[index] = [follow_formatting(forced, part.pairs[0], part.formatting)]
        return Draft.of_parts(self.document.text, self.parts, found, self._vocabulary)

    @property
    def _vocabulary(self) -> Vocabulary:
        return self.route.model.vocabulary

    def _indexed_parts(self) -> Iterator[tuple[int, Sentence | Recalled]]:
        """Yield each part with the index that its first sentence has in the draft."""
        index = 0
        for part in self.parts:
            yield index, part
            index += len(part.pairs) if isinstance(part, Recalled) else 1


@dataclass(frozen=True, slots=True)
class PairTask:
    """A text that comes with its translation, to score and align sentence by sentence."""

    source: SourceText
    route: Route
    translation: GivenTranslation
    pretokenized: bool

    @classmethod
    def read(
        cls,
        source: SourceText,
        target: str,
        route: Route,
        pretokenized: bool,
        max_sentences: int | None = None,
    ) -> "PairTask":
        reader = PairReader(route.model, pretokenized)
        return cls(source, route, reader.read(source.plain, target, max_sentences), pretokenized)

    @property
    def sentence_count(self) -> int:
        """The sentences that are paired, and those of either side that are not."""
        return len(self.translation.pairs)

    def jobs(self) -> dict[int, Job]:
        return _forced_jobs(self.source.plain, self.translation, 0, self.route.model.vocabulary)

    def draft(self, found: HypothesesBySentence) -> Draft:
        text, vocabulary = self.source.plain, self.route.model.vocabulary
        return Draft.of_pair(text, self.translation, found, vocabulary, self.pretokenized)


Task = TextTask | PairTask


def _read_document(text: str, route: Route, options: Options, stop_after: int | None) -> Document:
    formality = _choose_formality(text, route, options)
    language = route.target if route.copies else route.source
    numbers = options.numbers or ("localize" if can_localize(language, route.target) else "keep")
    sentences = read_sentences(
        text,
        language,
        route.model.vocabulary,
        target=route.target,
        glossary=options.glossary,
        localize=numbers == "localize",
        split=options.split_sentences,
    )
    if route.passages:
        sentences = (_as_sent(s) if route.copies_at(s.start) else s for s in sentences)
    return Document(text, [*islice(sentences, stop_after)], formality)


def _forced_jobs(
    text: str, translation: GivenTranslation, first_index: int, vocabulary: Vocabulary
) -> dict[int, Job]:
    def job(pair: GivenPair) -> Job:
        texts = text[pair.source.start : pair.source.end], pair.rendering.text
        source = annotate_pair(texts, pair.source.tokens, pair.source.pieces, vocabulary)
        return Job(source, len(pair.target.source), pair.target.source, plain_positions(source))

    pairs = enumerate(translation.pairs, first_index)
    return {index: job(pair) for index, pair in pairs if pair.two_sided}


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

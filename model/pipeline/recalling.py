"""Swap the sentences of a text that the memory has for their approved translations."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from model.errors import RequestError
from model.memory.formatting import Formatting
from model.memory.recall import Recall
from model.memory.store import Memory
from model.options import Options
from model.pairing.translations import PairReader
from model.pipeline.source import SourceText
from model.routing.route import Route
from model.text.document import Document, Sentence
from model.text.pairs import GivenTranslation


@dataclass(frozen=True, slots=True)
class Recalled(GivenTranslation):
    """The approved translation of one or more sentences."""

    formatting: Formatting | None
    """Where the entry has its tags, if they were taken off."""


def is_approved_as_sent(source: SourceText, memory: Memory, options: Options) -> bool:
    """Return whether an entry is the very text, with its markup or layout, so that both stay on.

    An entry without markup is plain text, which must be escaped on its way into a document.
    """
    entry = source.sent != source.plain and memory.exact(source.sent)
    if not entry or options.format == "text":
        return bool(entry)
    try:
        SourceText.parse(entry.target, options)
    except RequestError:
        return False
    return source.sent.split() != source.plain.split()


def recall_sentences(
    document: Document, source: SourceText, memory: Memory, route: Route
) -> Iterator[Sentence | Recalled]:
    """Yield the document's sentences, with a `Recalled` in the place of each run that has one."""
    recall = Recall(memory, route.target, bool(source.markup), partial(_stands_as_sent, source))
    reader, sentences, read = PairReader(route.model), document.sentences, 0
    for run, match in recall.passages(document):
        yield from sentences[read : run.start]
        span = sentences[run[0]].start, sentences[run[-1]].end
        pairs = reader.read_passage(document.text, span, match.translation, match.copies)
        yield Recalled(match.translation, *span, pairs, match.formatting)
        read = run.stop
    yield from sentences[read:]


def _stands_as_sent(source: SourceText, start: int, end: int) -> bool:
    """Return whether nothing that would have to go back was taken off a span of the plain text."""
    if source.markup or source.icu:
        return False
    sent = source.layout.span(start, end) if source.layout else (start, end)
    return source.sent[slice(*sent)] == source.plain[start:end]

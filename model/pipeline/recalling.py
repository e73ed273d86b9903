"""Swap the sentences of a text that the memory has for their approved translations."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from model.errors import RequestError
from model.memory.formatting import Formatting
from model.memory.recall import Recall
from model.memory.store import Memory
from model.memory.template import LINE_BREAK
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


def differs_by_tags(text: str, parts: Sequence[Sentence | Recalled], memory: Memory) -> bool:
    """Return whether the memory may have all of a line of plain text, but for its inline tags."""
    if "</" not in text or LINE_BREAK.search(text.strip()):
        return False
    missing = [text[p.start : p.end] for p in parts if isinstance(p, Sentence) and p.has_words]
    return bool(missing) and any(
        all(any(memory.candidates(each)) for each in texts) for texts in ([text], missing)
    )


def is_all_recalled(parts: Sequence[Sentence | Recalled]) -> bool:
    """Return whether all the words are approved, and can be written as HTML without a change."""
    return all(
        html.escape(part.text, quote=False) == part.text
        if isinstance(part, Recalled)
        else not part.has_words
        for part in parts
    )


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
    """Return whether a span of the plain text is as it was sent, with no markup taken off it."""
    if source.markup or source.icu:
        return False
    sent = source.layout.span(start, end) if source.layout else (start, end)
    return source.sent[slice(*sent)] == source.plain[start:end]

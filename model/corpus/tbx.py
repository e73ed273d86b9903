"""Read a TBX termbase as a corpus, with one pair for each concept."""

from collections.abc import Iterator

from model.corpus.entries import FOREIGN, CorpusOptions, Entry
from model.formats import tbx
from model.formats.xml_stream import Unit


def tags_of(unit: Unit) -> list[str]:
    """Return the language tags of a concept."""
    return tbx.tags_of(unit.element)


def entries_of(unit: Unit, options: CorpusOptions) -> Iterator[Entry]:
    """Yield the entry that pairs a concept's best term in each language."""
    sources, targets = (tbx.terms_of(unit.element, tag, options.offered) for tag in options.wanted)
    if not (sources and targets):
        yield Entry(flaw=FOREIGN)
        return
    source, target = sources[0], targets[0]
    flaw = "deprecated" if source.is_forbidden or target.is_forbidden else None
    yield Entry((source.text, target.text), flaw, unit.line, unit.element.get("id", ""))

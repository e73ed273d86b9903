"""Find the counterpart in a translation of a range of its source."""

from collections.abc import Sequence

from model.results import Alignment
from model.text.spans import Span


def project_spans(spans: Sequence[Span], alignment: Alignment) -> list[Span | None]:
    """Return for each span the range of the words that are linked to it, or None if none is."""
    projected: list[Span | None] = []
    for start, end in spans:
        linked = [
            alignment.target_words[link.target_index]
            for link in alignment.links
            if start < (word := alignment.source_words[link.source_index]).end and word.start < end
        ]
        hull = (min(w.start for w in linked), max(w.end for w in linked)) if linked else None
        projected.append(hull)
    return projected

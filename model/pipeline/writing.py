"""Turn a draft into the result that the caller asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from model.checks.review import review
from model.markup.spans import project_spans
from model.options import Options
from model.output.alignment import align, attention_maps, link_sentences
from model.output.draft import Draft
from model.output.offsets import move_offsets, to_utf16
from model.pipeline.source import SourceText
from model.results import Alternative, Result
from model.routing.route import Route
from model.text.annotations.formality import Formality
from model.text.spans import Span


def write_result(
    draft: Draft,
    source: SourceText,
    route: Route,
    options: Options,
    formality: Formality | None = None,
    spans: Sequence[Span] | None = None,
) -> Result:
    """Build the result on plain text, put the markup back by the links, and convert the offsets.

    `spans` are ranges of the source as it was sent, whose counterparts the caller wants.
    """
    manifest = route.model.manifest
    linked = link_sentences(draft) if options.alignment or draft.given else None
    links = cache(partial(align, draft, linked))
    reviewed = review(draft, route, linked)
    result = Result(
        text=draft.text,
        source=route.source,
        target=route.target,
        model=manifest.name,
        model_version=route.model.version,
        score=draft.score,
        confidence=reviewed.confidence,
        warnings=reviewed.warnings,
        origin=reviewed.origin,
        sentences=reviewed.sentences,
        alignment=replace(links(), sentences=reviewed.sentences) if options.alignment else None,
        attention=attention_maps(draft, manifest.architecture) if options.attention else None,
        alternatives=_alternatives(draft, source, options.n_best - 1),
        source_confidence=route.confidence,
        formality=formality,
    )
    if restored := source.restore(draft, links):
        result = replace(result, text=restored.text)
        result = move_offsets(result, restored.move_source, restored.move_target)
    if options.offset_unit == "utf16":
        result = move_offsets(result, source=to_utf16(source.sent), target=to_utf16(result.text))
    if spans is not None and result.alignment:
        result = replace(result, target_spans=project_spans(spans, result.alignment))
    return result


def _alternatives(draft: Draft, source: SourceText, count: int) -> list[Alternative] | None:
    """Return up to `count` other translations, each with its markup, or None if `count` is 0."""
    if not count:
        return None
    alternatives = []
    for other in draft.alternatives(count):
        restored = source.restore(other, partial(align, other))
        alternatives.append(Alternative((restored or other).text, other.score))
    return alternatives

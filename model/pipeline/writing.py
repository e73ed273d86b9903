"""Turn a draft into the result that the caller asked for."""

from dataclasses import replace

from model.markup import Markup
from model.options import Options
from model.output.alignment import align, attention_maps
from model.output.draft import Draft
from model.output.offsets import into_markup, move_offsets, to_utf16
from model.pipeline.source import SourceText
from model.results import Alternative, Result
from model.routing.route import Route


def write_result(draft: Draft, source: SourceText, route: Route, options: Options) -> Result:
    """Build the result on plain text, put the markup back by the links, and convert the offsets."""
    manifest, markup = route.model.manifest, source.markup
    alignment = align(draft) if options.alignment or markup else None
    result = Result(
        text=draft.text,
        source=route.source,
        target=route.target,
        model=manifest.name,
        model_version=route.model.version,
        score=draft.score,
        alignment=alignment if options.alignment else None,
        attention=attention_maps(draft, manifest.architecture) if options.attention else None,
        alternatives=_alternatives(draft, markup, options.n_best - 1),
        source_confidence=route.confidence,
    )
    if markup and alignment:
        restored = markup.restore(draft.text, alignment)
        result = move_offsets(
            replace(result, text=restored.text),
            source=into_markup(markup.text, markup.span),
            target=into_markup(restored.text, restored.span),
        )
    if options.offset_unit == "utf16":
        result = move_offsets(result, source=to_utf16(source.sent), target=to_utf16(result.text))
    return result


def _alternatives(draft: Draft, markup: Markup | None, count: int) -> list[Alternative] | None:
    """Return up to `count` other translations, each with its markup, or None if `count` is 0."""
    if not count:
        return None
    alternatives = []
    for other in draft.alternatives(count):
        text = markup.restore(other.text, align(other)).text if markup else other.text
        alternatives.append(Alternative(text, other.score))
    return alternatives

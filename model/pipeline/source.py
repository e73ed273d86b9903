"""A text as it was sent, with its markup and layout taken off, and the way to put them back.

    sent ─ICU branches─▶ ─markup, or else wrapped lines─▶ ─columns─▶ plain

Each layer reads what the one before has left, and they go back on in the reverse order.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from model.layout.icu import IcuMessage, read_icu
from model.layout.text import Layout, read_layout, with_cells_parted
from model.markup import Markup, read_markup
from model.options import Options
from model.output.draft import Draft
from model.output.offsets import Move, into_markup
from model.results import Alignment
from model.routing.route import Route
from model.text.case import TrueCaser
from model.text.spans import Span

_SpanMap = Callable[[int, int], Span]


@dataclass(frozen=True, slots=True)
class RestoredText:
    """A translation with its layers on, and the moves that take offsets in plain text into it."""

    text: str
    move_source: Move
    move_target: Move


@dataclass(frozen=True, slots=True)
class SourceText:
    """A parsed text. Routing and reading see only `plain`, and writing calls `restore`."""

    sent: str
    plain: str
    icu: IcuMessage | None = None
    markup: Markup | None = None
    layout: Layout | None = None

    @classmethod
    def parse(
        cls, text: str, options: Options, route: Callable[[str], Route] | None = None
    ) -> "SourceText":
        """Take a text's layers off. Without `route` it is not to be translated, so only markup is.

        `route` tells whose words the text has, in case a line break depends on them.
        """
        icu = read_icu(text) if route and options.format != "markdown" else None
        expanded = icu.plain if icu else text
        if options.format != "text":
            given = route is None
            markup = read_markup(expanded, options.format, options.tags, given)
            if route and markup.marks_languages and not (chosen := route(markup.plain)).copies:
                markup = markup.between(chosen.source, chosen.target)
            plain = with_cells_parted(markup.plain) if route else markup.plain
            return cls(text, plain, icu, markup)
        if not route:
            return cls(text, text)
        lexicon = cache(lambda: _source_words(route(expanded)))
        layout = read_layout(expanded, lexicon, options.join_lines)
        return cls(text, layout.plain if layout else expanded, icu, layout=layout)

    def restore(self, draft: Draft, links: Callable[[], Alignment]) -> RestoredText | None:
        """Put what was taken off back on a translation of `plain`. Return None if nothing was.

        `links` may be called only if there is markup, since search makes none otherwise.
        """
        text = draft.text
        maps: list[tuple[_SpanMap, _SpanMap]] = []
        if self.layout:
            sentences = [spans for each in draft.sentences if (spans := each.spans)]
            laid_out = self.layout.restore(text, sentences)
            text = laid_out.text()
            maps.append((self.layout.span, laid_out.to_new))
        if self.markup:
            marked_up = self.markup.restore(text, links())
            text = marked_up.text
            maps.append((self.markup.span, marked_up.span))
        if self.icu:
            message = self.icu.restore(text)
            text = message.text()
            maps.append((self.icu.span, message.to_new))
        if not maps:
            return None
        source_maps, target_maps = zip(*maps, strict=True)
        return RestoredText(text, _move(self.sent, source_maps), _move(text, target_maps))


def _source_words(route: Route) -> TrueCaser:
    """Return the words of a route's source language, or its model's if no model reads that."""
    cases = route.model.vocabulary.cases
    return cases.get(route.source) or cases[route.model.manifest.source]


def _move(text: str, maps: Sequence[_SpanMap]) -> Move:
    """Return the move into `text` through each of the maps in turn."""

    def span(start: int, end: int) -> Span:
        for each in maps:
            start, end = each(start, end)
        return start, end

    return into_markup(text, span)

"""A text as it was sent, with its markup and layout taken off, and the way to put them back.

    sent ─ICU branches─▶ ─markup─▶ ─wrapped lines and columns─▶ plain

Each layer reads what the one before has left, and they go back on in the reverse order.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from model.layout.icu import IcuMessage, read_icu
from model.layout.text import Layout, read_in_place, read_layout
from model.layout.wrapping import KnownWords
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
        if not route:
            if options.format == "text":
                return cls(text, text)
            markup = read_markup(text, options.format, options.tags, given=True)
            return cls(text, markup.plain, markup=markup)
        icu = read_icu(text)
        expanded = icu.plain if icu else text
        if options.format == "text":
            layout = read_layout(expanded, _known_words(expanded, route), options.join_lines)
            return cls(text, layout.plain if layout else expanded, icu, layout=layout)
        markup = read_markup(expanded, options.format, options.tags)
        if markup.marks_languages and not (chosen := route(markup.plain)).copies:
            markup = markup.between(chosen.source, chosen.target)
        breaks = markup.kept_line_breaks if options.join_lines else set()
        plain = read_in_place(markup.plain, breaks, _known_words(markup.plain, route))
        return cls(text, plain, icu, markup)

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


def _known_words(text: str, route: Callable[[str], Route]) -> KnownWords:
    """Return a function that finds the text's word list. It is lazy, since routing takes time."""

    @cache
    def words() -> TrueCaser:
        chosen = route(text)
        cases = chosen.model.vocabulary.cases
        return cases.get(chosen.source) or cases[chosen.model.manifest.source]

    return words


def _move(text: str, maps: Sequence[_SpanMap]) -> Move:
    """Return the move into `text` through each of the maps in turn."""

    def span(start: int, end: int) -> Span:
        for each in maps:
            start, end = each(start, end)
        return start, end

    return into_markup(text, span)

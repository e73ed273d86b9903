"""A text as it was sent, with any markup taken off, and the way to put that back."""

from collections.abc import Callable
from dataclasses import dataclass

from model.markup import Markup, read_markup
from model.options import Options
from model.output.offsets import Move, into_markup
from model.results import Alignment


@dataclass(frozen=True, slots=True)
class RestoredText:
    """A translation with its markup, and the moves that take offsets in plain text into it."""

    text: str
    move_source: Move
    move_target: Move


@dataclass(frozen=True, slots=True)
class SourceText:
    """A parsed text. Routing and reading see only `plain`, and writing calls `restore`."""

    sent: str
    markup: Markup | None = None

    @classmethod
    def parse(cls, text: str, options: Options) -> "SourceText":
        if options.format == "text":
            return cls(text)
        return cls(text, read_markup(text, options.format, options.tags))

    @property
    def plain(self) -> str:
        return self.markup.plain if self.markup else self.sent

    def restore(self, translated: str, links: Callable[[], Alignment]) -> RestoredText | None:
        """Put what was taken off back on a translation of `plain`. Return None if nothing was.

        `links` may be called only if there is markup, since search makes none otherwise.
        """
        if not self.markup:
            return None
        restored = self.markup.restore(translated, links())
        return RestoredText(
            restored.text,
            into_markup(self.sent, self.markup.span),
            into_markup(restored.text, restored.span),
        )

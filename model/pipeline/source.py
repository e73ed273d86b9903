"""A text as it was sent, with any markup taken off."""

from dataclasses import dataclass

from model.markup import Markup, read_markup
from model.options import Options


@dataclass(frozen=True, slots=True)
class SourceText:
    """A parsed text. Routing and reading see only `plain`, and writing puts the markup back."""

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

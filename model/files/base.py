"""What a file format provides: a module with `extract(file: InputFile) -> Extraction`."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from model.markup import TagRules
from model.options import Format
from model.results import Result

MAX_BYTES, MAX_CHARACTERS = 30 * 2**20, 1_000_000
"""Of one file, and of the text in it without its markup. They are DeepL's limits for documents."""
MAX_SEGMENTS = 100_000
"""In one file. Each takes about a kilobyte until the file is merged, however short it is."""

_NO_RULES = TagRules()
_TAG = re.compile(r"<[^<>]*+>")


@dataclass(frozen=True, slots=True)
class InputFile:
    name: str
    """What to call the file in a message."""
    data: bytes
    encoding: str | None = None
    """The encoding that the user named, if any."""


@dataclass(frozen=True, slots=True)
class Segment:
    """One text of a file, to be translated on its own."""

    text: str
    location: str
    """Where a person would look for it, such as `line 12` or `slide 3`."""
    format: Format = "text"
    tags: TagRules = _NO_RULES
    join_lines: bool = True
    needs_links: bool = False
    """Whether `merge` needs its result to have an alignment."""

    @property
    def characters(self) -> int:
        """How much text it has, without any tags."""
        return len(self.without_tags(self.text))

    def without_tags(self, text: str) -> str:
        """Return roughly what a reader sees of a text in this segment's format, without parsing."""
        return html.unescape(_TAG.sub("", text)) if self.format in ("html", "xml") else text


@dataclass(frozen=True, slots=True)
class Extraction:
    segments: Sequence[Segment]
    merge: Callable[[Sequence[Result], str], bytes]
    """Return the translated file, given a result for each segment and the target language."""
    source: str | None = None
    """The source language, if the file says which it is, as XLIFF does."""
    target: str | None = None
    """The target language, if the file says which it is, as a PO file does."""
    likely_target: str | None = None
    """The target language if nothing else names one, such as `de` for a file called `de.po`."""

    @property
    def characters(self) -> int:
        return sum(segment.characters for segment in self.segments)

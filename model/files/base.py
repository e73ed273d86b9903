"""What a file format provides: a module with `extract(file: InputFile) -> Extraction`."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field

from model.errors import SizeError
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
class Limits:
    """How large a file may be. A format checks early where reading on would cost much memory."""

    bytes: int = MAX_BYTES
    characters: int = MAX_CHARACTERS
    segments: int = MAX_SEGMENTS
    segment_characters: int = 200_000
    """Of one segment with its markup, which is read whole. A request may have as many."""

    @classmethod
    def at_least(cls, size: int) -> "Limits":
        """Return limits that every file of `size` bytes is within, whatever it holds."""
        return cls(*(max(size, default) for default in astuple(cls())))

    def check(self, *, segments: int = 0, characters: int = 0) -> None:
        """Refuse a file that has been found to have this much, if that is too much."""
        if segments > self.segments:
            raise SizeError("file", self.segments, "paragraphs or strings")
        if characters > self.characters:
            raise SizeError("file", self.characters, "characters")

    def check_whole(self, size: int, kind: str, bytes_per_character: int = 8) -> None:
        """Refuse a file that is too large to be decoded whole, which takes up to 12 times its size.

        Eight bytes for each character of text leave room for the keys, times or comments around it.
        """
        if size > (limit := bytes_per_character * max(self.characters, MAX_CHARACTERS)):
            raise SizeError("file", limit, f"bytes for {kind}")

    def check_entries(self, count: int) -> None:
        """Refuse a bilingual file with too many texts to fill in.

        With its flags or tags, each takes over twice the memory of another format's segment.
        """
        if count > (limit := max(self.segments, MAX_SEGMENTS) * 2 // 5):
            raise SizeError("file", limit, "untranslated strings")
        self.check(segments=count)


@dataclass(frozen=True, slots=True)
class InputFile:
    name: str
    """What to call the file in a message."""
    data: bytes
    encoding: str | None = None
    """The encoding that the user named, if any."""
    limits: Limits = Limits()
    join_lines: bool = True
    """Whether a sentence may go on after a line break, or in the next cue of a subtitle."""


@dataclass(frozen=True, slots=True)
class Segment:
    """One text of a file, to be translated on its own."""

    text: str
    location: str
    """Where a person would look for it, such as `line 12` or `slide 3`."""
    format: Format = "text"
    tags: TagRules = _NO_RULES
    line: int | None = None
    """The line that it begins on, if its line breaks are the file's. It locates each sentence."""
    embedded: Sequence[str] = field(default=(), compare=False)
    """What tells its embedded elements apart, if `text` has only stand-ins. It is for pairing."""

    def location_of(self, offset: int) -> str:
        """Return where a person would look for the sentence that starts at an offset."""
        if self.line is None:
            return self.location
        line = self.line + self.text.count("\n", 0, offset)
        return f"line {line}"

    @property
    def characters(self) -> int:
        """How much text it has, without any tags."""
        return len(self.without_tags(self.text))

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalpha, self.text))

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

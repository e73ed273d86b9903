"""What a file format provides: a module with `extract(file: InputFile) -> Extraction`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from model.markup import TagRules
from model.options import Format
from model.results import Result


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
    tags: TagRules = field(default_factory=TagRules)
    join_lines: bool = True
    needs_links: bool = False
    """Whether `merge` needs its result to have an alignment."""


@dataclass(frozen=True, slots=True)
class Extraction:
    segments: Sequence[Segment]
    merge: Callable[[Sequence[Result], str], bytes]
    """Return the translated file, given a result for each segment and the target language."""
    source: str | None = None
    """The source language, if the file says which it is, as XLIFF does."""
    target: str | None = None
    """The target language, if the file says which it is, as a PO file does."""

"""Plain text, with a segment for each line."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

from model.errors import SizeError
from model.files.base import MAX_CHARACTERS, Extraction, InputFile, Segment
from model.files.encoding import decode
from model.results import Result

_LONGEST_SEGMENT = 10_000
"""A longer line is cut, so that it can go in portions. Set by judgement, above any paragraph."""
_CUTS = (
    re.compile(r".*(?:\w{4}[.!?]\s+|[。！？])", re.DOTALL),  # Few abbreviations are that long.
    re.compile(r".*\s", re.DOTALL),
    re.compile(r".+", re.DOTALL),
)
"""The longest start of a text that ends with a sentence, or else with a word, or else anywhere."""


def extract(file: InputFile) -> Extraction:
    decoded = decode(file)
    if len(decoded.text) > MAX_CHARACTERS:
        raise SizeError("file", MAX_CHARACTERS, "characters")
    lines = io.StringIO(decoded.text, newline="\n")

    def merge(results: Sequence[Result], target: str) -> bytes:
        return decoded.encode("".join(result.text for result in results))

    return Extraction([*segments_of(lines)], merge)


def segments_of(lines: Iterable[str], first_line: int = 1) -> Iterator[Segment]:
    """Yield segments that hold all of `lines` between them, with the line endings."""
    for number, line in enumerate(lines, first_line):
        for part in _cut(line):
            yield Segment(part, f"line {number}")


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_SEGMENT:
        matches = (cut.match(text, start, start + _LONGEST_SEGMENT) for cut in _CUTS)
        part = next(filter(None, matches))[0]
        start += len(part)
        yield part
    yield text[start:]

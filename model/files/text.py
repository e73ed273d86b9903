"""Plain text, with a segment for each wrapped paragraph, and for each other line."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from model.files.base import Extraction, InputFile, Segment
from model.files.content import decode
from model.layout.grouping import group_lines
from model.results import Result

_LONGEST_SEGMENT = 10_000
"""A longer text is cut, so that it can go in portions. Set by judgement, above any paragraph."""
_CUTS = (
    re.compile(r".*(?:\w{4}[.!?]\s+|[。！？])", re.DOTALL),  # Few abbreviations are that long.
    re.compile(r".*\s", re.DOTALL),
    re.compile(r".+", re.DOTALL),
)
"""The longest start of a text that ends with a sentence, or else with a word, or else anywhere."""


def extract(file: InputFile) -> Extraction:
    file.limits.check(characters=len(file.data) // 4 - 1)  # No encoding takes more bytes.
    decoded = decode(file)
    file.limits.check(characters=len(decoded.text))
    lines = io.StringIO(decoded.text, newline="\n")

    def merge(results: Sequence[Result], target: str) -> bytes:
        return decoded.encode("".join(result.text for result in results))

    return Extraction([*islice(segments_of(group_lines(lines)), file.limits.segments + 1)], merge)


def segments_of(texts: Iterable[str], line: int = 1) -> Iterator[Segment]:
    """Yield segments that hold all of `texts`, which are whole lines from that number on."""
    for text in texts:
        for part in _cut(text):
            yield Segment(part, f"line {line}", line=line)
            line += part.count("\n")


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_SEGMENT:
        matches = (cut.match(text, start, start + _LONGEST_SEGMENT) for cut in _CUTS)
        part = next(filter(None, matches))[0]
        start += len(part)
        yield part
    yield text[start:]

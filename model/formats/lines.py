"""Decode a file into lines, in the same way for every command."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from model.errors import DataError
from model.formats.encoding import Encoding

MAX_LINE = 1_000_000
"""Bounds, in characters, the memory that a file without line breaks can take."""


def read_lines(file: Any, name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a buffered binary file into lines, each with its ending, and close it.

    Only a line feed ends a line: a lone carriage return or U+2028 in a sentence would otherwise
    shift every later line against its translation.
    """
    found = Encoding.of(file.peek(1), name, encoding)
    file.read(len(found.mark))
    with io.TextIOWrapper(file, found.codec, newline="\n") as text, found.explaining_errors(name):
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise DataError(f"{name}, line {number}: over the limit of {MAX_LINE:,} characters")
            found.refuse_nul(line, name)
            yield line


def split_at_returns(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines`, split at carriage returns if the file has no line feed, as on old Macs."""
    for number, line in enumerate(lines):
        if number or line.endswith("\n"):
            yield line
        else:
            yield from (part + "\n" for part in line.removesuffix("\r").split("\r"))

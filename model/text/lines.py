"""The lines of a file, as every command reads them."""

import codecs
import io
from collections.abc import Iterator
from typing import Any

from model.errors import DataError

MAX_LINE = 1_000_000
"""Characters."""


def read_lines(file: Any, name: str, encoding: str = "utf-8") -> Iterator[str]:
    """Decode a binary file into lines, each with its ending, and close it.

    Only a line feed ends a line: a lone carriage return or U+2028 in a sentence would otherwise
    shift every later line against its translation.
    """
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        text = io.TextIOWrapper(file, codec, newline="\n")
    except LookupError as error:
        raise DataError(f"--encoding {encoding}: no such text encoding") from error
    advice = "save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)"
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise DataError(f"{name}, line {number}: over the limit of {MAX_LINE:,} characters")
            if "\0" in line:
                raise DataError(
                    f"{name}, line {number}: a NUL byte is no {encoding} text; {advice}"
                )
            yield line
    except UnicodeError as error:
        raise DataError(f"{name} is not {encoding} text; {advice}") from error
    finally:
        text.close()

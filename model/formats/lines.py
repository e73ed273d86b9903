"""Decode a file into lines, in the same way for every command."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from model.errors import DataError

MAX_LINE = 1_000_000
"""Bounds, in characters, the memory that a file without line breaks can take."""

_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)""")


def declared_xml_encoding(data: bytes) -> str | None:
    """Return the encoding that an XML file declares, unless it begins with a byte-order mark.

    A declaration that can be read as ASCII is wrong if it names UTF-16, as .NET's often do.
    Such a file is UTF-8.
    """
    declared = found[1].decode() if (found := _XML_DECLARATION.match(data)) else ""
    return "utf-8" if declared.lower().startswith(("utf-16", "utf-32")) else declared or None


def codec_named(encoding: str) -> str:
    """Return the codec for `encoding`. For UTF-8, that is the one that drops a byte-order mark."""
    try:
        "".encode(encoding)  # `codecs.lookup` would also find such as base64.
    except LookupError as error:
        raise DataError(f"--encoding {encoding}: no such text encoding") from error
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def read_lines(file: Any, name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a binary file into lines, each with its ending, and close it.

    Only a line feed ends a line: a lone carriage return or U+2028 in a sentence would otherwise
    shift every later line against its translation.
    """
    encoding = encoding or "utf-8"
    text = io.TextIOWrapper(file, codec_named(encoding), newline="\n")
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


def split_at_returns(lines: Iterable[str]) -> Iterator[str]:
    """Yield `lines`, split at carriage returns if the file has no line feed, as on old Macs."""
    for number, line in enumerate(lines):
        if number or line.endswith("\n"):
            yield line
        else:
            yield from (part + "\n" for part in line.removesuffix("\r").split("\r"))

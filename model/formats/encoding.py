"""Turn a file's bytes into text, by the same rule for every format and every command.

Nothing is guessed from the content. A file that is not in the encoding it should be in is refused.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from model.errors import DataError

XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16's, with which it begins.
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ADVICE = "save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)"


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""
    """The file's byte-order mark, if it has one."""

    @classmethod
    def of(
        cls, head: bytes, file: str, named: str | None = None, declared: str | None = None
    ) -> "Encoding":
        """Go by a file's byte-order mark, or else by the user, or else by its own declaration.

        `head` is the start of the file, and `file` is what a message calls it.
        """
        if named and not is_text_encoding(named):
            raise DataError(f"--encoding {named}: no such text encoding")
        for mark, codec in _BYTE_ORDER_MARKS.items():
            if head.startswith(mark):
                return cls(codec, mark)
        if not is_text_encoding(codec := named or declared or "utf-8"):
            raise DataError(
                f"{file} declares the encoding {declared}, which is not known; "
                "name the right one with --encoding"
            )
        return cls(codecs.lookup(codec).name.removesuffix("-sig"))

    def decode(self, chunks: Iterable[bytes], file: str) -> Iterator[str]:
        """Yield the text of the chunks that follow the mark."""
        with self.explaining_errors(file):
            for text in codecs.iterdecode(chunks, self.codec):
                self.refuse_nul(text, file)
                yield text

    def refuse_nul(self, text: str, file: str) -> None:
        """Refuse a binary file, or UTF-16 without its mark, which may decode without an error."""
        if "\0" in text:
            raise DataError(f"{file} has a NUL byte, which is no {self.codec} text; {_ADVICE}")

    @contextmanager
    def explaining_errors(self, file: str) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise DataError(f"{file} is not {self.codec} text; {_ADVICE}") from error


def is_text_encoding(name: str) -> bool:
    try:
        "".encode(name)  # `codecs.lookup` would also find such as base64.
    except (LookupError, ValueError):
        return False
    return True


def declared_xml_encoding(head: bytes) -> str | None:
    """Return the encoding that the start of an XML file gives, as the XML standard reads it.

    A declaration that can be read as ASCII is wrong if it names UTF-16, as .NET's often do.
    Such a file is UTF-8.
    """
    if found := XML_DECLARATION.match(head):
        declared = found[1].decode()
        return "utf-8" if declared.lower().startswith(("utf-16", "utf-32")) else declared
    return {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(head[:2])

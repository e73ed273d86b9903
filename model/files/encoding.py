"""Decode a text file, and write its translation in the same encoding."""

import codecs
from dataclasses import dataclass

from model.errors import DataError
from model.files.base import InputFile
from model.formats.lines import codec_named

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16's, with which it begins.
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    """The file's text, with its own line endings and without a byte-order mark."""
    encoding: str
    mark: bytes
    """The file's byte-order mark, if it has one."""

    def encode(self, text: str, errors: str = "strict") -> bytes:
        """Encode a translation as the file was, or as UTF-8 if that cannot spell it.

        Markup can spell anything, given `errors="xmlcharrefreplace"`.
        """
        try:
            return self.mark + text.encode(self.encoding, errors)
        except UnicodeEncodeError:
            return text.encode()


def decode(file: InputFile, declared: str | None = None) -> Decoded:
    """Decode a file by its byte-order mark, or else as the user named, or else as it `declared`."""
    mark = next((mark for mark in _MARKS if file.data.startswith(mark)), b"")
    encoding = _MARKS.get(mark) or file.encoding or declared or "utf-8"
    codec_named(encoding)  # It refuses a name that is no text encoding.
    advice = "save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)"
    try:
        text = file.data[len(mark) :].decode(encoding)
    except UnicodeError as error:
        raise DataError(f"{file.name} is not {encoding} text; {advice}") from error
    if "\0" in text:
        raise DataError(f"{file.name} has a NUL byte, which is no {encoding} text; {advice}")
    return Decoded(text, encoding, mark)

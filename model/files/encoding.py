"""Decode a text file, and write its translation in the same encoding."""

import codecs
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from model.errors import DataError
from model.files.base import InputFile
from model.formats.lines import codec_named

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # Before UTF-16's, with which it begins.
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SLICE_BYTES = 2**20
"""How much markup is converted at a time. As one string, a file can be four times its size."""
_WITHOUT_MARK = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}
"""How markup in UTF-16 begins if it has no byte-order mark."""
_ONLY_IN_WINDOWS_1252 = {
    "ascii": re.compile(rb"[\x80-\xff]"),
    "iso8859-1": re.compile(rb"[\x80-\x9f]"),
}
"""Browsers read both of these as Windows-1252, and many files that declare them rely on it."""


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


@dataclass(frozen=True, slots=True)
class Transcoded:
    """A file of markup, as its readers take it."""

    data: bytes
    """The file in UTF-8. If that is its own encoding, this is no copy, and has the file's mark."""
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, translated: bytes) -> bytes:
        """Convert UTF-8 to the file's encoding, with references for characters that it lacks."""
        if self.encoding == "utf-8":
            return translated
        texts = codecs.iterdecode(_slices(translated), "utf-8")
        parts = codecs.iterencode(texts, self.encoding, "xmlcharrefreplace")
        return _joined(chain([self.mark], parts))


def decode(file: InputFile, declared: str | None = None) -> Decoded:
    """Decode a file by its byte-order mark, or else as the user named, or else as it `declared`."""
    mark = _mark_of(file)
    encoding = _MARKS.get(mark) or file.encoding or declared or "utf-8"
    codec_named(encoding)  # It refuses a name that is no text encoding.
    text = "".join(_texts([file.data[len(mark) :]], encoding, file.name))
    return Decoded(text, encoding, mark)


def transcode(file: InputFile, declared: str | None = None) -> Transcoded:
    """Convert a file of markup to UTF-8, from the encoding that `decode` would take it to be in."""
    mark = _mark_of(file)
    named = _MARKS.get(mark) or file.encoding or _WITHOUT_MARK.get(file.data[:2])
    encoding = named or _codec_for(file, declared)
    is_utf8 = codec_named(encoding) == codec_named("utf-8")
    texts = _texts(_slices(file.data, len(mark)), encoding, file.name)
    if is_utf8:
        deque(texts, maxlen=0)  # It is only checked.
        return Transcoded(file.data)
    return Transcoded(_joined(map(str.encode, texts)), encoding, mark)


def _mark_of(file: InputFile) -> bytes:
    return next((mark for mark in _MARKS if file.data.startswith(mark)), b"")


def _texts(parts: Iterable[bytes], encoding: str, name: str) -> Iterator[str]:
    advice = "save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)"
    try:
        for text in codecs.iterdecode(parts, encoding):
            if "\0" in text:
                raise DataError(f"{name} has a NUL byte, which is no {encoding} text; {advice}")
            yield text
    except UnicodeError as error:
        raise DataError(f"{name} is not {encoding} text; {advice}") from error


def _codec_for(file: InputFile, declared: str | None) -> str:
    try:
        name = codecs.lookup(codec_named(declared or "utf-8")).name
    except DataError as error:
        raise DataError(
            f"{file.name} declares the encoding {declared}, which is not known; "
            "name the right one with --encoding"
        ) from error
    beyond = _ONLY_IN_WINDOWS_1252.get(name)
    return "cp1252" if beyond and beyond.search(file.data) else name.removesuffix("-sig")


def _slices(data: bytes, start: int = 0) -> Iterator[bytes]:
    return (data[at : at + _SLICE_BYTES] for at in range(start, len(data), _SLICE_BYTES))


def _joined(parts: Iterable[bytes]) -> bytes:
    """Join the parts as they come. `bytes.join` would first hold them all."""
    buffer = io.BytesIO()
    buffer.writelines(parts)
    return buffer.getvalue()

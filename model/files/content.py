"""Decode a text file, and write its translation in the same encoding."""

import codecs
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from model.files.base import InputFile
from model.formats.encoding import Encoding

_SLICE_BYTES = 2**20
"""How much markup is converted at a time. As one string, a file can be four times its size."""
_ONLY_IN_WINDOWS_1252 = {
    "ascii": re.compile(rb"[\x80-\xff]"),
    "iso8859-1": re.compile(rb"[\x80-\x9f]"),
}
"""Browsers read both of these as Windows-1252, and many files that declare them rely on it."""


@dataclass(frozen=True, slots=True)
class Decoded:
    """A file as one string."""

    text: str
    """It has the file's own line endings, and no byte-order mark."""
    encoding: Encoding

    def encode(self, text: str) -> bytes:
        """Encode a translation as the file was, or as UTF-8 if that cannot spell it."""
        try:
            return self.encoding.mark + text.encode(self.encoding.codec)
        except UnicodeEncodeError:
            return text.encode()


@dataclass(frozen=True, slots=True)
class Transcoded:
    """A file of markup in UTF-8, which is what its parsers read."""

    data: bytes
    """If UTF-8 is the file's own encoding, this is no copy, and has the file's mark."""
    encoding: Encoding

    def encode(self, translated: bytes) -> bytes:
        """Convert UTF-8 to the file's encoding, with references for characters that it lacks."""
        codec, mark = self.encoding
        if codec == "utf-8":
            return translated
        texts = codecs.iterdecode(_slices(translated), "utf-8")
        return _joined(chain([mark], codecs.iterencode(texts, codec, "xmlcharrefreplace")))


def decode(file: InputFile, declared: str | None = None) -> Decoded:
    encoding = Encoding.of(file.data, file.name, file.encoding, declared)
    text = "".join(encoding.decode([file.data[len(encoding.mark) :]], file.name))
    return Decoded(text, encoding)


def transcode(file: InputFile, declared: str | None = None) -> Transcoded:
    encoding = Encoding.of(file.data, file.name, file.encoding, declared)
    beyond = not file.encoding and _ONLY_IN_WINDOWS_1252.get(encoding.codec)
    if beyond and beyond.search(file.data):
        encoding = Encoding("cp1252")
    texts = encoding.decode(_slices(file.data, len(encoding.mark)), file.name)
    if encoding.codec == "utf-8":
        deque(texts, maxlen=0)  # It is only checked.
        return Transcoded(file.data, encoding)
    return Transcoded(_joined(map(str.encode, texts)), encoding)


def _slices(data: bytes, start: int = 0) -> Iterator[bytes]:
    return (data[at : at + _SLICE_BYTES] for at in range(start, len(data), _SLICE_BYTES))


def _joined(parts: Iterable[bytes]) -> bytes:
    """Join the parts as they come. `bytes.join` would first hold them all."""
    buffer = io.BytesIO()
    buffer.writelines(parts)
    return buffer.getvalue()

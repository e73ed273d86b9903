"""Read the ZIP archive of an office file or a book, and write it again with some parts changed."""

import copy
import io
import shutil
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from model.errors import DataError, SizeError
from model.files.base import InputFile
from model.files.content import transcode
from model.files.splicing import Element, read_elements, splice
from model.formats.encoding import XML_DECLARATION, declared_xml_encoding

# Set by judgement. A million characters of Word's XML are some 10 to 30 MiB.
MAX_PARTS = 10_000
MAX_UNPACKED_BYTES = 256 * 2**20
"""Of all parts together. Those without text are only checked, and never held in memory."""
MAX_MARKUP_BYTES = 64 * 2**20
"""Of the parts that are read for their text, together."""
MAX_TAGS = 3_000_000
"""In those parts. It bounds the time of reading them, to less than that of the longest text."""
MAX_ENTRIES = 100_000
"""In a list that is held in memory, such as that of the styles or of a book's chapters."""

_CHUNK_BYTES = 2**20
_HEAD_BYTES = 1024
_DAMAGE = zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, NotImplementedError

# From the ZIP specification.
_DIRECTORY_ENTRY = b"PK\1\2"
_LOCAL_HEADER = struct.Struct("<26xHH")
"""It ends with the lengths of the name and of the extra field, which follow it."""
_ENCRYPTED, _SIZES_FOLLOW_DATA = 1 << 0, 1 << 3

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How Office's old binary files begin, and the envelope in which it encrypts its new ones."""
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")


def markup_bytes(data: bytes) -> int:
    """Return what an archive's XML and HTML parts unpack to, or 0 if it is going to be refused."""
    if data.count(_DIRECTORY_ENTRY) > MAX_PARTS:
        return 0
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except _DAMAGE:
        return 0
    return sum(part.file_size for part in parts if part.filename.endswith(("ml", ".htm")))


class Archive:
    def __init__(self, file: InputFile, kind: str) -> None:
        """Open an archive, and check its size and its checksums. `kind` is such as `DOCX`."""
        self.file, self._kind = file, kind
        self._parts_read: set[str] = set()
        self._bytes_read = self._tags_read = 0
        self.heads: dict[str, bytes] = {}
        """The first bytes of each part, by its name."""
        if file.data.startswith(_COMPOUND_FILE):
            if _ENCRYPTED_PACKAGE in file.data:
                raise self.encrypted()
            raise DataError(
                f"{file.name} is an Office file of the old binary kind; save it as {kind}"
            )
        # Counted before `zipfile` makes an object of each.
        if file.data.count(_DIRECTORY_ENTRY) > MAX_PARTS:
            raise SizeError("file", MAX_PARTS, "parts in an archive")
        if not zipfile.is_zipfile(io.BytesIO(file.data)):
            is_cut = file.data.startswith(b"PK")
            raise self.damaged("its end is missing" if is_cut else "it is no ZIP archive")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(file.data), metadata_encoding="utf-8")
            self._check()
        except _DAMAGE as error:
            raise self.damaged(str(error) or "a part is cut short") from error

    def _check(self) -> None:
        parts = self._zip.infolist()
        if any(part.flag_bits & _ENCRYPTED for part in parts):
            raise self.encrypted()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise SizeError("file", MAX_UNPACKED_BYTES, "bytes when unpacked")
        if sum(part.compress_size for part in parts) > len(self.file.data):
            raise self.damaged("its parts overlap")
        for part in parts:
            if part.filename in self.heads:
                raise self.damaged(f"it has two parts called {part.filename!r}")
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.damaged(
                    f"{part.filename!r} is compressed by another method than Deflate"
                )
            with self._zip.open(part) as stream:
                self.heads[part.filename] = stream.read(_HEAD_BYTES)
                while stream.read(_CHUNK_BYTES):  # The checksum is compared at the end.
                    pass

    def damaged(self, cause: str) -> DataError:
        return DataError(f"{self.file.name} is damaged, or is no {self._kind} file: {cause}")

    def encrypted(self, advice: str = "save a copy without its password") -> DataError:
        return DataError(f"{self.file.name} is encrypted; {advice}")

    def label(self, name: str) -> str:
        """Return what a message calls a part."""
        return f"{self.file.name}: its part {name!r}"

    def read_xml(self, name: str) -> bytes:
        """Return a part as UTF-8, with a declaration that agrees."""
        if name not in self.heads:
            raise self.damaged(f"it has no part {name!r}")
        size = self._zip.getinfo(name).file_size
        if is_new := name not in self._parts_read:
            self._parts_read.add(name)
            self._bytes_read += size
        if self._bytes_read > MAX_MARKUP_BYTES:
            raise SizeError("file", MAX_MARKUP_BYTES, "bytes of markup when unpacked")
        unpacked = io.BytesIO()
        with self._zip.open(name) as stream:
            shutil.copyfileobj(stream, unpacked)  # One `read` would take twice the memory.
        data = unpacked.getvalue()
        self._tags_read += data.count(b"<") if is_new else 0
        if self._tags_read > MAX_TAGS:
            raise SizeError("file", MAX_TAGS, "tags")
        content = transcode(InputFile(self.label(name), data), declared_xml_encoding(data))
        declared = XML_DECLARATION.match(content.data)
        if declared and declared[1].upper() != b"UTF-8":
            return splice(content.data, [(declared.span(1), b"UTF-8")])
        return content.data

    def entries(
        self,
        name: str,
        wanted: Callable[[Element], bool],
        prefixes: Mapping[str, str] | None = None,
    ) -> Iterator[tuple[Element, Sequence[Element]]]:
        """Yield what `read_elements` finds in a part, for a caller that keeps something of each."""
        found = read_elements(self.read_xml(name), self.label(name), wanted, prefixes)
        yield from islice(found, MAX_ENTRIES)
        if next(found, None):
            raise SizeError("file", MAX_ENTRIES, f"entries in the part {name!r}")

    def rewritten(self, changes: Mapping[str, Callable[[], Iterable[bytes]]]) -> bytes:
        """Return the archive with new content for some parts, each of which is written as it comes.

        All parts keep their order, and whether they are compressed, as ODT and EPUB require.
        """
        # Room for all of it from the start, since each time that a buffer grows it may be copied.
        output, written = io.BytesIO(bytes(len(self.file.data) + _CHUNK_BYTES)), 0
        with zipfile.ZipFile(output, "w") as archive:
            archive.comment = self._zip.comment
            for original in self._zip.infolist():
                part = copy.copy(original)
                part.extra = b""  # It may repeat the old sizes and offset.
                if content := changes.get(part.filename):
                    with archive.open(part, "w") as stream:
                        for chunk in content():
                            written += stream.write(chunk)
                            self._check_growth(written, output.tell())
                else:
                    self._copy(part, archive, output)
        output.truncate()
        return output.getvalue()

    def _check_growth(self, unpacked: int, packed: int) -> None:
        """Bound the output, in which each part of a run that was split repeats its formatting."""
        if unpacked > MAX_UNPACKED_BYTES:
            raise SizeError("file", MAX_UNPACKED_BYTES, "bytes when translated and unpacked")
        if packed > 2 * self.file.limits.bytes:
            raise SizeError("file", 2 * self.file.limits.bytes, "bytes when translated")

    def _copy(self, part: zipfile.ZipInfo, archive: zipfile.ZipFile, output: io.BytesIO) -> None:
        """Add a part's compressed bytes as they are, for which `zipfile` has no method.

        Compressing a file's pictures again would often take longer than translating its text.
        """
        lengths = _LOCAL_HEADER.unpack_from(self.file.data, part.header_offset)
        start = part.header_offset + _LOCAL_HEADER.size + sum(lengths)
        part.header_offset = output.tell()
        part.flag_bits &= ~_SIZES_FOLLOW_DATA
        output.write(part.FileHeader())
        output.write(memoryview(self.file.data)[start : start + part.compress_size])
        archive.filelist.append(part)
        archive.start_dir = output.tell()

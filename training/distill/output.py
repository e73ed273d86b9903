"""Write pairs as TSV, to standard output or to a file that a later command can resume.

Each chunk is appended to the file and synced. Only then is the progress record beside it replaced,
in one rename. A kill therefore leaves at most one unrecorded chunk, which resuming cuts off.
"""

import csv
import fcntl
import io
import os
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, ConfigDict, ValidationError

from model.corpus.entries import Pair
from model.errors import DataError, RequestError
from model.system.files import atomically

_BLOCK_BYTES = 2**20


class Progress(BaseModel):
    """How far a run has come, and with what settings."""

    model_config = ConfigDict(extra="forbid")

    settings: dict[str, str]
    sentences: int = 0
    """How many have been translated, whether they were kept or not."""
    pairs: int = 0
    dropped: Counter[str] = Counter()
    finished: bool = False
    size: int = 0
    crc32: int = 0
    """With `size`, this identifies the bytes written so far."""


class Output:
    """Receives the pairs chunk by chunk. With a `record` to keep, it can be resumed."""

    def __init__(self, file: BinaryIO, record: Path | None = None) -> None:
        self.progress = Progress(settings={})
        self._file, self._record = file, record

    def start(self, languages: Pair, settings: Mapping[str, str]) -> None:
        """Write the header, or resume the run that the file holds if its settings are these."""
        if not self.progress.sentences:
            if self._record:
                self._file.truncate(0)
            self.progress = Progress(settings=dict(settings))
            self._write([languages])
            return
        stored = self.progress.settings
        if changed := [
            key for key in {**stored, **settings} if stored.get(key) != settings.get(key)
        ]:
            raise DataError(
                f"{self._file.name} was begun with a different {' and '.join(changed)}. "
                "Choose a new --out, or delete the file to start again"
            )
        self._file.truncate(self.progress.size)

    def add(self, pairs: Sequence[Pair], dropped: Counter[str], finished: bool) -> None:
        """Write the pairs of one chunk, and count the sentences that it dropped."""
        self.progress.sentences += len(pairs) + dropped.total()
        self.progress.pairs += len(pairs)
        self.progress.dropped += dropped
        self.progress.finished = finished
        self._write(pairs)

    def _write(self, rows: Iterable[Pair]) -> None:
        data = format_rows(rows)
        self._file.write(data)
        self._file.flush()
        if self._record:
            os.fsync(self._file.fileno())
            self.progress.size += len(data)
            self.progress.crc32 = zlib.crc32(data, self.progress.crc32)
            with atomically(self._record) as draft:
                draft.write_text(self.progress.model_dump_json(indent=2) + "\n", encoding="utf-8")


def format_rows(rows: Iterable[Pair]) -> bytes:
    """Encode rows as TSV, quoting a cell that has a quotation mark as a spreadsheet does.

    Left bare, a sentence that is all one quotation would be read back without its marks.
    """
    text = io.StringIO()
    csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


@contextmanager
def open_output(path: Path | None, inputs: Sequence[Path], languages: Pair) -> Iterator[Output]:
    """Lock the file, and check that it is new or holds an earlier run. None is standard output."""
    if path is None:
        yield Output(sys.stdout.buffer)
        return
    if path.suffix.lower() != ".tsv":
        raise RequestError("out", "must end in .tsv, since luong train reads a file by its suffix")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise RequestError("out", f"{path} is also an input")
    record = path.with_name(f"{path.name}.progress.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise DataError(f"another process is writing {path}") from error
        try:
            output = Output(file, record)
            output.progress = _earlier_progress(file, record, format_rows([languages]))
            yield output
        finally:
            if is_new and not path.stat().st_size:  # The command was refused before it began.
                path.unlink()


def _earlier_progress(file: BinaryIO, record: Path, header: bytes) -> Progress:
    """Return the record of what the file holds, or a blank one if it holds no pair yet."""
    try:
        progress = Progress.model_validate_json(record.read_bytes()) if record.exists() else None
    except ValidationError as error:
        raise DataError(f"{record} is not a progress record; choose a new --out") from error
    file.seek(0)
    if header.startswith(file.read(len(header) + 1)):
        return Progress(settings={})
    if progress is None:
        raise DataError(f"{file.name} exists, and is not a run to resume; choose a new --out")
    size = file.seek(0, os.SEEK_END)
    fits = size == progress.size if progress.finished else size >= progress.size
    if not fits or _crc32(file, progress.size) != progress.crc32:
        raise DataError(f"{file.name} has changed since it was written; choose a new --out")
    return progress


def _crc32(file: BinaryIO, size: int) -> int:
    """Return the checksum of the first `size` bytes."""
    file.seek(0)
    checksum = 0
    for start in range(0, size, _BLOCK_BYTES):
        checksum = zlib.crc32(file.read(min(_BLOCK_BYTES, size - start)), checksum)
    return checksum

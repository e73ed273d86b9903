"""The spool: a folder where translated files wait until they are fetched, from any worker.

Each entry is a folder, named by a hash of the secret that its owner has. So a listing gives nobody
access, and nothing that a client sends becomes a path. Workers share the spool without locks: files
are replaced by renaming, and room is claimed first and checked afterwards.

Every method does blocking I/O.
"""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from model.errors import BusyError, SetupError, SizeError
from model.system.files import atomically

LIFETIME_SECONDS = 30 * 60
"""How long a finished entry is kept. It is LibreTranslate's time."""
ABANDONED_SECONDS = 60
"""An unfinished entry is written every second, so one that is this old has lost its worker."""
_ENTRY_BYTES = 2**16
"""What an entry is charged beside its file, which bounds their number too."""
_RETRY_SECONDS = 10
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}")


class Status(BaseModel):
    """What is known of an entry's file. The states are those of DeepL's protocol."""

    state: Literal["queued", "translating", "done", "error"] = "queued"
    media_type: str = ""
    characters: int = 0
    seconds_remaining: int | None = None
    error: str | None = None


@dataclass(frozen=True)
class Entry:
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "file"

    def read_status(self) -> Status | None:
        """Return the status, or None if there is no such entry or it has expired."""
        try:
            age = self._age()
            status = Status.model_validate_json((self.folder / "status").read_bytes())
        except FileNotFoundError:
            return None
        if status.state in ("queued", "translating") and age > ABANDONED_SECONDS:
            status = Status(state="error", error="its worker has stopped; upload the file again")
        return status if age <= LIFETIME_SECONDS else None

    def write_status(self, status: Status) -> None:
        with atomically(self.folder / "status") as draft:
            draft.write_text(status.model_dump_json(), encoding="utf-8")

    def fail(self, cause: str) -> None:
        """Give up the room for the file, and record why there will be none."""
        with suppress(OSError):  # The entry then counts as abandoned, if it is still there.
            self.file.unlink()
            self.write_status(Status(state="error", error=cause))

    def mark_fetched(self) -> None:
        """Let the entry be removed before its time, if the room is needed."""
        with suppress(FileNotFoundError):
            (self.folder / "fetched").touch()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def size(self) -> int:
        try:
            return _ENTRY_BYTES + self.file.stat().st_size
        except FileNotFoundError:
            return _ENTRY_BYTES

    def _age(self) -> float:
        return time.time() - (self.folder / "status").stat().st_mtime


class Spool:
    def __init__(self, folder: Path, capacity: int) -> None:
        """Use a folder, and make it if need be. `capacity` is in bytes."""
        self._folder, self._capacity = folder, capacity
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise SetupError(f"the spool {folder} is not writable; choose another with --spool")

    def entry(self, secret: str) -> Entry:
        """Return the entry that a secret gives access to, which need not exist."""
        return Entry(self._folder / hashlib.sha256(secret.encode()).hexdigest())

    def claim(self, entry: Entry, size: int) -> None:
        """Set aside room for an entry's file, or raise `BusyError`. It may be called again."""
        if size > (largest := self._capacity - _ENTRY_BYTES):
            raise SizeError("file", largest, "bytes that the spool has room for")
        entry.folder.mkdir(mode=0o700, exist_ok=True)
        with entry.file.open("ab") as file:
            file.truncate(size)  # A hole, which takes no space yet but which the others count.
        entries = self._entries()
        excess = sum(each.size() for each in entries) - self._capacity
        for each in entries:
            if excess > 0 and (each.folder / "fetched").exists():
                excess -= each.size()
                each.remove()
        if excess > 0:
            raise BusyError("too many translated files wait to be fetched", _RETRY_SECONDS)

    def sweep(self) -> None:
        """Remove the entries that have expired."""
        for entry in self._entries():
            with suppress(FileNotFoundError):
                changed = entry.folder.stat().st_mtime
                if time.time() - changed > ABANDONED_SECONDS and not entry.read_status():
                    entry.remove()

    def _entries(self) -> list[Entry]:
        """Return the entries. Whatever else an operator keeps in the folder is left alone."""
        return [Entry(path) for path in self._folder.iterdir() if _ENTRY_NAME.fullmatch(path.name)]

"""Translate a file a portion at a time, on the scheduler that all requests share.

A file does not wait in the queue of `admission.py`, which it would fill for minutes. It has one
portion on the scheduler at a time, and its memory alone decides whether it is accepted.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath

from app.budget import Reservation
from app.engine import footprint
from app.engine.limits import MAX_SENTENCES
from app.engine.service import Service
from app.offload import LENGTHY, offload
from model.errors import DataError, RequestError
from model.files.base import InputFile
from model.files.driver import PORTION_CHARACTERS, FileTranslation, Portion, extract, memory_needed
from model.files.registry import format_of
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.router import LanguageRequest

# These are shares of the budget, set by judgement.
_MIN_PORTION_SHARE = 0.1
"""The least that is reserved for a file's portions. It bounds how many files run at once."""
_MAX_FILE_SHARE = 0.75
"""The most that is reserved for a file apart from its portions, so that other requests have room.

The estimate for a file assumes the worst of its content, and the formats' own limits bound that.
"""
_MAX_NAME_LENGTH = 100
_UNSAFE_IN_NAME = re.compile(r"[^\w.,+=@()\[\] -]")


class FileJob:
    """One uploaded file. Call `open` and `finish`, and between them `advance` to see progress."""

    translation: FileTranslation
    """It exists once the job is open."""

    def __init__(
        self,
        service: Service,
        file: InputFile,
        format: str | None,
        languages: LanguageRequest,
        options: Options,
        memory: Reservation,
    ) -> None:
        """Refuse at once what can be told without reading the file. `memory` holds its bytes."""
        self.format = format_of(file.name, file.data, format)
        self.name = PurePosixPath(_safe_name(file.name))
        self.size, self.memory, self.is_open = len(file.data), memory, False
        self._file = replace(file, name=str(self.name), join_lines=options.join_lines)
        self._service, self._languages, self._options = service, languages, options
        self._portions: deque[Portion] = deque()
        self._upload_bytes = self._file_bytes = memory.size
        self._portion_bytes = int(_MIN_PORTION_SHARE * memory.budget.capacity)
        service.router.for_texts(languages)  # It refuses languages that no model has.

    async def open(self) -> None:
        """Extract the file's text, and reserve all the memory that it will need.

        So a file that has begun is not turned away for want of memory.
        """
        file, format = self._file, self.format
        with _as_request_error():
            self._reserve_for_file(await offload(self.size, lambda: memory_needed(file, format)))
            needed, largest_portion = await offload(LENGTHY, self._extract)
        self._reserve_for_file(needed)
        self._reserve_for_portion(largest_portion)
        self.is_open = True

    async def advance(self) -> bool:
        """Translate the next portion. Return False if there was none left."""
        if not self._portions:
            return False
        portion = self._portions.popleft()
        options = portion.options

        def read() -> tuple[Plan, int]:
            plan = portion.plan(MAX_SENTENCES)
            return plan, footprint.of_translating(plan, portion.texts, options)

        plan, needed = await offload(max(PORTION_CHARACTERS, portion.characters), read)
        self._reserve_for_portion(needed)
        results = await self._service.search_and_finish(
            plan, options, footprint.as_characters(needed)
        )
        self.translation.accept(portion, results)
        return True

    async def finish(self) -> bytes:
        """Translate the portions that are left, and return the translated file."""
        while await self.advance():
            pass
        with _as_request_error():
            return await offload(LENGTHY, self.translation.merge)

    def _extract(self) -> tuple[int, int]:
        """Cut the file into portions. Return the memory for the file, and for its largest one."""
        extraction, router = extract(self._file, self.format), self._service.router
        self.translation = FileTranslation(extraction, router, self._languages, self._options)
        self._portions += self.translation.portions()
        sizes = (footprint.of_portion(each.texts, each.options) for each in self._portions)
        return memory_needed(self._file, self.format, extraction), max(sizes, default=0)

    def _reserve_for_file(self, size: int) -> None:
        most = int(_MAX_FILE_SHARE * self.memory.budget.capacity)
        self._file_bytes = min(self._upload_bytes + size, most)
        self.memory.resize(self._file_bytes + self._portion_bytes)

    def _reserve_for_portion(self, size: int) -> None:
        self._portion_bytes = max(size, self._portion_bytes)
        footprint.reserve(self.memory, self._file_bytes + self._portion_bytes, "file")


def _safe_name(name: str) -> str:
    """Return a client's name for a file without folders, and fit for a header or a file system."""
    last = _UNSAFE_IN_NAME.sub("_", re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1])
    return last[-_MAX_NAME_LENGTH:].strip(". ") or "file"


@contextmanager
def _as_request_error() -> Iterator[None]:
    """Blame the field `file` for a file that is damaged."""
    try:
        yield
    except DataError as error:
        raise RequestError("file", str(error)) from error

"""Read the input of a command that works as a filter: a file, or standard input."""

import io
import select
import sys
import threading
import time
from collections.abc import Callable, Iterator
from queue import Queue
from typing import Any, BinaryIO

from model.errors import DataError
from model.formats.lines import read_lines

_LINES_AHEAD = 512
"""How far reading may run ahead. Set by judgement."""
_CHARACTERS_AT_ONCE, _CHARACTERS_PER_LINE = 64_000, 20
"""The size of a list, and what each line adds beside its text. It is enough to fill batches."""
_PAUSE_SECONDS = 0.03
"""How long the input must be silent to have paused. Nobody who types notices so little."""
_TRICKLE_SECONDS = 1.0
"""How long a list may take to fill, if the input is slow but never pauses."""
_PAUSE = ""


def name_of(file: str) -> str:
    return "standard input" if file == "-" else file


def open_input(file: str) -> BinaryIO:
    # Not `sys.stdin` itself: at exit Python would wait for the thread that is reading it.
    try:
        return open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-")
    except OSError as error:
        raise DataError(f"cannot read {name_of(file)}: {error.strerror}") from error


def arriving_lines(file: str, encoding: str | None) -> Iterator[list[str]]:
    """Yield the lines in lists, and an empty list wherever the input pauses or ends.

    A file never pauses, and comes in long lists, which batch well. A typed line comes at once.
    """
    arrived: Queue[str | Exception | None] = Queue(_LINES_AHEAD)

    def read() -> None:
        try:
            with open_input(file) as stream:
                watched = io.BufferedReader(_Watched(stream, lambda: arrived.put(_PAUSE)))
                for line in read_lines(watched, name_of(file), encoding):
                    arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        lines, room, item = [], _CHARACTERS_AT_ONCE, arrived.get()
        deadline = time.monotonic() + _TRICKLE_SECONDS
        while item and isinstance(item, str):
            lines.append(item)
            room -= len(item) + _CHARACTERS_PER_LINE
            if room <= 0 or time.monotonic() > deadline:
                break
            item = arrived.get()
        if lines:
            yield lines
        if not (item and isinstance(item, str)):
            yield []
        if isinstance(item, Exception):
            raise item
        if item is None:
            return


class _Watched(io.RawIOBase):
    """A stream that says when it is about to wait for input."""

    def __init__(self, stream: BinaryIO, on_pause: Callable[[], None]) -> None:
        self._file, self._on_pause = io.FileIO(stream.fileno(), closefd=False), on_pause

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if not select.select([self._file], [], [], _PAUSE_SECONDS)[0]:
            self._on_pause()
        return self._file.readinto(buffer)

"""Read the input of a command that works as a filter: a file, or standard input."""

import sys
import threading
from collections.abc import Iterator
from queue import Queue
from typing import BinaryIO

from model.formats.lines import read_lines

_LINES_AT_ONCE = 512
"""How far reading may run ahead. Set by judgement: it fills batches, and bounds the memory."""


def name_of(file: str) -> str:
    return "standard input" if file == "-" else file


def open_input(file: str) -> BinaryIO:
    # Not `sys.stdin` itself: at exit Python would wait for the thread that is reading it.
    return open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-")


def arriving_lines(file: str, encoding: str | None) -> Iterator[list[str]]:
    """Yield lists of the lines that have arrived so far, waiting only when there is none.

    A file thus comes in long lists, which batch well, and a typed line is answered at once.
    """
    arrived: Queue[str | Exception | None] = Queue(_LINES_AT_ONCE)

    def read() -> None:
        try:
            with open_input(file) as stream:
                for line in read_lines(stream, name_of(file), encoding):
                    arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
        yield [item for item in items if isinstance(item, str)]
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return

"""The worst crowds that are known. Each yields the statuses that its ordinary callers got."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from app.budget import MIB
from benchmarks.strain.inputs import (
    BODY_BYTES,
    FILE_BYTES,
    INPUTS,
    Request,
    docx,
    linked,
    times,
    translate,
    upload,
)
from benchmarks.strain.worker import Worker, read_status

SHORT = translate("The council will vote on the new budget next week.", beam_size=4)
_BRANCHES = times("{n, plural, one {,} two {,} few {,} other {;}}", 200) + times(",", 280)
"""It is read as sentences of the greatest length, whose translations run to their own limit."""


def _at_once(worker: Worker, requests: Iterable[Request]) -> Iterator[int]:
    with ThreadPoolExecutor(64) as pool:
        yield from pool.map(worker.ask, [*requests])


def _heavy_texts(worker: Worker) -> Iterator[int]:
    names = "commas as HTML", "HTML of bold commas", "/align of one side", "5,000 terms of brackets"
    requests = [INPUTS[name](size) for size in (1, 0.3) for name in names]
    yield from _at_once(worker, requests * 6)


def _heavy_beside_search(worker: Worker) -> Iterator[int]:
    """Fill the budget while search holds its largest batch, of translations that never end."""
    with worker.send(linked(f"{_BRANCHES}\n\n" * 5)) as searching:
        yield worker.ask(INPUTS["commas as HTML"](0.85))
        yield read_status(searching)


def _short_texts(worker: Worker) -> Iterator[int]:
    with ExitStack() as stack:
        connections = [stack.enter_context(worker.send(SHORT)) for _ in range(900)]
        yield from map(read_status, connections)


def _short_but_heavy(worker: Worker) -> Iterator[int]:
    """Send texts that are short enough to be read on the event loop, and that grow."""
    growing = linked(" Yes" + times(" a", 450), glossary={"a": times("x,", 30)})
    yield from _at_once(worker, [growing, linked(_BRANCHES)] * 10)


def _large_files(worker: Worker) -> Iterator[int]:
    """Fill the spool first, since in a container it counts as memory too."""
    for size in (FILE_BYTES - MIB, 17 * MIB):
        yield worker.ask(upload("a.docx", docx(["Yes."], size), "/v2/document"))
    large = upload("a.docx", docx(["Yes."], FILE_BYTES - MIB))
    yield from _at_once(worker, [large] * 6 + [SHORT])


def _long_words(worker: Worker) -> Iterator[int]:
    """Send each word once, so that a cache of words would grow."""
    for number in range(60):
        yield worker.ask(translate(times("ǆ", 199_000 + number)))


def _leaving(worker: Worker) -> Iterator[int]:
    for request in [INPUTS["5,000 terms of brackets"](1), INPUTS["commas as HTML"](1)] * 10:
        with worker.send(request):
            time.sleep(0.05)
        yield worker.ask(SHORT)


def _not_reading(worker: Worker) -> Iterator[int]:
    request = linked(times(",", 40_000))
    with ExitStack() as stack:
        for _ in range(6):
            yield int(stack.enter_context(worker.send(request)).recv(len("HTTP/1.1 200"))[-3:])
        yield worker.ask(SHORT)


def _stalling(worker: Worker) -> Iterator[int]:
    body = Request("/libretranslate/translate", bytes(BODY_BYTES), key=None)
    head = Request("/translate?" + "a" * (MIB - 999), b"{}", key=None)
    with ExitStack() as stack:
        for request in [body, head] * 100:
            stack.enter_context(worker.send(request, share=0.99))
        yield from map(worker.ask, (SHORT, INPUTS["commas as HTML"](1)))


CROWDS: dict[str, Callable[[Worker], Iterator[int]]] = {
    "six files of 30 MB at once, on a full spool": _large_files,
    "48 heavy requests at once": _heavy_texts,
    "the largest request beside the largest batch": _heavy_beside_search,
    "900 short requests at once": _short_texts,
    "20 short requests that grow, at once": _short_but_heavy,
    "60 long words in turn": _long_words,
    "20 heavy callers who hang up": _leaving,
    "six callers who read no reply": _not_reading,
    "no key, and 200 stalled uploads": _stalling,
}

"""Spread work that is pure Python over the cores."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

import torch

from model.system.cores import usable_cores

CHUNK = 10_000
"""The items in one task. Seeds go by chunk, so another size gives other training examples."""

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[int, list[Any]], Any]
"""In a worker: what it does with each chunk."""


def map_chunks(
    work: Callable[[int, list[Item]], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Yield `work(number, chunk)` for each chunk of `items`, in order.

    It uses as many processes as torch has threads. They are forked, so that they share the tables
    that `work` reads. Only Linux forks safely, and elsewhere one process does it all.
    """
    remaining, processes = iter(items), min(torch.get_num_threads(), usable_cores())
    chunks = enumerate(iter(lambda: list(islice(remaining, CHUNK)), []))
    first = list(islice(chunks, 2))
    if processes == 1 or len(first) < 2 or sys.platform != "linux":
        yield from (work(*chunk) for chunk in chain(first, chunks))
        return
    with multiprocessing.get_context("fork").Pool(processes, _start_worker, [work]) as pool:
        yield from pool.imap(_work_on, chain(first, chunks))


def _start_worker(work: Callable[[int, list[Any]], Any]) -> None:
    global _work  # noqa: PLW0603 - a pool has no other way to give its workers state
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool.


def _work_on(chunk: tuple[int, list[Any]]) -> Any:
    return _work(*chunk)

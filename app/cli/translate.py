"""Translate a file or standard input, line for line."""

import logging
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from queue import Queue

from pydantic import TypeAdapter

from app.cli.arguments import MODEL, add_encoding, add_search
from model.bundle import open_all, shipped
from model.catalog import Catalog
from model.cores import usable_cores
from model.options import Options
from model.routing import Result, Switchboard, Wanted
from model.text.lines import read_lines

_LINES_AT_ONCE = 512

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="default: standard input"
    )
    parser.add_argument("--source", metavar="LANGUAGE", help="default: detected, for each line")
    parser.add_argument("--target", metavar="LANGUAGE", help="default: the only one for the source")
    parser.add_argument("--model", help=f"{MODEL} (default: the shipped one for the languages)")
    add_search(parser)
    parser.add_argument(
        "--n-best", type=int, default=1, metavar="N", help="counts the best; implies --json"
    )
    parser.add_argument(
        "--alignment", action="store_true", help="words and their links; implies --json"
    )
    parser.add_argument("--attention", action="store_true", help="the raw weights; implies --json")
    parser.add_argument("--json", action="store_true", help="one result object for each line")
    add_encoding(parser)


def run(arguments: Namespace) -> None:
    options = Options(
        arguments.beam_size, arguments.n_best, arguments.alignment, arguments.attention
    )
    bundles = open_all([arguments.model] if arguments.model else shipped())
    catalog = Catalog(Catalog(bundles).fitting(arguments.source, arguments.target))
    name = bundles[0].manifest.name if len(bundles) == 1 else None
    wanted = Wanted(arguments.source, arguments.target, name)
    switchboard = Switchboard(catalog, arguments.runtime)
    as_json = arguments.json or options.trace or options.n_best > 1
    result_type = TypeAdapter(Result)
    copied = 0
    for lines in _as_they_come(_lines(arguments.file, arguments.encoding)):
        texts = [line.rstrip("\r\n") for line in lines] if as_json else lines
        for result in switchboard.read(texts, wanted, options).run(options, usable_cores()):
            copied += result.source == result.target
            if as_json:
                sys.stdout.buffer.write(result_type.dump_json(result, exclude_none=True) + b"\n")
            else:
                sys.stdout.buffer.write(result.text.encode())
        sys.stdout.buffer.flush()
    if copied:
        log.warning("texts already in the target language: %d; --source overrides that", copied)


def _lines(file: str, encoding: str) -> Iterator[str]:
    piped = file == "-"
    # Not `sys.stdin` itself: at exit Python would wait for the thread that is reading it.
    with open(sys.stdin.fileno() if piped else file, "rb", closefd=not piped) as stream:
        yield from read_lines(stream, "standard input" if piped else file, encoding)


def _as_they_come(lines: Iterator[str]) -> Iterator[list[str]]:
    """Whatever has arrived: batches from a file, and a prompt answer to one typed line."""
    arrived: Queue[str | Exception | None] = Queue(_LINES_AT_ONCE)

    def read() -> None:
        try:
            for line in lines:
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

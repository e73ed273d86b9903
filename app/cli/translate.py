"""Translate a file or standard input: plain text line for line, and markup as one document."""

import codecs
import io
import logging
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from queue import Queue
from typing import BinaryIO, get_args

from pydantic import TypeAdapter

from app.cli.arguments import MODEL, add_encoding, add_search
from model.bundle import open_all, shipped
from model.catalog import Catalog
from model.cores import usable_cores
from model.errors import DataError, RequestError
from model.options import Format, Numbers, Options
from model.routing import Result, Switchboard, Wanted
from model.text.glossary import read_glossary
from model.text.lines import read_lines

MAX_DOCUMENT_BYTES = 4 * 2**20
"""A document is held whole, at some hundreds of bytes of memory for each of its own."""
_LINES_AT_ONCE = 512
_FORMATS: dict[str, Format] = {".html": "html", ".htm": "html", ".xhtml": "html", ".xml": "xml"}
_RESULT = TypeAdapter(Result)

_Translate = Callable[[list[str]], list[Result]]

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
    parser.add_argument(
        "--format", choices=get_args(Format), help="default: by the file's suffix, or else text"
    )
    parser.add_argument(
        "--numbers",
        choices=get_args(Numbers),
        default=Options.numbers,
        help="localize turns 1,500.25 into 1.500,25 (default: %(default)s)",
    )
    parser.add_argument(
        "--glossary", type=Path, metavar="FILE", help="terms and their translations, as TSV or CSV"
    )
    parser.add_argument("--json", action="store_true", help="one result object for each text")
    add_encoding(parser)


def run(arguments: Namespace) -> None:
    bundles = open_all([arguments.model] if arguments.model else shipped())
    catalog = Catalog(Catalog(bundles).fitting(arguments.source, arguments.target))
    name = bundles[0].manifest.name if len(bundles) == 1 else None
    wanted = Wanted(arguments.source, arguments.target, name)
    options = _options(arguments, catalog)
    switchboard = Switchboard(catalog, arguments.runtime)
    copied = 0

    def translate(texts: list[str]) -> list[Result]:
        nonlocal copied
        results = switchboard.read(texts, wanted, options).run(options, usable_cores())
        copied += sum(result.source == result.target for result in results)
        return results

    as_json = arguments.json or options.alignment or options.attention or options.n_best > 1
    convert = _by_line if options.format == "text" else _as_a_document
    try:
        for output in convert(arguments.file, arguments.encoding, translate, as_json):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    except RequestError as error:
        if error.field.startswith("text"):  # That is no flag.
            raise DataError(f"{_name(arguments.file)} {error}") from error
        raise
    if copied:
        log.warning("texts already in the target language: %d; --source overrides that", copied)


def _options(arguments: Namespace, catalog: Catalog) -> Options:
    glossary = None
    if arguments.glossary:  # It has a direction, so that cannot be left to detection.
        pair = catalog.choose(arguments.source, arguments.target).manifest
        glossary = read_glossary(arguments.glossary, pair.source, pair.target, arguments.encoding)
    return Options(
        beam_size=arguments.beam_size,
        n_best=arguments.n_best,
        alignment=arguments.alignment,
        attention=arguments.attention,
        format=arguments.format or _FORMATS.get(Path(arguments.file).suffix.lower(), "text"),
        numbers=arguments.numbers,
        glossary=glossary,
    )


def _by_line(file: str, encoding: str, translate: _Translate, as_json: bool) -> Iterator[bytes]:
    for lines in _as_they_come(_lines(file, encoding)):
        if as_json:
            yield b"".join(map(_json, translate([line.rstrip("\r\n") for line in lines])))
        else:
            yield "".join(result.text for result in translate(lines)).encode()


def _as_a_document(
    file: str, encoding: str, translate: _Translate, as_json: bool
) -> Iterator[bytes]:
    """It is written in the encoding that it was read in, since it may say which that is."""
    with _open(file) as stream:
        data = stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise DataError(f"{_name(file)} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes")
    [result] = translate(["".join(read_lines(io.BytesIO(data), _name(file), encoding))])
    if as_json:
        yield _json(result)
    else:
        marked = data.startswith(codecs.BOM_UTF8) and codecs.lookup(encoding).name == "utf-8"
        yield result.text.encode("utf-8-sig" if marked else encoding, "xmlcharrefreplace")


def _json(result: Result) -> bytes:
    return _RESULT.dump_json(result, exclude_none=True) + b"\n"


def _name(file: str) -> str:
    return "standard input" if file == "-" else file


def _open(file: str) -> BinaryIO:
    # Not `sys.stdin` itself: at exit Python would wait for the thread that is reading it.
    return open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-")


def _lines(file: str, encoding: str) -> Iterator[str]:
    with _open(file) as stream:
        yield from read_lines(stream, _name(file), encoding)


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

"""Translate a file or standard input: text line for line, markup as a whole, or a catalogue."""

import codecs
import io
import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import get_args

from pydantic import TypeAdapter

from app.cli.arguments import MODEL, add_encoding, add_search
from app.cli.lines import arriving_lines, name_of, open_input
from app.cli.models import open_models
from model.bundle import Bundle
from model.errors import DataError, RequestError
from model.formats.glossary_file import read_glossary
from model.formats.lines import read_lines
from model.options import Format, Numbers, Options
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.router import Router
from model.system.cores import usable_cores
from model.text.annotations.formality import Formality

MAX_DOCUMENT_BYTES = 4 * 2**20
"""The limit for HTML and XML, which are held whole. Each byte takes some hundreds in memory."""
_FORMATS = {".xml": "xml", ".po": "po", ".pot": "po"} | dict.fromkeys(
    (".html", ".htm", ".xhtml"), "html"
)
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
        "--format",
        choices=(*get_args(Format), "po"),
        help="default: by the file's suffix, or else text",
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
    parser.add_argument(
        "--formality",
        choices=get_args(Formality),
        help="Sie or du (default: the model chooses one for each text)",
    )
    parser.add_argument("--json", action="store_true", help="one result object for each text")
    add_encoding(parser)


def run(arguments: Namespace) -> None:
    models, languages = open_models(arguments)
    arguments.format = arguments.format or _FORMATS.get(Path(arguments.file).suffix.lower(), "text")
    if arguments.format == "po":
        from app.cli.po import translate_po

        translate_po(arguments, models, partial(_options, arguments), usable_cores())
        return
    # A glossary has a direction, so that cannot be left to detection.
    bundle = models.choose(arguments.source, arguments.target) if arguments.glossary else None
    options, encoding = _options(arguments, bundle), arguments.encoding or "utf-8"
    route = Router(models, arguments.runtime).for_texts(languages)
    copied = 0

    def translate(texts: list[str]) -> list[Result]:
        nonlocal copied
        results = Plan.for_texts(texts, route, options).run(usable_cores())
        copied += sum(result.source == result.target for result in results)
        return results

    as_json = arguments.json or options.alignment or options.attention or options.n_best > 1
    convert = _by_line if options.format == "text" else _as_a_document
    try:
        for output in convert(arguments.file, encoding, translate, as_json):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    except RequestError as error:
        if error.field == "text":  # The input is at fault, and not a flag.
            raise DataError(f"{name_of(arguments.file)} {error}") from error
        raise
    if copied:
        log.warning("texts already in the target language: %d; --source overrides that", copied)


def _options(arguments: Namespace, bundle: Bundle | None) -> Options:
    """Return the options that the flags give. A glossary is read for the languages of `bundle`."""
    glossary = None
    if arguments.glossary and bundle:
        pair = bundle.manifest.source, bundle.manifest.target
        glossary = read_glossary(arguments.glossary, *pair, arguments.encoding or "utf-8")
    return Options(
        beam_size=arguments.beam_size,
        n_best=arguments.n_best,
        alignment=arguments.alignment,
        attention=arguments.attention,
        format="text" if arguments.format == "po" else arguments.format,
        numbers=arguments.numbers,
        glossary=glossary,
        formality=arguments.formality,
    )


def _by_line(file: str, encoding: str, translate: _Translate, as_json: bool) -> Iterator[bytes]:
    """Translate each line as a text of its own, and yield the output as it is ready."""
    for lines in arriving_lines(file, encoding):
        if as_json:
            yield b"".join(map(_json, translate([line.rstrip("\r\n") for line in lines])))
        else:
            yield "".join(result.text for result in translate(lines)).encode()


def _as_a_document(
    file: str, encoding: str, translate: _Translate, as_json: bool
) -> Iterator[bytes]:
    """Translate the input as one text, and yield it in the encoding that it was read in."""
    with open_input(file) as stream:
        data = stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise DataError(f"{name_of(file)} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes")
    [result] = translate(["".join(read_lines(io.BytesIO(data), name_of(file), encoding))])
    if as_json:
        yield _json(result)
    else:
        has_bom = data.startswith(codecs.BOM_UTF8) and codecs.lookup(encoding).name == "utf-8"
        yield result.text.encode("utf-8-sig" if has_bom else encoding, "xmlcharrefreplace")


def _json(result: Result) -> bytes:
    return _RESULT.dump_json(result, exclude_none=True) + b"\n"

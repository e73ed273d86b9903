"""Link the words of texts with those of their translations, line for line."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pydantic import TypeAdapter

from app.cli.arguments import MODEL, add_encoding
from app.cli.lines import arriving_lines, name_of
from app.cli.models import open_models
from app.drawing import draw
from model.decoding.runtimes import RUNTIMES
from model.errors import DataError, RequestError
from model.formats.lines import split_at_returns
from model.formats.pharaoh import is_links
from model.options import Options
from model.output.alignment import joined
from model.pipeline.plan import Plan
from model.results import Result
from model.routing.router import Router
from model.system.cores import usable_cores

MAX_DRAWN_LINES = 500
"""Set by judgement, to bound the size of a drawing."""

_OPTIONS = Options(alignment=True)
_SIDES = {"source_text": "source", "target_text": "target"}


def declare(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Without --json or --svg, each line gets its links in Pharaoh form: 0-0 1-2 2-1."
    )
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        metavar="FILE",
        help="source<TAB>target, or source ||| target (default: standard input)",
    )
    parser.add_argument("--source", metavar="LANGUAGE", help="default: detected, for each line")
    parser.add_argument("--target", metavar="LANGUAGE")
    parser.add_argument("--model", help=f"{MODEL} (default: the shipped one for the languages)")
    parser.add_argument("--runtime", choices=RUNTIMES, default="onnx")
    parser.add_argument(
        "--pretokenized", action="store_true", help="the words are what lies between spaces"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="one result object for each line")
    output.add_argument("--svg", action="store_true", help="one drawing of all lines")
    add_encoding(parser)


def run(arguments: Namespace) -> None:
    out, result_type = sys.stdout.buffer, TypeAdapter(Result)
    if arguments.svg:
        results = list(islice(chain.from_iterable(_aligned(arguments)), MAX_DRAWN_LINES + 1))
        if len(results) > MAX_DRAWN_LINES:
            raise RequestError("svg", f"draws at most {MAX_DRAWN_LINES} lines")
        out.write(draw(joined(r.alignment for r in results if r.alignment)).encode())
        return
    for results in _aligned(arguments):
        for result in results:
            assert result.alignment
            if arguments.json:
                out.write(result_type.dump_json(result, exclude_none=True) + b"\n")
            else:
                out.write(result.alignment.pharaoh.encode() + b"\n")
        out.flush()


def _aligned(arguments: Namespace) -> Iterator[list[Result]]:
    """Yield the results for the lines of the input, as they arrive."""
    models, languages = open_models(arguments)
    route = Router(models, arguments.runtime).for_pairs(languages)
    name, first = name_of(arguments.file), 1
    for lines in arriving_lines(arguments.file, arguments.encoding):
        pairs = list(_pairs(split_at_returns(lines) if first == 1 else lines, name, first))
        try:
            plan = Plan.for_pairs(pairs, route, _OPTIONS, arguments.pretokenized)
        except RequestError as error:
            if error.field not in _SIDES:
                raise
            number = first + (error.index or 0)
            raise DataError(f"{name}, line {number}: the {_SIDES[error.field]} {error}") from error
        yield plan.run(usable_cores())
        first += len(pairs)


def _pairs(lines: Iterable[str], name: str, first: int) -> Iterator[tuple[str, str]]:
    """Split each line into its two sides. A blank line is an empty pair, and is answered too."""
    for number, line in enumerate(lines, first):
        text = line.rstrip("\r\n")
        cells = text.split("\t" if "\t" in text else "|||") if text.strip() else ["", ""]
        if len(cells) < 2 or not is_links(" ".join(cells[2:])):
            columns = "1 column" if len(cells) == 1 else f"{len(cells)} columns"
            raise DataError(
                f"{name}, line {number}: expected a text and its translation with a tab or ||| "
                f"between them, and found {columns}"
            )
        yield cells[0].strip(" "), cells[1].strip(" ")

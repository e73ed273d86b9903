"""Flags and value types that several subcommands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

from model.languages import language_of
from model.options import MAX_BEAM_SIZE, Options
from model.runtimes import RUNTIMES

MODEL = "a bundle's folder, or a shipped name such as en-de"

Number = TypeVar("Number", int, float)


def language(tag: str) -> str:
    if code := language_of(tag):
        return code
    raise ArgumentTypeError(f"{tag!r} is no language tag, such as en or de-AT")


def positive(kind: Callable[[str], Number]) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        if not 0 < (value := kind(text)) < math.inf:
            raise ArgumentTypeError(f"{text} is not above zero")
        return value

    return number


def add_search(parser: ArgumentParser) -> None:
    parser.add_argument("--runtime", choices=RUNTIMES, default="onnx")
    parser.add_argument(
        "--beam-size",
        type=int,
        default=Options.beam_size,
        metavar="N",
        help=f"1 to {MAX_BEAM_SIZE} (default: %(default)s)",
    )


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="of the input (default: utf-8)"
    )


def add_layout(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=lambda names: [language_of(name.strip()) or name for name in names.split(",")],
        metavar="L1,L2",
        help="a table's columns, such as en,de or id,de,en (default: the source, the target)",
    )
    add_encoding(parser)

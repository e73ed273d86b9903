"""Flags and value types that several subcommands share."""

import math
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any, TypeVar

from model.corpus import CorpusOptions
from model.decoding.runtimes import RUNTIMES
from model.errors import RequestError
from model.languages import language_of
from model.options import MAX_BEAM_SIZE, Options

CORPUS = "TMX, XLIFF, PO, CSV, TSV, xlsx, a file for each language (news.en, news.de), or a folder"
MODEL = "a bundle's folder, or a shipped name such as en-de"

Number = TypeVar("Number", int, float)


def language(tag: str) -> str:
    """Parse a flag's value as a language: `de-AT` gives `de`."""
    if code := language_of(tag):
        return code
    raise ArgumentTypeError(f"{tag!r} is no language tag, such as en or de-AT")


class _StoreLanguage(Action):
    """Stores a flag's language as `source`, and its whole tag, such as `zh-TW`, as `source_tag`."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, tag: Any, flag: str | None = None
    ) -> None:
        try:
            setattr(namespace, self.dest, language(tag))
        except ArgumentTypeError as error:
            raise ArgumentError(self, str(error)) from error
        setattr(namespace, f"{self.dest}_tag", tag)


def positive(kind: Callable[[str], Number]) -> Callable[[str], Number]:
    """Return a parser of a flag's value that takes only finite numbers above zero."""

    def number(text: str) -> Number:
        if not 0 < (value := kind(text)) < math.inf:
            raise ArgumentTypeError(f"{text} is not above zero")
        return value

    return number


def add_languages(parser: ArgumentParser) -> None:
    parser.add_argument("--source", action=_StoreLanguage, required=True, metavar="LANGUAGE")
    parser.add_argument("--target", action=_StoreLanguage, required=True, metavar="LANGUAGE")


def check_languages(arguments: Namespace) -> None:
    if arguments.source == arguments.target:
        raise RequestError("target", f"is {arguments.target}, and so is the source")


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
        "--encoding",
        metavar="NAME",
        help="of the input (default: utf-8, but a PO, TMX or XLIFF file may declare its own)",
    )


def add_corpus_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        type=lambda names: [language_of(name.strip()) or name for name in names.split(",")],
        metavar="L1,L2",
        help="a table's columns, as in id,de,en (default: by its header, or the source first)",
    )
    add_encoding(parser)


def corpus_options(arguments: Namespace) -> CorpusOptions:
    """Return how to read corpora, by the flags of `add_languages` and `add_corpus_options`."""
    tags = arguments.source_tag, arguments.target_tag
    return CorpusOptions.for_tags(*tags, arguments.columns, arguments.encoding)

"""Draw a glossary from pairs: their characteristic words and phrases, with their translations."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from app.cli.arguments import (
    CORPUS,
    MODEL,
    add_corpus_options,
    add_languages,
    check_languages,
    corpus_options,
    positive,
)
from app.cli.models import open_models
from app.cli.summary import counted
from model.corpus import languages_in, read_pairs
from model.corpus.entries import Pair
from model.errors import DataError
from model.loaded import LoadedModel
from model.memory.columns import SAMPLE_PAIRS, ColumnGuesser
from model.system.cores import usable_cores
from model.terms import MIN_COUNT, find_terms

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "It prints a table that --glossary reads. Strike out what is wrong first."
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=CORPUS)
    add_languages(parser)
    parser.add_argument("--model", help=f"{MODEL} (default: the shipped one for the languages)")
    parser.add_argument(
        "--limit",
        type=positive(int),
        default=200,
        metavar="N",
        help="the most terms to list (default: %(default)s)",
    )
    parser.add_argument(
        "--min-count",
        type=positive(int),
        default=MIN_COUNT,
        metavar="N",
        help="how many pairs must have a term (default: %(default)s)",
    )
    add_corpus_options(parser)


def run(arguments: Namespace) -> None:
    check_languages(arguments)
    models, languages = open_models(arguments)
    bundle = models.choose(languages.source, languages.target)
    pairs = [*_pairs(arguments, ColumnGuesser([bundle]))]
    if not pairs:
        raise DataError(f"there is no pair in {', '.join(map(str, arguments.files))}")

    out, count = sys.stdout.buffer, 0
    out.write(f"{arguments.source}\t{arguments.target}\tcount\tagreement\n".encode())
    terms = find_terms(pairs, LoadedModel.load(bundle), arguments.min_count, usable_cores())
    for term in islice(terms, arguments.limit):
        out.write(f"{term.source}\t{term.target}\t{term.pairs}\t{term.agreement:.2f}\n".encode())
        out.flush()
        count += 1
    if not count:
        raise DataError(
            f"found no term in {len(pairs):,} pairs. A term must be in {arguments.min_count} of "
            f"them (--min-count), with the same translation"
        )
    log.info("%s from %s", counted(count, "term"), counted(len(pairs), "pair"))


def _pairs(arguments: Namespace, guesser: ColumnGuesser) -> Iterator[Pair]:
    """Yield the pairs, source first. A table that names no languages may have either first."""
    direction = arguments.source, arguments.target
    read = read_pairs(arguments.files, corpus_options(arguments))
    for path, of_file in groupby(read, lambda pair: pair.path):
        pairs = [(pair.source, pair.target) for pair in of_file]
        is_named = arguments.columns or languages_in(path, direction, arguments.encoding)
        if is_named or guesser.guess(path, pairs[:SAMPLE_PAIRS]) == direction:
            yield from pairs
        else:
            yield from ((source, target) for target, source in pairs)

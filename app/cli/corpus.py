"""Print the pairs that training would see, as TSV, and count what it would skip."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.arguments import (
    CORPUS,
    add_corpus_options,
    add_languages,
    check_languages,
    corpus_options,
)
from model.corpus.find import find_corpora
from model.errors import DataError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=CORPUS)
    add_languages(parser)
    add_corpus_options(parser)
    parser.add_argument(
        "--recipe", default="default", metavar="NAME|FILE", help="for max_words and the weights"
    )


def run(arguments: Namespace) -> None:
    check_languages(arguments)
    from training.corpus.cleaning import Cleaner
    from training.corpus.selection import with_nonzero_weight
    from training.recipe import load_recipe

    recipe = load_recipe(arguments.recipe)
    corpora = with_nonzero_weight(find_corpora(arguments.files, corpus_options(arguments)), recipe)
    cleaner, has_pairs = Cleaner(recipe.training.max_words), False
    for corpus in corpora:
        for source, target in cleaner.clean(corpus):
            has_pairs = True
            sys.stdout.buffer.write(f"{source}\t{target}\n".encode())
    sys.stdout.buffer.flush()
    if not has_pairs:
        names = ", ".join(map(str, arguments.files))
        raise DataError(f"no usable pair in {arguments.source} and {arguments.target}: {names}")

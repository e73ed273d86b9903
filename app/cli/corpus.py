"""Print the pairs that training would see, as TSV, and count what it would skip."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.arguments import CORPUS, add_corpus_options, add_languages, check_languages
from model.system.extras import require_training


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help=CORPUS)
    add_languages(parser)
    add_corpus_options(parser)
    parser.add_argument(
        "--recipe", default="default", metavar="NAME|FILE", help="for max_words and the weights"
    )


def run(arguments: Namespace) -> None:
    check_languages(arguments)
    require_training("luong corpus", "python_calamine")
    from model.corpus.entries import CorpusOptions
    from model.corpus.find import find_corpora
    from training.corpus.cleaning import Cleaner
    from training.corpus.selection import with_nonzero_weight
    from training.recipe import load_recipe

    options = CorpusOptions(
        arguments.source, arguments.target, arguments.columns, arguments.encoding
    )
    recipe = load_recipe(arguments.recipe)
    cleaner = Cleaner(recipe.training.max_words)
    for corpus in with_nonzero_weight(find_corpora(arguments.files, options), recipe):
        for source, target in cleaner.clean(corpus):
            sys.stdout.buffer.write(f"{source}\t{target}\n".encode())
    sys.stdout.buffer.flush()

"""Copy a model, with a new alignment head that is fitted on parallel text."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.arguments import MODEL, add_corpus_options
from model.bundle import Bundle
from model.system.extras import require_training

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "luong train fits a head too. This command takes longer, and can use BERT."
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument(
        "--train",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="as for luong train",
    )
    add_corpus_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--teacher",
        choices=("hmm", "bert"),
        default="hmm",
        help="bert is better, but needs the bert extra and a download of 0.7 GB (default: hmm)",
    )
    parser.add_argument(
        "--recipe", default="default", metavar="NAME|FILE", help="for the weights of the corpora"
    )


def run(arguments: Namespace) -> None:
    bundle, bert = Bundle.open(arguments.model), arguments.teacher == "bert"
    if bert:
        require_training("--teacher bert", "transformers", extra="bert")
    require_training("luong head")
    from model.corpus.entries import CorpusOptions
    from training.head.refit import refit_head
    from training.recipe import load_recipe

    manifest = bundle.manifest
    options = CorpusOptions(manifest.source, manifest.target, arguments.columns, arguments.encoding)
    refit_head(bundle, arguments.train, options, load_recipe(arguments.recipe), bert, arguments.out)
    log.info("wrote %s", arguments.out)

"""Machine-translate text in one language with a teacher model, and write the pairs as TSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.arguments import add_encoding, add_languages, check_languages
from model.errors import RequestError
from model.options import MAX_BEAM_SIZE


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "With --out, the same command again resumes an interrupted run."
    parser.add_argument(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="plain text in the source language, with a sentence or a paragraph on each line",
    )
    parser.add_argument(
        "--teacher",
        required=True,
        metavar="NAME|DIR",
        help="a Marian or T5 model on Hugging Face or in a folder, or a luong model such as de-en",
    )
    add_languages(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.tsv", help="default: standard output")
    parser.add_argument(
        "--beam-size",
        type=int,
        default=1,
        metavar="N",
        help=f"1 to {MAX_BEAM_SIZE} (default: 1, which is greedy search)",
    )
    parser.add_argument(
        "--prefix",
        metavar="TEXT",
        help="T5's task prefix or Marian's language token (default: found in the teacher's files)",
    )
    parser.add_argument(
        "--target-text",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="any real text in the target language, for a shortlist and to restore missing letters",
    )
    parser.add_argument(
        "--drop-unknown-words",
        action="store_true",
        help="drop a translation that has a lower-case word which --target-text lacks",
    )
    add_encoding(parser)


def run(arguments: Namespace) -> None:
    check_languages(arguments)
    if not 1 <= arguments.beam_size <= MAX_BEAM_SIZE:
        raise RequestError("beam_size", f"must be from 1 to {MAX_BEAM_SIZE}")
    if arguments.drop_unknown_words and not arguments.target_text:
        raise RequestError("drop_unknown_words", "needs --target-text, to know the words from")
    from model.corpus.entries import CorpusOptions
    from training.distill.run import Distillation, distill

    distill(
        Distillation(
            files=arguments.files,
            corpus_options=CorpusOptions(
                arguments.source, arguments.target, encoding=arguments.encoding
            ),
            teacher=arguments.teacher,
            out=arguments.out,
            beam_size=arguments.beam_size,
            prefix=arguments.prefix,
            target_text=arguments.target_text,
            drop_unknown_words=arguments.drop_unknown_words,
        )
    )

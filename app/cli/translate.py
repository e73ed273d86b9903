"""Translate files, folders or standard input: text, documents, subtitles or software strings."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from app.cli.arguments import MODEL, add_search
from app.cli.destinations import destinations
from app.cli.documents import add_reading_options, naming, write_document
from app.cli.lines import name_of
from app.cli.summary import summarise
from app.cli.translation import Translation
from model.errors import DataError, LuongError, RequestError
from model.files.report import MAX_DOUBTS, Report
from model.options import Numbers
from model.text.annotations.formality import Formality

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="files and folders (default: standard input)"
    )
    parser.add_argument(
        "--out", metavar="FILE|DIR", help="where to write (default: standard output, for one file)"
    )
    parser.add_argument("--source", metavar="LANGUAGE", help="default: detected, for each file")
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
        "--numbers",
        choices=get_args(Numbers),
        help="localize turns 1,500.25 into 1.500,25 (default: if both languages are known)",
    )
    parser.add_argument(
        "--glossary", type=Path, metavar="FILE", help="terms to keep to, as a table or TBX"
    )
    parser.add_argument(
        "--memory",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="approved translations, as TMX, XLIFF, PO or a table; may be repeated",
    )
    parser.add_argument(
        "--formality",
        choices=get_args(Formality),
        help="Sie or du (default: the model chooses one for each file)",
    )
    parser.add_argument(
        "--doubts",
        type=int,
        default=MAX_DOUBTS,
        metavar="N",
        help="how many of a file's doubtful sentences to list (default: the worst %(default)s)",
    )
    parser.add_argument(
        "--json", action="store_true", help="a result object for each line, or for a page of markup"
    )
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    files = arguments.files or ["-"]
    if arguments.out not in (None, "-"):
        also_read = [*arguments.memory, *filter(None, [arguments.glossary])]
        pairs = destinations(files, arguments.out, bool(arguments.format), also_read)
        _to_files(Translation(arguments), pairs, arguments.doubts)
    elif len(files) > 1 or Path(files[0]).is_dir():
        raise RequestError("out", "is needed for several files or a folder")
    else:
        _to_standard_output(Translation(arguments), files[0], arguments.doubts)


def _to_standard_output(translation: Translation, file: str, doubts: int) -> None:
    report = Report(doubts)
    with naming(file):
        if translation.format_of(file).is_archive and sys.stdout.isatty():
            raise RequestError(
                "out", f"is needed for {name_of(file)}, which a terminal cannot show"
            )
        for output in translation.output(file, report, as_filter=True):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    summarise({name_of(file): report}, always=False)


def _to_files(translation: Translation, pairs: list[tuple[str, Path]], doubts: int) -> None:
    """Translate each file that can be, and fail at the end if any could not."""
    reports, failures = {}, []
    for file, path in pairs:
        report = Report(doubts)
        try:
            with naming(file):
                write_document(path, translation.output(file, report, as_filter=False))
        except (LuongError, OSError) as error:
            if len(pairs) == 1:
                raise
            failures.append(_describe(error, file))
        else:
            reports[str(path)] = report
    summarise(reports, always=True)
    for failure in failures:
        log.error("luong: %s", failure)
    if failures:
        raise DataError(f"{len(failures):,} of {len(pairs):,} files could not be translated")


def _describe(error: Exception, file: str) -> str:
    if isinstance(error, RequestError):
        return f"{file}: --{error.field.replace('_', '-')}: {error}"
    return f"{file}: {error}" if isinstance(error, OSError) else str(error)

"""Train a model on parallel text, and write it as a bundle."""

import logging
import re
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from app.cli.arguments import (
    CORPUS,
    MODEL,
    add_corpus_options,
    add_languages,
    check_languages,
    corpus_options,
    positive,
)
from model.architecture import AttentionScore, AttentionType
from model.bundle import NAME_PATTERN, Bundle, shipped
from model.errors import RequestError
from model.system.extras import require_training

_MAX_MEMORY_PAIRS = 1_000_000
"""A larger corpus is no translation memory, and would take half a gigabyte in each worker."""

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.epilog = "The same command again resumes an interrupted run."
    add_languages(parser)
    parser.add_argument(
        "--train",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help=CORPUS,
    )
    parser.add_argument(
        "--valid",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="default: held out of the training data",
    )
    add_corpus_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="becomes the bundle")
    parser.add_argument("--name", help="what requests call the model (default: the folder's name)")
    parser.add_argument(
        "--recipe",
        metavar="NAME|FILE",
        help="a built-in recipe, such as small or paper, or a TOML file (default: fits the data)",
    )
    parser.add_argument("--attention-type", choices=get_args(AttentionType))
    parser.add_argument("--attention-score", choices=get_args(AttentionScore))
    parser.add_argument(
        "--window", type=positive(int), metavar="D", help="of local attention, on each side"
    )
    parser.add_argument("--init", metavar="MODEL", help=f"the model to start from: {MODEL}")
    parser.add_argument(
        "--minutes", type=positive(float), metavar="N", help="for the whole command"
    )
    parser.add_argument(
        "--steps",
        type=positive(int),
        metavar="N",
        help="with neither, until validation stops improving",
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N")


def run(arguments: Namespace) -> None:
    check_languages(arguments)
    if not 0 <= arguments.seed < 2**32:
        raise RequestError("seed", f"must be from 0 to {2**32 - 1}")
    name = arguments.name or re.sub(r"[^\w.-]+", "-", arguments.out.resolve().name).strip(".-")[:64]
    if not re.fullmatch(NAME_PATTERN, name):
        raise RequestError("name", "must be 1 to 64 letters, digits, dots, dashes or underscores")
    require_training("luong train")
    from training.run import Run, train

    flags = vars(arguments)
    pairs = train(
        Run(
            corpus_options=corpus_options(arguments),
            name=name,
            model={
                key: flags[key]
                for key in ("attention_type", "attention_score", "window")
                if flags[key]
            },
            **{
                key: flags[key]
                for key in ("train", "valid", "out", "recipe", "init", "minutes", "steps", "seed")
            },
        ),
        arguments.started,
    )
    commands = _serving_commands(arguments, as_memory=pairs <= _MAX_MEMORY_PAIRS)
    log.info("serve it with: %s", " && ".join(commands))


def _serving_commands(arguments: Namespace, *, as_memory: bool) -> list[str]:
    """Return the shell commands that serve the new model, and the shipped ones for other pairs.

    The bundle has none of the user's sentences, so their files are served as a memory.
    """
    manifests = (Bundle.open(folder).manifest for folder in shipped())
    direction = arguments.source, arguments.target
    others = [each.name for each in manifests if (each.source, each.target) != direction]
    serve = shlex.join(["luong", "serve", "--models", str(arguments.out), *others])
    paths = dict.fromkeys([*arguments.train, *arguments.valid])
    files = [str(path) for path in paths if path.is_file() or path.is_dir()]  # No pipes.
    if not (files and as_memory):
        return [serve]
    if not (arguments.columns or arguments.encoding or arguments.target_tag != arguments.target):
        return [serve + "".join(f" --memory {shlex.quote(file)}" for file in files)]
    # `luong serve` has no flags for how to read a file, so the pairs are first written plainly.
    flags = {
        "--source": arguments.source_tag,
        "--target": arguments.target_tag,
        "--columns": ",".join(arguments.columns or ()),
        "--encoding": arguments.encoding,
    }
    given = [word for flag, value in flags.items() if value for word in (flag, value)]
    memory = shlex.quote(f"{arguments.out}-memory.tsv")
    convert = shlex.join(["luong", "corpus", *given, *files])
    return [f"{convert} > {memory}", f"{serve} --memory {memory}"]

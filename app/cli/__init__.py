"""The `luong` command.

Each subcommand is a module with `declare` and `run`, whose docstring is its help. `run` may return
an exit status. All of them are imported at start, and with them most of `model`. They import torch,
the web stack, onnxruntime and the parsers of files only when they run, so that each works without
the others' packages.
"""

import argparse
import logging
import os
import sys
import time
from collections.abc import Sequence

from app import __version__
from app.cli import (
    align,
    check,
    corpus,
    distill,
    evaluate,
    export,
    head,
    pair,
    serve,
    terms,
    train,
    translate,
)
from model.errors import LuongError, RequestError

_SERVING = serve, translate, align, check, pair, terms
_TRAINING = corpus, distill, train, head, export, evaluate


def main(argv: Sequence[str] | None = None) -> int:
    started = time.monotonic()
    parser = argparse.ArgumentParser(prog="luong", description="Translation that shows its work.")
    parser.add_argument("--version", action="version", version=f"luong {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (*_SERVING, *_TRAINING):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        command.set_defaults(run=module.run, started=started, error_status=1)
        module.declare(command)
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="%(message)s")
    for package in ("app", "model", "training"):  # Libraries are heard only when they warn.
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        return arguments.run(arguments) or 0
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As under `| head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (LuongError, OSError) as error:
        flag = f"--{error.field.replace('_', '-')}: " if isinstance(error, RequestError) else ""
        print(f"luong: {flag}{error}", file=sys.stderr)
        return int(arguments.error_status)

"""Write a bundle again, with the graphs for other runtimes or another precision."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from app.cli.arguments import MODEL
from model.bundle import Bundle, Precision, RuntimeName
from model.decoding.runtimes import RUNTIMES
from model.errors import RequestError
from model.system.extras import require_training

log = logging.getLogger(__name__)


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--runtime", choices=RUNTIMES, action="append", help="may be repeated (default: both)"
    )
    parser.add_argument(
        "--precision",
        choices=get_args(Precision),
        help="of the ONNX graphs (default: int8); TorchScript is float32",
    )


def run(arguments: Namespace) -> None:
    offered: dict[RuntimeName, Precision] = {
        "onnx": arguments.precision or "int8",
        "torchscript": "float32",
    }
    if arguments.precision == "int8":
        if "torchscript" in (arguments.runtime or ()):
            raise RequestError(
                "precision", "int8 is for ONNX only; TorchScript is exported in float32"
            )
        del offered["torchscript"]
    graphs = {runtime: offered[runtime] for runtime in arguments.runtime or offered}
    bundle = Bundle.open(arguments.model)
    require_training("luong export")
    from training.export.graphs import export

    export(bundle, arguments.out, graphs)
    log.info(
        "wrote %s: %s",
        arguments.out,
        ", ".join(f"{runtime} {kind}" for runtime, kind in graphs.items()),
    )

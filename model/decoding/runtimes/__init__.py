"""The engines that run a bundle's graphs. Search sees only `Runtime`, and never asks which."""

import shlex
from typing import get_args

from model.bundle import Bundle, RuntimeName
from model.decoding.runtimes.base import Runtime
from model.errors import BundleError
from model.system.extras import require_training

RUNTIMES: tuple[RuntimeName, ...] = get_args(RuntimeName)


def load_runtime(bundle: Bundle, name: RuntimeName) -> Runtime:
    """Load the bundle's graphs for one engine, importing only that engine."""
    if name == "torchscript":
        require_training("--runtime torchscript", "torch")
    if name not in bundle.manifest.graphs:
        out = f"{bundle.manifest.name}-{name}"
        raise BundleError(
            f"{bundle.folder} has no {name} graphs. Run: luong export "
            f"{shlex.quote(str(bundle.folder))} --runtime {name} --out {out}, and use {out}"
        )
    if name == "torchscript":
        from model.decoding.runtimes.torchscript import load_torchscript

        return load_torchscript(bundle)
    from model.decoding.runtimes.onnx import load_onnx

    return load_onnx(bundle)

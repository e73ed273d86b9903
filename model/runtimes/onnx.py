"""onnxruntime on the CPU: the serving path."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from model.bundle import Bundle, graph_files
from model.errors import BundleError
from model.runtimes.base import ENCODER_INPUTS, STEP_INPUTS, Floats, Runtime


class OnnxRuntime(Runtime):
    def __init__(self, bundle: Bundle) -> None:
        self._encoder, self._step = (_open(bundle.folder / file) for file in graph_files("onnx"))

    def run_encoder(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return list(self._encoder.run(None, dict(zip(ENCODER_INPUTS, inputs, strict=True))))

    def run_step(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return list(self._step.run(None, dict(zip(STEP_INPUTS, inputs, strict=True))))


def _open(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Callers run a batch on each core. Left alone, every graph would start a thread for each core
    # of the host, whatever the container's quota.
    options.intra_op_num_threads = 1
    # Shapes change with every call. An arena would keep the largest batch's memory for each graph.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no base class of their own.
        raise BundleError(f"onnxruntime cannot load {path}: {error}") from error

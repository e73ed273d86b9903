"""onnxruntime on the CPU: the serving path."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from model.bundle import Bundle, graph_file, graph_files
from model.errors import BundleError
from model.runtimes.base import ENCODER_INPUTS, HEAD_INPUTS, STEP_INPUTS, Floats, Runtime


class OnnxRuntime(Runtime):
    def __init__(self, bundle: Bundle) -> None:
        self._encoder, self._step = (_open(bundle.folder / file) for file in graph_files("onnx"))
        if bundle.has_head:
            head = _open(bundle.folder / graph_file("head", "onnx"))
            self.run_head = partial(_run, head, HEAD_INPUTS)

    def run_encoder(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return _run(self._encoder, ENCODER_INPUTS, *inputs)

    def run_step(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return _run(self._step, STEP_INPUTS, *inputs)


def _run(
    graph: onnxruntime.InferenceSession, names: Sequence[str], *inputs: NDArray[Any]
) -> Sequence[Floats]:
    return list(graph.run(None, dict(zip(names, inputs, strict=True))))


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

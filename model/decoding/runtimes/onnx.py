"""Run the graphs with onnxruntime on the CPU. This is the engine that serves by default."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from model.bundle import Bundle, graph_file, graph_files
from model.decoding.runtimes.base import Runtime
from model.decoding.runtimes.pruned import Format1PrunedRuntime, PrunedRuntime
from model.errors import BundleError
from model.shortlist import Shortlist


def load_onnx(bundle: Bundle) -> Runtime:
    encoder, step = (_OnnxGraph(bundle.folder / file) for file in graph_files("onnx"))
    head = _OnnxGraph(bundle.folder / graph_file("head", "onnx")) if bundle.has_head else None
    size = bundle.manifest.architecture.vocabulary_size
    if bundle.manifest.graphs["onnx"] == "int8" and (tables := bundle.shortlist):
        kind = PrunedRuntime if "cells" in step.inputs else Format1PrunedRuntime
        return kind(encoder, step, size, head, shortlist=Shortlist(tables))
    return Runtime(encoder, step, size, head)


class _OnnxGraph:
    """A graph as a function that takes its inputs by position."""

    def __init__(self, path: Path) -> None:
        self._session = _open_session(path)
        self.inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, *inputs: NDArray[Any]) -> Sequence[NDArray[Any]]:
        by_name = dict(zip(self.inputs, inputs, strict=True))
        results: list[NDArray[Any]] = self._session.run(self._outputs, by_name)
        return results


def _open_session(path: Path) -> onnxruntime.InferenceSession:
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

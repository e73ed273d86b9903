"""Run the graphs with onnxruntime on the CPU. This is the engine that serves by default."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from model.bundle import Bundle, graph_file, graph_files
from model.decoding.runtimes.base import Graph, Runtime
from model.decoding.runtimes.pruned import PrunedRuntime
from model.errors import BundleError
from model.shortlist import Shortlist


def load_onnx(bundle: Bundle) -> Runtime:
    encoder, step = (_load_graph(bundle.folder / file) for file in graph_files("onnx"))
    head = _load_graph(bundle.folder / graph_file("head", "onnx")) if bundle.has_head else None
    size = bundle.manifest.architecture.vocabulary_size
    if bundle.manifest.graphs["onnx"] == "int8" and (tables := bundle.shortlist()):
        return PrunedRuntime(encoder, step, size, head, shortlist=Shortlist(tables))
    return Runtime(encoder, step, size, head)


def _load_graph(path: Path) -> Graph:
    """Load a graph as a function that takes its inputs by position."""
    session = _open_session(path)
    names = [value.name for value in session.get_inputs()]
    outputs = [value.name for value in session.get_outputs()]

    def run(*inputs: NDArray[Any]) -> Sequence[NDArray[Any]]:
        results: list[NDArray[Any]] = session.run(outputs, dict(zip(names, inputs, strict=True)))
        return results

    return run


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

"""Run the graphs with torch, on the CPU or CUDA: as TorchScript files, or as eager modules."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch.nn import Module

from model.arrays import Floats
from model.bundle import Bundle, graph_file, graph_files
from model.decoding.runtimes.base import Runtime
from model.errors import BundleError
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network


def torch_runtime(size: int, encoder: Module, step: Module, head: Module | None = None) -> Runtime:
    """Wrap torch modules as a runtime for a vocabulary of `size` pieces."""
    device = next(step.parameters()).device

    def run(graph: Module, *inputs: NDArray[Any]) -> Sequence[Floats]:
        # The optimiser specialises a graph for the shapes it sees, and ours change with every call.
        with torch.no_grad(), torch.jit.optimized_execution(False):
            outputs = graph(*(torch.from_numpy(array).to(device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]

    run_head = None if head is None else partial(run, head)
    return Runtime(partial(run, encoder), partial(run, step), size, run_head)


def eager_runtime(network: Network) -> Runtime:
    """Return a runtime that decodes with a network as it is, without exporting it."""
    return torch_runtime(len(network.output), EncoderGraph(network), StepGraph(network))


def load_torchscript(bundle: Bundle) -> Runtime:
    torch.set_num_threads(1)  # Callers run a batch on each core.
    head = [graph_file("head", "torchscript")] if bundle.has_head else []
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            files = [*graph_files("torchscript"), *head]
            graphs = [torch.jit.load(bundle.folder / file) for file in files]
    except RuntimeError as error:
        raise BundleError(f"torch cannot load the graphs of {bundle.folder}: {error}") from error
    return torch_runtime(bundle.manifest.architecture.vocabulary_size, *graphs)

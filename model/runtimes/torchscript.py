"""torch on the CPU or CUDA: exported TorchScript files, or the same modules run eagerly."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch.nn import Module

from model.bundle import Bundle, graph_file, graph_files
from model.errors import BundleError
from model.runtimes.base import Floats, Runtime


class TorchRuntime(Runtime):
    def __init__(self, encoder: Module, step: Module, head: Module | None = None) -> None:
        self._encoder, self._step = encoder, step
        self._device = next(step.parameters()).device
        if head is not None:
            self.run_head = partial(self._run, head)

    def run_encoder(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return self._run(self._encoder, *inputs)

    def run_step(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return self._run(self._step, *inputs)

    def _run(self, graph: Module, *inputs: NDArray[Any]) -> Sequence[Floats]:
        # The optimiser specialises a graph for the shapes it sees, and ours change with every call.
        with torch.no_grad(), torch.jit.optimized_execution(False):
            outputs = graph(*(torch.from_numpy(array).to(self._device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]


def load_torchscript(bundle: Bundle) -> TorchRuntime:
    torch.set_num_threads(1)  # Callers run a batch on each core.
    head = [graph_file("head", "torchscript")] if bundle.has_head else []
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            files = [*graph_files("torchscript"), *head]
            return TorchRuntime(*(torch.jit.load(bundle.folder / file) for file in files))
    except RuntimeError as error:
        raise BundleError(f"torch cannot load the graphs of {bundle.folder}: {error}") from error

"""torch on the CPU or CUDA: exported TorchScript files, or the same two modules run eagerly."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from model.bundle import Bundle, graph_files
from model.errors import BundleError
from model.runtimes.base import Floats, Runtime


class TorchRuntime(Runtime):
    def __init__(self, encoder: torch.nn.Module, step: torch.nn.Module) -> None:
        self._encoder, self._step = encoder, step
        self._device = next(step.parameters()).device

    def run_encoder(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return self._run(self._encoder, inputs)

    def run_step(self, *inputs: NDArray[Any]) -> Sequence[Floats]:
        return self._run(self._step, inputs)

    def _run(self, graph: torch.nn.Module, inputs: Sequence[NDArray[Any]]) -> Sequence[Floats]:
        # The optimiser specialises a graph for the shapes it sees, and ours change with every call.
        with torch.no_grad(), torch.jit.optimized_execution(False):
            outputs = graph(*(torch.from_numpy(array).to(self._device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]


def load_torchscript(bundle: Bundle) -> TorchRuntime:
    torch.set_num_threads(1)  # Callers run a batch on each core.
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            encoder, step = (
                torch.jit.load(bundle.folder / file) for file in graph_files("torchscript")
            )
    except RuntimeError as error:
        raise BundleError(f"torch cannot load the graphs of {bundle.folder}: {error}") from error
    return TorchRuntime(encoder, step)

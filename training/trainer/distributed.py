"""Coordinate data-parallel training, in one process or in those that `torchrun` starts.

All of them read the same data and walk through the same batches, and each takes a shard of every
batch's rows. The main process, of rank 0, writes the run's folder, validates and exports.
"""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

import torch
from torch import distributed
from torch.nn import Module
from torch.nn.parallel import DistributedDataParallel

_TIMEOUT = timedelta(hours=3)
"""It is long, since all have to wait while the slowest process encodes a large corpus."""

Value = TypeVar("Value")


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def broadcast(self, work: Callable[[], Value]) -> Value:
        """Call `work` in the main process alone, and return its result in every process."""
        results = [work()] if self.is_main else [None]
        if self.size > 1:
            distributed.broadcast_object_list(results, device=torch.device("cpu"))
        return results[0]  # type: ignore[return-value]

    def all_max(self, *values: float) -> list[float]:
        """Return each value's maximum over the processes, so that all decide by one clock."""
        merged = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(merged, distributed.ReduceOp.MAX)
        return merged.tolist()

    def wrap_ddp(self, module: Module) -> Module:
        """Wrap `module` to start from the main process's weights, and to average gradients."""
        if self.size == 1:
            return module
        return DistributedDataParallel(module, gradient_as_bucket_view=True)

    @contextmanager
    def output_dir(self, out: Path) -> Iterator[Path]:
        """Yield `out` in the main process, and a temporary folder in the others.

        So the machines need no shared disk.
        """
        with tempfile.TemporaryDirectory() as scratch:
            yield out if self.is_main else Path(scratch)

    def broadcast_folder(self, folder: Path) -> None:
        """Copy the files of the main process's `folder` into that of every other process."""

        if self.size == 1:
            return

        def read() -> dict[Path, bytes]:
            files = (path for path in folder.rglob("*.*") if path.is_file())
            return {path.relative_to(folder): path.read_bytes() for path in files}

        for name, content in self.broadcast(read).items():
            if not self.is_main:
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)


@contextmanager
def join_process_group() -> Iterator[ProcessGroup]:
    """Yield the group that `torchrun` started, or else a group of this process alone."""
    if not distributed.is_torchelastic_launched():
        yield ProcessGroup()
        return
    backend = "gloo"
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        backend = "cpu:gloo,cuda:nccl"
    distributed.init_process_group(backend, timeout=_TIMEOUT)
    try:
        group = ProcessGroup(distributed.get_rank(), distributed.get_world_size())
        if not group.is_main:
            logging.disable(logging.INFO)
        yield group
    finally:
        distributed.destroy_process_group()

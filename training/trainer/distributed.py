"""The processes of one run: a single one, or those that `torchrun` starts.

All of them read the same data and walk through the same batches, and each takes a share of every
batch's rows. The first one leads: it keeps the folder, validates and exports.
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

_PATIENCE = timedelta(hours=3)
"""The others may have to wait while the slowest encodes a large corpus."""

Value = TypeVar("Value")


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def follow(self, work: Callable[[], Value]) -> Value:
        """The leader does the work, and all get its result."""
        results = [work()] if self.leads else [None]
        if self.size > 1:
            distributed.broadcast_object_list(results, device=torch.device("cpu"))
        return results[0]  # type: ignore[return-value]

    def greatest(self, *values: float) -> list[float]:
        """Of each value over the team, so that all decide alike by clocks that differ."""
        merged = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(merged, distributed.ReduceOp.MAX)
        return merged.tolist()

    def together(self, module: Module) -> Module:
        """It starts with the leader's weights, and its gradients are the mean of the team's."""
        if self.size == 1:
            return module
        return DistributedDataParallel(module, gradient_as_bucket_view=True)

    @contextmanager
    def place(self, out: Path) -> Iterator[Path]:
        """Only the leader writes to `out`, so machines need share no disk."""
        with tempfile.TemporaryDirectory() as scratch:
            yield out if self.leads else Path(scratch)

    def mirror(self, folder: Path) -> None:
        """Give each one's `folder` the files of the leader's."""

        def read() -> dict[Path, bytes]:
            files = (path for path in folder.rglob("*.*") if path.is_file())
            return {path.relative_to(folder): path.read_bytes() for path in files}

        for name, content in self.follow(read).items() if self.size > 1 else ():
            if not self.leads:
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(content)


@contextmanager
def join_process_group() -> Iterator[ProcessGroup]:
    if not distributed.is_torchelastic_launched():
        yield ProcessGroup()
        return
    backend = "gloo"
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        backend = "cpu:gloo,cuda:nccl"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    try:
        team = ProcessGroup(distributed.get_rank(), distributed.get_world_size())
        if not team.leads:
            logging.disable(logging.INFO)
        yield team
    finally:
        distributed.destroy_process_group()

"""Save and restore a run's state as one safetensors file, which is replaced atomically."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.optim import Optimizer

from model.errors import DataError
from model.network.network import Network
from model.system.files import atomically
from training.trainer.schedule import Progress


@dataclass
class RunState:
    network: Network
    optimizer: Optimizer
    progress: Progress = field(default_factory=Progress)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The weights that validated best, in a run that keeps those rather than its last."""

    def save(self, path: Path) -> None:
        groups = {"weights": self.network.state_dict(), "best": self.best}
        groups |= {
            str(index): moments for index, moments in self.optimizer.state_dict()["state"].items()
        }
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        with atomically(path) as draft:
            draft.write_bytes(save(tensors, {"progress": self.progress.model_dump_json()}))

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(path, "pt") as file:
                self.progress = Progress.model_validate_json(file.metadata()["progress"])
                for key in file.keys():  # noqa: SIM118 - it is no dict
                    group, name = key.split("/")
                    groups[group][name] = file.get_tensor(key).clone()
        except SafetensorError as error:
            raise DataError(
                f"{path} is damaged ({error}); delete it to start the run again"
            ) from error
        self.network.load_state_dict(groups.pop("weights"))
        self.best = groups.pop("best", {})
        moments = {int(index): tensors for index, tensors in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})

"""Load and save a bundle's weights: the network's and the alignment head's."""

from pathlib import Path
from typing import NamedTuple

from safetensors.torch import load_file, save
from torch import nn

from model.bundle import HEAD_RECORD_FILE, HEAD_WEIGHTS_FILE, WEIGHTS_FILE, Bundle, HeadRecord
from model.network.head import Head
from model.network.network import Network


class FittedHead(NamedTuple):
    module: Head
    record: HeadRecord


def load_network(bundle: Bundle, dropout: float = 0.0) -> Network:
    network = Network(bundle.manifest.architecture, dropout)
    network.load_state_dict(load_file(bundle.folder / WEIGHTS_FILE))
    return network


def load_head(bundle: Bundle) -> FittedHead | None:
    if not bundle.has_head:
        return None
    record = HeadRecord.model_validate_json((bundle.folder / HEAD_RECORD_FILE).read_bytes())
    head = Head(bundle.manifest.architecture, record.size, record.channels)
    head.load_state_dict(load_file(bundle.folder / HEAD_WEIGHTS_FILE))
    return FittedHead(head.eval(), record)


def save_weights(network: Network, folder: Path) -> None:
    _save(network, folder / WEIGHTS_FILE)


def save_head(head: FittedHead, folder: Path) -> None:
    _save(head.module, folder / HEAD_WEIGHTS_FILE)
    record = head.record.model_dump_json(indent=2) + "\n"
    (folder / HEAD_RECORD_FILE).write_text(record, encoding="utf-8")


def _save(module: nn.Module, path: Path) -> None:
    """Save in float16, and round the module too, so that its graphs match the stored weights."""
    weights = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in module.state_dict().items()
    }
    path.write_bytes(save(weights))
    module.load_state_dict(weights)

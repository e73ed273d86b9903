"""Where a network's weights come from: a bundle, or a recipe's initialisation."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import nn

from model.bundle import HEAD_RECORD_FILE, HEAD_WEIGHTS_FILE, WEIGHTS_FILE, Bundle, HeadRecord
from model.network.head import Head
from model.network.network import Network
from training.data.batching import Examples
from training.data.embeddings import counted_embeddings
from training.recipe import Training

_COUNTED_PAIRS = 200_000
_NEVER = -20.0
"""The output bias of a piece that is read and never written."""


class FittedHead(NamedTuple):
    module: Head
    record: HeadRecord


@torch.no_grad()
def initialise(network: Network, settings: Training, examples: Examples, seed: int) -> None:
    if settings.initialisation == "uniform":
        for parameter in network.parameters():
            parameter.uniform_(-0.1, 0.1)
    elif network.architecture.tied_embeddings:
        sample = examples.sample(np.random.default_rng(seed), pairs=_COUNTED_PAIRS)
        size, width = network.output.shape
        network.output.copy_(counted_embeddings(sample, size, width))
        counts = np.bincount(sample.target.pieces, minlength=size) + 1
        network.output_bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))


@torch.no_grad()
def initialise_markers(network: Network, markers: Sequence[int]) -> None:
    """Give new embeddings to markers that a trained network has never read.

    All that it has learned of their pieces is never to write them, which has made them alike.
    """
    tied = network.architecture.tied_embeddings
    table = network.output if tied else network.source_embedding
    table[[*markers]] = torch.randn(len(markers), table.shape[1]) * table.std()
    if tied:
        network.output_bias[[*markers]] = _NEVER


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
    """As float16. The module is rounded too, so that what is exported next is what was stored."""
    weights = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in module.state_dict().items()
    }
    path.write_bytes(save(weights))
    module.load_state_dict(weights)

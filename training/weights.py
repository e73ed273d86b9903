"""Where a network's weights come from: a bundle, or a recipe's initialisation."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save

from model.bundle import WEIGHTS_FILE, Bundle
from model.network.network import Network
from training.batching import Examples
from training.embeddings import counted_embeddings
from training.recipe import Training


@torch.no_grad()
def initialise(network: Network, settings: Training, examples: Examples, seed: int) -> None:
    if settings.initialisation == "uniform":
        for parameter in network.parameters():
            parameter.uniform_(-0.1, 0.1)
    elif network.architecture.tied_embeddings:
        rows = examples.draw(np.random.default_rng(seed))
        size, width = network.output.shape
        network.output.copy_(counted_embeddings(examples, rows, size, width))
        weights = np.repeat(examples.weights, examples.target.lengths)
        counts = np.bincount(examples.target.pieces, weights, minlength=size) + 1
        network.output_bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))


def load_network(bundle: Bundle, dropout: float = 0.0) -> Network:
    network = Network(bundle.manifest.architecture, dropout)
    network.load_state_dict(load_file(bundle.folder / WEIGHTS_FILE))
    return network


def save_weights(network: Network, folder: Path) -> None:
    """As float16. The network is rounded too, so that what is exported next is what was stored."""
    weights = {
        name: weight.cpu().half().contiguous() for name, weight in network.state_dict().items()
    }
    (folder / WEIGHTS_FILE).write_bytes(save(weights))
    network.load_state_dict(weights)

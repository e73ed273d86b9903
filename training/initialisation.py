"""Set the weights that a run starts from: new ones, or those of a base model."""

from collections.abc import Sequence

import numpy as np
import torch

from model.bundle import Bundle
from model.network.network import Network
from model.text.annotations.markers import FORMALITY_MARKERS, HINT_MARKERS
from model.text.vocabulary import Vocabulary
from training.data.batching import Examples
from training.data.embeddings import counted_embeddings
from training.recipe import Training
from training.weights import load_network

_UNIFORM_RANGE = 0.1
"""As in the paper."""
_COUNTED_PAIRS = 200_000
"""Bounds the time that counting co-occurrences takes on a large corpus."""
_NEVER_WRITTEN = -20.0
"""The output bias of a piece that is read and never written."""


@torch.no_grad()
def initialise(network: Network, settings: Training, examples: Examples, seed: int) -> None:
    """Initialise a new network as the recipe says: uniformly, or from counts over `examples`."""
    if settings.initialisation == "uniform":
        for parameter in network.parameters():
            parameter.uniform_(-_UNIFORM_RANGE, _UNIFORM_RANGE)
    elif network.architecture.tied_embeddings:
        sample = examples.sample(np.random.default_rng(seed), pairs=_COUNTED_PAIRS)
        size, width = network.output.shape
        network.output.copy_(counted_embeddings(sample, size, width))
        counts = np.bincount(sample.target.pieces, minlength=size) + 1
        network.output_bias.copy_(torch.from_numpy(np.log(counts / counts.sum())))


def network_from_base(base: Bundle, vocabulary: Vocabulary, dropout: float) -> Network:
    """Load the network of `base`, ready for any annotations that `vocabulary` adds to it."""
    network = load_network(base, dropout)
    if vocabulary.hinter and not base.has_hints:
        _initialise_markers(network, HINT_MARKERS)
    if vocabulary.formality and not base.has_formality:
        _initialise_markers(network, FORMALITY_MARKERS)
    return network


@torch.no_grad()
def _initialise_markers(network: Network, markers: Sequence[int]) -> None:
    """Give new embeddings to markers that a trained network has never read.

    All that it has learned of their pieces is never to write them, which has made them alike.
    """
    tied = network.architecture.tied_embeddings
    table = network.output if tied else network.source_embedding
    table[[*markers]] = torch.randn(len(markers), table.shape[1]) * table.std()
    if tied:
        network.output_bias[[*markers]] = _NEVER_WRITTEN

"""Cross-entropy over the whole vocabulary, or over a sample that stands for it."""

import math

import torch
from torch import Tensor, nn

from model.network.network import Network
from model.text.vocabulary import PAD
from training.batching import Batch


def summed_loss(
    network: Network, batch: Batch, smoothing: float = 0.0, negatives: int = 0
) -> Tensor:
    """The loss of a batch, summed over its target pieces.

    The output layer is a third of the work. With `negatives`, it scores only the pieces that
    occur in the batch and that many of the others, each counted for all those it was drawn in
    place of, so that the softmax's denominator is right on average.
    """
    real = batch.target != PAD
    attentional = network(batch.source, batch.lengths, batch.previous)[real]
    target = batch.target[real]
    if negatives:
        among, weight = _sample(batch, network.architecture.vocabulary_size, negatives)
        logits, target = (
            network.logits(attentional, among, weight),
            torch.searchsorted(among, target),
        )
    else:
        logits = network.logits(attentional)
    return nn.functional.cross_entropy(logits, target, reduction="sum", label_smoothing=smoothing)


def _sample(batch: Batch, size: int, negatives: int) -> tuple[Tensor, Tensor]:
    """Pieces to score, in order, and the logarithm of how many each stands for."""
    present = torch.zeros(size, dtype=torch.bool, device=batch.target.device)
    present[batch.target] = True
    absent = (~present).nonzero()[:, 0]
    drawn = absent[torch.randperm(len(absent), device=absent.device)[:negatives]]
    among = present.index_fill(0, drawn, True).nonzero()[:, 0]
    return among, torch.where(present[among], 0.0, math.log(max(1, len(absent) / negatives)))

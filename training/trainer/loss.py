"""Compute the cross-entropy, with a full softmax or a sampled one."""

import math

import torch
from torch import Tensor, nn

from model.network.network import Network
from model.network.tiles import TILE
from model.text.vocabulary import PAD
from training.data.batching import Batch

Sample = tuple[Tensor, Tensor]
"""The pieces to score, ascending, and the logarithm of how many pieces each stands for."""
_IGNORED = -1


class Loss(nn.Module):
    """Wraps `summed_loss` in a module, since DistributedDataParallel needs one."""

    def __init__(self, network: Network, smoothing: float) -> None:
        super().__init__()
        self.network, self.smoothing = network, smoothing

    def forward(self, batch: Batch, sample: Sample | None) -> Tensor:
        return summed_loss(self.network, batch, self.smoothing, sample)


def summed_loss(
    network: Network, batch: Batch, smoothing: float = 0.0, sample: Sample | None = None
) -> Tensor:
    """Return the loss of a batch, summed over its target pieces."""
    attentional = network(batch.source, batch.lengths, batch.previous).flatten(0, 1)
    target = batch.target.flatten()
    padding = target == PAD
    if sample:
        target = torch.searchsorted(sample[0], target)
    if target.is_cpu:
        attentional, target = attentional[~padding], target[~padding]
    else:  # Selecting rows would wait for the GPU, which costs more than scoring the padding.
        target = target.masked_fill(padding, _IGNORED)
    logits = network.logits(attentional, *sample) if sample else network.logits(attentional)
    return nn.functional.cross_entropy(
        logits, target, reduction="sum", ignore_index=_IGNORED, label_smoothing=smoothing
    )


def sample_pieces(batch: Batch, size: int, negatives: int) -> Sample:
    """Choose which of `size` pieces a sampled softmax scores.

    The output layer is a third of a step's work. The sample has the batch's own pieces and at least
    `negatives` others. Each of those is weighted for all that it stands for, so that the softmax's
    denominator is right on average.
    """
    present = torch.zeros(size, dtype=torch.bool, device=batch.target.device)
    present[batch.target] = True
    absent = (~present).nonzero()[:, 0]
    columns = size - len(absent) + negatives
    negatives += -columns % (2 * TILE)  # Round up, so that the product has few different shapes.
    drawn = absent[torch.randperm(len(absent), device=absent.device)[:negatives]]
    among = present.index_fill(0, drawn, True).nonzero()[:, 0]
    return among, torch.where(present[among], 0.0, math.log(max(1, len(absent) / negatives)))

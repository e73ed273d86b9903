"""Take one training step: the loss of a batch, its gradient, and the optimiser's update."""

import math

import torch
from torch import Tensor
from torch.optim import SGD, AdamW, Optimizer

from model.errors import DataError
from model.network.network import Network
from model.text.vocabulary import PAD
from training.data.batching import Batch
from training.device import precision
from training.recipe import Training
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.loss import Loss, sample_pieces
from training.trainer.soap import Soap

ADAM_BETAS = 0.9, 0.98
"""As is usual in machine translation since Vaswani et al. (2017)."""


def make_optimizer(network: Network, settings: Training) -> Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "sgd":
        return SGD(network.parameters(), rate, weight_decay=decay)
    epsilon = 1e-8 + settings.damping
    if settings.optimizer == "soap":
        return Soap(network.parameters(), rate, ADAM_BETAS, epsilon, decay)
    return AdamW(network.parameters(), rate, ADAM_BETAS, epsilon, decay, fused=True)


class Stepper:
    """Makes one update from one batch, of which this process computes its shard."""

    def __init__(
        self, state: RunState, settings: Training, group: ProcessGroup, bfloat16: bool
    ) -> None:
        self.state, self._settings, self._group, self._bfloat16 = state, settings, group, bfloat16
        self._loss = group.wrap_ddp(Loss(state.network, settings.label_smoothing))

    def update(self, batch: Batch, *, sampled: bool) -> tuple[float, int]:
        """Update the weights. Return the summed loss, estimated from this shard, and the pieces."""
        # One transfer for all three, since this is the only time that a step waits for a GPU.
        loss, pieces, norm = self.launch(batch, sampled=sampled).tolist()
        if not math.isfinite(norm):
            raise DataError("training diverged; lower the recipe's learning_rate")
        return loss, round(pieces)

    def launch(self, batch: Batch, *, sampled: bool) -> Tensor:
        """Queue the update on the device, and return its loss, target pieces and gradient norm."""
        network, settings, group = self.state.network, self._settings, self._group
        pieces, sample = (batch.target != PAD).sum(), None
        if sampled and settings.negatives and batch.target.is_cpu:  # A GPU is quicker without.
            sample = sample_pieces(batch, len(network.output), settings.negatives)
        if not group.is_main:  # The same sample, but a dropout of its own.
            torch.manual_seed(torch.initial_seed() + group.rank)
        with precision(batch.source.device, self._bfloat16):
            loss = group.size * self._loss(batch.shard(group.rank, group.size), sample)
        normaliser = pieces if settings.loss_per == "piece" else len(batch.lengths)
        (loss / normaliser).backward()
        norm = torch.nn.utils.clip_grad_norm_(network.parameters(), settings.clip_norm)
        self.state.optimizer.step()
        self.state.optimizer.zero_grad()
        return torch.stack([loss.detach().float(), pieces.float(), norm])

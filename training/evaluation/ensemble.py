"""Decode with an ensemble. Logits are averaged, as in the code of the paper's authors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from model.bundle import Bundle
from model.decoding.runtimes.torchscript import torch_runtime
from model.errors import DataError
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network
from model.text.vocabulary import PIECES_FILE
from model.translator import Translator
from training.weights import load_network


def load_ensemble(bundles: Sequence[Bundle]) -> Translator:
    """Return one translator for models with the same languages and pieces.

    It runs in torch, from the weights, since each int8 graph scores its own shortlist.
    """
    first = bundles[0].manifest
    for bundle in bundles[1:]:
        other, both = bundle.manifest, f"{bundles[0].folder} and {bundle.folder}"
        if (other.source, other.target) != (first.source, first.target):
            raise DataError(f"{both} are no ensemble: they differ in their languages")
        if other.checksums[PIECES_FILE] != first.checksums[PIECES_FILE]:
            raise DataError(
                f"{both} are no ensemble: they differ in their pieces. Train the members on the "
                "same data with the same vocabulary_size, or from the same --init"
            )
    networks = [load_network(bundle).eval() for bundle in bundles]
    runtime = torch_runtime(len(networks[0].output), _Encoders(networks), _Steps(networks))
    return Translator(first, "", bundles[0].vocabulary(), runtime)


class _Encoders(nn.Module):
    """Runs each member's encoder, and concatenates their outputs along the last axis."""

    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        self.members = nn.ModuleList(map(EncoderGraph, networks))

    def forward(self, source: Tensor, lengths: Tensor) -> list[Tensor]:
        outputs = [member(source, lengths) for member in self.members]
        return [torch.cat(parts, -1) for parts in zip(*outputs, strict=True)]


class _Steps(nn.Module):
    """Runs each member's decoder step on its part of the state, and averages their outputs."""

    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        self.members = nn.ModuleList(map(StepGraph, networks))
        self.shapes = [network.architecture for network in networks]

    def forward(
        self,
        pieces: Tensor,
        position: Tensor,
        state: Tensor,
        keys: Tensor,
        values: Tensor,
        lengths: Tensor,
    ) -> tuple[Tensor, ...]:
        inputs = zip(
            self.members,
            state.split([shape.state_size for shape in self.shapes], -1),
            keys.split([shape.hidden_size for shape in self.shapes], -1),
            values.split([shape.attentional_size for shape in self.shapes], -1),
            strict=True,
        )
        *outputs, states = zip(
            *(member(pieces, position, *own, lengths) for member, *own in inputs), strict=True
        )
        log_probs, attention, centres = (torch.stack(parts).mean(0) for parts in outputs)
        return log_probs.log_softmax(-1), attention, centres, torch.cat(states, -1)

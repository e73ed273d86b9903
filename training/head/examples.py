"""Build the head's training examples: the frozen translator's states, and a teacher's links."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.network.decoder import Memory
from model.network.head import HeadInput
from model.network.network import Network
from model.text.annotations.markers import fold_attention, plain_positions
from model.text.vocabulary import BEGIN

PiecePair = tuple[list[int], list[int]]
"""Each side has its end piece. The source may have annotations, which `traces` leaves out."""

_TRACED_AT_ONCE = 64


class HeadExample(NamedTuple):
    trace: HeadInput
    """It has no batch axis, and is in float16, since all examples are held in memory."""
    links: Tensor
    """(J, I)"""


@torch.no_grad()
def traces(network: Network, pairs: Sequence[PiecePair]) -> list[HeadInput]:
    """Return the head's input for each pair, by forced decoding, as search would record it."""
    order = sorted(range(len(pairs)), key=lambda index: len(pairs[index][1]))
    found: dict[int, HeadInput] = {}
    for start in range(0, len(order), _TRACED_AT_ONCE):
        indices = order[start : start + _TRACED_AT_ONCE]
        found |= dict(zip(indices, _traced(network, [pairs[n] for n in indices]), strict=True))
    return [found[index] for index in range(len(pairs))]


def _traced(network: Network, pairs: Sequence[PiecePair]) -> Iterator[HeadInput]:
    device, decoder = network.output.device, network.decoder
    source = padded([torch.tensor(source) for source, _ in pairs]).to(device)
    previous = padded([torch.tensor([BEGIN, *target[:-1]]) for _, target in pairs]).to(device)
    lengths = torch.tensor([len(source) for source, _ in pairs], device=device)
    keys, values, state = network.encode(source, lengths)
    memory = Memory(keys, values, torch.arange(source.shape[1], device=device), lengths)
    steps = []
    input_gates = decoder.input_gates(network.embed(previous, source=False))
    for t, gates in enumerate(input_gates.split(1, 1)):
        now = torch.full_like(lengths, t)
        state, weights, _ = decoder.step(gates, now, state, memory, list(decoder.w_loop))
        steps.append((state.attentional, weights))
    attentional, attention = (torch.cat(part, 1) for part in zip(*steps, strict=True))
    for row, pair in enumerate(pairs):
        (s, t), plain = map(len, pair), plain_positions(pair[0])
        folded = torch.from_numpy(fold_attention(attention[row, :t, :s].cpu().numpy(), plain))
        parts = keys[row, plain], values[row, plain], attentional[row, :t], folded
        sides = torch.tensor(pair[0])[plain], torch.tensor(pair[1])
        yield HeadInput(*sides, *(part.cpu().half() for part in parts))


def batched(traces: Sequence[HeadInput], device: torch.device) -> HeadInput:
    """Pad and stack the inputs of several pairs, in float32."""
    parts = (padded(part).to(device) for part in zip(*traces, strict=True))
    return HeadInput._make(part.float() if part.is_floating_point() else part for part in parts)


def padded(tensors: Sequence[Tensor]) -> Tensor:
    """Stack tensors of one rank, filling every axis up with zeros."""
    stack = tensors[0].new_zeros(len(tensors), *np.max([t.shape for t in tensors], axis=0))
    for row, tensor in zip(stack, tensors, strict=True):
        row[tuple(map(slice, tensor.shape))] = tensor
    return stack

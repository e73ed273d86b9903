"""Time local attention, which is cheaper only if it gathers its window. The service masks."""

import timeit
from functools import partial

import torch
from torch import Tensor

from model.network.attention import Attention
from model.network.graphs import StepGraph
from model.network.network import Network
from training.recipe import load_recipe

SENTENCES, BEAM = 8, 4
LENGTHS = 25, 100, 400, 1600
ROUNDS = 100


def masked(attention: Attention, h: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Return the context (B, K, A) as the service computes it, by masking."""
    lengths = torch.full((len(h),), keys.shape[1])
    weights: Tensor = attention(h, keys, torch.arange(keys.shape[1]), lengths, lengths)[0]
    return weights @ values


def gathered(attention: Attention, h: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Return the local-p context from just the 2D + 1 positions around each hypothesis's centre."""
    size, reach = keys.shape[1], attention.window
    p = size * torch.sigmoid(torch.tanh(h @ attention.w_p) @ attention.v_p)
    positions = p.long().clamp(max=size - 1) + torch.arange(-reach, reach + 1)
    inside = positions.clamp(0, size - 1)
    rows = inside + size * torch.arange(len(h))[:, None, None]
    keys, values = (torch.embedding(part.flatten(0, 1), rows) for part in (keys, values))
    scores = (keys @ h[..., None])[..., 0].masked_fill(positions != inside, -1e9)
    weights = scores.softmax(-1) * torch.exp(-((positions - p) ** 2) / (2 * (reach / 2) ** 2))
    return (weights[:, :, None] @ values)[:, :, 0]


@torch.no_grad()
def print_window_costs() -> None:
    """Print the microseconds for one step of the default model, in float32 on one core."""
    whole, local = (
        Network(load_recipe("default", {"attention_type": kind}).model).eval()
        for kind in ("global", "local-p")
    )
    assert whole.decoder.attention
    assert local.decoder.attention
    shape = whole.architecture
    print("\n| source pieces | global | local-p, masked | local-p, gathered | the whole step |")
    for length in LENGTHS:
        h = torch.randn(SENTENCES, BEAM, shape.hidden_size)
        keys = torch.randn(SENTENCES, length, shape.hidden_size) / 10
        values = torch.randn(SENTENCES, length, shape.attentional_size)
        lengths = torch.full((SENTENCES,), length)
        pieces = torch.ones(SENTENCES, BEAM, dtype=torch.long)
        state = torch.zeros(SENTENCES, BEAM, shape.state_size)
        ways = [
            partial(masked, whole.decoder.attention, h, keys, values),
            partial(masked, local.decoder.attention, h, keys, values),
            partial(gathered, local.decoder.attention, h, keys, values),
            partial(StepGraph(whole), pieces, lengths, state, keys, values, lengths),
        ]
        torch.testing.assert_close(ways[2](), ways[1](), atol=1e-4, rtol=0)
        # In turns, so that a busy moment of the machine slows them all alike.
        rounds = [[timeit.timeit(way, number=1) for way in ways] for _ in range(ROUNDS)]
        least = (min(times) for times in zip(*rounds, strict=True))
        print(f"| {length:,} |", *(f"{time * 1e6:,.0f} |" for time in least))

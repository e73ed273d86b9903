"""Target pieces a second in training: our loop, beside the same model as one would first write it.

python benchmarks/training_speed.py CORPUS.tsv    # English<TAB>German, a few thousand pairs
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from model.architecture import Architecture
from model.bundle import Bundle
from model.network.network import Network
from model.text.vocabulary import PAD
from training.batching import Batch
from training.checkpoint import RunState
from training.corpus import Corpus, Layout
from training.data import encode_pairs
from training.loop import make_optimizer, update
from training.machine import has_bfloat16, precision, prepare_machine
from training.recipe import load_recipe

CPU = torch.device("cpu")


class Plain(nn.Module):
    """The default architecture from stock modules. It is spared packing, which would slow it."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width, size = shape.embedding_size, shape.hidden_size
        self.embedding = nn.Embedding(shape.vocabulary_size, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.encoder = nn.LSTM(
            width, size // 2, shape.encoder_layers, batch_first=True, bidirectional=True
        )
        self.decoder = nn.LSTMCell(2 * width, size)
        self.w_a = nn.Linear(size, size, bias=False)
        self.w_c = nn.Linear(2 * size, width, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        embedded = self.embedding(batch.source)
        width = embedded.shape[2]
        states, last = self.encoder(embedded)
        states = states + nn.functional.pad(embedded, (0, states.shape[2] - width))
        keys, padding = self.w_a(states), (batch.source == PAD)[:, :, None]
        h, c = (torch.cat([part[-2], part[-1]], -1) for part in last)
        outputs = [torch.zeros_like(embedded[:, 0])]
        for previous in self.embedding(batch.previous):
            h, c = self.decoder(torch.cat([previous, outputs[-1]], -1), (h, c))
            weights = (keys @ h[:, :, None]).masked_fill(padding, -1e9).softmax(1)
            context = (weights.mT @ states)[:, 0]
            outputs.append(torch.tanh(self.w_c(torch.cat([context, h], -1)) + context[:, :width]))
        logits = torch.stack(outputs[1:]) @ self.embedding.weight.T
        return nn.functional.cross_entropy(
            logits.flatten(0, 1), batch.target.flatten(), ignore_index=PAD
        )


def speed(step: Callable[[Batch], object], batches: Sequence[Batch]) -> float:
    step(batches[0])
    start = time.perf_counter()
    for batch in batches[1:]:
        step(batch)
    return sum(int((batch.target != PAD).sum()) for batch in batches[1:]) / (
        time.perf_counter() - start
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=12)
    arguments = parser.parse_args()
    recipe, layout, bfloat16 = load_recipe("shipped"), Layout("en", "de"), has_bfloat16(CPU)
    pairs = ((pair, 1.0) for pair in Corpus((arguments.corpus,), layout).pairs[:20_000])
    examples = encode_pairs(pairs, layout, Bundle.open("en-de").vocabulary(), {}, "")
    epoch = examples.epoch(
        np.random.default_rng(0), recipe.training.batch_pieces, recipe.training.batch_sentences
    )
    batches = [examples.batch(rows, CPU) for rows in epoch[: arguments.steps + 1]]

    plain = Plain(recipe.model)
    optimizer = torch.optim.AdamW(plain.parameters(), 1e-4)

    def plain_step(batch: Batch) -> None:
        with precision(CPU, bfloat16):
            loss = plain(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    speeds = {"plain eager": speed(plain_step, batches)}  # First: `prepare_machine` is for good.
    prepare_machine()
    network = Network(recipe.model)
    settings = recipe.training.model_copy(update={"learning_rate": 1e-4})
    state = RunState(network, make_optimizer(network, settings))
    for name, sampled in (("ours, whole softmax", False), ("ours, sampled softmax", True)):
        step = partial(update, state, settings=settings, sampled=sampled, bfloat16=bfloat16)
        speeds[name] = speed(step, batches)
    print(f"{torch.get_num_threads()} threads, {'bfloat16' if bfloat16 else 'float32'}")
    for name, value in speeds.items():
        print(f"{name:22} {value:7,.0f} pieces/s {value / speeds['plain eager']:5.2f}x")


if __name__ == "__main__":
    main()

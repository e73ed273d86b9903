"""Measure target pieces a second in training, for our step and Joey NMT's on the same batches.

    pip install subword-nmt tensorboard importlib-metadata && pip install --no-deps joeynmt==2.3.0
    python benchmarks/training_speed.py CORPUS.tsv    # English<TAB>German, a few thousand pairs

Joey NMT's LSTM cannot have a narrow attentional state or a tied output layer, so ours takes its
shape. It trains in float32 on a CPU; where there is bfloat16, it is timed in that as well.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
from joeynmt.batch import Batch as JoeyBatch
from joeynmt.model import build_model
from joeynmt.vocabulary import Vocabulary as JoeyVocabulary

from model.architecture import Architecture
from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.corpus.find import Corpus
from model.network.network import Network
from model.text.vocabulary import BEGIN, END, PAD
from training.data.batching import Batch
from training.data.encoding import encode_pairs
from training.device import has_bfloat16, precision, prepare_machine
from training.recipe import Recipe, load_recipe
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.step import Stepper, make_optimizer

CPU = torch.device("cpu")
JOEYS_SHAPE = {"attentional_size": 512, "tied_embeddings": False, "lexical_shortcut": False}
RATE = 1e-4

Step = Callable[[Batch], object]


def joey(shape: Architecture, dropout: float, bfloat16: bool) -> tuple[int, Step]:
    """Return the number of weights of Joey NMT's model, and the step of its `TrainManager`."""
    names = "unk", "pad", "bos", "eos"
    symbols: dict[str, object] = {f"{name}_token": name for name in names}
    symbols |= {"sep_token": None, "lang_tags": []}
    numbers = {f"{name}_id": number for number, name in enumerate(names)}
    pieces = [*map(str, range(len(names), shape.vocabulary_size))]
    vocabulary = JoeyVocabulary(pieces, SimpleNamespace(**symbols, **numbers))
    part = {"type": "recurrent", "rnn_type": "lstm", "dropout": dropout}
    part["embeddings"] = {"embedding_dim": shape.embedding_size}
    encoder = {"hidden_size": shape.hidden_size // 2, "num_layers": shape.encoder_layers}
    decoder = {"hidden_size": shape.hidden_size, "attention": "luong", "init_hidden": "last"}
    model = build_model({"encoder": part | encoder, "decoder": part | decoder}, *[vocabulary] * 2)
    model.loss_function = "crossentropy", 0.0
    optimizer = torch.optim.AdamW(model.parameters(), RATE)
    renumbered = torch.arange(shape.vocabulary_size)
    renumbered[[PAD, BEGIN, END, 3]] = torch.tensor([1, 2, 3, 0])

    def step(batch: Batch) -> None:
        source = renumbered[batch.source]
        target = renumbered[torch.cat([batch.previous[:1], batch.target]).T]
        rows = torch.arange(len(source))
        theirs = JoeyBatch(source, batch.lengths, None, target, None, rows, CPU, 1, 3)
        theirs.sort_by_src_length()
        with precision(CPU, bfloat16):
            loss = model(return_type="loss", **vars(theirs))[0]
        (loss / theirs.ntokens).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return sum(weight.numel() for weight in model.parameters()), step


def ours(recipe: Recipe, bfloat16: bool, sampled: bool) -> tuple[int, Step]:
    network = Network(recipe.model, recipe.training.dropout)
    settings = recipe.training.model_copy(update={"learning_rate": RATE})
    state = RunState(network, make_optimizer(network, settings))
    return network.size, partial(
        Stepper(state, settings, ProcessGroup(), bfloat16).update, sampled=sampled
    )


def speed(step: Step, batches: Sequence[Batch]) -> float:
    step(batches[0])
    start = time.perf_counter()
    pieces = 0
    for batch in batches[1:]:
        step(batch)
        pieces += int((batch.target != PAD).sum())
    return pieces / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=30)
    arguments = parser.parse_args()
    recipe, corpus_options = load_recipe("default", JOEYS_SHAPE), CorpusOptions("en", "de")
    bfloat16 = has_bfloat16(CPU)
    settings = recipe.training
    pairs = ((pair, 1.0) for pair in Corpus((arguments.corpus,), corpus_options).pairs[:20_000])
    examples = encode_pairs(pairs, corpus_options, Bundle.open("en-de").vocabulary(), {}, "")
    epoch = examples.epoch(
        np.random.default_rng(0), settings.batch_pieces, settings.batch_sentences
    )
    batches = [examples.batch(rows, CPU) for rows in epoch[: arguments.steps + 1]]
    speeds: list[float] = []

    def report(name: str, weights: int, step: Step) -> None:
        speeds.append(speed(step, batches))
        print(f"{name:34}{weights:12,} weights{speeds[-1]:7,.0f}/s{speeds[-1] / speeds[0]:6.2f}x")

    print(f"{torch.get_num_threads()} threads; ours in {'bfloat16' if bfloat16 else 'float32'}")
    report("Joey NMT", *joey(recipe.model, settings.dropout, bfloat16=False))
    if bfloat16:
        report("Joey NMT, made to use bfloat16", *joey(recipe.model, settings.dropout, bfloat16))
    prepare_machine()  # Only now, since it cannot be undone.
    report("ours, whole softmax", *ours(recipe, bfloat16, sampled=False))
    report("ours, sampled softmax", *ours(recipe, bfloat16, sampled=True))
    report("ours, in the default shape", *ours(load_recipe("default"), bfloat16, sampled=True))


if __name__ == "__main__":
    main()

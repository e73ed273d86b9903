"""Copying and reversing have known links, so one run checks loss, search and attention."""

import numpy as np
import pytest
import torch

from model.decoding.jobs import Job
from model.decoding.runtimes.torchscript import eager_runtime
from model.network.network import Network
from model.network.tiles import TILE
from model.text.vocabulary import ALL_SLOTS, END
from tests.decoding import beam_search
from tests.toy import ATTENTIONS, PAPER, architecture
from training.data.batching import Examples, Ragged
from training.device import has_bfloat16, precision
from training.recipe import load_recipe
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.loss import sample_pieces, summed_loss
from training.trainer.step import Stepper, make_optimizer

CPU = torch.device("cpu")


def sentences(count, seed):
    rng = np.random.default_rng(seed)
    return [
        (ALL_SLOTS.stop + rng.permutation(12)[: rng.integers(2, 7)]).tolist() for _ in range(count)
    ]


def examples(order):
    rows = sentences(9000, seed=0)
    sides = [[*row, END] for row in rows], [[*row[::order], END] for row in rows]
    return Examples(*map(Ragged, sides), np.ones(len(rows)))


def trained(shape, order):
    settings = load_recipe("default").training.model_copy(update={"negatives": 32})
    network, data = Network(shape), examples(order)
    state = RunState(network, make_optimizer(network, settings))
    batches = data.epoch(np.random.default_rng(0), pieces=1000, sentences=32)
    for step, rows in enumerate(batches):
        state.optimizer.param_groups[0]["lr"] = 0.01 * min(1, 2 - 2 * step / len(batches))
        Stepper(state, settings, ProcessGroup(), bfloat16=False).update(
            data.batch(rows, CPU), sampled=True
        )
    return network.eval()


def solved(network, order):
    """The best hypothesis of each of 60 unseen sentences that it gets exactly right."""
    tests = sentences(60, seed=1)
    runtime = eager_runtime(network)
    found = beam_search(runtime, [Job([*row, END], 12) for row in tests], 3)
    return [
        best
        for row, (best, *_) in zip(tests, found, strict=True)
        if best.pieces[:-1] == row[::order]
    ]


@pytest.mark.parametrize(("kind", "score"), ATTENTIONS[1:])
def test_every_attention_learns_its_task_and_looks_at_the_right_piece(kind, score):
    # local-m can only follow the diagonal, and the location score cannot see where a source ends.
    order = 1 if kind == "local-m" or score == "location" else -1
    sizes = {"embedding_size": 16, "attentional_size": 16, "hidden_size": 48, "encoder_layers": 1}
    right = solved(trained(architecture(kind, score, window=3, **sizes), order), order)
    looked = [best.attention[:-1, :-1].argmax(1)[::order] for best in right]
    assert len(right) >= 52
    assert np.concatenate([places == np.arange(len(places)) for places in looked]).mean() > 0.9


def test_the_papers_base_model_learns_to_copy_without_attention():
    sizes = dict.fromkeys(("embedding_size", "attentional_size", "hidden_size"), 64)
    shape = PAPER | sizes | {"encoder_layers": 1, "decoder_layers": 1, "input_feeding": False}
    assert len(solved(trained(architecture("none", **shape), 1), 1)) >= 30


@pytest.fixture
def bfloat16_on_any_cpu(monkeypatch):
    """The fused LSTM has bfloat16 only where the CPU does. Elsewhere it goes step by step."""
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", has_bfloat16(CPU))


@pytest.mark.usefixtures("bfloat16_on_any_cpu")
@pytest.mark.parametrize("kind", ["global", "local-p"])
def test_bfloat16_gives_nearly_the_gradient_of_float32(kind):
    network, batch = Network(architecture(kind)), examples(-1).batch(np.arange(64), CPU)
    gradients = []
    for bfloat16 in (False, True):
        with precision(CPU, bfloat16):
            loss = summed_loss(network, batch)
        gradients.append(
            torch.cat([g.flatten() for g in torch.autograd.grad(loss, list(network.parameters()))])
        )
    assert not torch.equal(*gradients)
    assert torch.cosine_similarity(*gradients, dim=0) > 0.999


@pytest.mark.usefixtures("bfloat16_on_any_cpu")
def test_in_bfloat16_batches_of_many_sizes_make_products_of_few_shapes():
    network, pairs = Network(architecture()), examples(1)
    shapes = []
    for size in range(40, 48):
        batch = pairs.batch(np.arange(size), CPU)
        with torch.profiler.profile(record_shapes=True) as profile, precision(CPU, True):
            summed_loss(network, batch, sample=sample_pieces(batch, 300, 40))
        shapes += [e.input_shapes[1:3] for e in profile.events() if e.name == "aten::addmm"]
    assert {(rows % TILE, columns % TILE) for (rows, _), (_, columns) in shapes} == {(0, 0)}


@torch.no_grad()
def test_the_sampled_loss_estimates_the_whole_one():
    network, batch = Network(architecture()), examples(1).batch(np.arange(64), CPU)
    whole = summed_loss(network, batch).item()
    assert summed_loss(
        network, batch, sample=sample_pieces(batch, 300, 300)
    ).item() == pytest.approx(whole)
    assert np.mean(
        [
            summed_loss(network, batch, sample=sample_pieces(batch, 300, 40)).item()
            for _ in range(30)
        ]
    ) == pytest.approx(whole, rel=0.01)

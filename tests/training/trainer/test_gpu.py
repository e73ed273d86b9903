"""What training on a GPU relies on, as far as that can be shown without one."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from model.bundle import Bundle
from model.corpus.entries import CorpusOptions
from model.network.network import Network
from tests import toy
from tests.commands import environment
from training.data import parallel
from training.data.batching import Examples, Ragged
from training.data.encoding import encode_pairs
from training.recipe import load_recipe
from training.trainer.checkpoint import RunState
from training.trainer.distributed import ProcessGroup
from training.trainer.loss import summed_loss
from training.trainer.step import Stepper

NOT_NEEDED = (
    "fastapi starlette uvicorn pydantic_settings prometheus_client turbohtml polib matplotlib "
    "pyromark python_calamine transformers ctranslate2"
)
WITHOUT_PACKAGES = """
import importlib.metadata, runpy, sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
real = importlib.metadata.version
importlib.metadata.version = lambda name: real("not installed" if name == "luong" else name)
runpy.run_module("app.cli", run_name="__main__")
"""


def batch_on(device):
    rows = [[5 + row] * (2 + row) for row in range(4)]
    return Examples(Ragged(rows), Ragged(rows), np.ones(4)).batch(
        np.arange(4), torch.device(device)
    )


def test_the_encoders_lstms_run_outside_cudas_autocast():
    network, states = Network(toy.architecture()), []
    for lstm in network.encoder.modules():
        if isinstance(lstm, torch.nn.LSTM):
            lstm.register_forward_hook(lambda *_: states.append(torch.is_autocast_enabled("cuda")))
    torch.set_autocast_enabled("cuda", True)
    try:
        summed_loss(network, batch_on("cpu"))
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert states == [False] * 4


@pytest.mark.parametrize("dropout", [0, 0.1])
def test_a_step_is_queued_without_reading_any_value_from_the_device(monkeypatch, dropout):
    """A meta tensor has no values, so whatever would wait for a GPU raises here."""
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda device: False)
    monkeypatch.setattr("training.trainer.step.precision", lambda *_: torch.enable_grad())
    network = Network(toy.architecture(), dropout).to("meta")
    state = RunState(network, torch.optim.SGD(network.parameters(), 0.1))
    stepper = Stepper(state, load_recipe("default").training, ProcessGroup(), bfloat16=False)
    assert stepper.launch(batch_on("meta"), sampled=True).shape == (3,)


def test_padding_that_is_scored_and_ignored_gives_the_same_loss(monkeypatch):
    network, batch = Network(toy.architecture()), batch_on("cpu")
    on_cpu = summed_loss(network, batch, smoothing=0.1)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    torch.testing.assert_close(summed_loss(network, batch, smoothing=0.1), on_cpu)


def test_the_number_of_cores_does_not_change_the_encoded_pairs(monkeypatch, toy_translator):
    monkeypatch.setattr(parallel, "CHUNK", 50)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)

    def encoded(threads):
        torch.set_num_threads(threads)
        pairs = ((pair, 1.0) for pair in toy.pairs(220))
        examples = encode_pairs(
            pairs, CorpusOptions("en", "de"), toy_translator.vocabulary, {}, "seed"
        )
        return [*examples.source], [*examples.target]

    assert encoded(1) == encoded(2)


def test_a_checkout_trains_uninstalled_and_without_the_serving_stack(tmp_path):
    corpus, out = toy.write_corpus(tmp_path / "toy.tsv"), tmp_path / "out"
    flags = ["--source", "en", "--target", "de", "--recipe", toy.RECIPE, "--steps", 2]
    command = [sys.executable, "-c", WITHOUT_PACKAGES, NOT_NEEDED, "train", *flags]
    command += ["--train", corpus, "--out", out]
    result = subprocess.run(
        [*map(str, command)],
        cwd=Path(__file__).parents[3],
        env=environment(),
        capture_output=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr.decode()
    assert Bundle.open(out).manifest.training.steps == 2

"""Two gloo processes under `torchrun`, against one process on the same batches."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file

from model.bundle import WEIGHTS_FILE
from tests import toy
from tests.commands import LUONG, environment, luong
from training.data.batching import Batch

TORCHRUN = Path(sys.executable).with_name("torchrun")
TWO = [
    TORCHRUN,
    "--nproc-per-node",
    "2",
    "--standalone",
    "--local-addr",
    "127.0.0.1",
    "--no-python",
]
RECIPE = """
[model]
vocabulary_size = 340
embedding_size = 16
attentional_size = 16
hidden_size = 32
encoder_layers = 1
[training]
dropout = 0.0
bfloat16 = false
batch_pieces = 200
negatives = 64
validate_every = 20
"""


def test_two_processes_train_what_one_does_and_resume(tmp_path):
    (tmp_path / "recipe.toml").write_text(RECIPE)
    corpus = toy.write_corpus(tmp_path / "toy.tsv")

    def flags(out):
        files = ["--train", corpus, "--recipe", tmp_path / "recipe.toml", "--out", tmp_path / out]
        return ["train", "--source", "en", "--target", "de", "--steps", "100", *files]

    command, env = [*TWO, LUONG, *flags("two")], environment(GLOO_SOCKET_IFNAME="lo")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as first:
        assert any("step 20," in line for line in first.stderr)
        psutil.Process(first.pid).children()[-1].send_signal(signal.SIGTERM)  # One stops both.
        assert "the same command resumes" in first.stderr.read()
    second = subprocess.run(command, capture_output=True, text=True, env=env, check=True)
    assert second.stderr.count("resuming at step") == second.stderr.count("processes: 2") == 1
    assert luong(*flags("one")).returncode == 0
    one, two = (load_file(tmp_path / out / WEIGHTS_FILE) for out in ("one", "two"))
    torch.testing.assert_close(two, one, atol=2e-3, rtol=0)


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_the_shards_of_a_batch_hold_each_piece_once(rows):
    pieces = torch.arange(1, 1 + 4 * rows).view(4, rows)
    shards = [Batch(pieces.T, torch.full((rows,), 4), pieces, pieces).shard(n, 3) for n in range(3)]
    assert all(len(shard.lengths) for shard in shards)
    assert sum(shard.target.sum() for shard in shards) == pieces.sum()

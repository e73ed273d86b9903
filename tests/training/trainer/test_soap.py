import pytest
import torch
from torch import nn

from model.network.network import Network
from tests.toy import architecture
from training.recipe import load_recipe
from training.trainer.checkpoint import RunState
from training.trainer.soap import Soap
from training.trainer.step import ADAM_BETAS, make_optimizer


def error_after_fitting(kind, shape):
    """Fit a matrix to noisy examples whose inputs are strongly correlated, and return its error."""
    torch.manual_seed(0)
    rotation, _ = torch.linalg.qr(torch.randn(shape[0], shape[0]))
    mixing = torch.tensor([30.0] + [1.0] * (shape[0] - 1))[:, None] * rotation
    wanted, weight = torch.randn(shape), nn.Parameter(torch.zeros(shape))
    optimizer = kind([weight], 0.05, ADAM_BETAS, 1e-8, 0.0)
    for step in range(200):
        optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / 200)
        inputs, noise = torch.randn(64, shape[0]) @ mixing, torch.randn(64, shape[1])
        (inputs @ (weight - wanted) + noise).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    return (weight - wanted).square().mean().item()


@pytest.mark.parametrize("shape", [(16, 8), (16, 772), (16, 773)])
def test_it_learns_the_weak_directions_that_adam_leaves(shape):
    """The second side is rotated whole, in blocks, and not at all."""
    assert error_after_fitting(Soap, shape) < error_after_fitting(torch.optim.AdamW, shape) / 3


def test_a_run_that_is_restored_goes_on_as_if_unbroken(tmp_path):
    settings = load_recipe("default").training.model_copy(update={"optimizer": "soap"})

    def begun():
        torch.manual_seed(0)
        network = Network(architecture(bottleneck_size=4))
        return RunState(network, make_optimizer(network, settings))

    def train(state, steps):
        for step in steps:
            torch.manual_seed(step)
            for weight in state.network.parameters():
                weight.grad = torch.randn_like(weight)
            state.optimizer.step()

    unbroken, restored = begun(), begun()
    train(unbroken, range(25))
    unbroken.save(tmp_path / "checkpoint")
    restored.restore(tmp_path / "checkpoint")
    for state in (unbroken, restored):
        train(state, range(25, 45))
    torch.testing.assert_close(
        restored.network.state_dict(), unbroken.network.state_dict(), atol=0, rtol=0
    )

import pytest
import torch

from training.recipe import load_recipe
from training.trainer.schedule import Progress, Schedule
from training.trainer.step import make_optimizer


def test_the_papers_schedule():
    settings = load_recipe("paper").training
    schedule = Schedule(settings, steps=None, seconds=None)
    rates = [schedule.learning_rate(Progress(epoch=epoch)) for epoch in range(12)]
    assert rates == [1] * 8 + [1 / 2, 1 / 4, 1 / 8, 1 / 16]
    assert [schedule.finished(Progress(epoch=epoch, stale=9)) for epoch in (11, 12)] == [
        False,
        True,
    ]
    assert type(make_optimizer(torch.nn.Linear(1, 1), settings)) is torch.optim.SGD


@pytest.mark.parametrize(("recipe", "expected"), [("default", [1, 1]), ("tune", [0.99, 0.01])])
def test_tuning_hardly_moves_a_weight_that_the_text_hardly_touches(recipe, expected):
    settings, layer = load_recipe(recipe).training, torch.nn.Linear(2, 1, bias=False)
    torch.nn.init.zeros_(layer.weight)
    layer.weight.grad = torch.tensor([[-1e-2, -1e-6]])
    make_optimizer(layer, settings).step()
    assert (layer.weight[0] / settings.learning_rate).tolist() == pytest.approx(expected, abs=0.011)


def test_a_budget_warms_up_holds_and_falls_to_zero():
    settings = load_recipe("default").training
    schedule = Schedule(settings, steps=1000, seconds=110, reserve=10)
    shares = [
        schedule.learning_rate(Progress(step=step)) / settings.learning_rate
        for step in (0, 49, 500, 750, 1000)
    ]
    assert shares == pytest.approx([0.02, 1, 1, 0.5, 0])
    assert [schedule.finished(Progress(step=9, seconds=seconds)) for seconds in (99, 100)] == [
        False,
        True,
    ]


def test_with_no_budget_validation_halves_the_rate_and_then_ends_the_run():
    settings = load_recipe("default").training
    schedule, progress = Schedule(settings, steps=None, seconds=None), Progress(step=500)
    validations = [(5, 0), (4, 0), (4.5, 9), (4.6, 8), (3.9, 8), (4, 9), (4, 9), (4, 9)]
    assert [progress.record(*each) for each in validations] == [True] * 3 + [False] * 5
    assert schedule.learning_rate(progress) == settings.learning_rate / 16
    assert not schedule.finished(progress)
    progress.record(4, 9)
    assert schedule.finished(progress)

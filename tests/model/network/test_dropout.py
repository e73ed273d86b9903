import pytest
import torch

from model.network.dropout import Dropout


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_each_unit_is_dropped_at_the_rate_and_the_others_make_up_for_it(rate):
    torch.manual_seed(0)
    ones, dropout = torch.ones(20_001, 7), Dropout(rate)
    dropped = dropout(ones)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 7, abs=0.015)
    assert dropout.eval()(ones) is ones

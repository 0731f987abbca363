import pytest
import torch

from models_ml.neural.dropout import dropout, passage_dropout


@pytest.mark.parametrize("share", [0.1, 0.4, 0.9])
def test_each_of_a_numbers_eight_values_is_dropped_as_often_and_the_mean_stays(share):
    torch.manual_seed(0)
    result = dropout(torch.ones(40_000, 8), share, training=True)
    assert (result == 0).float().mean(0).tolist() == pytest.approx([share] * 8, abs=0.015)
    assert result.mean().item() == pytest.approx(1, abs=0.03)


def test_nothing_is_dropped_outside_training():
    values = torch.rand(3, 5, 7)
    assert torch.equal(dropout(values, 0.5, training=False), values)
    assert torch.equal(passage_dropout(values, 0.5, training=False), values)


def test_a_passages_tokens_share_one_mask():
    torch.manual_seed(0)
    kept = passage_dropout(torch.ones(2, 5, 63), 0.5, training=True) > 0
    assert (kept == kept[:, :1]).all()
    assert not torch.equal(kept[0], kept[1])

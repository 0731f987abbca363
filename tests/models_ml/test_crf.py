import itertools
import math

import pytest
import torch
import torchcrf

from models_ml.neural.crf import CRF
from models_ml.tags import OUTSIDE, may_follow, nern_tags

TAGS = nern_tags(["X"], ["F", "A"])
LENGTHS = [4, 1, 3]


@pytest.fixture(params=range(3))
def case(request):
    torch.manual_seed(request.param)
    crf = CRF(TAGS)
    with torch.no_grad():
        for parameter in crf.parameters():
            parameter += torch.randn_like(parameter)
    return crf, 3 * torch.randn(3, 4, len(TAGS)), torch.arange(4) < torch.tensor(LENGTHS)[:, None]


def enumerated(crf, emissions, length):
    """Every legal path with its probability."""
    scores = {}
    for path in itertools.product(range(len(TAGS)), repeat=length):
        if all(may_follow(*pair) for pair in itertools.pairwise([OUTSIDE, *(TAGS[tag] for tag in path), OUTSIDE])):
            score = crf.start_transitions[path[0]] + crf.end_transitions[path[-1]]
            score = score + sum(emissions[step, tag] for step, tag in enumerate(path))
            scores[path] = score + sum(crf.transitions[move] for move in itertools.pairwise(path))
    return dict(zip(scores, torch.stack(list(scores.values())).double().softmax(0).tolist(), strict=True))


def test_best_path_loss_marginals_and_runs_agree_with_enumeration(case):
    crf, emissions, mask = case
    paths = crf.chain().best_paths(emissions.numpy(), mask.numpy())
    losses = crf.loss(emissions, torch.from_numpy(paths), mask)
    posterior = crf.chain().posterior(emissions.numpy(), mask.numpy())
    opening, closing = posterior.runs(paths)
    for row, length in enumerate(LENGTHS):
        chances = enumerated(crf, emissions[row], length)
        best = max(chances, key=chances.get)
        assert tuple(paths[row, :length].tolist()) == best
        assert (-losses[row]).exp().item() == pytest.approx(chances[best], abs=1e-4)
        for step, tag in itertools.product(range(length), range(len(TAGS))):
            expected = sum(chance for path, chance in chances.items() if path[step] == tag)
            assert posterior.marginals()[row, step, tag].item() == pytest.approx(expected, abs=1e-5)
        for a, b in itertools.combinations_with_replacement(range(length), 2):
            expected = sum(chance for path, chance in chances.items() if path[a : b + 1] == best[a : b + 1])
            assert math.exp(opening[row, a] + closing[row, b]) == pytest.approx(expected, abs=1e-5)


def test_partly_known_tags_sum_over_the_paths_that_they_allow(case):
    crf, emissions, mask = case
    allowed = torch.rand(emissions.shape) < 0.6
    allowed[..., 0] = True
    losses = crf.loss(emissions, None, mask, allowed)
    for row, length in enumerate(LENGTHS):
        chances = enumerated(crf, emissions[row], length).items()
        expected = sum(chance for path, chance in chances if all(allowed[row, at, tag] for at, tag in enumerate(path)))
        assert -losses[row].item() == pytest.approx(torch.tensor(expected).log().item(), abs=1e-3)


def test_it_agrees_with_stock_pytorch_crf_and_illegal_moves_get_no_gradient(case):
    crf, emissions, mask = case
    stock = torchcrf.CRF(len(TAGS), batch_first=True)
    stock.load_state_dict(crf.state_dict())
    paths = torch.from_numpy(crf.chain().best_paths(emissions.numpy(), mask.numpy()))
    assert [path[:length] for path, length in zip(paths.tolist(), LENGTHS, strict=True)] == stock.decode(
        emissions, mask
    )
    crf.loss(emissions, paths, mask).sum().backward()
    (-stock(emissions, paths, mask)).backward()
    torch.testing.assert_close(crf.transitions.grad, stock.transitions.grad, atol=1e-4, rtol=0)
    illegal = torch.tensor([[not may_follow(first, second) for second in TAGS] for first in TAGS])
    assert illegal.any()
    assert not crf.transitions.grad[illegal].any()

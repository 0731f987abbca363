import itertools
import math

import pytest
import torch
import torchcrf

from models_ml.neural.crf import CRF, FORBIDDEN
from models_ml.tags import OUTSIDE, may_follow, nern_tags

FEW_LABELS, MANY_LABELS = nern_tags(["X"], ["F", "A"]), nern_tags(["X", "Y", "Z"], ["F", "A"])
LENGTHS = [4, 1, 3]


@pytest.fixture(params=range(4))
def case(request):
    torch.manual_seed(request.param)
    crf = CRF(MANY_LABELS, shared=True) if request.param % 2 else CRF(FEW_LABELS)
    with torch.no_grad():
        for parameter in crf.parameters():
            parameter += torch.randn_like(parameter)
    return crf, 3 * torch.randn(3, 4, len(crf.tags)), torch.arange(4) < torch.tensor(LENGTHS)[:, None]


def spelled_out(crf):
    """Stock pytorch-crf, with a transition for each two tags."""
    legal = torch.tensor([[may_follow(first, second) for second in crf.tags] for first in crf.tags])
    stock = torchcrf.CRF(len(crf.tags), batch_first=True)
    del stock.transitions, stock.start_transitions, stock.end_transitions
    stock.transitions = crf.transitions[crf.kinds][:, crf.kinds].masked_fill(~legal, FORBIDDEN)
    stock.start_transitions, stock.end_transitions = crf.start_transitions[crf.kinds], crf.end_transitions[crf.kinds]
    return stock


def enumerated(crf, emissions, length):
    """Every legal path with its probability."""
    tags, stock, paths = crf.tags, spelled_out(crf), [(0,)]
    for _ in range(length):
        paths = [(*path, n) for path in paths for n, tag in enumerate(tags) if may_follow(tags[path[-1]], tag)]
    legal = torch.tensor([path[1:] for path in paths if may_follow(tags[path[-1]], OUTSIDE)])
    scores = stock.start_transitions[legal[:, 0]] + stock.end_transitions[legal[:, -1]]
    scores += emissions[torch.arange(length), legal].sum(1) + stock.transitions[legal[:, :-1], legal[:, 1:]].sum(1)
    return dict(zip(map(tuple, legal.tolist()), scores.double().softmax(0).tolist(), strict=True))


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
        for step, tag in itertools.product(range(length), range(len(crf.tags))):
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
    stock, learned = spelled_out(crf), [emissions.requires_grad_(), *crf.parameters()]
    paths = torch.from_numpy(crf.chain().best_paths(emissions.detach().numpy(), mask.numpy()))
    assert [path[:length] for path, length in zip(paths.tolist(), LENGTHS, strict=True)] == stock.decode(
        emissions, mask
    )
    weights = torch.tensor([0.5, 2, -1])
    ours = torch.autograd.grad(crf.loss(emissions, paths, mask) @ weights, learned)
    theirs = torch.autograd.grad(-stock(emissions, paths, mask, "none") @ weights, learned)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    illegal = crf.transitions < FORBIDDEN / 2
    assert illegal.any()
    assert not ours[-1][illegal].any()


def test_passages_of_one_token_have_a_loss_and_a_gradient(case):
    crf, emissions, mask = case
    crf.loss(emissions[:, :1], torch.zeros(3, 1, dtype=torch.long), mask[:, :1]).sum().backward()
    assert crf.start_transitions.grad.any()
    assert not crf.transitions.grad.any()

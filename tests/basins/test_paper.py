import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from thalweg.basins.paper import attributes, posterior, ubl
from thalweg.basins.paper import training as fit
from thalweg.basins.paper.model import fit_inverse
from thalweg.basins.paper.searches import searches_of
from thalweg.basins.settings import Inverse, Tuned
from thalweg.basins.study.splits import held_out, known
from thalweg.core import registry
from thalweg.nn import stochastic
from thalweg.nn.sequence import seeded, windows
from thalweg.nn.training import train

BRIEF = Inverse(steps=3, units=4, batch_basins=4)
VARIANTS = [name for name in registry.names("basins") if name != registry.DEFAULT]


@given(st.integers(2, 5), st.floats(0.1, 2), st.integers(0, 99))
def test_the_contrastive_loss_is_its_equation(basins, temperature, seed):
    h = np.random.default_rng(seed).normal(size=(2 * basins, 3))
    unit = h / np.linalg.norm(h, axis=1, keepdims=True)
    e = np.exp(unit @ unit.T / temperature)
    terms = [-math.log(e[a, a - basins] / (e[a].sum() - e[a, a])) for a in range(2 * basins)]
    assert fit.contrastive_loss(torch.tensor(h), temperature) == pytest.approx(np.mean(terms))


def test_a_missing_attribute_adds_nothing_to_the_loss():
    estimates, observed = torch.tensor([[1.0, 9.0]]), torch.tensor([[True, False]])
    assert fit.inverse_loss(estimates, torch.zeros(1, 2), observed, torch.ones(2)) == 1


def test_ubl_weights_follow_the_direction_of_most_uncertainty():
    direction = torch.tensor([3.0, -1.0, 0.0])
    emphasis = ubl.emphasis_from(direction.outer(direction) + 0.1 * torch.eye(3))
    assert emphasis.numpy() == pytest.approx([2.25, 0.75, 0], abs=1e-5)


@pytest.mark.parametrize("prior", [1, 0.2])
def test_bayes_by_backprop_has_the_spread_of_its_weights_and_their_divergence(prior):
    layer, x = stochastic.BayesByBackprop(3, 1), torch.tensor([1.0, 2.0, 2.0])
    layer.prior = prior
    deviation = torch.nn.functional.softplus(layer.rho).detach()
    with seeded(0), torch.no_grad():
        assert layer(x.expand(20_000, 3)).std() / deviation[0, 0] == pytest.approx(3, rel=0.03)
        normal = torch.distributions.Normal
        divergence = torch.distributions.kl_divergence(
            normal(layer.weight, deviation), normal(0, prior)
        )
        torch.testing.assert_close(layer.penalty(10), divergence.sum() / 10)


def test_the_spreads_reach_the_known_posterior_of_a_linear_regression():
    with seeded(0):
        layer, x = stochastic.BayesByBackprop(3, 1), torch.randn(200, 3) * torch.tensor([1, 0.1, 0])
        layer.prior = 0.5

        def loss(_):
            return (layer(x).square().mean() / 2 + layer.penalty(len(x)))[None]

        train(layer, loss, 300, 0.02, weight_decay=0.02, paces=layer.PACES)
    exact = (x.square().sum(0) + 1 / 0.5**2) ** -0.5
    found = torch.nn.functional.softplus(layer.rho[0]).detach()
    assert found.numpy() == pytest.approx(exact.numpy(), rel=0.1)


def test_the_check_of_the_posterior_shows_one_that_has_not_moved(many):
    basins = many.isel(basin=slice(4))
    weights = fit.fit(basins, "bim", Tuned(), 0, BRIEF.model_copy(update={"steps": 1}))
    found = posterior.check(basins, weights, Tuned(), 0, BRIEF.model_copy(update={"steps": 200}))
    assert found["narrow"]["divergence"] < found["trained"]["divergence"] / 2
    assert found["narrow"]["epistemic"] > 2 * found["trained"]["epistemic"]


def test_ubls_control_differs_from_it_in_the_weights_alone(many, monkeypatch):
    def fitted(model):
        return fit_inverse(many.isel(basin=slice(4)), model, Tuned(), 0, BRIEF)["head.2.weight"]

    assert searches_of("bim_longer") == searches_of("bim_ubl") == ["kgssl", "bim", "bim_ubl"]
    control = fitted("bim_longer")
    assert not np.array_equal(control, fitted("bim_ubl"))
    monkeypatch.setattr(ubl, "emphasis_from", lambda covariance: torch.ones(len(covariance)))
    assert np.array_equal(control, fitted("bim_ubl"))


def test_a_batch_of_windows_is_cut_from_the_one_array():
    series = torch.arange(20).reshape(2, 10)
    cut = windows(series, torch.tensor([1, 0]), torch.tensor([2, 7]), 3)
    assert cut.T.tolist() == [[12, 13, 14], [7, 8, 9]]


@pytest.mark.parametrize("model", VARIANTS)
def test_each_variant_trains_with_gaps_and_only_the_uncertain_ones_vary(many, model):
    basins = many.isel(basin=slice(8)).copy(deep=True)
    basins["attributes"][0] = np.nan
    basins["flow"][1, 400:] = np.nan
    weights = fit_inverse(basins, model, Tuned(), 0, BRIEF)
    weights = ubl.fit(basins, weights, model, Tuned(), 0, BRIEF)
    found = attributes.sample(basins, weights, model, 5, BRIEF)
    alone = attributes.sample(basins.isel(basin=[2]), weights, model, 5, BRIEF)
    assert alone.identical(found.isel(basin=[2]))
    assert np.isfinite(found["samples"]).all()
    assert (found["epistemic"].mean() > 1e-4) == ("kgssl" not in model)
    assert found["temporal"][1].max() == 0 < found["temporal"][0].min()


def test_bim_learns_the_climate_of_unseen_basins(many):
    settings = Inverse(steps=150, units=8, batch_basins=8)
    weights = fit.fit(known(many, "unseen"), "bim", Tuned(), 0, settings)
    unseen = many.isel(basin=held_out(many, "unseen"))
    found = attributes.sample(unseen, weights, "bim", 5, settings)
    error = (found["value"] - unseen["attributes"]).std("basin") / many["attributes"].std("basin")
    assert error.sel(attribute="t_mean") < 0.4

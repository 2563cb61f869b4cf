from datetime import date

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from lake.small import small_lake, small_model

from thalweg.core import registry
from thalweg.lake import fitted
from thalweg.lake.casts import draw_dates
from thalweg.lake.paper import pga, pgl
from thalweg.lake.paper.network import Profiles
from thalweg.lake.paper.training import fit_runs
from thalweg.lake.settings import NETWORKS, Embedding, Fit, Training
from thalweg.lake.study import fitting, sampling
from thalweg.lake.study.scores import score
from thalweg.nn.ensemble import Dropout, Noise

BRIEF = Training(steps=10)


@pytest.fixture(scope="module")
def dates():
    """Three runs' features, and temperatures."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(3, 40, 6, 4)).astype("float32"), rng.uniform(4, 25, (40, 6))


@given(st.integers(0, 1000), st.floats(0.01, 100), st.floats(0, 0.95))
def test_density_never_falls_with_depth_for_any_weights_and_masks(seed, scale, rate):
    noise = Noise([0, 1], seed)
    network = pga.Network(4, noise)
    for parameter in network.parameters():
        parameter.data = scale * (noise.uniform(*parameter.shape[1:]) - 0.5)
    density = network(10 * noise.uniform(4, 15, 8) - 5, Dropout(noise, rate, rate)).density
    assert (density.diff(dim=1) >= 0).all()


def test_the_physics_loss_is_zero_for_stable_profiles_only():
    network = pgl.Network(1, Noise([0, 1, 2]))
    profiles = torch.tensor([[20.0, 10, 5], [0, 2, 4], [5, 10, 20]])[..., None]
    summer, winter, overturned = network.physics_loss(Profiles(profiles), profiles)
    assert summer == winter == 0 < overturned


@pytest.mark.parametrize("name", NETWORKS)
def test_batched_runs_equal_runs_trained_alone(dates, name):
    network, fit = registry.entry("lake", name).load().Network, Fit(fraction=40, training=BRIEF)
    together = fit_runs(network, *dates, fit, range(3))
    for run, weights in enumerate(together):
        for key, alone in fit_runs(network, dates[0][[run]], dates[1], fit, [run])[0].items():
            np.testing.assert_allclose(weights[key], alone, atol=2e-4)
    assert not np.allclose(together[0]["output.weight"], together[1]["output.weight"])


def test_observations_are_seen_inside_the_fraction_only(dates):
    features, observed = dates[0][:1], dates[1]
    drawn = np.isin(range(40), np.concatenate(draw_dates(np.full(40, 6), 20, 0.1, 0, 0)))[:, None]
    same, outside, inside = (
        fit_runs(pga.Network, features, observed + shift, Fit(fraction=20, training=BRIEF), [0])[0]
        for shift in (0, 5 * ~drawn, 5 * drawn)
    )
    np.testing.assert_equal(same, outside)
    assert not np.allclose(same["output.weight"], inside["output.weight"])


def test_each_run_has_its_own_autoencoder_and_more_runs_leave_the_first_alone():
    def coders(runs):
        fit = Fit(model="pga", training=Training(runs=runs, steps=1), embedding=Embedding(steps=1))
        made = fitted.fit(small_lake(), fit).runs
        return [run.features.arrays["coder.encoder.weight_ih_l0"] for run in made]

    (alone,), (first, second) = coders(1), coders(2)
    assert (alone == first).all() and not np.allclose(first, second, atol=0.1)


def test_degree_days_start_as_usual_and_their_spread_ends_with_the_year():
    model, weather = small_model("pga")
    growth = (weather["air_temperature"].to_series() - 5).clip(lower=0)
    state = model.start(pd.Timestamp("2001-08-01"), 3)
    usual, cold, warm = state["degree_days"].values
    assert cold < usual == pytest.approx(growth[:"2001-07-31"].sum()) and usual < warm
    state, run = model.advance(state, weather.sel(time=slice("2001-08", "2002-05")))
    assert state["degree_days"].values == pytest.approx(growth["2002-01":"2002-05"].sum())
    spread = run["temperature"].std("member")
    assert spread[0].max() > 1e-3 and spread.sel(time="2002-02").max() < 1e-5


@given(st.lists(st.integers(1, 50), min_size=2, max_size=80), st.integers(1, 100))
def test_a_fraction_is_the_fewest_whole_dates_that_reach_it(counts, fraction):
    counts = np.array(counts)
    to_fit, held_out = draw_dates(counts, fraction, 0.1, 0, 0)
    dates = np.concatenate([held_out, to_fit])
    assert len(to_fit) and len(held_out) and len(set(dates)) == len(dates)
    assert 100 * counts[dates].sum() >= fraction * counts.sum()
    assert len(dates) == 2 or 100 * counts[dates[:-1]].sum() < fraction * counts.sum()


def test_pga_learns_the_lake_and_is_more_consistent_than_the_lstm(ingested, tmp_path):
    test_from, settings, summaries = date(2003, 1, 1), Training(runs=2, steps=300), []
    features, out = fitting.prepare(ingested, test_from, Embedding(steps=50), 2), tmp_path / "model"
    for name in ("lstm", "pga"):
        fitting.train(ingested, test_from, name, 100, settings, out, features=features)
        summaries.append(sampling.sample(ingested, out, test_from, 20, 0, None))
    scores = score(ingested, summaries, [("lstm", 100), ("pga", 100)], test_from, {}, 100)
    result = scores["score"].mean(["run", "fraction"]).to_pandas()
    assert result.loc["pga", "rmse"] < scores["glm"].sel(metric="rmse")
    assert result.loc["pga", "rmse_sample"] > result.loc["pga", "rmse"] + 0.15
    assert (
        result.loc["pga", "inconsistency_sample"] < result.loc["lstm", "inconsistency_sample"] / 4
    )

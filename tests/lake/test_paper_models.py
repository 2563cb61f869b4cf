from datetime import date

import numpy as np
import pytest
import torch
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.lake.dates import draw_dates
from thalweg.lake.paper import lstm, pga, pgl
from thalweg.lake.paper.network import Profiles
from thalweg.lake.paper.training import fit
from thalweg.lake.sample import sample
from thalweg.lake.settings import Embedding, Training
from thalweg.lake.study.fitting import prepare
from thalweg.lake.study.score import score
from thalweg.nn.ensemble import Dropout, Noise

NETWORKS = pytest.mark.parametrize("network", [lstm.Network, pgl.Network, pga.Network])
BRIEF = Training(runs=3, steps=20)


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


@NETWORKS
def test_batched_runs_equal_runs_trained_alone(prepared, network):
    together = fit(prepared, network, 40, BRIEF)
    for run in range(BRIEF.runs):
        for name, alone in fit(prepared, network, 40, BRIEF, runs=[run]).items():
            np.testing.assert_allclose(together[name][run], alone[0], atol=2e-4)
    assert not np.allclose(*together["output.weight"][:2])


@NETWORKS
def test_nothing_fitted_changes_with_the_test_years(ingested, network):
    """Neither with their observations nor with their weather."""
    changed = ingested.where(ingested["time"] < np.datetime64("2003-01-01"), ingested * 1.5 + 1)
    lakes = [prepare(lake, date(2003, 1, 1), Embedding(steps=10)) for lake in (ingested, changed)]
    xr.testing.assert_equal(*(lake.sel(time=~lake["test"]) for lake in lakes))
    np.testing.assert_equal(*(fit(lake, network, 40, BRIEF) for lake in lakes))


def test_observations_outside_the_fraction_are_never_seen(prepared):
    training = prepared.sel(time=~prepared["test"])
    counts = training["temperature"].count("depth").values
    drawn = np.concatenate(draw_dates(counts, 20, 0.1, 0, 0))
    changed = prepared.copy(deep=True)
    changed["temperature"][np.setdiff1d(range(len(counts)), drawn)] += 5
    np.testing.assert_equal(
        *(fit(lake, pga.Network, 20, BRIEF, runs=[0]) for lake in (prepared, changed))
    )


@given(st.lists(st.integers(1, 50), min_size=2, max_size=80), st.integers(1, 100))
def test_a_fraction_is_the_fewest_whole_dates_that_reach_it(counts, fraction):
    counts = np.array(counts)
    fitted, held_out = draw_dates(counts, fraction, 0.1, 0, 0)
    dates = np.concatenate([held_out, fitted])
    assert len(fitted) and len(held_out) and len(set(dates)) == len(dates)
    assert 100 * counts[dates].sum() >= fraction * counts.sum()
    assert len(dates) == 2 or 100 * counts[dates[:-1]].sum() < fraction * counts.sum()


def test_pga_learns_the_lake_and_is_more_consistent_than_the_lstm(prepared):
    settings = Training(runs=2, steps=300)
    summaries = [
        sample(prepared, fit(prepared, network, 100, settings), network, 20, settings, None)
        for network in (lstm.Network, pga.Network)
    ]
    scores = score(prepared, summaries, [("lstm", 100), ("pga", 100)], "lake", 100)
    result = scores["score"].mean(["run", "fraction"]).to_pandas()
    assert result.loc["pga", "rmse"] < scores["glm"].sel(metric="rmse")
    assert (
        result.loc["pga", "inconsistency_sample"] < result.loc["lstm", "inconsistency_sample"] / 4
    )


@pytest.mark.parametrize("test_from", [date(1990, 1, 1), date(2030, 1, 1)])
def test_a_split_that_leaves_one_side_empty_is_refused(ingested, test_from):
    with pytest.raises(InputError, match=f"test_from {test_from}"):
        prepare(ingested, test_from, Embedding())

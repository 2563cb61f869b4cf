"""One set of networks for any weather, with or without a gauge."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr
from basins.small import BRIEF, small_basins, small_fit
from hypothesis import given
from hypothesis import strategies as st

from thalweg.basins import forward, forward_fit
from thalweg.basins.default import flow
from thalweg.basins.default import model as default
from thalweg.basins.default.blend import lean_to
from thalweg.basins.default.embedding import embed, with_ungauged
from thalweg.basins.default.signatures import signatures
from thalweg.basins.errors import errors_of, in_unit
from thalweg.basins.gauge import FEED_FLOW
from thalweg.basins.settings import Forward
from thalweg.basins.variables import WEATHER
from thalweg.nn.training import export
from thalweg.uq.prediction import predict
from thalweg.uq.scores import coverage, nse

LEARNING = Forward(steps=300, units=16, batch=16, learning_rate=0.02, ungauged=0.4)


@pytest.fixture(scope="module")
def learnt(many):
    basins = many.isel(basin=slice(0, None, 2))
    embedded = with_ungauged(basins, embed(basins))
    members = [flow.fit(basins, embedded, i, LEARNING) for i in range(2)]
    inverse = small_fit("thalweg").fitted.inverses[0]
    return default.assemble(basins, "thalweg", embedded, inverse, members, LEARNING)


def predicted(fitted, basins, flow_days):
    """After the first `flow_days`, which alone have a flow."""
    days = xr.DataArray(np.arange(basins.sizes["time"]), dims="time")
    gauges = default.bind(fitted, basins.assign(flow=basins["flow"].where(days < flow_days)))
    runs = [predict(gauge, gauge.record.drop_vars("flow")) for gauge in gauges]
    return xr.concat(runs, "basin").assign(observed=basins["flow"]).isel(time=slice(800, None))


def skill(found, name="flow"):
    return np.median(nse(found[name].values, found["observed"].values, axis=-1))


def covered(found):
    return coverage(*(found[name].values for name in ("lower", "upper", "observed")))


def test_new_basins_are_simulated_from_rain_and_temperature_alone(learnt, many):
    new = many.isel(basin=slice(3, None, 8))
    plain = new[["rain", "flow", "attributes"]].assign(temperature=(new["tmax"] + new["tmin"]) / 2)
    found = predicted(learnt, plain, 800)
    assert skill(found) > 0.9 and 0.88 < covered(found) < 0.995


def test_without_a_gauge_intervals_hold_and_a_short_record_helps(learnt, many):
    new = many.isel(basin=slice(3, None, 8))
    unknown = new.drop_dims("attribute")
    none, blind, short = (predicted(learnt, *x) for x in ((new, 0), (unknown, 0), (unknown, 300)))
    assert skill(none) > 0.85 and 0.4 < skill(blind) < min(skill(none), skill(short))
    assert covered(none) > 0.85 and covered(blind) > 0.85
    assert (blind["upper"] - blind["lower"]).mean() > (none["upper"] - none["lower"]).mean()
    for network in range(2):  # with and without the equation as an input
        assert skill(none.assign(flow=none["networks"][:, network, 0])) > 0.3


def test_a_borrowed_equation_beats_the_usual_one_in_either_hemisphere(learnt, many):
    new = many.isel(basin=slice(3, None, 8))
    south = new.assign_coords(time=new.indexes["time"] + pd.Timedelta(days=183))

    def equation_skill(fitted, basins):
        gauges = default.bind(fitted, basins.drop_vars("flow"))
        flows = np.array([gauge.unit * gauge.recorded[FEED_FLOW][0] for gauge in gauges])
        return np.median(nse(flows[:, 365:], basins["flow"].values[:, 365:], axis=-1))

    borrowed = equation_skill(learnt, new)
    assert borrowed > equation_skill(learnt.with_contents(donors={}), new) + 0.05
    assert equation_skill(learnt, south) == pytest.approx(borrowed, abs=0.02)


def test_a_basin_lends_nothing_to_itself():
    basins = small_basins().isel(basin=slice(4))
    embedded = embed(basins)
    changed = embedded.copy(deep=True)
    changed["departures"][:, 0] += 0.1
    a, b = (
        with_ungauged(basins, each)["equation"].sel(view="first_ungauged")
        for each in (embedded, changed)
    )
    assert (a == b).values.tolist() == [True, False, False, False]


def test_untrained_networks_leave_the_flow_to_the_gauges_equation():
    fitted, basin = small_fit("thalweg").fitted, small_basins().isel(basin=[0])
    (gauge,) = default.bind(fitted, basin)
    observed, equation = basin["flow"].values[0], gauge.unit * gauge.recorded[FEED_FLOW][0]
    assert nse(replace(gauge, lean=0).simulated(), observed) < 0.6
    assert nse(gauge.simulated(), observed) > nse(equation, observed) - 0.005


@given(st.integers(0, 999), st.floats(0.2, 5))
def test_independent_errors_are_weighed_by_their_precision(seed, ratio):
    observed, own, other = np.random.default_rng(seed).normal(size=(3, 20_000))
    held_out_nse = 1 - ratio**2  # it now fits the years that it was tried on far better
    lean = lean_to(
        observed + 0.1 * own, observed + other * (0.1 / ratio) ** 0.5, observed, held_out_nse
    )
    assert lean == pytest.approx(1 / (1 + ratio**2), abs=0.03)


def test_weather_that_a_network_never_saw_changes_nothing():
    fitted, basin = small_fit("thalweg").fitted, small_basins().isel(basin=[0])
    (gauge,) = default.bind(fitted, basin)
    weather = gauge.record[WEATHER]
    more = weather.assign(rain_2=weather["rain"], temperature_2=weather["tmax"])
    xr.testing.assert_allclose(predict(gauge, more), predict(gauge, weather))


def test_a_second_product_gives_two_more_views_to_the_basins_that_have_it():
    basins = small_basins().isel(basin=[0, 1])
    second = {"rain_2": 0.9 * basins["rain"], "temperature_2": basins["tmax"] - 4}
    basins = basins.assign({name: values[:1] for name, values in second.items()})
    embedded = with_ungauged(basins, embed(basins))
    assert embedded["unit"].count("view").values.tolist() == [6, 2]
    rain = embedded["embedding"].sel(number="rain_mean").isel(basin=0)
    assert rain.sel(view="second") == pytest.approx(0.9 * rain.sel(view="first").item(), rel=1e-3)
    assert np.isfinite(flow.fit(basins, embedded, 1, BRIEF.default)["head.weight"]).all()


def test_each_shard_is_trained_on(monkeypatch):
    basins, visited, examples = small_basins().isel(basin=slice(4)), [], flow._examples
    monkeypatch.setattr(flow, "SHARD_DAYS", 5 * basins.sizes["time"])
    monkeypatch.setattr(flow, "_examples", lambda *a: visited.append(list(a[1])) or examples(*a))
    flow.fit(basins, with_ungauged(basins, embed(basins)), 1, Forward(steps=6, units=4, batch=2))
    assert visited == [[0, 2], [1, 3]] * 4  # the last time by the twin


@given(st.integers(1, 364))
def test_signatures_do_not_depend_on_the_calendar(days):
    basin = small_basins().isel(basin=[0])
    moved = basin.assign_coords(time=basin.indexes["time"] + pd.Timedelta(days=days))
    xr.testing.assert_equal(signatures(moved), signatures(basin))


@given(st.integers(0, 999))
def test_a_day_is_told_the_latest_flow_before_it_for_a_month(seed):
    rng = np.random.default_rng(seed)
    flows = pd.Series(np.where(rng.random(120) < 0.06, rng.random(120), np.nan))
    told = forward.last_seen(forward.tensor(flows.to_numpy())[:, None], torch.ones(120, 1))
    expected = flows.shift().ffill(limit=forward.REMEMBERED - 1)
    assert told[:, 0, 0].numpy() == pytest.approx(expected, nan_ok=True)


def test_a_twin_forecasts_better_leaves_its_network_alone_and_resumes(tmp_path):
    """On a random walk, which only the last flow can tell."""
    rng = np.random.default_rng(0)
    flow = np.exp(0.1 * rng.normal(size=(8, 80)).cumsum(axis=1) + rng.normal(0, 0.5, (8, 1)))
    daily, static = rng.normal(size=(8, 80, 1)), np.zeros((8, 1))
    examples = forward_fit.Examples(daily, static, flow, np.ones(8), simulated=1 + 0 * flow)

    def fit(twin, checkpoint=None):
        settings = Forward(units=4, steps=30, wind_up=5, learning_rate=0.05, updated=0.1, twin=twin)
        return forward_fit.fit([lambda: examples], 0, settings, checkpoint)

    def error(weights):
        x, q = forward.tensor(daily).transpose(0, 1), forward.tensor(flow).T
        told = torch.cat([x, forward.last_seen(q, 1 + 0 * q)], dim=-1)
        return (forward.load_twin(weights)(told, forward.tensor(static))[0] - q)[5:].abs().mean()

    alone, both = fit(0), fit(1, tmp_path / "state")
    assert error(both) < 0.7 * error(alone)
    np.testing.assert_equal(export(forward.load(both)), alone)
    np.testing.assert_equal(fit(1, tmp_path / "state"), both)


def test_errors_in_another_unit_give_the_same_intervals():
    q = small_basins()["flow"].values[0].astype(float)
    errors = errors_of(q, q * np.random.default_rng(0).lognormal(0, 0.3, len(q)))
    assert in_unit(errors, 7).interval(7 * q, 0 * q) == pytest.approx(7 * errors.interval(q, 0 * q))

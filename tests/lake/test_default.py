import json

import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from lake.small import small_model

from thalweg import lake
from thalweg.lake.casts import Casts
from thalweg.lake.climate import climate_of, table_of
from thalweg.lake.default import prior
from thalweg.lake.default.water_column import NAMES, Calibration, Site
from thalweg.physics import column, kalman
from thalweg.physics.ice import Cover, advance_cover
from thalweg.uq.prediction import predict, simulate
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency


def assert_stable(result):
    assert inconsistency(result["temperature"].values, STRICT_TOLERANCE) == 0
    assert inconsistency(result["samples"].values, STRICT_TOLERANCE).max() == 0


def test_air_temperature_alone_gives_stable_profiles_through_turnover_and_ice(model, weather):
    assert model.contents.scores["rmse"] < 1.2
    assert 0.85 < model.contents.scores["coverage"] <= 1
    result = model.sample(weather)
    assert_stable(result)
    assert_stable(model.sample(weather, depths=np.linspace(0, 11, 67)))
    winter = result["temperature"].sel(time=slice("2003-01-15", "2003-02-15"))
    assert (winter.isel(depth=0) < 1).all() and (winter.isel(depth=-1) > 2).all()


def test_more_weather_and_a_process_model_are_used(model, profiles, tables):
    weather = tables["weather"].drop(columns="ice")
    full = lake.fit(profiles, weather, process=tables["glm"], until="2002-12-31")
    assert {"wind", "shortwave", "longwave", "humidity", "rain"} < set(full.contents.drivers)
    assert full.contents.scores["rmse"] < model.contents.scores["rmse"]
    assert_stable(full.sample(weather, tables["glm"]))


@pytest.mark.parametrize(("stretch", "shift"), [(2 / 11, 0), (100 / 11, 182)])
def test_any_depth_and_hemisphere_with_irregular_casts(profiles, weather, stretch, shift):
    rng, later = np.random.default_rng(0), pd.Timedelta(days=shift)
    casts = profiles.sample(frac=0.4, random_state=0)
    depth = (casts["depth"] + rng.uniform(-0.1, 0.1, len(casts))).clip(0, 11) * stretch
    casts = casts.assign(depth=-depth, time=casts["time"] + later)
    moved = weather.assign(time=weather["time"] + later)
    fitted = lake.fit(casts, moved, until=str((pd.Timestamp("2002-12-31") + later).date()))
    assert fitted.contents.scores["rmse"] < 2
    result = fitted.sample(moved)
    assert_stable(result)
    summer = pd.Timestamp("2002-07-15") + later
    assert result["start"].sel(year=2002) < summer < result["end"].sel(year=2002)


def test_samples_are_coherent_and_give_intervals_of_the_thermocline(model, weather, profiles):
    result = model.sample(weather).sel(time=slice("2003-06", "2003-08"))
    errors = (result["samples"] - result["temperature"]).values
    assert np.corrcoef(errors[:, 1:].ravel(), errors[:, :-1].ravel())[0, 1] > 0.6
    assert np.corrcoef(errors[..., 1:].ravel(), errors[..., :-1].ravel())[0, 1] > 0.5

    casts = profiles.pivot(index="time", columns="depth")["temp"]["2003-06":"2003-08"]
    observed = lake.thermocline(casts.to_numpy(), casts.columns.to_numpy())
    bounds = result.sel(time=casts.index)
    assert (
        np.mean(
            (bounds["thermocline_lower"] <= observed) & (observed <= bounds["thermocline_upper"])
        )
        > 0.8
    )
    assert (result["start_lower"] <= result["start_upper"]).all()


def test_a_record_that_starts_in_summer_starts_stratified_and_less_sure():
    model, weather = small_model("thalweg_no_glm")
    late = weather.sel(time=slice("2001-07-15", None))
    short, whole = predict(model, late), predict(model, weather).sel(time=late["time"])
    apart = abs(short["temperature"] - whole["temperature"]).max("depth")
    assert apart[0] < 3 and apart[-200:].mean() < 0.02  # the sediment forgets slowly
    assert short["temperature"][0, 0] > short["temperature"][0, -1] + 8

    _, run = model.advance(model.start(late.indexes["time"][0], 1), late)
    sure = model.with_errors(run, 0, 0)
    wider = ((short["upper"] - short["lower"]) - (sure["upper"] - sure["lower"])).mean("depth")
    assert wider[:10].mean() > 0.03 and abs(wider[-200:]).mean() < 0.003


def test_the_spread_of_a_start_is_about_as_large_as_its_error():
    model, weather = small_model("thalweg_no_glm")
    days = weather.indexes["time"]
    whole = model.advance(model.start(days[0], 1), weather)[1]["temperature"][0]
    starts = [model.advance(model.start(d, 3), weather.sel(time=[d]))[1] for d in days[380::40]]
    first = xr.concat(starts, "time")["temperature"]
    error, spread = (first[0] - whole) ** 2, (first[1:] - first[0]) ** 2
    assert 0.5 < (spread.mean() / error.mean()) ** 0.5 < 2


def test_the_usual_state_has_ice_in_late_winter_and_none_in_summer():
    model, _ = small_model("thalweg")
    winter, summer = (model.start(pd.Timestamp(day), 3) for day in ("2005-02-20", "2005-08-01"))
    assert (winter["ice"] > 0).all() and (summer["ice"] <= 0).all()
    usual, cold, warm = summer["water"].mean("fold")[:, 0]
    assert cold < usual < warm


@given(st.integers(0, 999), st.sampled_from([2, 25, 100]))
def test_the_column_stays_finite_and_liquid_for_any_parameters(ingested, seed, depth):
    weather = table_of(ingested, ["air_temperature", "shortwave", "longwave", "humidity", "wind"])[
        :400
    ]
    site = Site(depth, np.empty(0), np.empty(0), np.nan, np.ones(366))
    x = np.random.default_rng(seed).uniform(-4, 4, len(NAMES))
    profiles = Calibration(weather, climate_of(weather), site).run(x).temperature
    assert np.isfinite(profiles).all() and profiles.min() >= 0


def test_wind_and_diffusion_move_heat_and_lose_none():
    edges, sunny = np.linspace(0, 10, 11), np.arange(30) < 5
    forcing = column.Forcing(*np.zeros((len(column.Forcing._fields), 30)))._replace(
        light=300.0 * sunny,
        extinction=np.full(30, 3.0),
        work=2.0 * ~sunny,
        diffusivity=np.full(30, 0.05),
    )
    area = 1 - edges / 10
    basin = column.Basin(edges, area, 1.0, 100.0, 0.0, 0.0, 1.0, Cover(0.0, 0.3), is_plain=False)
    even = np.full(10, 10.0)
    profiles = column.simulate(basin, forcing, column.Column(even, 0 * even, even, 0.0, 0.0))[1]
    heat = (profiles - 10) @ ((area[1:] + area[:-1]) / 2)
    assert heat[5:] == pytest.approx(5 * 300 * column.HEAT)
    assert np.ptp(profiles[-1]) < np.ptp(profiles[5]) / 2


def test_ice_grows_as_the_root_of_time_and_slower_under_snow():
    def grown(snowfall, days):
        ice, snow = 0.05, 0.0
        for _ in range(days):
            ice, snow, _ = advance_cover(Cover(snowfall, 0.3), ice, snow, 0.0, -10.0, -1e5, 1e4)
        return ice

    stefan = (2 * 2.2 * 10 * 100 * 86400 / (3.34e5 * 917)) ** 0.5
    assert grown(0.0, 100) == pytest.approx(stefan, rel=0.03)
    assert grown(0.003, 100) < 0.8 * stefan


def test_with_summer_casts_alone_physics_gives_the_winter_and_is_less_sure(
    model, profiles, weather
):
    summers = lake.fit(profiles[profiles["time"].dt.month.isin([6, 7, 8, 9])], weather)
    unseen, seen = (m.sample(weather).sel(time="2003-02-10") for m in (summers, model))
    assert unseen["ice"] > 0 and unseen["temperature"][0] < 0.5 < unseen["temperature"][-1] < 5
    assert (unseen["upper"] - unseen["lower"]).mean() > (seen["upper"] - seen["lower"]).mean()


def test_profiles_through_casts_pinch_there_and_forget_them_in_time():
    model, weather = small_model("thalweg_no_glm")
    run = simulate(model, weather)
    free, day = model.with_errors(run, 0, 0), 200
    warmer = free["temperature"].values[day] + 1
    given = model.through(run, Casts(np.full(len(warmer), day), model.depths, warmer), 100, 0)
    assert_stable(given)
    assert given["temperature"].values[day] == pytest.approx(warmer, abs=0.05)
    moved = (given["temperature"] - free["temperature"]).mean("depth").values
    assert 1 > moved[day + 1] > moved[day + 20] > abs(moved[-1]) and moved[day - 1] > 0.5
    width = (given["upper"] - given["lower"]).mean("depth").values
    assert width[day] < 0.3 < width[day + 20]


@given(st.integers(0, 999))
def test_the_smoother_gives_the_gaussian_conditional_mean(seed):
    rng, memory = np.random.default_rng(seed), np.array([30.0, 30.0, 3.0])
    covariance = np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1.0]])
    times, rows = rng.integers(1, 9, 8).cumsum(), np.sort(rng.integers(0, 8, 10))
    design, values = rng.normal(size=(10, 3)), rng.normal(size=(10, 1))
    gaps = np.diff(times[rows], prepend=0).astype(float)
    observing = kalman.Observing(gaps, design, np.full(10, 0.1))
    found = kalman.smoothed(kalman.Process(covariance, memory), observing, values, rows, times)
    fading = np.exp(-np.abs(times[:, None] - times[rows])[..., None] / memory)
    with_values = fading * (design @ covariance)
    between = np.einsum("ie,ije->ij", design, with_values[rows]) + 0.1 * np.eye(10)
    expected = np.einsum("tje,j->te", with_values, np.linalg.solve(between, values[:, 0]))
    assert found[:, 0] == pytest.approx(expected, abs=1e-8)


def test_a_lake_that_is_left_out_has_no_say_in_the_prior(tmp_path, monkeypatch):
    before, lakes = prior.learnt(NAMES, "sparkling"), json.loads(prior.LEARNT.read_text())
    lakes["sparkling"] = {"parameters": dict.fromkeys(NAMES, 3), "unseen_error": 9}
    monkeypatch.setattr(prior, "LEARNT", tmp_path / "prior.json")
    prior.LEARNT.write_text(json.dumps(lakes))
    after = prior.learnt(NAMES, "sparkling")
    assert after.mean.equals(before.mean) and after.unseen_error == before.unseen_error
    assert (prior.learnt(NAMES).mean > before.mean).all()


def test_the_monotone_module_learns_another_monotone_problem():
    torch.manual_seed(0)
    network, x = lake.MonotoneLSTM(features=1), torch.randn(64, 8, 1)
    target, optimiser = (
        (x[..., 0] > 0).cumsum(1) / 4 - 1,
        torch.optim.Adam(network.parameters(), 0.03),
    )
    for _ in range(150):
        optimiser.zero_grad()
        (loss := (network(x) - target).square().mean()).backward()
        optimiser.step()
    assert loss < 0.1 * target.var()
    assert (network(10 * torch.randn(50, 30, 1)).diff() >= 0).all()

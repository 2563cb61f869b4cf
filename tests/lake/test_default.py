from datetime import date

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from thalweg import lake
from thalweg.lake import stratification
from thalweg.lake.default import study
from thalweg.lake.default.model import climate_of
from thalweg.lake.default.physics import NAMES, Physics
from thalweg.physics import column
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
    winter = result["temperature"].sel(time="2003-02")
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


def test_nothing_fitted_changes_with_the_test_years(ingested):
    changed = ingested.where(ingested["time"] < np.datetime64("2002-07-01"), ingested * 1.5 + 1)
    fits = (study.train(data, date(2002, 7, 1), 30, True, 1, 0) for data in (ingested, changed))
    np.testing.assert_equal(*fits)


@given(st.integers(0, 999), st.sampled_from([2, 25, 100]))
def test_the_column_stays_finite_and_liquid_for_any_parameters(ingested, seed, depth):
    weather = study.drivers(ingested, with_glm=False)[0][:400]
    x = np.random.default_rng(seed).uniform(-4, 4, len(NAMES))
    profiles = Physics(weather, climate_of(weather), depth).run(x)
    assert np.isfinite(profiles).all() and profiles.min() >= 0


def test_wind_and_diffusion_move_heat_and_lose_none():
    edges, daily = np.linspace(0, 10, 11), np.zeros((30, 11))
    daily[:5, 3], daily[:, 4], daily[5:, 5], daily[:, 6] = 300, 3, 2, 0.05
    area = 1 - edges / 10
    profiles = column.simulate(edges, area, daily, 10.0, 1.0, 100.0, 0.0)
    heat = (profiles - 10) @ ((area[1:] + area[:-1]) / 2)
    assert heat[5:] == pytest.approx(5 * 300 * column.HEAT)
    assert np.ptp(profiles[-1]) < np.ptp(profiles[5]) / 2


def test_the_thermocline_lies_where_density_rises_fastest():
    depths = np.arange(0, 20, 0.5)
    seasonal = 14 - 6 * np.tanh(depths - 8.1)
    with_warm_skin = seasonal + 0.5 * (depths < 1)
    found = lake.thermocline(np.stack([seasonal, with_warm_skin, 0 * depths + 9]), depths)
    assert found == pytest.approx([7.95, 7.95, np.nan], abs=0.2, nan_ok=True)


def test_a_season_is_the_longest_warm_spell_and_blank_where_the_record_cuts_it():
    days = pd.date_range("2020-01-01", "2021-06-30")
    surface = pd.Series(4.0, days)
    surface["2020-01":"2020-02"] = 0
    surface["2020-04-01":"2020-04-03"] = surface["2020-05-01":"2020-10-15"] = surface[
        "2021-05":
    ] = 15
    central = np.stack([surface, np.full(len(days), 4.0)], axis=-1)
    found = stratification.seasons(central, central[None], days, days.year.to_numpy())
    assert found.loc[2020, ["start", "end"]].tolist() == list(
        pd.to_datetime(["2020-05-01", "2020-10-15"])
    )
    assert pd.isna(found.loc[2021, "end"])
    spring = slice(60, 100)
    assert stratification.seasons(
        central[spring], central[None, spring], days[spring], days.year[spring]
    ).empty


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

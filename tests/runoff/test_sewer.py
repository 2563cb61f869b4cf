"""A sewer's equation finds a known truth, whatever its meter and its rain gauge do."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from runoff.small import cold_sewer
from scipy.integrate import solve_ivp

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import sewer
from thalweg.physics.wetness import thaw, wetness
from thalweg.runoff.default.sewer.fit import fit
from thalweg.uq.scores import nse, rmse

SAVED = Path(__file__).with_name("saved")
RAIN = arrays(float, 60, elements=st.sampled_from([0, 0, 0.1, 5, 80, 1e6]))


@cache
def truth(step="1h"):
    table = sewer(1, 0.05, 5).isel(gauge=0, drop=True).to_dataframe()
    return table.resample(step).agg(dict.fromkeys(table, "mean") | {"rain": "sum"})


def year(step="1h"):
    return truth(step).loc[:"2022", ["rain", "flow"]].copy()


def skill(equation, step="1h"):
    """Against the true flow of the year after."""
    later = truth(step)["true_flow"].mask(truth(step).index.year < 2023)
    return nse(equation.simulate(truth(step)[["rain"]]), later.to_numpy())


@pytest.mark.parametrize("step", ["15min", "1h", "1D"])
def test_a_sewer_splits_into_its_pattern_and_its_rain_response(step):
    record, dry = year(step), truth(step).loc[:"2022", "dry_flow"].to_numpy()
    equation = fit(record)
    parts = equation.shares(record)
    assert rmse(parts["dry_weather"], dry) < (0.05 if step == "1D" else 0.02) * dry.mean()
    assert skill(equation, step) > (0.9 if step == "1D" else 0.995)
    assert sum(parts.values()) == pytest.approx(equation.simulate(record))
    peaks = [(kernel.shape - 1) / kernel.rate for kernel in equation.kernels()]
    assert peaks == sorted(peaks)


def test_a_month_is_enough_even_by_the_minute():
    month = year("15min")[:"2022-01"]
    minutes = month.resample("1min").ffill().assign(rain=lambda table: table["rain"] / 15)
    equation = fit(minutes).model_copy(update={"step_seconds": 900})
    assert skill(equation, "15min") > 0.9


def jumps_for_a_season(record):
    record.loc["2022-05-11":"2022-08-20", "flow"] *= 1.7


def was_replaced_in_spring(record):
    record.loc[:"2022-04-13", "flow"] += 15


def wanders(record):
    record["flow"] += 4 * np.sin(np.arange(len(record)) / 400)


def drops_out(record):
    hours = np.arange(len(record))
    record.loc[(hours % 900 < 250) | (hours % 211 < 3), "flow"] = 0


def saturates(record):
    record["flow"] = record["flow"].clip(upper=record["flow"].quantile(0.95))


def invents_a_storm(record):
    record.loc["2022-06-10 03:00":"2022-06-10 08:00", "rain"] = 60


def misses_the_largest_storm(record):
    record.loc[str(record["rain"].resample("D").sum().idxmax().date()), "rain"] = 0


@pytest.mark.parametrize(
    "fault",
    [
        jumps_for_a_season,
        was_replaced_in_spring,
        wanders,
        drops_out,
        saturates,
        invents_a_storm,
        misses_the_largest_storm,
    ],
)
def test_a_faulty_instrument_does_not_bend_the_equation(fault):
    record = year()
    fault(record)
    assert skill(fit(record)) > (0.9 if fault in (jumps_for_a_season, saturates) else 0.98)


def test_rain_that_explains_nothing_leaves_the_pattern_alone():
    record, dry = year(), truth().loc[:"2022", "dry_flow"]
    record["flow"] = dry * np.random.default_rng(0).normal(1, 0.1, len(dry))
    model = runoff.fit(record, diurnal=True)
    assert "flow = d\n" in repr(model)
    assert model.predict(record * 2)["flow"].to_numpy() == pytest.approx(dry, rel=0.05)
    assert model.plot().axes


def test_rain_cannot_bring_more_water_than_the_meter_saw():
    record = year()[:"2022-08"]
    # Only the swings of the groundwater reach the pipe, so a free level would go below zero.
    groundwater = 750 * (record["rain"] + 0.4).ewm(span=2000).mean()[1000:]
    record = record[1000:].assign(rain=lambda table: table["rain"] + 0.4)
    record["flow"] += groundwater - groundwater.min()
    flow = runoff.fit(record, diurnal=True).predict(record)["flow"]
    assert flow[-2000:].mean() == pytest.approx(record["flow"][-2000:].mean(), rel=0.1)
    assert nse(flow.to_numpy(), record["flow"].to_numpy()) > 0


def test_wet_ground_snow_and_the_season_are_found():
    record = cold_sewer()
    equation = fit(record[:1100])
    assert nse(equation.simulate(record)[1100:], record["flow"].to_numpy()[1100:]) > 0.85
    rows = {name: value for name, _, value, _ in equation.rows()}
    snowless = fit(record[:1100].drop(columns="temperature")).simulate(record[["rain"]])
    assert nse(snowless[1100:], record["flow"].to_numpy()[1100:]) < 0.7
    assert rows["groundwater peak"] == pytest.approx(90, abs=20)
    assert sum(p.wet_gain for p in equation.paths) > sum(p.dry_gain for p in equation.paths)


@cache
def cold_equation():
    return fit(cold_sewer()[:400])


@given(RAIN)
def test_no_part_is_negative_for_any_rain(rain):
    parts = np.array(list(cold_equation().shares(cold_sewer()[:60].assign(rain=rain)).values()))
    assert np.isfinite(parts).all() and parts.min() >= 0


@given(RAIN)
def test_snow_delays_water_and_loses_none(rain):
    air = np.r_[np.full(len(rain), -5.0), 1e9]
    water, packs = thaw(np.r_[rain, 0], air, 0.5, 7.0, 3.0)
    assert not water[:-1].any() and packs[-1] == 0
    assert 0.5 * water.sum() == pytest.approx(0.5 * rain.sum() + 7)


def test_wetness_solves_the_equation_that_is_printed():
    means, last = wetness(np.array([40.0]), np.array([3.0]), 0.5, 0.2, 25.0)
    exact = solve_ivp(
        lambda _, y: [(40 * (1 - y[0]) - 3 * y[0]) / 25, y[0] / 0.5], (0, 0.5), [0.2, 0], rtol=1e-9
    )
    assert [last, *means] == pytest.approx(exact.y[:, -1], rel=1e-5)


def test_a_saved_sewer_predicts_the_same(tmp_path):
    record = year()[:"2022-03"]
    model = runoff.fit(record, diurnal=True)
    model.save(tmp_path / "sewer.json")
    pd.testing.assert_frame_equal(
        runoff.load(tmp_path / "sewer.json").predict(record), model.predict(record)
    )


def test_a_sewer_of_the_release_predicts_as_it_did():
    then = pd.read_csv(SAVED / "diurnal.csv", index_col=0, parse_dates=True)
    now = runoff.load(SAVED / "diurnal.json").predict(then[["rain"]])
    assert now["flow"].to_numpy() == pytest.approx(then["flow"], rel=0.01)
    # The release saved no first flow, which fades within hours.
    assert now[3:].to_numpy() == pytest.approx(then[list(now)][3:].to_numpy(), rel=1e-3)


def test_a_fortnight_is_too_short():
    with pytest.raises(InputError, match="three weeks"):
        runoff.fit(year()[:"2022-01-14"], diurnal=True)

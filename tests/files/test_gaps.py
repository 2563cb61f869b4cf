"""Gaps are filled and said, and widen the spread there and nowhere else."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from thalweg.core.errors import InputError, ReadingWarning
from thalweg.core.model import member_scores
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading
from thalweg.uq.prediction import simulate

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.core.errors.ReadingWarning")


@pytest.fixture
def table():
    rng, days = np.random.default_rng(0), np.arange(1100)
    rain = rng.exponential(6, len(days)) * (rng.random(len(days)) < 0.4)
    air = 10 - 12 * np.cos(days * 2 * np.pi / 365) + rng.normal(0, 1, len(days))
    columns = {"rain": rain, "air": air, "pet": 1.0 + air.clip(0) / 9, "flow": 1 + rain / 9}
    return pd.DataFrame(columns, pd.date_range("2001-01-01", periods=len(days), name="time"))


def read(table, **options):
    return read_gauge(table, Reading.of(temperature="air", **options)).table


class Tank:
    """Loses a tenth of its water each step."""

    def __init__(self, gauge="rain"):
        self.gauge = gauge

    def start(self, when, members):
        return xr.Dataset({"level": ("member", 20 + 5 * member_scores(members))})

    def advance(self, state, weather):
        level, levels = state["level"].values, []
        for rain in weather[self.gauge].values:
            levels.append(level := 0.9 * level + rain)
        run = xr.Dataset({"level": (("time", "member"), levels)}, {"time": weather["time"]})
        return state.assign(level=("member", level)), run


def test_a_gap_is_filled_and_said_and_its_flows_left_out(table):
    table.iloc[500:503, 0] = np.nan
    with pytest.warns(ReadingWarning, match="rain: filled 3 of 1,100"):
        record = read(table)
    assert np.flatnonzero(record["rain_spread"]).tolist() == [500, 501, 502]
    assert np.flatnonzero(record["flow"].isna()).tolist() == list(range(500, 512))
    assert record["rain"].iloc[501] == pytest.approx(table["rain"].mean(), rel=0.5)


def test_a_long_gap_in_temperature_follows_the_season(table):
    gappy = table.assign(air=table["air"].mask(table.index.year == 2002))
    error = read(gappy)["temperature"] - table["air"]
    assert error["2002"].std() < 1.3
    assert (error.drop(error["2002"].index) == 0).all()


def test_rain_comes_from_another_gauge_with_its_catch(table):
    both = table.assign(other=1.5 * table["rain"])
    both.iloc[300:400, 0] = np.nan
    record = read(both, rain=["rain", "other"])
    assert record["rain_1"].to_numpy() == pytest.approx(table["rain"].to_numpy())
    assert "rain_spread" not in record
    assert record["flow"].notna().all()


@pytest.mark.parametrize("gauge", ["rain", "rain_2"])
def test_members_part_in_a_gap_and_only_there(table, gauge):
    table.iloc[500:505, 0] = np.nan
    record = read(table.assign(other=table["rain"]), rain=["rain", "other"])
    spread = simulate(Tank(gauge), record.to_xarray())["level"].std("member").values
    assert spread[504] > 3
    assert max(spread[150:500].max(), spread[650:].max()) < 1e-3


def test_a_long_gap_restarts_the_state(table):
    table.iloc[500:540, 0] = np.nan
    whole = simulate(Tank(), read(table).to_xarray()).isel(time=slice(540, None))
    after = simulate(Tank(), read(table[540:]).to_xarray())
    xr.testing.assert_allclose(whole, after)


def test_few_impossible_readings_are_gaps_and_many_an_error(table):
    table.iloc[[10, 20], 3] = -5
    with pytest.warns(ReadingWarning, match=r"impossible as flow.*2 such"):
        assert read(table)["flow"].isna().sum() == 2
    with pytest.raises(InputError, match=r"--unit\.temperature"):
        read(table.assign(air=table["air"] + 273.15))


def test_a_stuck_thermometer_is_a_gap(table):
    table.iloc[200:240, 1] = 3.3
    assert np.flatnonzero(read(table)["temperature_spread"]).tolist() == list(range(200, 240))


def test_evaporation_of_the_wrong_sign_is_refused(table):
    with pytest.raises(InputError, match="change its sign"):
        read(table.assign(pet=-table["pet"]), pet="pet")

"""Profiles in any layout give the same observations, of one site."""

import numpy as np
import pandas as pd
import pytest

from thalweg.core.errors import InputError
from thalweg.files.lakes import read_lake
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles

DAYS, DEPTHS = pd.date_range("2020-06-01", periods=30, name="time"), [0.5, 2, 4.5, 9]
WIDE = pd.DataFrame(20 + np.arange(30)[:, None] / 8 - DEPTHS, DAYS, pd.Index(DEPTHS, name="depth"))
LONG = WIDE.stack().rename("temperature").reset_index()


def read(tables, **options):
    return read_profiles(open_profiles(tables, Reading.of(**options)))


def assert_clean(found):
    pd.testing.assert_frame_equal(found, LONG, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "mark"), [("wtr_{}", ","), ("temp{}", "."), ("TempC_{}m", "p"), ("{} m", ".")]
)
def test_wide_headings_give_their_depths(name, mark):
    assert_clean(read(WIDE.rename(columns=lambda d: name.format(f"{d:g}".replace(".", mark)))))


def test_depths_may_be_negative_or_in_another_unit():
    assert_clean(read(LONG.assign(depth=-LONG["depth"])))
    assert_clean(read(LONG.assign(depth=100 * LONG["depth"]), depth_unit="cm"))
    assert_clean(read(WIDE.rename(columns=lambda d: f"wtr_{100 * d:g}"), depth_unit="cm"))


def test_a_depth_far_beyond_the_rest_is_refused():
    with pytest.raises(InputError, match="far beyond"):
        read(LONG.assign(depth=LONG["depth"].mask(LONG.index == 7, 90)))


def test_a_long_table_gives_its_temperatures_alone():
    values = LONG.rename(columns={"temperature": "value"})
    both = [values.assign(variable="oxygen", value=9), values.assign(variable="temperature")]
    assert_clean(read(pd.concat(both, ignore_index=True)))


@pytest.mark.parametrize("column", ["site", "buoy"])
def test_sites_are_never_averaged(column):
    sites = [LONG.assign(**{column: "dam"}), LONG.assign(**{column: "bay"}, temperature=25)]
    with pytest.raises(InputError, match=f"--where '{column}=dam'"):
        read(pd.concat(sites, ignore_index=True))
    assert_clean(read(pd.concat(sites, ignore_index=True), where=f"{column}=dam"))


def test_nor_are_files_of_different_sites():
    with pytest.raises(InputError, match="one site"):
        read([LONG.assign(site="dam"), LONG.assign(site="bay", temperature=25)])


@pytest.mark.parametrize("option", ["temperature_unit", "air_temperature_unit"])
def test_kelvin_weather_goes_with_profiles_in_celsius(option):
    air = pd.DataFrame({"air_temperature": 288.15 + np.arange(30) / 4}, DAYS)
    lake = read_lake(LONG, air, None, Reading.of(**{option: "K"}))
    assert lake["air_temperature"].values == pytest.approx(15 + np.arange(30) / 4)
    assert lake["observed"].values == pytest.approx(LONG["temperature"].to_numpy())

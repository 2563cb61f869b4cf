import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.datasets.field_lakes import ice_dates
from thalweg.datasets.lakes import read_fcr, read_mendota
from thalweg.datasets.sources import FIELD_LAKES, FILES, ICE_DATES
from thalweg.datasets.synthetic_lake import generate
from thalweg.physics.column import stabilise
from thalweg.physics.density import density_anomaly

DAYS = ["2010-06-01", "2010-06-02", "2010-06-03"]


def test_density_matches_the_handbook_and_peaks_near_four_degrees():
    assert 1000 + density_anomaly(20.0) == pytest.approx(998.23, abs=0.01)
    assert 1000 + density_anomaly(0.0) == pytest.approx(999.87, abs=0.01)
    temperatures = np.linspace(0, 30, 301)
    assert temperatures[density_anomaly(temperatures).argmax()] == pytest.approx(4)


@given(st.lists(st.floats(0, 35), min_size=2, max_size=20))
def test_convective_mixing_keeps_the_heat_and_leaves_a_stable_column(column):
    mixed = stabilise(np.array([column]))[0]
    assert mixed.sum() == pytest.approx(sum(column))
    assert np.diff(density_anomaly(mixed)).min() >= 0


def test_the_synthetic_lake_stratifies_in_summer_and_inversely_in_winter():
    casts = generate(years=2, seed=0)["profiles"].pivot(index="time", columns="depth")["temp"]
    surface, bottom = casts.iloc[:, 0], casts.iloc[:, -1]
    assert (surface - bottom)["2002-07"].min() > 5
    assert surface["2002-02"].max() < bottom["2002-02"].min()
    assert bottom["2002-02"].max() < 4.3


def test_mendota_keeps_local_dates_and_leaves_out_depths_off_the_grid(tmp_path):
    tables = {
        "weather": {"time": DAYS, "AirTemp": [1.0, 2.0, 3.0]},
        "glm": {
            "DateTime": pd.to_datetime(DAYS).tz_localize("Etc/GMT+6"),
            "temp_0": [20.0, 21.0, 22.0],
            "temp_0.5": 15.0,
            "ice": [False, False, True],
        },
        "profiles": {"DateTime": DAYS[1], "Depth": [0.0, 0.3, 0.5], "temp": [19.0, 99.0, 14.0]},
    }
    for name, table in tables.items():
        pd.DataFrame(table).to_feather(tmp_path / name)
    day = read_mendota(**{name: tmp_path / name for name in tables}).sel(time=DAYS[1])
    assert day["observed"].values.tolist() == [19, 14]
    assert day["observed_depth"].values.tolist() == [0, 0.5]
    assert (day["observed_time"] == day["time"]).all()
    assert day["process"].values.tolist() == [21, 15]
    assert (day["air_temperature"], day["ice"]) == (2, 0)


def write_fcr(folder, rain):
    tables = {
        "weather": {"time": DAYS, "AirTemp": 10.0, "Rain": rain},
        "glm": {"time": DAYS, "depth": 0.33, "temp": 9.0},
        "profiles": {"time": DAYS, "depth": 1 / 3, "temp_observed": 8.0},
    }
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(folder / name)
    return {name: folder / name for name in tables}


def test_falling_creek_has_its_rain_in_mm(tmp_path):
    lake = read_fcr(**write_fcr(tmp_path, rain=0.24))
    assert lake["rain"].values == pytest.approx(10)
    assert lake["observed"].count() == 3


def test_a_gap_in_the_weather_is_named(tmp_path):
    with pytest.raises(InputError, match="Rain on 2010-06-02"):
        read_fcr(**write_fcr(tmp_path, rain=[0, np.nan, 0]))


def test_ice_dates_are_the_first_days_with_and_without_ice(tmp_path):
    (file := tmp_path / "ice.csv").write_text(
        "year,datelastice,datefirstopen,datefirstice\n"
        "1981,,,1981-12-11\n"
        "1982,1982-05-03,1982-05-04,\n"
    )
    dates = ice_dates(file).set_index("event")["time"].astype(str)
    assert dates.to_dict() == {"ice_on": "1981-12-11", "ice_off": "1982-05-04"}


def test_every_file_of_a_public_lake_has_a_checksum():
    files = [f"lakes/{lake}/{f}" for lake, parts in FIELD_LAKES.items() for f in parts.values()]
    assert {*files, *ICE_DATES.values()} == {
        f for f in FILES if f.count("/") == 2 and "lakes/" in f
    }

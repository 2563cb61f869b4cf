from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from thalweg import lake
from thalweg.cli.main import main
from thalweg.core.errors import InputError
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles
from thalweg.lake import api
from thalweg.lake.settings import Embedding, Fit, Training

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def folder(profiles, weather, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    profiles.to_csv("profiles.csv", index=False)
    weather.to_csv("weather.csv", index=False)
    model.save("model")
    return tmp_path


def read(table):
    return read_profiles(open_profiles(table, Reading()))


def test_fit_and_predict_agree_with_python(folder, model, weather, capsys):
    weather.rename(columns={"AirTemp": "T2m"}).to_csv("weather.csv", index=False)
    main("lake fit profiles.csv weather.csv --until 2002-12-31 --column.air_temperature T2m -o new")
    main("lake predict new weather.csv -o out.csv --depths 0 5.5 --thermocline cline.csv")
    printed = capsys.readouterr().out
    assert "After the fitted period: RMSE" in printed and "start_lower" in printed
    assert (folder / "new.png").exists()
    found = pd.read_csv("out.csv", index_col=["time", "depth"])
    assert list(found) == ["temperature", "lower", "upper"]
    assert found.to_numpy() == pytest.approx(
        model.predict(weather, depths=[0, 5.5]).to_numpy(), abs=0.01
    )
    assert list(pd.read_csv("cline.csv")) == ["time", "depth", "lower", "upper"]

    main("lake predict new weather.csv -o out.nc --samples 3")
    assert xr.load_dataset("out.nc")["samples"].shape == (3, len(weather), 12)


def test_a_network_of_the_paper_is_one_option_away(folder, weather, monkeypatch):
    brief = partial(Fit, training=Training(runs=1, steps=300), embedding=Embedding(steps=50))
    monkeypatch.setattr(api, "Fit", brief)
    main("lake fit profiles.csv weather.csv --until 2002-12-31 --model lstm --no-plot -o new")
    saved = lake.load("new")
    assert saved.contents.scores["rmse"] < 2
    assert np.isfinite(saved.predict(weather[:40])).all(axis=None)


@pytest.mark.parametrize("name", ["thalweg", "thalweg_format_2"])
def test_a_saved_default_still_gives_its_profile(weather, name):
    found = lake.load(SAVED / f"{name}.safetensors").predict(weather).loc["2003-07-01"]
    expected = pd.read_csv(SAVED / f"{name}.csv", index_col="depth")
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.01)


@pytest.mark.parametrize("name", ["lstm", "pga", "pga_format_2"])
def test_a_saved_network_still_gives_its_profile(tables, name, tmp_path):
    """Its intervals may be wider, by the spread of the degree days before the record."""
    weather = tables["weather"].set_index("time")["2003-05-01":"2003-07-01"].reset_index()
    expected = pd.read_csv(SAVED / f"{name}.csv", index_col="depth")
    lake.load(SAVED / f"{name}.safetensors").save(tmp_path / "again")
    for file in (SAVED / f"{name}.safetensors", tmp_path / "again"):
        found = lake.load(file).predict(weather, process=tables["glm"]).loc["2003-07-01"]
        assert found["temperature"].to_numpy() == pytest.approx(expected["temperature"], abs=1e-3)
        assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.3)


def test_long_wide_and_hourly_tables_give_the_same_profiles(profiles):
    names = {"time": "datetime", "depth": "Depth_meter", "temp": "Water_Temperature_celsius"}
    wide = profiles.pivot(index="time", columns="depth")["temp"].add_prefix("wtr_")
    twice = [
        profiles.assign(time=profiles["time"] + pd.Timedelta(hours=h), temp=profiles["temp"] + d)
        for h, d in ((3, -0.1), (15, 0.1))
    ]
    with_units = profiles.rename(columns={"depth": "Depth (m)", "temp": "Temp (°C)"})
    for table in (profiles.rename(columns=names), with_units, wide, pd.concat(twice)):
        pd.testing.assert_frame_equal(read(table), read(profiles))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(temp=t["temp"] + 273.15), "row 1: .*--unit.temperature"),
        (lambda t: t.assign(depth=t["depth"] - 3), "column 'depth', row 1: .*sign"),
        (lambda t: t.drop(columns="depth"), "no column for the depth.*--column.depth"),
        (lambda t: t[:48], "4 dates are too few"),
    ],
)
def test_profiles_that_cannot_be_right_are_refused(profiles, weather, change, message):
    with pytest.raises(InputError, match=message):
        lake.fit(change(profiles), weather)


@pytest.mark.parametrize(
    ("options", "message"),
    [("--depths 30", "deepest observed"), ("--process profiles.csv", "without a process model")],
)
def test_what_the_model_cannot_give_is_refused(folder, options, message):
    with pytest.raises(SystemExit, match=message):
        main(f"lake predict model weather.csv -o out.csv {options}")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: data.replace(b"coldest_day", b"coldest_dax", 1),
    ],
)
def test_a_damaged_or_edited_model_does_not_load(folder, damage):
    (folder / "model").write_bytes(damage((folder / "model").read_bytes()))
    with pytest.raises(InputError, match="checksum"):
        lake.load("model")


def test_weather_without_air_temperature_is_refused_in_words(folder, weather):
    weather.drop(columns="AirTemp").to_parquet("weather.parquet")
    with pytest.raises(SystemExit, match="no column for the air temperature"):
        main("lake fit profiles.csv weather.parquet -o new")


def test_weather_in_another_unit_is_refused_and_a_warmer_climate_is_not(model, weather):
    year = weather[:365]
    with pytest.raises(InputError, match=r"--unit\.air_temperature"):
        model.predict(year.assign(AirTemp=(1.8 * year["AirTemp"] + 32).clip(upper=56)))
    usual, warmer = (model.predict(year.assign(AirTemp=year["AirTemp"] + d)) for d in (0, 3))
    assert 0.5 < (warmer - usual)["temperature"].mean() < 3


def test_the_summary_has_each_estimate_inside_its_interval(folder, model, weather):
    main("lake predict model weather.csv -o out.nc --summary daily.csv --samples 2 --depths 1")
    days, years = pd.read_csv("daily.csv"), pd.read_csv("daily_years.csv", index_col="year")
    assert days["ice"].to_numpy() == pytest.approx(model.summary(weather).days["ice"].to_numpy())
    days = days.rename(columns={"thermocline_depth": "thermocline"})
    for table, names in [
        (days, ["thermocline", "mixed_depth", "schmidt_stability", "heat_content", "ice"]),
        (years, ["ice_on", "ice_off", "start", "end"]),
    ]:
        for name in names:
            known = table.dropna(subset=name)
            assert known[name].between(known[f"{name}_lower"], known[f"{name}_upper"]).all()
    assert years.loc[2002, ["ice_on", "ice_off", "start", "end"]].is_monotonic_increasing
    assert days.set_index("time")["ice"][years.loc[2002, "ice_off"]] == 0
    assert xr.load_dataset("out.nc")["ice_on"].sel(winter=2002) == np.datetime64(years.ice_on[2002])


def test_profiles_pass_through_observed_casts_and_their_intervals_pinch(
    folder, model, profiles, weather
):
    main("lake predict model weather.csv -o out.csv --observed profiles.csv")
    through = pd.read_csv("out.csv", index_col=["time", "depth"], parse_dates=["time"])
    casts = profiles.set_index(["time", "depth"])["temp"]
    near, free = through.loc[casts.index], model.predict(weather).loc[casts.index]
    assert (near["temperature"] - casts).std() < (free["temperature"] - casts).std() / 2
    assert (near["upper"] - near["lower"]).mean() < (free["upper"] - free["lower"]).mean() / 2


def test_another_model_keeps_its_bathymetry_and_refuses_observed_casts(folder, capsys):
    Path("bed.csv").write_text("depth,area\n0,100\n12,100\n")
    main("lake fit profiles.csv weather.csv --bathymetry bed.csv --model normals --no-plot -o new")
    main("lake predict new weather.csv -o out.csv --summary daily.csv")
    assert "the bathymetry, 12 m deep and 12 m on average" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="cannot pass through"):
        main("lake predict new weather.csv -o out.csv --observed profiles.csv")


def test_a_single_cast_is_plotted_in_the_weeks_around_it(model, profiles, weather):
    cast = profiles[profiles["time"] == profiles["time"].iloc[100]]
    section = model.plot(cast, weather[:365]).axes[0]
    assert np.ptp(section.get_xlim()) == pytest.approx(31, abs=1)

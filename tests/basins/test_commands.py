import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from basins.small import small_basins, table_of

from thalweg import basins, runoff
from thalweg.basins.api import SHIPPED
from thalweg.basins.variables import ATTRIBUTES
from thalweg.cli.main import main
from thalweg.core.errors import InputError
from thalweg.nn import memory

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def gauge(many):
    return table_of(many, 20)


@pytest.fixture
def folder(many, gauge, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "basins").mkdir()
    for index in range(12):
        table_of(many, index)[index:800].to_csv(f"basins/{index:04d}.csv")
    attributes = many["attributes"][:12].to_pandas().rename(columns={"capacity": "=capacity"})
    attributes.assign(name="Mill Brook 2").to_csv("basins/Attributes.csv", sep=";")
    gauge.to_csv("gauge.csv")
    return tmp_path


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
@pytest.mark.parametrize("model", ["thalweg", "bim_ubl"])
def test_a_folder_of_tables_gives_attributes_and_flow(folder, gauge, model, capsys):
    main(f"basins fit basins -o model --model {model} --members 2 --steps 1 --until 2002-08")
    assert "after the fitted period: nse" in capsys.readouterr().out
    assert (folder / "model.png").exists()
    main("basins attributes model gauge.csv -o attributes.csv")
    found = pd.read_csv("attributes.csv", index_col="attribute")
    assert list(found) == ["value", "lower", "upper"]
    assert list(found.index[:3]) == ["p_mean", "t_mean", "'=capacity"]
    assert found.to_numpy() == pytest.approx(
        basins.load("model").attributes(gauge).to_numpy(), 1e-4
    )

    main("basins predict model gauge.csv -o flow.nc --samples 3 --until 2002-12-31")
    assert xr.load_dataset("flow.nc")["samples"].shape == (3, len(gauge))
    assert "After 2002-12-31: nse" in capsys.readouterr().out
    with pytest.raises(InputError, match="for `thalweg basins`"):
        runoff.load("model")


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
@pytest.mark.parametrize("name", ["thalweg", "bim", "format_2", "format_2_twins"])
def test_models_of_each_format_still_give_their_results(gauge, name, tmp_path):
    basins.load(SAVED / f"{name}.safetensors").save(tmp_path / "again")
    model = basins.load(tmp_path / "again")
    results = SAVED / ("results_2.json" if "format_2" in name else "results.json")
    expected = json.loads(results.read_text())[name]
    assert model.attributes(gauge)["value"].to_dict() == pytest.approx(expected["attributes"], 0.02)
    assert model.predict(gauge)["flow"].iloc[-1] == pytest.approx(expected["last_flow"], 0.02)


def test_fitting_from_python_leaves_the_allocator_alone(monkeypatch):
    opened = []
    monkeypatch.setattr(memory, "ctypes", SimpleNamespace(CDLL=opened.append))
    basins.fit(small_basins(), model="kgssl", members=1, steps=1)
    assert not opened


def test_a_basin_without_its_table_is_named(folder):
    (folder / "basins/0003.csv").rename(folder / "basins/third.csv")
    with pytest.raises(SystemExit, match="one table named '0003'"):
        main("basins fit basins -o model")


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
def test_the_shipped_model_reads_the_climate_and_predicts_unused_years(gauge):
    assert SHIPPED["camels"].stat().st_size < 5e6
    model = basins.load("camels")
    found = model.attributes(gauge.drop(gauge.index[100:130]))
    assert list(found.index) == ATTRIBUTES
    assert found.loc["p_mean", "lower"] < gauge["rain"].mean() < found.loc["p_mean", "upper"]
    assert (found.loc["frac_forest"].between(0, 1)).all()

    flows = model.predict(gauge, until="2003-09-30")
    assert flows.attrs["nse"] > 0.6
    blank = gauge.assign(flow=gauge["flow"].mask(gauge.index > "2003-09-30"))
    pd.testing.assert_frame_equal(model.predict(blank, until="2003-09-30"), flows)

    in_cubic_metres = gauge.assign(flow=gauge["flow"] * 10)
    same = model.predict(in_cubic_metres, until="2003-09-30", flow_unit="m3/s", area=864)
    assert same.to_numpy() == pytest.approx(10 * flows.to_numpy(), rel=0.02, abs=0.05)


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
def test_a_record_without_history_starts_from_the_usual_state_of_its_date(gauge):
    bound = basins.load("camels").bind(gauge)
    known = pd.Series(bound.simulated(), gauge.index)
    usual, empty, spreads = [], [], []
    for when in pd.date_range("2002-01-01", "2003-12-01", freq="3MS"):
        weather = bound.record.sel(time=pd.date_range(when, periods=30))
        start = bound.start(when, 3)
        for state, errors in ((start, usual), (start * 0, empty)):
            flows = bound.advance(state, weather)[1]["flow"].values
            errors.append(np.abs(flows[0] - known[weather.indexes["time"]]).mean())
            spreads += [flows[2] - flows[1]] if state is start else []
    assert np.mean(usual) < 0.6 * np.mean(empty)
    assert np.min(spreads, axis=0)[0] > 0
    assert np.mean(spreads, axis=0)[-1] < np.mean(spreads, axis=0)[0]


def test_the_shipped_model_warns_of_a_basin_unlike_any_in_camels(gauge):
    monsoon = gauge[["rain", "flow"]].mul(0.02 + 6 * gauge.index.month.isin([1, 2]), axis=0)
    with pytest.warns(basins.UnusualBasinWarning):
        basins.load("camels").attributes(monsoon.assign(temperature=26 + gauge["tmax"] / 10))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(flow=t["flow"] * 50), "--flow-unit"),
        (lambda t: t.assign(flow=np.nan), "has no readings"),
        (
            lambda t: t.assign(vapor_pressure=t["vapor_pressure"] / 1000),
            "too low for vapour pressure in Pa",
        ),
        (lambda t: t.assign(tmax=t["tmax"] + 273), "column 'tmax', row 1"),
        (lambda t: t.rename(columns={"tmax": "tmin", "tmin": "tmax"}), "tmin is above tmax"),
        (lambda t: t.assign(radiation=t["radiation"] / 2), "--column.shortwave"),
        (lambda t: t.rename(columns={"radiation": "shortwave"}), "--column.radiation"),
        (lambda t: t.drop(columns="tmin"), "--column.temperature"),
        (lambda t: t[:200], "330 are needed"),
        (lambda t: t[t.index.month > 3], "in every two months"),
        (lambda t: t[::7], "a day at most"),
    ],
)
def test_a_gauge_that_would_give_a_wrong_answer_is_refused(gauge, change, message):
    with pytest.raises(InputError, match=message):
        basins.load("camels").attributes(change(gauge))

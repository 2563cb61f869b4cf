"""Many gauges as one entry, of which some are bad."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.files.options import Reading
from thalweg.runoff.study import figures, ingest, score, steps, tables

TRAIN, TEST = (date(2022, 1, 1), date(2022, 4, 30)), (date(2022, 5, 1), date(2022, 6, 30))
READING = Reading(flow="Q", rain="P")


def study(gauges, folder, models=("thalweg",)):
    gauges.to_netcdf(folder / "gauges.nc")
    gauges, summaries = xr.load_dataset(folder / "gauges.nc"), []
    for model in models:
        parts = [folder / f"{model}-{part}" for part in range(2)]
        for number, part in enumerate(parts):
            steps.train(gauges, TRAIN, (number, 2), model, {}, part)
        summaries.append(steps.sample(gauges, parts, TEST, 5, 0))
    score.score(gauges, summaries, TEST, list(models), "town", "folder").to_netcdf(folder / "s.nc")
    scored = [xr.load_dataset(folder / "s.nc")]
    return tables.tables(scored) | figures.figures(scored)


def test_a_folder_reports_each_bad_gauge_and_scores_the_rest(gauge, tmp_path):
    (folder := tmp_path / "gauges").mkdir()
    gauge.to_csv(folder / "good.csv")
    gauge.resample("3h").agg({"P": "sum", "Q": "mean"}).to_csv(folder / "coarse.csv.gz")
    gauge["2022-04-27":].to_csv(folder / "short.csv")
    gauge[:"2022-04"].to_csv(folder / "untested.csv")
    (folder / "notes.txt").write_text("Pump replaced in May\n")

    found = study(ingest.read_folder(folder, [], READING), tmp_path)
    reasons = found["problems"].set_index("Gauge")["Reason"]
    assert list(reasons.index) == ["notes", "short", "untested"]
    assert "notes.txt" in reasons["notes"] and "too short" in reasons["short"]
    assert "2022-05-01" in reasons["untested"]
    assert {f.stem for f in tmp_path.glob("thalweg-*/*.json")} == {"good", "coarse", "untested"}

    nse = found["gauges"].set_index("gauge")["nse"]
    assert nse[["good", "coarse"]].min() > 0.98 and nse["short"] == -np.inf
    assert nse[["notes", "untested"]].isna().all()
    metrics = found["metrics"]["town"]["thalweg"]
    assert metrics["nse"] == pytest.approx(nse[["good", "coarse"]].min(), abs=1e-4)
    assert (metrics["failed"], metrics["coverage_worst"]) == (3, 0)


def test_a_long_table_with_shared_rain_gives_each_gauge_its_own_model(gauge, tmp_path):
    sizes = {"Main St/north": 1, "=weir": 10, "7": 2, "007": 3}
    flows = pd.concat({name: size * gauge["Q"] for name, size in sizes.items()}, names=["meter"])
    flows.to_csv(tmp_path / "flows.csv")
    gauge["P"].to_csv(tmp_path / "rain.csv")
    files = [tmp_path / "flows.csv", tmp_path / "rain.csv"]

    found = study(ingest.read_long(files, "meter", READING), tmp_path, ("rtk", "pattern"))
    assert set(found["problems"]["Gauge"]) == {"7", "007"}
    meters = found["sewers"].set_index("Meter")
    assert meters.loc["'=weir", "RTK"] == meters.loc["Main St/north", "RTK"] != ""
    for name in ("Main St/north", "=weir"):
        (file,) = tmp_path.glob(f"rtk-*/{steps.file_name(name)}.json")
        mean = runoff.load(file).predict(files)["flow"].mean()
        assert mean == pytest.approx(sizes[name] * gauge["Q"].mean(), rel=0.3)


def test_a_mistake_that_spoils_every_gauge_is_an_error(gauge, tmp_path):
    gauge.to_csv(tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"no gauge can be read.*'level'"):
        ingest.read_folder(tmp_path, [], Reading(flow="level", rain="P"))
    with pytest.raises(InputError, match="no column 'site' names any gauges"):
        ingest.read_long([tmp_path / "a.csv"], "site", READING)


@given(st.sets(st.text(min_size=1) | st.text("a./ _", min_size=1), min_size=2))
def test_any_names_become_distinct_plain_file_names(names):
    files = {steps.file_name(name) for name in names}
    assert len(files) == len(names)
    assert all(f.isascii() and f[0].isalnum() and len(f) < 100 for f in files)
    assert not set("".join(files)) & set("./\\ *?[")

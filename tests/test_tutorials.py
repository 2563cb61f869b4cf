"""The tutorials run as written, on made-up files that are laid out as their real ones."""

from pathlib import Path

import pandas as pd
import pytest

from thalweg.datasets import synthetic_basins, synthetic_lake, synthetic_runoff
from tools import reference, tutorials


def starting(table, first):
    times = pd.DatetimeIndex(table.index)
    return table.set_axis(times - times[0] + pd.Timestamp(first))


def hupsel(name):
    gauge = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0)[["rain", "flow"]]
    gauge = starting(gauge.to_dataframe()[:4000], "2012-05-01")
    table = pd.DataFrame({"P": gauge["rain"], "ETpot": 0.05, "Q": gauge["flow"] / 1000})
    table.rename_axis("date").to_csv(name, sep=" ", date_format="%Y%m%d%H")


def logger(name):
    sewer = synthetic_runoff.sewer(1, 0.05, 0).isel(gauge=0).to_dataframe()[:6000]
    times = starting(sewer, "2008-02-16").index
    parts = ["Month", "Day", "Year", "Hour", "Minute"]
    table = pd.DataFrame({part: getattr(times, part.lower()) for part in parts})
    is_rain = "Rain" in name
    values = sewer["rain"] / 25.4 if is_rain else sewer["flow"]
    table["Rain (inch)" if is_rain else "Flow_mgd"] = values.to_numpy()
    table.to_csv(name, index=False)


def langtjern(name):
    tables = synthetic_lake.generate(3, 0)
    for table in tables.values():
        table["time"] += pd.Timestamp("2014-01-01") - pd.Timestamp("2001-01-01")
    area = pd.DataFrame({"Depth_meter": [0, tables["profiles"]["depth"].max() + 1]})
    area["Area_meterSquared"] = [60000, 500]
    named = {"casts.csv": tables["profiles"], "met.csv": tables["weather"], "area.csv": area}
    named[name].to_csv(name, index=False)


def caravan(name):
    basin = synthetic_basins.generate(1, 11, 0).drop_dims("attribute").isel(basin=0).to_dataframe()
    basin = starting(basin, "2002-10-01").assign(air=lambda b: (b["tmax"] + b["tmin"]) / 2)
    names = {"rain": "total_precipitation_sum", "air": "temperature_2m_mean", "flow": "streamflow"}
    basin[list(names)].rename(columns=names).rename_axis("date").to_xarray().to_netcdf(name)


STAND_INS = {"river": hupsel, "sewer": logger, "lake": langtjern, "basin": caravan}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("page", tutorials.PAGES, ids=lambda page: page.stem)
def test_a_tutorial_runs_and_draws_its_pictures(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures = tutorials.follow(page, lambda url, name: STAND_INS[page.stem](name))
    assert pictures and all(
        Path(name).exists() and page.with_name(name).exists() for name in pictures
    )


def test_the_reference_of_the_api_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"

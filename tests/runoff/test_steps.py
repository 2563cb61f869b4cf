"""The pipeline's steps give what the commands and Python give."""

from datetime import date

import pandas as pd
import pytest
import xarray as xr

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import sewer
from thalweg.files.options import Reading
from thalweg.pipeline.formats import save
from thalweg.runoff.study import ingest, score, steps, tables


def test_a_sewer_on_a_changing_clock_gets_the_same_model_and_flows(tmp_path):
    table = sewer(1, 0.05, 1).isel(gauge=0)[["rain", "flow"]].to_dataframe()[["rain", "flow"]]
    table = table["2022-02":"2022-05"].resample("h").mean().tz_localize("UTC")
    table.tz_convert("Europe/Amsterdam").tz_localize(None).to_csv(file := tmp_path / "sewer.csv")
    columns = {"flow": "flow", "rain": "rain", "timezone": "Europe/Amsterdam"}
    direct = runoff.fit(file, until="2022-04-30", diurnal=True, **columns)

    ingest.read_own([file], Reading(**columns), "camels").to_netcdf(tmp_path / "g.nc")
    gauges, folder = xr.load_dataset(tmp_path / "g.nc"), tmp_path / "models"
    training = date(2022, 1, 1), date(2022, 4, 30)
    steps.train(gauges, training, (0, 1), "thalweg", {"diurnal": True}, folder)
    saved = runoff.load(folder / "camels.json")
    assert saved.contents.fitted == direct.contents.fitted
    pd.testing.assert_frame_equal(saved.predict(file), direct.predict(file))

    test = date(2022, 5, 1), date(2022, 6, 30)
    summary = steps.sample(gauges, [folder], test, 5, 0)
    found = tables.tables([score.score(gauges, [summary], test, ["thalweg"], "camels", "file")])
    metrics = found["metrics"]["camels"]["thalweg"]
    assert {k: metrics[k] for k in direct.contents.held_out} == pytest.approx(
        direct.contents.held_out, abs=1e-5
    )
    # The entry only borrows the name of a public data set.
    assert found["methods"][["Data", "Source"]].to_numpy().tolist() == [["camels", "measured"]]
    assert found["overview"]["Published"].tolist() == [""]


def test_a_test_period_without_flow_is_refused(gauge, tmp_path):
    gauge.assign(Q=gauge["Q"][:"2022-04"]).to_csv(tmp_path / "gauge.csv")
    gauges = ingest.read_own([tmp_path / "gauge.csv"], Reading(), "weir")
    with pytest.raises(InputError, match="no flow to test on"):
        steps.sample(gauges, [], (date(2022, 5, 1), date(2022, 6, 30)), 5, 0)


def test_names_stay_text_in_a_markdown_table(tmp_path):
    save(pd.DataFrame({"a|b": ["[x](y) <b> *z*\nfrac_snow"]}), tmp_path / "table.md")
    header, _, row = (tmp_path / "table.md").read_text().splitlines()
    assert r"a\|b" in header and r"\[x\](y) \<b\> \*z\* frac_snow" in row

"""Sets of gauges that differ in step, period and variables."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from thalweg.datasets import sewers
from thalweg.datasets.gauges import Description, Gauge, pack, published, unpack
from thalweg.datasets.sources import FILES, GAUGE_FILES


def test_gauges_of_any_step_and_clock_come_back_from_one_file(tmp_path):
    days = pd.date_range("2000-01-01", periods=5, unit="ns", name="time")
    hours = pd.date_range("2022-03-27", periods=9, freq="h", tz="Europe/Paris", unit="ns")
    gauges = {
        "river": Gauge(pd.DataFrame({"pet": 2.0, "flow": np.nan}, days), Description(units="mm")),
        "sewer": Gauge(
            pd.DataFrame({"flow": np.arange(9.0)}, hours.rename("time")),
            Description(timezone="Europe/Paris", train=(date(2022, 1, 1), date(2022, 2, 1))),
        ),
    }
    pack(gauges).to_netcdf(tmp_path / "gauges.nc")
    found = unpack(xr.load_dataset(tmp_path / "gauges.nc"))
    assert list(found) == list(gauges)
    for name, (record, about) in gauges.items():
        pd.testing.assert_frame_equal(found[name].record, record, check_freq=False)
        assert found[name].about == about


@pytest.mark.filterwarnings("error")
def test_the_gaps_of_r_and_negative_flows_are_plain_gaps():
    na = np.array([0x7FF00000000007A2], np.uint64).view(float)
    table = pd.DataFrame(
        {"rain": 1.0, "flow": np.r_[1, na, -1, 2]}, pd.date_range("2000", periods=4)
    )
    record, about = published(table, "1D", "mm", ("2000-01-01", "2000-01-02"))
    np.testing.assert_equal(2 * record["flow"].to_numpy(), [2, np.nan, np.nan, 4])
    assert about.test == (date(2000, 1, 3), date(2000, 1, 4))


def test_the_meter_of_2011_has_coded_flows_and_tips_in_inches(tmp_path):
    flow, rain, head = tmp_path / "flow.csv", tmp_path / "rain.csv", "Month,Day,Year,Hour,Minute"
    rows = [f"6, 1, 2011, 9, {5 * i}, 0.3, {code}" for i, code in enumerate([0, 1, 1])]
    flow.write_text("\n".join([f"{head},Flow (MGD),Code", *rows]))
    rain.write_text(f"{head},rainfall\n6,1,2011,9,5,0.1\n")
    record = unpack(sewers.read_meter_2011(flow, rain))["meter_2011"].record
    np.testing.assert_allclose(record[["rain", "flow"]], [[0, np.nan], [2.54, 0.3], [0, 0.3]])


def test_every_file_of_a_public_set_can_be_downloaded():
    files = {name: np.hstack(list(parts.values())) for name, (_, parts) in GAUGE_FILES.items()}
    assert all(FILES[file].url.endswith(file.split("/")[-1]) for f in files.values() for file in f)
    assert (len(files["france"]), len(files["australia"])) == (19, 5)

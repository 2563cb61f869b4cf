"""What users have of a basin: any weather, little or no flow, some attributes, or Caravan."""

import numpy as np
import pandas as pd
import pytest
from basins.small import small_basins, small_fit, table_of

from thalweg import basins
from thalweg.cli.main import main
from thalweg.core.errors import InputError
from thalweg.files.basin import read_basin
from thalweg.files.basins import read_folder
from thalweg.files.options import Reading

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")


@pytest.fixture
def plain(many):
    table = table_of(many, 20)
    return table[["rain", "flow"]].assign(temperature=(table["tmax"] + table["tmin"]) / 2)


@pytest.fixture
def model():
    return small_fit("thalweg")


def test_equal_extremes_are_a_mean_temperature(model, plain):
    extremes = plain.assign(tmax=plain["temperature"]).rename(columns={"temperature": "tmin"})
    pd.testing.assert_frame_equal(model.predict(extremes), model.predict(plain))
    pd.testing.assert_frame_equal(model.attributes(extremes), model.attributes(plain))


def test_a_second_product_is_read_by_its_name_or_by_the_users(plain):
    both = plain.assign(rain_2=plain["rain"].shift(1, fill_value=0))
    named = both.rename(columns={"rain_2": "ERA5 (in)"}).assign(
        **{"ERA5 (in)": both["rain_2"] / 25.4}
    )
    for table, reading in ((both, Reading()), (named, Reading(rain_2="ERA5 (in)"))):
        found = read_basin(table, reading)[0].table
        assert found[list(both)].to_numpy() == pytest.approx(both.to_numpy())


def test_flow_without_a_gauge_has_the_unit_that_is_asked_for(model, plain):
    weather = plain.drop(columns="flow")
    depth = model.predict(weather)
    assert (depth["lower"] < depth["upper"]).all()
    pd.testing.assert_frame_equal(model.predict(plain.assign(flow=np.nan)), depth)
    volume = model.predict(weather, flow_unit="m3/s", area=864)
    assert volume.to_numpy() == pytest.approx(10 * depth.to_numpy())
    with pytest.raises(InputError, match="200 days with weather;"):
        model.predict(weather[:200])


def test_a_short_record_is_used_and_what_follows_it_is_only_scored(model, plain):
    found = model.predict(plain, until="2001-01-31")
    blank = plain.assign(flow=plain["flow"][:"2001-01-31"])
    pd.testing.assert_frame_equal(model.predict(blank), found)
    assert "nse" in found.attrs and not found.equals(model.predict(plain.drop(columns="flow")))


@pytest.mark.parametrize(
    "text",
    [
        "attribute,value\ncapacity,250.5\np_mean,3\n",
        "Known so far\n\nAttribute;Value;lower\nP_mean;3;1\nCapacity;250,5;\nt_mean;;\nother;1;\n",
        "capacity\tp_mean\n250.5\t3\n",
        "gauge_id,name,capacity,p_mean\nelse,A,1,1\nbrook,B,250.5,3\n",
    ],
)
def test_known_attributes_are_read_in_any_layout(model, plain, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weather = plain.drop(columns="flow")
    weather.to_csv("brook.csv")
    model.save("model")
    (tmp_path / "known.csv").write_text(text)
    main("basins predict model brook.csv --attributes known.csv -o flow.csv")
    expected = model.predict(weather, {"capacity": 250.5, "p_mean": 3})["flow"].to_numpy()
    assert pd.read_csv("flow.csv")["flow"].to_numpy() == pytest.approx(expected, 1e-4, 1e-5)
    assert not np.array_equal(expected, model.predict(weather)["flow"])


@pytest.mark.parametrize(
    ("known", "message"),
    [({"capacity": -5}, "capacity cannot be -5"), ({"colour": 1}, "none of the model's")],
)
def test_impossible_attributes_are_refused(model, plain, known, message):
    with pytest.raises(InputError, match=message):
        model.predict(plain, known)


def test_a_papers_model_says_what_it_lacks(plain):
    with pytest.raises(InputError, match="no column for the radiation"):
        small_fit("bim").predict(plain)
    with pytest.raises(InputError, match="needs radiation"):
        basins.fit(small_basins().drop_vars("radiation"), model="bim")


def test_caravan_is_read_as_it_is_and_a_bad_basin_stops_no_other(many, tmp_path):
    names = {"rain": "total_precipitation_sum", "flow": "streamflow", "tmax": "temperature_2m_max"}
    ids = [f"{'lamah' if i % 3 else 'hysets'}_{i}" for i in range(9)]
    for i, name in enumerate(ids):
        table = table_of(many, i)[[*names]].rename(columns=names).rename_axis("date")
        table["temperature_2m_mean"] = table["temperature_2m_max"] - 5
        table["potential_evaporation_sum"], table["surface_net_solar_radiation_mean"] = 40, 90
        table["streamflow"] *= np.nan if i == 4 else 1
        file = tmp_path / "timeseries/netcdf" / name.split("_")[0] / f"{name}.nc"
        file.parent.mkdir(parents=True, exist_ok=True)
        table.to_xarray().to_netcdf(file)
    every = pd.DataFrame({"area": range(10, 19), "gauge_lat": range(9)}, ids).rename_axis(
        "gauge_id"
    )
    for source, rows in every.groupby(lambda name: name.split("_")[0]):
        (folder := tmp_path / "attributes" / source).mkdir(parents=True)
        rows.assign(country="Austria").to_csv(folder / f"attributes_other_{source}.csv")
        (rows[["area"]] * 2).add_prefix("x").assign(for_pc_sse=rows["area"] * 3).to_csv(
            folder / f"attributes_hydroatlas_{source}.csv"
        )

    found = read_folder(tmp_path, Reading())
    assert set(found["basin"].values) == set(ids) - {"lamah_4"}
    assert set(found) == {"rain", "tmax", "temperature", "flow", "attributes"}
    one = found.sel(basin="lamah_5")
    assert one["attributes"].to_series().to_dict() == {"area": 15, "for_pc_sse": 45}
    assert one["region"] == "lamah" and np.array_equal(one["flow"], many["flow"][5])

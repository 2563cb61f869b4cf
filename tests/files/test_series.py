"""Tables as people save them give the same series, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from thalweg.files.cells import read_table
from thalweg.files.layouts import Spelling

from thalweg.core.errors import InputError
from thalweg.files import series
from thalweg.files.times import until_row

TIMES = pd.date_range("2021-03-11", periods=72, freq="h", name="time")
CLEAN = pd.DataFrame({"Rain": np.arange(72) / 8, "Air": np.linspace(-3.5, 14.25, 72)}, TIMES)
QUANTITIES = {
    "Rain": series.precipitation("Rain", "mm"),
    "Air": series.air_temperature("Air", "C"),
}


def read(source, zone=None, quantities=QUANTITIES, **spelling):
    return series.read_series(source, quantities, None, zone, Spelling(**spelling))


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "gauge.csv").write_bytes(text.encode(encoding))
        return tmp_path / "gauge.csv"

    return save


def assert_clean(found):
    assert (found.index == TIMES).all()
    assert found.to_numpy() == pytest.approx(CLEAN.to_numpy())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.to_csv(sep=";", decimal=","),
        CLEAN.to_csv(sep="\t").upper(),
        CLEAN.to_csv(sep=" ", date_format="%Y%m%d%H"),
        CLEAN.to_csv(decimal=","),
        CLEAN.to_csv(date_format="%d/%m/%Y %H:%M"),
        CLEAN.to_csv(date_format="%m/%d/%Y %I:%M %p"),
        CLEAN.to_csv(date_format="%d.%m.%y %H:%M"),
        CLEAN.to_csv(date_format="%d %b %Y %H:%M"),
        CLEAN.to_csv().replace(" 00:00:00", ""),
        CLEAN.to_csv().replace(",", " , ").replace("\n", "\r\n"),
        "Rain, and air, at the weir\n\n" + CLEAN.to_csv().replace("\n", "\n,,\n\n"),
        CLEAN[::-1].to_csv(),
        CLEAN.to_csv().replace("Air\n", "Air\nUTC+1,dm3/m2,°C\n"),
        CLEAN.to_csv().replace("Air\n", "Air\n,-,-\n"),
        pd.concat([CLEAN, CLEAN[:5]]).to_csv(),
        CLEAN.reset_index()[["Air", "time", "Rain"]].to_csv(),
    ],
    ids=lambda text: text[14:50],
)
def test_another_spelling_gives_the_same_series(saved, text):
    assert_clean(read(saved(text)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_another_encoding_gives_the_same_series(saved, encoding):
    assert_clean(read(saved("Débit à Genève\n" + CLEAN.to_csv(), encoding)))


def test_other_formats_give_the_same_series(tmp_path):
    CLEAN.to_excel(tmp_path / "a.xlsx", startrow=3, startcol=1)
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.to_xarray().to_netcdf(tmp_path / "a.nc")
    for source in [CLEAN, CLEAN.reset_index(), *tmp_path.iterdir()]:
        assert_clean(read(source))


def test_units_are_converted():
    quantities = {
        "Rain": series.precipitation("Rain", "mm/day"),
        "Air": series.air_temperature("Air", "F"),
    }
    table = CLEAN.assign(Rain=CLEAN["Rain"] * 24, Air=CLEAN["Air"] * 1.8 + 32)
    assert_clean(read(table, quantities=quantities))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",0.25,", ",-999,", r"gauge.csv, column 'Rain', row 4: '-999' leaves a gap"),
        (",0.25,", ",,", r"row 4: an empty cell leaves a gap"),
        (",0.25,", ",-0.25,", r"row 4: '-0.25' is impossible as rain"),
        (",0.25,", ",trace,", r"row 4: 'trace' is not a number"),
        (",0.25,", ",0,25,", r"line 4"),
        (",-3.5\n", ",269.65\n", r"column 'Air', row 2: .*--temperature-unit"),
        ("11 02:00", "11 01:00", r"row 4: .*occurs twice"),
        ("11 02:00", "11 02:10", r"row 4: .*the usual step is"),
        ("2021-03-11 02:00:00", "noon", r"row 4: 'noon' is not a time"),
        ("2021-03-11 00:00:00", "44266.0", r"row 2: '44266.0' is a spreadsheet's day number"),
        ("time,Rain,Air", "time,Rain,Air,Rain", r"several columns named 'Rain'"),
    ],
)
def test_a_fault_is_named_by_file_column_and_row(saved, old, new, message):
    with pytest.raises(InputError, match=message):
        read(saved(CLEAN.to_csv().replace(old, new, 1)))


def test_day_or_month_first_is_asked_not_guessed(saved):
    file = saved(CLEAN[:24].to_csv(date_format="%d/%m/%Y %H:%M"))
    with pytest.raises(InputError, match="day or its month first; give --time-format"):
        read(file)
    assert read(file, time_format="%d/%m/%Y %H:%M").index[0] == TIMES[0]


def test_decimals_or_thousands_are_asked_not_guessed(saved):
    file = saved("time;Rain;Air\n2021-01-01;1,250;3\n2021-01-02;0;4\n")
    with pytest.raises(InputError, match="--decimal"):
        read(file)
    assert read(file, decimal=",")["Rain"].iloc[0] == 1.25
    assert read(file, decimal=".")["Rain"].iloc[0] == 1250


@pytest.mark.parametrize("start", ["2021-03-27", "2021-10-30"])
@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"])
def test_clock_changes_need_the_zone(saved, start, form):
    times = pd.date_range(start, periods=72, freq="h", tz="Europe/Amsterdam", name="time")
    file = saved(CLEAN.set_axis(times).to_csv(date_format=form))
    with pytest.raises(InputError, match="--timezone"):
        read(file)
    assert (read(file, "Europe/Amsterdam").index == times).all()


def test_days_are_regular_across_a_clock_change():
    days = pd.date_range("2021-03-01", periods=72, tz="Europe/Amsterdam")
    assert (read(CLEAN.set_axis(days)).index == days.tz_localize(None)).all()


@pytest.mark.parametrize("row", ["Mill,Mill Brook,,", "Mill,Mill Brook,NA,n/a"])
def test_a_first_row_without_numbers_is_not_taken_for_units(saved, row):
    file = saved(f"basin,name,area,slope\n{row}\nOak,Oak Creek,3,0.1\n")
    assert read_table(file, ["basin"]).column("basin").tolist() == ["Mill", "Oak"]


def test_until_includes_the_whole_day():
    assert until_row(TIMES, "2021-03-12") == 48

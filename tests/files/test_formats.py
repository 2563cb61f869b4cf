"""Tables as people, loggers and agencies save them give the same record, or a clear message."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from files.known import DAILY, DAYS, HOURLY, HOURS, assert_same, read, saved
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.files.formats import open_table
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.core.errors.ReadingWarning")
CSV = HOURLY.to_csv()
HEADER, *ROWS = CSV.splitlines(keepends=True)
GAPPY = HOURLY.assign(Flow=HOURLY["Flow"].mask(np.arange(72) % 9 == 4))
NUMBERED = HOURLY.reset_index().set_axis(range(1, 73))


def lines(form, table=HOURLY):
    return "".join(
        form.format(n=n + 1, t=t, rain=rain, air=air, flow=flow) + "\n"
        for n, (t, rain, air, flow) in enumerate(table.itertuples())
    )


def toa5(table):
    return (
        '"TOA5","Weir","CR1000","1234","CR1000.Std.32","CPU:weir.CR1","5678","Hourly"\n'
        '"TIMESTAMP","RECORD","Rain_mm_Tot","AirTC_Avg","Flow"\n'
        '"TS","RN","mm","Deg C","m^3/s"\n"","","Tot","Avg","Smp"\n'
    ) + lines('"{t}",{n},{rain},{air},{flow}', table).replace("nan", '"NAN"')


IN_INCHES = HOURLY.eval("Rain = Rain / 25.4").to_csv()
LAYOUTS = {
    "wrapped name": IN_INCHES.replace("Rain", '"Rain\n(in)"'),
    "units after other labels": IN_INCHES.replace("Flow\n", "Flow\n,total,mean,mean\n,in,C,1\n"),
    "spaces and a row of units": IN_INCHES.replace("Flow\n", "Flow\n-,in,C,-\n").replace(",", " "),
    "semicolons": HOURLY.to_csv(sep=";", decimal=","),
    "tabs and capitals": HOURLY.to_csv(sep="\t").upper(),
    "spaces": HOURLY.to_csv(sep=" ", date_format="%Y%m%d%H"),
    "quoted commas": HOURLY.to_csv(decimal=","),
    "padded": CSV.replace(",", " , ").replace("\n", "\r\n"),
    "title and blanks": "Rain, and air, at the weir\n\n" + CSV.replace("\n", "\n,,\n\n"),
    "newest first": HOURLY[::-1].to_csv(),
    "units": CSV.replace("Flow\n", "Flow\n,dm3/m2,°C,m3/s\n"),
    "dashes": CSV.replace("Flow\n", "Flow\n,-,-,-\n"),
    "rows twice": pd.concat([HOURLY, HOURLY[:5]]).to_csv(),
    "counter": HOURLY.reset_index()[["Air", "time", "Flow", "Rain"]].to_csv(),
    "row names": NUMBERED.to_csv(index_label=False),
    "row names and spaces": NUMBERED.to_csv(index_label=False, sep=" "),
    "header again": HOURLY[:30].to_csv() + HOURLY[30:].to_csv(),
    "header again, marked": HOURLY[:30].to_csv() + "\ufeff" + HOURLY[30:].to_csv(),
    "header again, counter": NUMBERED[:30].to_csv() + NUMBERED[30:].to_csv(),
    "header as a comment": "#" + CSV,
    "trailing commas": HEADER + "".join(ROWS).replace("\n", ",,\n"),
    "totals": CSV + "Total,72,,710\n",
    "totals without a name": CSV + "\n,72,,710\n",
    "long footer": CSV + "Source: the water board, with thanks to Ann, Bo, Cy, Di, and Ed\n",
    "comments": CSV.replace(ROWS[9], "# cleaned, oiled, set, shut, left\n" + ROWS[9]),
    "two words for a time": "time Rain Air Flow\n" + lines("{t} {rain} {air} {flow}"),
    "date and time": "Date Time Rain Air Flow\n" + lines("{t} {rain} {air} {flow}"),
    "AM and PM": "Date Time Rain Air Flow\n" + lines("{t:%m/%d/%Y %I:%M %p} {rain} {air} {flow}"),
    "spaces and units": "Date Time Rain (mm) Air (deg C) Flow\n" + lines("{t} {rain} {air} {flow}"),
    "printed": HOURLY.reset_index().to_string(index=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_another_layout_gives_the_same_record(tmp_path, layout):
    assert_same(read(saved(tmp_path, LAYOUTS[layout])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_another_encoding_gives_the_same_record(tmp_path, encoding):
    assert_same(read(saved(tmp_path, "Débit à Genève\n" + CSV, encoding=encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_lone_degree_sign_is_read(tmp_path, encoding):
    text = HOURLY.assign(Air=HOURLY["Air"] * 1.8 + 32).to_csv().replace("Air", "Air (°F)")
    assert_same(read(saved(tmp_path, text, encoding=encoding)))


@pytest.mark.parametrize(
    ("header", "form"),
    [
        (
            "time                Flow     Rain     Air",
            "{t:%Y-%m-%d %H:%M}    {flow:<9}{rain:<9}{air:.2f}",
        ),
        (
            "Date       Time      Flow   Rain     Air",
            "{t:%Y-%m-%d %H:%M}{flow:9}{rain:7}{air:8.2f}",
        ),
        (
            "Date and time     Flow (m3/s)  Rain (mm)  Air (deg C)",
            "{t:%Y-%m-%d %H:%M}{flow:13}{rain:11}{air:13.2f}",
        ),
        (
            "Weir at the mill\n\n        time   Rain     Air   Flow\n"
            "------------ ------ ------- ------",
            "{t:%Y%m%d%H%M}{rain:7}{air:8.2f}{flow:7}",
        ),
    ],
)
def test_a_blank_in_aligned_columns_is_a_gap(tmp_path, header, form):
    text = f"{header}\n{lines(form, GAPPY).replace('nan', '   ')}"
    assert_same(read(saved(tmp_path, text)), GAPPY)


def test_a_missing_word_is_refused_where_columns_are_not_aligned(tmp_path):
    text = "time Flow Rain Air\n" + lines("{t:%Y%m%d%H} {flow} {rain} {air}", GAPPY)
    with pytest.raises(InputError, match="row 6 has fewer cells"):
        read(saved(tmp_path, text.replace("nan ", "")))


def test_campbell_files_may_be_joined(tmp_path):
    file = saved(tmp_path, toa5(GAPPY[:40]) + toa5(GAPPY[40:]), "weir.dat")
    assert_same(read(file, rain="Rain_mm_Tot", temperature="AirTC_Avg"), GAPPY)


def test_usgs_daily_values(tmp_path):
    text = (
        "# U.S. Geological Survey\n#    TS   parameter   Description\n"
        "#    12   00060     Discharge, cubic feet per second (Mean)\n#\n"
        "agency_cd\tsite_no\tdatetime\t12_00060_00003\t12_00060_00003_cd\tRain\tAir\n"
        "5s\t15s\t20d\t14n\t10s\t14n\t14n\n"
    ) + lines("USGS\t03335000\t{t:%Y-%m-%d}\t{flow}\tA:e\t{rain}\t{air}", GAPPY.set_axis(DAYS))
    assert_same(read(saved(tmp_path, text.replace("nan", "Ice"))), GAPPY.set_axis(DAYS))


def test_usgs_instantaneous_values_have_zones_and_units(tmp_path):
    text = (
        "# Data provided for site 03335000\n#            TS   parameter     Description\n"
        "#            13       00045     Precipitation, total, inches\n"
        "#            14       00021     Temperature, air, degrees Fahrenheit\n"
        "agency_cd\tdatetime\ttz_cd\t12_00060\t13_00045\t14_00021\n5s\t20d\t6s\t14n\t14n\t14n\n"
    )
    known = HOURLY.set_axis(pd.date_range("2021-11-06", periods=72, freq="h", tz="US/Eastern"))
    theirs = known.assign(Rain=known["Rain"] / 25.4, Air=known["Air"] * 1.8 + 32)
    file = saved(
        tmp_path, text + lines("USGS\t{t:%Y-%m-%d %H:%M\t%Z}\t{flow}\t{rain}\t{air}", theirs)
    )
    assert_same(read(file, rain="13_00045", temperature="14_00021", timezone="US/Eastern"), known)


def test_hobo_export(tmp_path):
    serial = "(LGR S/N: 2012, SEN S/N: 2012)"
    text = (
        '\ufeff"Plot Title: Weir"\n"#","Date Time, GMT-04:00",'
        f'"Rain, mm {serial}","Temp, °F {serial}",Flow,"Stopped (LGR S/N: 2012)"\n'
    ) + lines(
        "{n},{t:%m/%d/%y %I:%M:%S %p},{rain},{air},{flow},", HOURLY.eval("Air = Air*1.8 + 32")
    )
    text = text.replace("\n72,", "\n71,03/13/21 10:17:41 PM,,,,Logged\n72,")
    found = read(saved(tmp_path, text), temperature="Temp")
    assert_same(found, HOURLY.tz_localize("Etc/GMT+4"))


@pytest.mark.parametrize("mark", ["# ", ""])
def test_knmi_hours_run_from_1_to_24(tmp_path, mark):
    text = (
        f"{mark}BRON: KONINKLIJK NEDERLANDS METEOROLOGISCH INSTITUUT (KNMI)\n\n"
        f"{mark}YYYYMMDD  = datum (YYYY=jaar,MM=maand,DD=dag) / date (YYYY=year,MM=month,DD=day)\n"
        f"{mark}T         = Temperatuur (in 0.1 graden Celsius) op 1.50 m hoogte\n"
        f"{mark}RH        : Uursom van de neerslag (in 0.1 mm) (-1 voor <0.05 mm)\n\n"
        "# STN,YYYYMMDD,   HH,    T,   RH,    Q\n\n"
    ) + "".join(
        f"  260,{t:%Y%m%d},{t.hour + 1:5},{air * 10:5},{rain * 10 or -1:5.0f},{flow:5}\n"
        for t, rain, air, flow in HOURLY.itertuples()
    )
    assert_same(read(saved(tmp_path, text), rain="RH", temperature="T"), HOURLY.shift(freq="h"))


def test_other_formats_give_the_same_record(tmp_path):
    HOURLY.to_excel(tmp_path / "a.xlsx", startrow=3, startcol=1)
    HOURLY.to_excel(tmp_path / "a.ods")
    HOURLY.to_csv(tmp_path / "a.csv.gz")
    HOURLY.to_csv(tmp_path / "a[1].csv.zip")
    HOURLY.to_parquet(tmp_path / "a.parquet")
    HOURLY.to_xarray().to_netcdf(tmp_path / "a.nc")
    apart = HOURLY.assign(Date=HOURS.date, Time=HOURS.time)
    apart.to_excel(tmp_path / "apart.xlsx", index=False)
    apart.to_parquet(tmp_path / "apart.parquet", index=False)
    for source in [HOURLY, HOURLY.reset_index(), *tmp_path.iterdir()]:
        assert_same(read(source))


@pytest.mark.parametrize("name", ["a.xlsx", "a.nc", "a.parquet", "a.csv.gz", "a.cnv", "a.csv"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 9])
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


def test_netcdf_units_and_fill_values(tmp_path):
    dataset = GAPPY.eval("Rain = Rain / 3600\nAir = Air + 273.15").fillna(9.96921e36).to_xarray()
    dataset["Rain"].attrs["units"], dataset["Air"].attrs["units"] = "kg m-2 s-1", "K"
    dataset.expand_dims(lat=[52.0]).to_netcdf(tmp_path / "a.nc")
    assert_same(read(tmp_path / "a.nc"), GAPPY)


@pytest.mark.parametrize("calendar", ["noleap", "360_day"])
def test_a_model_calendar_keeps_its_seasons(calendar):
    times = xr.date_range("2019-01-01", "2021-12-30", calendar=calendar, use_cftime=True)
    values = {"Rain": np.arange(len(times)) % 3, "Air": times.month, "Flow": times.day}
    found = read(xr.Dataset({k: ("time", v) for k, v in values.items()}, {"time": times}))
    assert (found["temperature"][found.index.day == 15] == [*range(1, 13)] * 3).all()


def test_depths_may_be_numbers_in_a_workbook(tmp_path):
    wide = pd.DataFrame({0.5: 20.0, 1: 18.5, 10: 7.0}, DAYS.rename("Date"))
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Lake Mill", "Water temperature"]]).to_excel(book, header=False, index=False)
        wide.to_excel(book, startrow=2)
    found = read_profiles(open_profiles(tmp_path / "a.xlsx", Reading()))
    assert found.groupby("depth")["temperature"].mean().to_dict() == {0.5: 20, 1: 18.5, 10: 7}


def test_a_folder_of_sea_bird_casts(tmp_path):
    for day in (1, 2):
        head = (
            "* Sea-Bird SBE19plus Data File:\n# name 0 = depFM: Depth [fresh water, m]\n"
            "# name 1 = tv290C: Temperature [ITS-90, deg C]\n# name 2 = flag:  0.000e+00\n"
            f"# start_time = Jul 0{day} 2020 10:15:00 [Instrument's time stamp, header]\n*END*\n"
        )
        rows = [(1, 20, 0), (2, "-9.990e-29", 0), (3, 30, "-9.990e-29"), (4, 10 + day, 0)]
        body = "".join("{:>11}{:>11}{:>11}\n".format(*row) for row in rows)
        saved(tmp_path, (head + body + "\n").replace("\n", "\r\n"), f"{day}.cnv")
    found = read_profiles(open_profiles(tmp_path, Reading()))
    assert found[["depth", "temperature"]].to_numpy().tolist() == [
        [1, 20],
        [4, 11],
        [1, 20],
        [4, 12],
    ]
    assert found["time"].dt.day.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",-3.0,", ",-3,0,", "row 4 has more cells than the header"),
        (",-3.0,", ",-3,0,0,0,", "row 4 has more cells than the header"),
        (",-3.0,", ",3.0.1,", r"gauge.csv, column 'Air', row 4: '3.0.1' is not a number"),
        ("11 02:00", "11 01:00", r"row 4: .*occurs twice"),
        ("2021-03-11 02:00:00", "noon", r"row 4: 'noon' is not a time"),
        ("Flow\n", "Flow,Rain\n", r"several columns .*Rain"),
    ],
)
def test_a_fault_is_named_by_file_column_and_row(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, CSV.replace(old, new, 1)))


@pytest.mark.parametrize("count", [1, 2])
def test_a_stray_quote_swallows_no_rows(tmp_path, count):
    text = HOURLY.assign(note="ok").to_csv().replace(",ok\n", ',"\n', count)
    with pytest.raises(InputError, match="row 2 opens a quote"):
        read(saved(tmp_path, text))


def test_joined_files_with_other_columns_are_refused(tmp_path):
    text = HOURLY[:30].to_csv() + HOURLY[30:][["Flow", "Air", "Rain"]].to_csv()
    with pytest.raises(InputError, match=r"row 32 .*other columns"):
        read(saved(tmp_path, text))


@pytest.mark.parametrize("row", ["Mill,Mill Brook,,", "Mill,Mill Brook,NA,n/a"])
def test_a_first_row_without_numbers_is_not_taken_for_units(tmp_path, row):
    file = saved(tmp_path, f"basin,name,area,slope\n{row}\nOak,Oak Creek,3,0.1\n")
    assert open_table(file, "basin").cells["basin"].tolist() == ["Mill", "Oak"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    known=st.sampled_from([HOURLY, DAILY, GAPPY]),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
    form=st.sampled_from(["%Y-%m-%d %H:%M", "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y%m%d%H"]),
    order=st.permutations(["time", "Rain", "Air", "Flow"]),
    gap=st.sampled_from(["", "NA", "-9999", "Eqp", "#DIV/0!"]),
    title=st.sampled_from(["", "Weir at the mill\n\n", "# Rain, air; flow\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "{}\n"]),
    cut=st.integers(5, 72),
    in_fahrenheit=st.booleans(),
)
def test_any_mix_of_forms_is_read_back(
    tmp_path_factory, known, marks, form, order, gap, title, ending, cut, in_fahrenheit
):
    table = known.reset_index()[order]
    if in_fahrenheit:
        table = table.eval("Air = Air * 1.8 + 32").rename(columns={"Air": "Air [°F]"})
    options = {"sep": marks[0], "decimal": marks[1], "date_format": form, "na_rep": gap}
    text = "".join(
        title + part.to_csv(index=False, **options) for part in (table[:cut], table[cut:])
    )
    file = saved(tmp_path_factory.mktemp("mix"), text.replace("\n", ending.format(marks[0])))
    assert_same(read(file), known)


def test_a_header_with_spaces_above_rows_with_tabs(tmp_path):
    rows = "".join(f"2000 01 {day:02} 12\t{day}.5\t2.25\n" for day in range(1, 20))
    (tmp_path / "forcing.txt").write_text(" 44.82\n 133.00\nYear Mnth Day Hr prcp flow\n" + rows)
    table = read_gauge(tmp_path / "forcing.txt", Reading()).table
    assert table["rain"].iloc[2] == 3.5 and len(table) == 19

"""Cells become numbers in our units, or gaps."""

import numpy as np
import pandas as pd
import pytest
from files.known import HOURLY, assert_same, read, saved
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError, ReadingWarning
from thalweg.files.numbers import decimal_mark, numbers
from thalweg.files.table import Table, heading
from thalweg.files.units import conversion


def column(cells, separator=",", given=()):
    table = Table("a.csv", pd.DataFrame({"x": cells}, dtype=str), separator=separator)
    return numbers(table, "x", decimal_mark(table, ["x"], list(given))).tolist()


@pytest.mark.parametrize(
    "cell",
    ["Ice", "Eqp", "***", "#DIV/0!", "#VALUE!", "Err:502", "INF", "-999", "-9999.0", "99999",
     "-99.9", "9.96921e+36", "-9.990e-29", "-6999"],
)  # fmt: skip
def test_what_is_no_reading_is_a_gap_and_is_said(cell):
    with pytest.warns(ReadingWarning, match="a.csv, column 'x', row 1"):
        assert column(["1.5", cell, "20"]) == pytest.approx([1.5, np.nan, 20], nan_ok=True)


def test_nines_among_their_like_are_readings():
    assert column(["870", "999", "1200"]) == [870, 999, 1200]
    assert column(["0.5", "99.9", "12"]) == [0.5, 99.9, 12]


def test_decimals_or_thousands_are_asked_not_guessed():
    with pytest.raises(InputError, match="--decimal"):
        column(["1,250", "0"], ";")
    assert column(["1,250", "0"], ";", ",") == [1.25, 0]
    assert column(["1,250", "0"], ";", ".") == [1250, 0]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    cents=st.lists(st.integers(-(10**7), 10**7).map(lambda n: 10 * n + 5), min_size=1),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
)
def test_grouped_numbers_are_read_back(cents, marks):
    cells = [f"{n / 100:,.2f}".translate(str.maketrans(",.", marks)) for n in cents]
    assert column(cells) == pytest.approx([n / 100 for n in cents])


@pytest.mark.parametrize(
    ("endings", "ours", "value", "expected"),
    [
        ("(W m-2)|[W/m^2]|(W m**-2)|(W.m-2)|(Wm-2)|(W m⁻²)|(W·m-2)|Wm2", "W/m²", 5, 5),
        ("(watts per square meter)|wattPerMeterSquared", "W/m²", 5, 5),
        ("(MJ/m2)|(MJ m-2 d-1)|(MJ/m²/day)|(MJ/(m2 d))|MJ_m2", "W/m²", 8.64, 100),
        ("(J/cm2)", "W/m²", 864, 100),
        ("(°F)|(deg F)|(degF)|(℉)|degrees_Fahrenheit|(ºF)|F|(*F)|(Deg. F)", "°C", 50, 10),
        ("(K)|(degK)|kelvin|(degrees_K)", "°C", 283.15, 10),
        ("(0.1 degrees Celsius)", "°C", 125, 12.5),
        ("(in)|(inches)|in|(in.)|(in/day)|(inches per day)|in inches", "mm", 1, 25.4),
        ("(0.1 mm)|(0.1mm)|(1/10 mm)|(0,1 mm)|(tenths of mm)|(mm/10)", "mm", 10, 1),
        ("(mm/h)|(mm hr-1)|mm_h|millimeterPerHour", "mm", 1, 24),
        ("(mm/15min)", "mm", 1, 96),
        ("(kg m-2 s-1)|(kg/m2/s)|(kg/m2s)", "mm", 1e-4, 8.64),
        ("(cfs)|(ft3/s)|(cubic feet per second)|(ft³/sec)", "m³/s", 1, 0.0283168),
        ("(L/s)|(l s-1)|(lps)|(litres/second)", "m³/s", 1000, 1),
        ("(MGD)", "m³/s", 1, 0.0438126),
        ("(ML/d)", "m³/s", 86.4, 1),
        ("metersCubedPerSecond|m3s|(cumecs)", "m³/s", 3, 3),
        ("(km/h)|(kph)|(km h-1)|kmh", "m/s", 3.6, 1),
        ("(m s-1)|(ms-1)|meterPerSecond", "m/s", 3, 3),
        ("(mph)", "m/s", 1, 0.44704),
        ("(hPa)|(mb)", "Pa", 1, 100),
        ("(1)|(0-1)|decimalFraction", "%", 0.5, 50),
        ("(oktas)", "fraction", 4, 0.5),
    ],
)
def test_a_unit_in_a_name_is_converted(endings, ours, value, expected):
    for ending in endings.split("|"):
        name, unit = heading(f"x_{ending}")
        factor, offset = conversion(unit, ours, DAY)
        assert (name, factor * value + offset) == ("x", pytest.approx(expected, rel=1e-5)), ending


@pytest.mark.parametrize("name", ["Rain (gauge 2) (in)", "Rain (in) at the weir", "Rain..in."])
def test_a_unit_is_found_among_other_words(name):
    assert heading(name)[1] == "in"


@pytest.mark.parametrize("ours", ["mm", "°C", "m/s", "%", "W/m²"])
def test_a_remark_is_no_unit(ours):
    remarks = ["avg", "min", "Weir 2", "2", "2 m", "10m", "gauge", "B", "-", "nan", ""]
    for text in [*remarks, "9**9**9", "m**9**9**9", "9" * 999, "m " * 999, "m" * 999 + "!"]:
        assert conversion(text, ours, DAY) is None, text


def test_given_units_are_converted():
    table = HOURLY.eval("Rain = Rain * 24\nAir = Air * 1.8 + 32")
    assert_same(read(table, rain_unit="mm/day", temperature_unit="F"))


def test_a_trace_of_rain_is_none(tmp_path):
    assert_same(read(saved(tmp_path, HOURLY.to_csv().replace(":00,0.0,", ":00,trace,"))))


def test_a_column_in_another_unit_is_refused():
    with pytest.raises(InputError, match=r"column 'Air', row 1: .*unit"):
        read(HOURLY.eval("Air = Air + 273.15"))

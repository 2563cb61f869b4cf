"""Cells become numbers in our units, or gaps."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from files.known import HOURLY, assert_same, read, saved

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
    ("name", "ours", "value", "expected"),
    [
        *((f"x {unit}", "W/m²", 5, 5) for unit in ["(W m-2)", "[W/m^2]", "(W m**-2)", "(W.m-2)", "(Wm-2)", "(W m⁻²)", "(W·m-2)", "(watts per square meter)", "Wm2"]),
        *((f"x {unit}", "W/m²", 8.64, 100) for unit in ["(MJ/m2)", "(MJ m-2 d-1)", "(MJ/m²/day)", "MJ_m2"]),
        *((f"x {unit}", "°C", 50, 10) for unit in ["(°F)", "(deg F)", "(degF)", "(℉)", "degrees_Fahrenheit", "(ºF)", "F", "(oF)", "(*F)", "(Deg. F)"]),
        *((f"x {unit}", "°C", 283.15, 10) for unit in ["(K)", "(degK)", "kelvin", "(degrees_K)"]),
        *((f"x {unit}", "mm", 1, 25.4) for unit in ["(in)", "(inches)", "in", "(in.)", "(in/day)", "(inches per day)"]),
        *((f"x {unit}", "mm", 10, 1) for unit in ["(0.1 mm)", "(0.1mm)", "(1/10 mm)", "(0,1 mm)", "(tenths of mm)", "(mm/10)"]),
        *((f"x {unit}", "mm", 1, 24) for unit in ["(mm/h)", "(mm hr-1)", "mm_h", "millimeterPerHour"]),
        *((f"x {unit}", "m³/s", 1, 0.0283168) for unit in ["(cfs)", "(ft3/s)", "(cubic feet per second)", "(ft³/sec)"]),
        *((f"x {unit}", "m³/s", 1000, 1) for unit in ["(L/s)", "(l s-1)", "(lps)", "(litres/second)"]),
        *((f"x {unit}", "m/s", 3.6, 1) for unit in ["(km/h)", "(kph)", "(km h-1)", "kmh"]),
        ("x (MGD)", "m³/s", 1, 0.0438126),
        ("x (ML/d)", "m³/s", 86.4, 1),
        ("x (kg m-2 s-1)", "mm", 1e-4, 8.64),
        ("x (mm/15min)", "mm", 1, 96),
        ("x (0.1 degrees Celsius)", "°C", 125, 12.5),
        ("x (J/cm2)", "W/m²", 864, 100),
        ("x (hPa)", "Pa", 1, 100),
        ("x (1)", "%", 0.5, 50),
        ("x (0-1)", "%", 0.5, 50),
        ("x (m s-1)", "m/s", 3, 3),
        ("x (ms-1)", "m/s", 3, 3),
        ("x (mph)", "m/s", 1, 0.44704),
        ("x_wattPerMeterSquared", "W/m²", 3, 3),
        ("x_meterPerSecond", "m/s", 3, 3),
        ("x_metersCubedPerSecond", "m³/s", 3, 3),
        ("x_decimalFraction", "%", 0.5, 50),
    ],
)  # fmt: skip
def test_a_unit_in_a_name_is_converted(name, ours, value, expected):
    assert heading(name)[0] == "x"
    factor, offset = conversion(heading(name)[1], ours, DAY)
    assert factor * value + offset == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("ours", ["mm", "°C", "m/s", "%", "W/m²"])
@pytest.mark.parametrize(
    "text", ["avg", "min", "Weir 2", "2", "2 m", "10m", "gauge", "B", "-", "9**9**9", "m**9**9**9", "9" * 999],
    ids=lambda text: text[:12],
)  # fmt: skip
def test_a_remark_is_no_unit(text, ours):
    assert conversion(text, ours, DAY) is None


def test_given_units_are_converted():
    table = HOURLY.eval("Rain = Rain * 24\nAir = Air * 1.8 + 32")
    assert_same(read(table, rain_unit="mm/day", temperature_unit="F"))


def test_a_trace_of_rain_is_none(tmp_path):
    assert_same(read(saved(tmp_path, HOURLY.to_csv().replace(":00,0.0,", ":00,trace,"))))


def test_a_column_in_another_unit_is_refused():
    with pytest.raises(InputError, match=r"column 'Air', row 1: .*unit"):
        read(HOURLY.eval("Air = Air + 273.15"))

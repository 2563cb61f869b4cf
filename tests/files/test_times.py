"""Times as files write them."""

import pandas as pd
import pytest
from files.known import DAILY, HOURLY, HOURS, assert_same, read, saved
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.files.options import Reading
from thalweg.files.table import Table
from thalweg.files.times import read_times, until_row

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.core.errors.ReadingWarning")
FORMS = {
    "%Y-%m-%dT%H:%M:%S.%f": "time",
    "%Y/%m/%d %H:%M": "time",
    "%Y.%m.%d %H:%M": "time",
    "%d/%m/%Y %H:%M": "time",
    "%d/%m/%Y %H:%M:%S.%f": "time",
    "%d.%m.%Y  %H:%M": "Datum/Zeit",
    "%-m/%-d/%Y %-I:%M %p": "time",
    "%m/%d/%Y %I:%M%p": "time",
    "%d.%m.%Y %H.%M": "time",
    "%d.%m.%y %H:%M": "time",
    "%d %b %Y %H:%M": "time",
    "%d-%b-%y %H:%M": "time",
    "%d%b%Y %H:%M": "time",
    "%a %b %d %H:%M:%S %Y": "time",
    "%Y%m%d%H": "MESS_DATUM",
    "%Y%m%d %H%M": "time",
    "%Y%m%d %H:%M": "time",
    "%d/%m/%Y|%H:%M:%S": "Date|Time",
    "%Y-%m-%d|%I:%M %p": "Day|Hour",
    "%Y-%m-%d|%H%M": "Date|Time",
    "%Y-%m-%d 00:00:00|1899-12-31 %H:%M:%S": "Date|Time",
    "%Y-%m-%d %H:%M|%H": "time|hour",
    "%Y|%-m|%-d|%-H|%-M": "Year|Month|Day|Hour|Minute",
    "%y|%m|%d|%H|%M": "YY|MM|DD|hh|mm",
    "%Y|%b|%d|%H:%M": "year|month|day|time",
    "%Y|%-j|%-H%M": "Year|DOY|Time",
    "%Y|%-j|%-H": "year|day|hour",
}


def times_of(columns, **options):
    table = Table("a.csv", pd.DataFrame(columns).astype(str))
    return list(read_times(table, Reading.of(**options))[0])


def written(times, form):
    return dict(zip(FORMS[form].split("|"), map(times.strftime, form.split("|")), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_another_format_gives_the_same_times(form):
    assert times_of(written(HOURS, form)) == list(HOURS)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    form=st.sampled_from(list(FORMS)),
    start=st.dates(pd.Timestamp("1950-01-01").date(), pd.Timestamp("2024-01-01").date()),
    step=st.sampled_from(["5h", "12h", "D"]),
)
def test_any_period_is_read_back(form, start, step):
    times = pd.date_range(start, periods=150, freq=step)
    assert times_of(written(times, form)) == list(times)


@pytest.mark.parametrize("midnight", ["2021-03-12", "2021-03-11 24:00", "2021-03-11T24:00:00"])
def test_midnight_may_lack_its_time_or_end_the_day(midnight):
    assert times_of({"time": ["2021-03-11 23:00", midnight, "2021-03-12 01:00"]}) == list(
        HOURS[23:26]
    )


@pytest.mark.parametrize(
    "times",
    [
        (HOURS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
        (HOURS - pd.Timestamp("1970-01-01")) // pd.Timedelta(seconds=1),
    ],
    ids=["spreadsheet", "Unix"],
)
def test_times_may_be_numbers(times):
    assert [time.tz_localize(None) for time in times_of({"time": times})] == list(HOURS)


def test_day_or_month_first_is_asked_not_guessed():
    cells = {"time": HOURS[:24].strftime("%d/%m/%Y %H:%M")}
    with pytest.raises(InputError, match="day or its month first; give --time-format"):
        times_of(cells)
    assert times_of(cells, time_format="%d/%m/%Y %H:%M") == list(HOURS[:24])


def test_a_year_that_may_be_a_day_is_asked_not_guessed():
    with pytest.raises(InputError, match="--time-format"):
        times_of({"time": ["15/06/15", "14/07/16", "13/08/17"]})


def test_a_bad_last_time_is_not_taken_for_totals():
    with pytest.raises(InputError, match="row 2: '2021-02-30' is not a time"):
        times_of({"time": ["2021-02-27", "2021-02-28", "2021-02-30"]})


def test_each_file_has_its_own_format(tmp_path):
    HOURLY[["Flow"]].to_csv(tmp_path / "flow.csv", date_format="%m/%d/%Y %H:%M")
    HOURLY[["Rain", "Air"]].to_csv(tmp_path / "rain.csv", date_format="%d/%m/%Y %H:%M")
    assert_same(read(tmp_path))
    assert_same(read(tmp_path, time_format="%d/%m/%Y %H:%M"))


@pytest.mark.parametrize("start", ["2021-03-27", "2021-10-30"])
@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"])
def test_clock_changes_keep_every_hour(tmp_path, start, form):
    known = HOURLY.set_axis(pd.date_range(start, periods=72, freq="h", tz="Europe/Amsterdam"))
    file = saved(tmp_path, known.to_csv(date_format=form, index_label="time"))
    assert_same(read(file, timezone="Europe/Amsterdam"), known)
    assert read(file)["rain"].sum() == pytest.approx(known["Rain"].sum(), abs=2)


def test_a_time_that_the_clocks_skip_is_named():
    with pytest.raises(InputError, match=r"row 1: .* is skipped by the clocks"):
        times_of({"time": ["2021-03-28 01:00", "2021-03-28 02:00"]}, timezone="Europe/Paris")


@pytest.mark.parametrize("zone", ["UTC+1", "GMT+01:00"])
def test_a_zone_may_stand_among_the_units(tmp_path, zone):
    file = saved(tmp_path, HOURLY.to_csv().replace("Flow\n", f"Flow\n{zone},mm,°C,-\n"))
    assert_same(read(file), HOURLY.tz_localize("Etc/GMT-1"))


def test_days_are_regular_across_a_clock_change():
    days = pd.date_range("2021-03-01", periods=72, tz="Europe/Amsterdam")
    assert_same(read(DAILY.set_axis(days)), DAILY.set_axis(days.tz_localize(None)))


def test_until_includes_the_whole_day():
    assert until_row(HOURS, "2021-03-12") == 48

"""Finds the format of a column of dates, and asks where there may be two."""

import re
import warnings
from datetime import date

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from thalweg.core.errors import InputError
from thalweg.files.table import Table, announce

COMPACT = {
    6: "%y%m%d",
    7: "%Y%j",
    8: "%Y%m%d",
    10: "%Y%m%d%H",
    12: "%Y%m%d%H%M",
    14: "%Y%m%d%H%M%S",
}
DAYS = [f"%{a}{s}%{b}{s}%{y}" for s in "/.- " for a, b in ("dm", "md", "db", "dB") for y in "Yy"]
DAYS += [f"%{y}{s}%m{s}%d" for s in "/.- " for y in "Yy"]
DAYS += ["%b %d %Y", "%B %d %Y", "%b %d, %Y", "%B %d, %Y", "%d%b%Y", "%d%b%y", "%Y%m%d"]
TIME_OF_DAY = r"([ T,]+)\d\d?([:.])\d\d(\2\d\d)?(\.\d+)?(?:( ?)([AaPp][Mm]))?$"
SERIAL_DAY, DAY_ZERO = r"\d{5}([.,]\d+)?", pd.Timestamp("1899-12-30")
SAMPLED = 200
AT_ONCE = 100_000  # rows, since pandas makes an object of each


def parse(table: Table, column: str, text: pd.Series, given: list[str]) -> pd.Series:
    """In the first of the `given` formats that fits, or else in the only one that does."""
    sample = text.iloc[:: len(text) // SAMPLED + 1]
    try:
        fitting = [form for form in given if _read(sample, form).notna().all()][:1]
    except (ValueError, re.error):
        raise InputError(f"--time-format needs a format such as %d/%m/%Y, not {given}") from None
    if not fitting and sample.str.fullmatch(SERIAL_DAY).all():
        return _from_serial_days(table, column, text)
    forms = fitting or _forms(sample)
    readings = {form: _read(text, form) for form in forms}
    whole = {form: times for form, times in readings.items() if times.notna().all()}
    if not whole:
        unread = min((times.isna() for times in readings.values()), key=pd.Series.sum)
        advice = "that thalweg knows; give --time-format" if unread.all() else "like the others"
        table.refuse(column, unread, f"is not a time {advice}")
    whole = _likeliest({form: in_century(t) if "%y" in form else t for form, t in whole.items()})
    (first_form, first), *others = whole.items()
    for other_form, other in others:
        if (differ := first != other).any():
            options = f"--time-format '{first_form}' or '{other_form}'"
            other_first = "year" if "%y" in (first_form[:2], other_form[:2]) else "month"
            problem = f"may have its day or its {other_first} first; give {options}"
            table.refuse(column, differ, problem)
    return in_century(first, table) if "%y" in first_form else first


def _likeliest(readings: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """A day that is taken for a year of two digits scatters the times."""
    sides = [{f: t for f, t in readings.items() if (f[:2] == "%y") == y} for y in (False, True)]
    if not all(sides):
        return readings
    for side, other in (sides, sides[::-1]):
        spans = [min(t.max() - t.min() for t in each.values()) for each in (side, other)]
        back = [
            min(min((t > t.shift()).sum(), (t < t.shift()).sum()) for t in each.values())
            for each in (side, other)
        ]
        if 3 * spans[0] < spans[1] or (back[0] == 0 and back[1] > 3):
            return side
    return readings


def _read(text: pd.Series, form: str) -> pd.Series:
    parts = (text.iloc[start : start + AT_ONCE] for start in range(0, len(text), AT_ONCE))
    times = pd.concat(
        pd.to_datetime(part, format=form, errors="coerce", utc=True) for part in parts
    ).dt.tz_localize(None)
    day = re.split("[ T,]+%[HI]", form)[0]
    if day != form and times.isna().any():  # spreadsheets leave out the time at midnight
        times = times.fillna(_read(text[times.isna()], day))
    return times


def _forms(sample: pd.Series) -> list[str]:
    """The formats that fit most of the sample."""
    example = sample.iloc[sample.str.len().argsort().iloc[len(sample) * 3 // 4]]
    if example.isdigit():
        return [COMPACT.get(len(example), "%Y%m%d")]
    if re.match(r"\d{4}-\d\d?-\d", example) and not example.upper().endswith("M"):
        return ["ISO8601"]
    day, clock = example, ""
    if match := re.search(TIME_OF_DAY, example):
        gap, mark, seconds, fraction, space, half = match.groups()
        day = example[: match.start()]
        clock = f"{gap}%{'I' if half else 'H'}{mark}%M" + f"{mark}%S" * bool(seconds)
        clock += ".%f" * bool(fraction) + f"{space}%p" * bool(half)
    marks = re.findall(r"[^\w\s]", day)
    forms = [form + clock for form in DAYS if re.findall(r"[^\w\s%]", form) == marks]
    with warnings.catch_warnings(action="ignore"):
        guess = guess_datetime_format(example) or ""
    if re.search("%[bB]|^%Y.?%m", guess) and guess not in forms:  # the month is beyond doubt
        forms.append(guess)
    counts = {form: _read(sample, form).count() for form in forms}
    return [form for form in counts if counts[form] == max(counts.values()) > 0] or ["ISO8601"]


def _from_serial_days(table: Table, column: str, text: pd.Series) -> pd.Series:
    if (wrong := ~text.str.fullmatch(SERIAL_DAY)).any():
        table.refuse(column, wrong, "is not a spreadsheet's day number like the others")
    times = DAY_ZERO + pd.to_timedelta(text.str.replace(",", ".").astype(float), "D")
    minutes = times.dt.round("min")
    times = minutes if (times - minutes).abs().max().total_seconds() < 5 else times.dt.round("s")
    table.note(column, times.head(1).notna(), f"is a spreadsheet's day number: {times.iloc[0]}")
    return times


def in_century(times: pd.Series, table: Table | None = None) -> pd.Series:
    """Two-digit years as one stretch of time, the latest that is not in the future."""
    years = pd.Series(sorted(set(times.dt.year % 100)))
    last = years[((years.shift(-1, fill_value=years[0] + 100)) - years).idxmax()]
    end = (latest := date.today().year + 1) - (latest - last) % 100
    shifts = end - (last - times.dt.year) % 100 - times.dt.year
    for shift in set(shifts) - {0}:
        times = times.mask(shifts == shift, times + pd.DateOffset(years=shift))
    if table:
        announce(f"{table.name}: two-digit years are read as {times.min():%Y} to {times.max():%Y}")
    return times

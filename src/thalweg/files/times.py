"""The times in a user's table."""

import re
import warnings
from datetime import date

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from thalweg.core.errors import InputError
from thalweg.files.cells import Table

MAX_STEPS = 50_000_000
USUAL_NAMES = ("time", "datetime", "date time", "timestamp", "date")
COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
DAYS = [f"%{a}{s}%{b}{s}%{y}" for s in "/.- " for a, b in ("dm", "md", "db", "dB") for y in "Yy"]
SERIAL_DAY = r"\d{5}([.,]\d+)?"  # its day zero differs between workbooks
CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


def time_column(table: Table, column: str | None) -> str:
    """The one named, else the only one with a usual name, else the first."""
    usual = [name for name in USUAL_NAMES if table.has(name)]
    if not column and len(usual) > 1:
        raise InputError(f"{table.name} has the columns {usual}; name the one to use with --time")
    return column or (usual[0] if usual else str(table.cells.columns[0]))


def read_times(
    table: Table, column: str, form: str | None, zone: str | None, wall_clock: bool = False
) -> pd.Series:
    """The times by row, in `zone` if there is one, or as its `wall_clock` shows them."""
    cells = table.column(column)
    if cells.empty:
        raise InputError(f"{table.name} has no rows below its header")
    if cells.isna().any():
        table.refuse(column, cells.isna(), "is not a time")
    is_time = pd.api.types.is_datetime64_any_dtype(cells)
    times = cells if is_time else _parse(table, column, form, zone)
    if not zone and times.dt.tz is None:
        return times
    try:
        times = times.dt.tz_convert(zone) if zone and times.dt.tz else times
        local = times.dt.tz_localize(None)
        # Daily values stay on the wall clock, where a clock change does not make them irregular.
        if wall_clock or ((local - local.dt.normalize()).nunique() == 1):
            return local
        return times if times.dt.tz else times.dt.tz_localize(zone, ambiguous="infer")
    except (KeyError, ValueError) as error:
        raise InputError(f"{table.name}: the times do not fit the zone {zone!r}: {error}") from None


def regular_step(table: Table, column: str, times: pd.Series, skipped_rows: bool) -> pd.Timedelta:
    """The step between sorted times, which must always be the same, or with `skipped_rows` a
    multiple of it."""
    steps = times.diff().iloc[1:]
    if steps.empty:
        raise InputError(f"{table.name} has one row only, so no time step")
    clocks = "; if the clocks changed there, give --timezone"
    if (repeated := steps == pd.Timedelta(0)).any():
        table.refuse(column, repeated, f"occurs twice, with different values{clocks}")
    step = steps.mode().iloc[0]
    uneven = steps % step != pd.Timedelta(0) if skipped_rows else steps != step
    if (times.iloc[-1] - times.iloc[0]) / step > MAX_STEPS:
        table.refuse(
            column, steps == steps.max(), f"makes the record over {MAX_STEPS:,} steps long"
        )
    if uneven.any():
        gap = steps[uneven.idxmax()]
        hint = clocks if abs(gap - step) == pd.Timedelta(hours=1) else ""
        problem = f"follows the time before it by {gap}, but the usual step is {step}{hint}"
        table.refuse(column, uneven, problem)
    return step


def until_row(times: pd.Index, until: str | date | None) -> int:
    """The number of rows up to and including `until`: a year, month, day or time in ISO form."""
    if until is None:
        return len(times)
    try:
        pd.to_datetime(str(until), format="ISO8601")
        return int(times.slice_locs(end=str(until))[1])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"until must be a date such as 2020-12-31, not {until!r}") from None


def _parse(table: Table, column: str, form: str | None, zone: str | None) -> pd.Series:
    text = table.column(column).astype(str).str.strip()
    readings = {}
    for candidate in [form] if form else _forms(text):
        try:
            readings[candidate] = _read(text, candidate, zone)
        except ValueError as error:
            cause = "its UTC offsets vary; give --timezone" if "Mixed" in str(error) else error
            raise InputError(f"{table.name}, column {column!r}: {cause}") from None

    whole = {form: times for form, times in readings.items() if times.notna().all()}
    if not whole:
        closest = max(readings.values(), key=lambda times: times.count())
        if re.fullmatch(SERIAL_DAY, text.iloc[0]):
            table.refuse(column, text.notna(), "is a spreadsheet's day number; format it as a date")
        table.refuse(column, closest.isna(), "is not a time like the others; see --time-format")
    (first_form, first), *others = whole.items()
    for other_form, other in others:
        if (differ := first != other).any():
            options = f"--time-format '{first_form}' or '{other_form}'"
            table.refuse(column, differ, f"may have its day or its month first; give {options}")
    return first


def _read(text: pd.Series, form: str, zone: str | None) -> pd.Series:
    with_offset = bool(zone) and getattr(_first(text, form), "tz", None) is not None
    times = pd.to_datetime(text, format=form, errors="coerce", utc=with_offset)
    if " %H" in form and "%z" not in form:  # spreadsheets leave out the time at midnight
        times = times.fillna(_read(text[times.isna()], form.partition(" %H")[0], zone))
    return times


def _first(text: pd.Series, form: str) -> object:
    return next(iter(pd.to_datetime(text.head(1), format=form, errors="coerce")), None)


def _forms(text: pd.Series) -> list[str]:
    """The formats that fit some of the first rows."""
    example = text.iloc[0]
    if example.isdigit():
        return [COMPACT.get(len(example), "%Y%m%d")]
    with warnings.catch_warnings(action="ignore"):
        guess = guess_datetime_format(example)
    forms = [guess] if guess and not guess.startswith(("%d", "%m")) else []
    if guess and guess.startswith("%Y-%m"):
        forms.insert(0, "ISO8601")
    forms += [day + clock for day in DAYS for clock in CLOCKS]
    first = text.head(3)
    fitting = [
        f for f in forms if pd.to_datetime(first, format=f, errors="coerce", utc=True).count()
    ]
    return list(dict.fromkeys(fitting)) or ["ISO8601"]

"""The times in a user's table."""

import re
import warnings
from datetime import date, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files.formats import CLOCK
from thalweg.files.options import Reading, for_file
from thalweg.files.table import Table, announce

STAMPS = "(sample ?|valid )?(date ?/?(time)?|time( ?stamp)?)s?( utc| gmt)?|yyyymmdd(hh)?|datum|zeit|clock"
PARTS = {
    "year": "year|yr|yyyy",
    "month": "month|mo|mon|mnth|mm",
    "day": "day|dy|dd",
    "day_of_year": "doy|yday|day of year|julian day",
    "hour": "hour|hr|hh",
    "minute": "minute|min|mn",
    "second": "second|sec",
}
NAMES = "|".join([STAMPS, *PARTS.values()])
COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
DAYS = [f"%{a}{s}%{b}{s}%{y}" for s in "/.- " for a, b in ("dm", "md", "db", "dB") for y in "Yy"]
DAYS += ["%y-%m-%d", "%y/%m/%d", "%b %d %Y", "%b %d, %Y", "%B %d, %Y", "%d%b%Y"]
CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
SERIAL_DAY, DAY_ZERO = r"\d{5}([.,]\d+)?", pd.Timestamp("1899-12-30")
OFFSET = r"(?:Z|UTC|GMT|([-+])(\d\d?):?(\d\d)?)"
# Hours from UTC, as the USGS names them in its column tz_cd.
USGS_ZONES = {
    "UTC": 0,
    "AST": -4,
    "EST": -5,
    "CST": -6,
    "MST": -7,
    "PST": -8,
    "AKST": -9,
    "HST": -10,
}
USGS_ZONES |= {name.replace("ST", "DT"): h + 1 for name, h in USGS_ZONES.items() if "ST" in name}
MOST_CLOSING_ROWS = 8
SAMPLED = 200


def read_times(table: Table, reading: Reading) -> tuple[pd.Series, list[str]]:
    """The time of each row but closing ones, such as totals, and the columns that tell it. The
    times have a zone if the file or the user states one, unless they are days."""
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows below its header")
    columns = _columns(table, reading.time)
    first = next(iter(columns.values()))
    last = table.cells[first].tail(MOST_CLOSING_ROWS + 1).astype(str)
    closing = ~last.str.match(r"\s*(\d|\w+\.? +\d+,? \d)")[::-1].cummax()[::-1]
    if closing.any() and not closing.all():
        table.note(first, closing, "closes the table, and its row is left out")
        table = table[~table.cells.index.isin(last.index[closing])]

    if "year" in columns:
        times, offsets = _from_parts(table, columns), None
    else:
        times, offsets = _from_stamps(table, columns, for_file(reading.time_format, table.name))
    if offsets is None:
        offsets = _stated_offsets(table, list(columns.values()), times.index)
    zone = zone_of([*for_file(reading.timezone, table.name), None][0])
    return _zoned(table, first, times, offsets, zone), list(columns.values())


def zone_of(name: str | None) -> tzinfo | None:
    if name is None:
        return None
    if match := re.fullmatch(rf"(?:UTC|GMT)?{OFFSET}", name.upper()):
        return timezone(_offset(match))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"--timezone {name!r} is no zone like Europe/Paris or UTC-5") from None


def until_row(times: pd.Index, until: str | date | None) -> int:
    """The number of rows up to and including `until`: a year, month, day or time in ISO form."""
    if until is None:
        return len(times)
    try:
        pd.to_datetime(str(until), format="ISO8601")
        return int(times.slice_locs(end=str(until))[1])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"until must be a date such as 2020-12-31, not {until!r}") from None


def _columns(table: Table, named: str | None) -> dict[str, str]:
    """By their part in a time: a `stamp`, perhaps with a `clock`, or some of the `PARTS`."""
    parts = {part: found[0] for part, names in PARTS.items() if (found := table.matching(names))}
    examples = table.cells.head(5).astype(str)

    def look_like(pattern: str, names: list[str]) -> list[str]:
        single = (name for name in names if examples[name].ndim == 1)
        return [name for name in single if examples[name].str.strip().str.fullmatch(pattern).any()]

    every = list(table.cells.columns)
    clocks = look_like(CLOCK, every)
    stamps = [name for name in table.matching(STAMPS) if name not in clocks]
    if (chosen := named and table.named(named)) and chosen not in [*clocks, *parts.values()]:
        stamps = [chosen]
    if (
        not stamps
        and "year" in parts
        and ({"month", "day"} <= parts.keys() or "day_of_year" in parts)
    ):
        return parts | ({"clock": clocks[0]} if clocks and "hour" not in parts else {})
    if len(stamps) > 1:
        raise InputError(f"{table.name} has the columns {stamps}; name the one to use with --time")
    dated = r".*(\d+[-/. ]\w+[-/., ]+\d+).*|(19|20)\d{6,12}"
    stamps = stamps or look_like(dated, every) or look_like(SERIAL_DAY, every[:1])
    if not stamps:
        raise InputError(f"{table.name} has no column of times ({table.listed()}); give --time")
    has_clock = examples[stamps[0]].str.contains(r":(?!00(?::00)?$)|[1-9]0?:|^\d{10}").any()
    if has_clock or not (clocks or "hour" in parts):
        return {"stamp": stamps[0]}
    if clocks:
        return {"stamp": stamps[0], "clock": clocks[0]}
    return {"stamp": stamps[0]} | {k: parts[k] for k in ("hour", "minute", "second") if k in parts}


def _from_parts(table: Table, columns: dict[str, str]) -> pd.Series:
    year, month, day, day_of_year = (
        _whole(table, columns[k]) if k in columns else 1
        for k in ("year", "month", "day", "day_of_year")
    )
    is_short = (year < 100).all()
    parts = pd.DataFrame({"year": year + 2000 * is_short, "month": month, "day": day})
    days = pd.to_datetime(parts, errors="coerce").dt.as_unit("us")
    if days.isna().any():
        table.refuse(columns.get("day", columns["year"]), days.isna(), "is no day of its month")
    days += pd.to_timedelta((day_of_year - 1) * ("day" not in columns), "D")
    return _with_clock(table, columns, _in_century(table, days) if is_short else days)


def _from_stamps(
    table: Table, columns: dict[str, str], formats: list[str]
) -> tuple[pd.Series, pd.Series | None]:
    """The times on the file's own clock, and their offsets from UTC if it gives any."""
    cells = table.cells[column := columns["stamp"]]
    if cells.isna().any():
        table.refuse(column, cells.isna(), "is not a time")
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _with_clock(table, columns, cells.dt.as_unit("us")), None
    text, offsets = cells.astype(str).str.strip(), None
    if re.search(rf":\d\d(\.\d+)? ?{OFFSET}$", text.iloc[0]):
        local = text.str.replace(rf" ?{OFFSET}$", "", regex=True)
        endings = text.str.replace(r"^.*?:\d\d(:\d\d(\.\d+)?)? ?", "", regex=True)
        known = {e: _offset(match) for e in endings.unique() if (match := re.fullmatch(OFFSET, e))}
        text, offsets = local, pd.to_timedelta(endings.map(known))
        if offsets.isna().any():
            table.refuse(column, offsets.isna(), "lacks the offset from UTC that others have")
        formats = [re.sub(" ?%[zZ]|Z$", "", form) for form in formats]
    if (ends_day := text.str.contains(r"[ T]24:00(?::00)?$")).any():
        text = text.str.replace(r"([ T])24:00(:00)?$", r"\g<1>00:00\2", regex=True)
    elif (ends_day := text.str.fullmatch(r"\d{8}24")).any():
        text = text.mask(ends_day, text.str[:8] + "00")
    times = _parse(table, column, text, formats).dt.as_unit("us")
    if ends_day.any() and not ends_day.all():  # a daily value belongs to the day that it ends
        times += ends_day.astype(int) * DAY
    return _with_clock(table, columns, times), offsets


def _with_clock(table: Table, columns: dict[str, str], days: pd.Series) -> pd.Series:
    if "clock" in columns:
        text = table.cells[columns["clock"]].astype(str).str.strip().str.upper()
        pieces = text.str.extract(r"^(\d\d?):(\d\d)(?::([\d.]+))? ?([AP]M)?$")
        if pieces[0].isna().any():
            table.refuse(columns["clock"], pieces[0].isna(), "is not a time of day like the others")
        hours, minutes, seconds = (pieces[i].astype(float).fillna(0) for i in range(3))
        hours = hours.where(pieces[3].isna(), hours % 12 + 12 * (pieces[3] == "PM"))
    elif "hour" in columns:
        hours, minutes, seconds = (
            _whole(table, columns[k]) if k in columns else 0 for k in ("hour", "minute", "second")
        )
        if hours.max() > 24:  # as 2330
            hours, minutes = divmod(hours, 100)
    else:
        return days
    clock = pd.to_timedelta(3600 * hours + 60 * minutes + seconds, "s")
    return days if (clock == DAY).all() else (days + clock).dt.as_unit("us")


def _whole(table: Table, column: str) -> pd.Series:
    values = pd.to_numeric(table.cells[column], errors="coerce")
    if (wrong := ~values.between(0, 9999) | (values % 1 != 0)).any():
        table.refuse(column, wrong, "is no part of a time")
    return values.astype(int)


def _parse(table: Table, column: str, text: pd.Series, given: list[str]) -> pd.Series:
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
        unread = min((times.isna() for times in readings.values()), key=sum)
        advice = "that thalweg knows; give --time-format" if unread.all() else "like the others"
        table.refuse(column, unread, f"is not a time {advice}")
    whole = {form: _in_century(None, t) if "%y" in form else t for form, t in whole.items()}
    if any(form.startswith("%y") for form in whole):  # a day taken for the year scatters the times
        spans = {form: times.max() - times.min() for form, times in whole.items()}
        best = min(spans, key=lambda form: spans[form]).startswith("%y")
        whole = {form: times for form, times in whole.items() if form.startswith("%y") == best}
    (first_form, first), *others = whole.items()
    for other_form, other in others:
        if (differ := first != other).any():
            options = f"--time-format '{first_form}' or '{other_form}'"
            table.refuse(column, differ, f"may have its day or its month first; give {options}")
    return _in_century(table, first) if "%y" in first_form else first


def _read(text: pd.Series, form: str) -> pd.Series:
    times = pd.to_datetime(text, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    if " %H" in form and times.isna().any():  # spreadsheets leave out the time at midnight
        times = times.fillna(_read(text[times.isna()], form.partition(" %H")[0]))
    return times


def _forms(sample: pd.Series) -> list[str]:
    """The formats that fit most of the sample."""
    example = sample.iloc[0]
    if example.isdigit():
        return [COMPACT.get(len(example), "%Y%m%d")]
    if re.match(r"\d{4}-\d\d?-\d", example):
        return (
            ["ISO8601"]
            if not example.upper().endswith("M")
            else [f"%Y-%m-%d{c}" for c in CLOCKS[3:]]
        )
    with warnings.catch_warnings(action="ignore"):
        guess = guess_datetime_format(max(sample, key=len))
    forms = [guess] if guess and not guess.startswith(("%d", "%m")) else []
    marks = set(re.findall(r"[^\w\s:]", example))
    forms += [
        day + clock
        for day in DAYS
        if set(re.findall(r"[^\w\s%]", day)) == marks
        for clock in CLOCKS
    ]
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


def _in_century(table: Table | None, times: pd.Series) -> pd.Series:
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


def _stated_offsets(table: Table, columns: list[str], rows: pd.Index) -> pd.Series | None:
    """From a column of zones, or from a name such as `Date Time, GMT-04:00`."""
    for column in table.matching("tz cd"):
        hours = table.cells[column][rows].str.strip().str.upper().map(USGS_ZONES)
        if hours.notna().all():
            return pd.to_timedelta(hours, "h")
    for column in columns:
        stated = f"{column} {table.units.get(column, '')}".upper().replace("_", " ")
        if match := re.search(r"\b(?:UTC|GMT) ?(?:([-+])(\d\d?):?(\d\d)?)?", stated):
            return pd.Series(_offset(match), rows)
    return None


def _offset(match: re.Match[str]) -> timedelta:
    sign, hours, minutes = match.groups()
    length = timedelta(hours=int(hours or 0) % 24, minutes=int(minutes or 0) % 60)
    return -length if sign == "-" else length


def _zoned(
    table: Table, column: str, times: pd.Series, offsets: pd.Series | None, zone: tzinfo | None
) -> pd.Series:
    """Days stay on the wall clock, where a clock change does not make them irregular. So do
    times whose offsets vary, unless the zone is known."""
    if _are_days(times):
        return times.dt.tz_localize(None)
    if offsets is not None and (zone or offsets.nunique() == 1):
        times = (
            (times - offsets).dt.tz_localize("UTC").dt.tz_convert(zone or timezone(offsets.iloc[0]))
        )
    elif times.dt.tz and zone:
        times = times.dt.tz_convert(zone)
    elif zone:
        # Of an hour that comes twice, the first is summer time.
        is_first = ~times.duplicated(keep="first" if times.iloc[0] < times.iloc[-1] else "last")
        times = times.dt.tz_localize(zone, ambiguous=is_first.to_numpy(), nonexistent="NaT")
        if times.isna().any():
            advice = "for a clock that never changes, give an offset such as --timezone UTC+1"
            table.refuse(column, times.isna(), f"is skipped by the clocks of {zone}; {advice}")
    return times.dt.tz_localize(None) if _are_days(times) else times


def _are_days(times: pd.Series) -> bool:
    def same_clock(some: pd.Series) -> bool:
        local = some.dt.tz_localize(None)
        return (local - local.dt.normalize()).nunique() == 1

    return same_clock(times.head(SAMPLED)) and same_clock(times)

"""The times in a user's table."""

import re
from datetime import date, timedelta, timezone, tzinfo
from functools import cache
from itertools import takewhile
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from thalweg.core.durations import DAY, HOUR
from thalweg.core.errors import InputError
from thalweg.files.layouts import CLOCK
from thalweg.files.options import Reading, for_file
from thalweg.files.stamps import SAMPLED, SERIAL_DAY, in_century, parse
from thalweg.files.table import Table

STAMPS = (
    "(sample ?|valid )?(date ?[-/]? ?(time)?|time( ?stamp)?)s?( utc| gmt)?"
    "|yyyymmdd(hh)?|datum|zeit|clock"
)
PARTS = {
    "year": "year|yr|yyyy|yy",
    "month": "month|mo|mon|mnth|mm",
    "day": "day|dy|dd",
    "day_of_year": "doy|yday|day of year|julian day",
    "hour": "hour|hr|hh|hhmm",
    "minute": "minute|min|mn",
    "second": "second|sec|ss",
}
NAMES = "|".join([STAMPS, *PARTS.values()])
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
UNIX = r"1[0-8]\d{8}(\d{3})?"  # seconds or milliseconds, from 2001 to 2030
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
MOST_CLOSING_ROWS = 8
DATED = r"\s*(\d|\w+\.? +\d+,? \d)"  # how a cell that has a time begins


def read_times(table: Table, reading: Reading) -> tuple[pd.Series, list[str]]:
    """The time of each row but closing ones, such as totals, and the columns that tell it. The
    times have a zone if the file or the user states one, unless they are days."""
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows below its header")
    columns = _columns(table, reading.time)
    first = next(iter(columns.values()))
    last = table.cells[first].tail(MOST_CLOSING_ROWS + 1)
    closing = list(takewhile(lambda row: not re.match(DATED, str(last[row])), last.index[::-1]))
    if 0 < len(closing) < len(last):
        is_closing = pd.Series(table.cells.index.isin(closing), table.cells.index)
        table.note(first, is_closing, "closes the table, and its row is left out")
        table = table[~is_closing]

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


def from_row(times: pd.Index, start: str) -> int:
    """The number of rows before `start`."""
    try:
        pd.to_datetime(start, format="ISO8601")
        return int(times.slice_locs(start=start)[0])
    except (KeyError, TypeError, ValueError):
        raise InputError(f"--from must be a date such as 2020-01-01, not {start!r}") from None


def _columns(table: Table, named: str | None) -> dict[str, str]:
    """By their part in a time: a `stamp`, perhaps with a `clock`, or some of the `PARTS`."""
    examples = table.cells.head(5)

    @cache
    def texts(name: str) -> list[str]:
        return [str(cell).strip() for cell in examples[name].tolist()]

    def look_like(pattern: str, names: list[str]) -> list[str]:
        single = (name for name in names if examples[name].ndim == 1)
        return [name for name in single if any(re.fullmatch(pattern, x) for x in texts(name))]

    every, stamps = list(table.cells.columns), table.matching(STAMPS)
    for name in stamps:
        table.named(name)  # refuses one that is there twice
    clocks, hours = look_like(CLOCK, every), look_like(r"\d{1,4}", table.matching("time|zeit"))
    stamps, parts = [name for name in stamps if name not in clocks + hours], _parts(table, hours)
    if (chosen := named and table.named(named)) and chosen not in [*clocks, *parts.values()]:
        stamps = [chosen]
    if len(stamps) > 1:
        raise InputError(f"{table.name} has the columns {stamps}; name the one to use with --time")
    if not stamps and "year" in parts and parts.keys() & {"day", "day_of_year"}:
        days = {k: name for k, name in parts.items() if k not in ("hour", "minute", "second")}
    else:
        dated = rf".*(\d+[-/. ]\w+[-/., ]+\d+).*|(19|20)\d{{6,12}}|{UNIX}"
        stamps = stamps or look_like(dated, every) or look_like(SERIAL_DAY, every[:1])
        if not stamps:
            raise InputError(f"{table.name} has no column of times ({table.listed()}); give --time")
        days = {"stamp": stamps[0]}
        if any(re.search(r":(?!00(?::00)?$)|[1-9]0?:|^\d{10}", x) for x in texts(stamps[0])):
            return days
    # Other times of day, such as that of the day's peak, stand apart and have other names.
    beside = [every[i + 1] for i, name in enumerate(every[:-1]) if name in days.values()]
    own = [*beside, chosen, *table.matching(NAMES)]
    if clocks := [name for name in clocks if name in own]:
        return days | {"clock": clocks[0]}
    return days | {k: parts[k] for k in ("hour", "minute", "second") if k in parts}


def _parts(table: Table, hours: list[str]) -> dict[str, str]:
    found = {part: table.matching(names) for part, names in PARTS.items()}
    found["hour"] += hours
    found["minute"] += found["month"][1:] if "mm" in found["month"][1:] else []  # MM, then mm
    if not found["hour"]:
        found["minute"] = found["second"] = []
    if not found["month"]:
        found["day_of_year"] += found.pop("day")
    return {part: table.named(names[0]) or "" for part, names in found.items() if names}


def _from_parts(table: Table, columns: dict[str, str]) -> pd.Series:
    year = _whole(table, columns["year"])
    month, day = (_whole(table, columns[k]) if "day" in columns else 1 for k in ("month", "day"))
    is_short = (year < 100).all()
    parts = pd.DataFrame({"year": year + 2000 * is_short, "month": month, "day": day})
    days = pd.to_datetime(parts, errors="coerce").dt.as_unit("us")
    if days.isna().any():
        table.refuse(columns.get("day", columns["year"]), days.isna(), "is no day of its month")
    if "day" not in columns:
        days += pd.to_timedelta(_whole(table, columns["day_of_year"]) - 1, "D")
        if (wrong := days.dt.year != parts["year"]).any():
            table.refuse(columns["day_of_year"], wrong, "is no day of its year")
    return _with_clock(table, columns, in_century(days, table) if is_short else days)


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
    if not formats and text.head(SAMPLED).str.fullmatch(UNIX).all():
        if (wrong := ~text.str.fullmatch(UNIX) | (text.str.len() != len(text.iloc[0]))).any():
            table.refuse(column, wrong, "is not a Unix time like the others")
        return pd.to_datetime(text.str[:10].astype(int), unit="s", utc=True).dt.as_unit("us"), None
    if any(re.search(rf":\d\d(\.\d+)? ?{OFFSET}$", each) for each in text.iloc[[0, -1]]):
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
    times = parse(table, column, text, formats).dt.as_unit("us")
    if ends_day.any() and not ends_day.all():  # a daily value belongs to the day that it ends
        times += ends_day.astype(int) * DAY
    return _with_clock(table, columns, times), offsets


def _with_clock(table: Table, columns: dict[str, str], days: pd.Series) -> pd.Series:
    if "clock" in columns:
        index, distinct = pd.factorize(table.cells[columns["clock"]].astype(str).fillna(""))
        pieces = pd.Series(distinct).str.strip().str.upper().str.extract(f"^{CLOCK}$")
        pieces = pieces.take(index).set_axis(days.index)
        hours, minutes, seconds = (pieces[i].astype(float) for i in range(3))
        seconds = seconds.fillna(0)
        hours = hours.where(pieces[3].isna(), hours % 12 + 12 * (pieces[3] == "PM"))
    elif "hour" in columns:
        hours, minutes, seconds = (
            _whole(table, columns[k]) if k in columns else 0 for k in ("hour", "minute", "second")
        )
        if np.max(hours) > 24:  # as 2330
            hours, minutes = divmod(hours, 100)
    else:
        return days
    clock = pd.to_timedelta(3600 * hours + 60 * minutes + seconds, "s")
    if (wrong := ~(clock <= DAY) | (minutes >= 60)).any():
        table.refuse(columns.get("clock") or columns["hour"], wrong, "is not a time of day")
    return days if (clock == DAY).all() else (days + clock).dt.as_unit("us")


def _whole(table: Table, column: str) -> pd.Series:
    values = pd.to_numeric(cells := table.cells[column], errors="coerce")
    if values.isna().all():
        months = {name: number for number, name in enumerate(MONTHS.split(), 1)}
        values = cells.astype(str).str.strip().str[:3].str.lower().map(months).astype(float)
    if (wrong := ~values.between(0, 9999) | (values % 1 != 0)).any():
        table.refuse(column, wrong, "is no part of a time")
    return values.astype(int)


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
    times whose offsets change by an hour, unless the zone is known."""
    if _are_days(times):
        return times.dt.tz_localize(None)
    if offsets is not None and (zone or offsets.max() - offsets.min() != HOUR):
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
    def same_clock(some: ArrayLike) -> bool:
        local = pd.DatetimeIndex(some).tz_localize(None).to_numpy()
        return not (np.diff(local) % DAY.to_timedelta64()).any()

    return len(times) > 1 and same_clock(times.array[:SAMPLED]) and same_clock(times)

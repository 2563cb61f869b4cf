"""Sets of gauges, and how one NetCDF file holds them.

Gauges that share their times are variables by `gauge` and `time`. Gauges that do not are laid
end to end along `row`, each with a `description`.
"""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.settings import Settings
from thalweg.files import gaps
from thalweg.files.options import Reading

Period = tuple[date, date]  # the first day and the last


class Description(Settings):
    """`train` and `test` are the gauge's own periods, if it has any. `reading` is how a user's
    files were read, and `problem` why they could not be."""

    units: str = ""
    train: Period | None = None
    test: Period | None = None
    timezone: str | None = None
    reading: Reading | None = None
    problem: str = ""


class Gauge(NamedTuple):
    record: pd.DataFrame
    about: Description


def published(table: pd.DataFrame, step: str, units: str, train: tuple[str, str]) -> Gauge:
    """A public record, tested on all that follows `train`. A negative flow is a gap, and gaps in
    the weather are treated as in a user's files."""
    table = table.astype(float).asfreq(step).rename_axis("time")
    table = table.where(table.notna())  # R marks a gap with a NaN that arithmetic warns of
    record = gaps.filled(table.drop(columns="flow"), pd.Timedelta(step))
    flow = table["flow"].where(table["flow"] >= 0)
    record["flow"] = gaps.with_known_rain(flow, table["rain"], pd.Timedelta(step))
    first, last = map(pd.Timestamp, train)
    test = (last + pd.Timedelta(days=1)).date(), record.index[-1].date()
    return Gauge(record, Description(units=units, train=(first.date(), last.date()), test=test))


def pack(gauges: Mapping[str, Gauge]) -> xr.Dataset:
    """NetCDF knows no zones, so times that have one are kept in UTC."""
    records = [gauge.record for gauge in gauges.values()]
    rows = pd.concat(r.set_axis(without_zone(r.index)) for r in records if len(r))
    return xr.Dataset(
        {
            **{name: ("row", values.to_numpy(float)) for name, values in rows.items()},
            "row_time": ("row", rows.index.to_numpy("datetime64[ns]")),
            "rows": ("gauge", [len(record) for record in records]),
            "columns": ("gauge", [" ".join(record) for record in records]),
            "description": ("gauge", [about.model_dump_json() for _, about in gauges.values()]),
        },
        {"gauge": list(gauges)},
    )


def unpack(gauges: xr.Dataset, part: slice = slice(None)) -> dict[str, Gauge]:
    """The gauges by name; with `part`, only those."""
    chosen = list(enumerate(map(str, gauges["gauge"].values)))[part]
    read = _end_to_end if "row" in gauges.dims else _side_by_side
    return {name: read(gauges, number) for number, name in chosen}


def facts(gauges: xr.Dataset) -> xr.Dataset:
    """What else is known of each gauge, such as its place."""
    timeless = gauges.drop_dims(["time", "row"], errors="ignore")
    return timeless.drop_vars(["rows", "columns", "description"], errors="ignore")


def without_zone(times: pd.Index) -> pd.DatetimeIndex:
    times = pd.DatetimeIndex(times)
    return times.tz_convert(None) if times.tz else times


def _side_by_side(gauges: xr.Dataset, number: int) -> Gauge:
    series = {
        name: values.variable.isel(gauge=number).values
        for name, values in gauges.items()
        if "time" in values.dims
    }
    record = pd.DataFrame(series, gauges.indexes["time"], dtype=float)
    return Gauge(record, Description(units=gauges["flow"].attrs.get("units", "")))


def _end_to_end(gauges: xr.Dataset, number: int) -> Gauge:
    rows = slice(*np.r_[0, gauges["rows"].values.cumsum()][number : number + 2])
    about = Description.model_validate_json(str(gauges["description"].values[number]))
    times = pd.DatetimeIndex(gauges["row_time"].values[rows], name="time")
    if about.timezone:
        times = times.tz_localize("UTC").tz_convert(about.timezone)
    names = str(gauges["columns"].values[number]).split()
    return Gauge(pd.DataFrame({name: gauges[name].values[rows] for name in names}, times), about)

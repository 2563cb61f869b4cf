"""A basin's forecasts from users' files.

The model is bound to the whole years of the past. So it changes once a year, and a hindcast can
repeat every forecast.
"""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import records
from thalweg.basins.default.told import Told
from thalweg.basins.gauge import Gauge
from thalweg.basins.saved import Contents, Fitted
from thalweg.basins.variables import YEAR, given, temperature
from thalweg.core.durations import DAY
from thalweg.files import gaps
from thalweg.files.attributes import Known
from thalweg.files.basin import read_basin
from thalweg.files.columns import Sources
from thalweg.files.options import Reading
from thalweg.uq import carried, issuing
from thalweg.uq.flow_forecast import FlowForecaster
from thalweg.uq.forecast import hindcast, pairs_from, table_of
from thalweg.uq.updating import Updating


def forecaster_of(gauge: Gauge, contents: Contents) -> FlowForecaster:
    """Its updating is learnt from the gauge's own record."""
    told = Told(gauge) if all(bound.twin for bound in gauge.networks) else None
    if not np.isfinite(observed := given(gauge.record, "flow").astype(float)).any():
        return FlowForecaster(gauge, DAY, gauge.errors, Updating.usual(gauge.errors, DAY))
    run = gauge.run()
    guided = (lambda seen: told.along(run, seen)) if told else None
    updating = Updating.fit(
        run["flow"].values[0], observed, gauge.errors, DAY, guided, contents.widening
    )
    return FlowForecaster(gauge, DAY, gauge.errors, updating, told)


def issue(
    fitted: Fitted,
    files: Sources,
    ahead: Sources | None,
    attributes: Known | None,
    options: dict[str, Any],
) -> issuing.Forecast:
    asked, options = issuing.apart(options)
    new, unit, reading = _read(fitted, files, options)
    owner = carried.fingerprint(fitted.contents, *fitted.members)
    known = carried.resumed(asked.get("state"), owner, new, DAY, unit)
    needed = ["rain", *fitted.contents.needed]
    needed += ["temperature"] if "temperature" in known.past else ["tmax", "tmin"]

    def member(tables: Sources, reading: Reading) -> xr.Dataset:
        record = read_basin(tables, reading)[0]
        days = gaps.filled(record.table.drop(columns="flow"), DAY).to_xarray()
        return _with_temperatures(days, needed).assign_attrs(summary=record.summary)

    weather = issuing.weather_ahead(ahead, reading, member, asked)
    forecaster = _bound(
        fitted, known.past, records.known(attributes, fitted.contents, files, reading)
    )
    optional = set(map(str, known.past)) - set(needed)
    result = issuing.issue(
        forecaster, known, weather, lambda found: found / unit, optional, **asked
    )
    recent = issuing.recent_flows(known.past["flow"] / unit, result)
    return issuing.Forecast(result, recent, "flow (mm/day)" if unit == 1 else "flow, as given")


def hindcast_of(
    fitted: Fitted,
    files: Sources,
    start: str,
    leads: list[int],
    attributes: Known | None,
    options: dict[str, Any],
) -> pd.DataFrame:
    past, unit, reading = _read(fitted, files, options)
    issues, each = pairs_from(past.indexes["time"], start, leads)
    known, years = records.known(attributes, fitted.contents, files, reading), (issues + 1) // YEAR
    found = []
    for year in np.unique(years):
        own = years == year
        forecaster = _bound(fitted, past.isel(time=slice(issues[own].min() + 1)), known)
        until = past.isel(time=slice((issues + each)[own].max() + 1))
        found.append(hindcast(forecaster, until, issues[own], each[own]))
    return table_of(xr.concat(found, "pair"), past.indexes["time"]) / unit


def _read(
    fitted: Fitted, files: Sources, options: dict[str, Any]
) -> tuple[xr.Dataset, float, Reading]:
    area, reading = options.pop("area", None), Reading.of(known_step=DAY, **options)
    record, unit = read_basin(files, reading, area, fitted.contents.needed)
    table = gaps.filled(record.table.drop(columns="flow"), DAY).assign(flow=record.table["flow"])
    return table.to_xarray(), unit, reading


def _bound(fitted: Fitted, past: xr.Dataset, known: xr.Dataset) -> FlowForecaster:
    years = past.isel(time=slice(past.sizes["time"] // YEAR * YEAR or None))
    record = carried.with_gaps(years).astype("float32").expand_dims(basin=["gauge"])
    records.check_seasons(record, "rain" if fitted.contents.ungauged else "flow")
    (gauge,) = fitted.family.bind(fitted, record.merge(known))
    return forecaster_of(gauge, fitted.contents)


def _with_temperatures(weather: xr.Dataset, needed: list[str]) -> xr.Dataset:
    """In the past's form too. Equal extremes count as a mean."""
    lacking = [
        name for name in ("temperature", "tmax", "tmin") if name in needed and name not in weather
    ]
    return weather.assign(dict.fromkeys(lacking, ("time", temperature(weather))))

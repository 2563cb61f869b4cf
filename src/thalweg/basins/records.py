"""Which of a user's days and basins a model is given, and whether they are enough."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins.saved import Contents
from thalweg.basins.variables import MIN_DAYS, MIN_DAYS_A_SEASON, has_seasons
from thalweg.core.errors import InputError
from thalweg.files.attributes import Known, read_known
from thalweg.files.basin import as_basin, read_basin
from thalweg.files.basins import stem
from thalweg.files.columns import Sources
from thalweg.files.options import Reading
from thalweg.files.table import announce, listed
from thalweg.files.times import until_row

ENOUGH = f"{MIN_DAYS} are needed, and {MIN_DAYS_A_SEASON} in every two months of the year"


class Read(NamedTuple):
    """What is `used` to learn about the basin, the `whole` record, its flow's `unit` in mm/day,
    and the `later` flows, which are only scored."""

    used: xr.Dataset
    whole: pd.DataFrame
    unit: float
    later: np.ndarray


def read(
    gauge: Sources,
    contents: Contents,
    attributes: Known | None = None,
    needs_gauge: bool = False,
    until: str | date | None = None,
    area: float | None = None,
    **options: Any,
) -> Read:
    reading, needs_gauge = Reading.of(**options), needs_gauge or not contents.ungauged
    record, unit = read_basin(gauge, reading, area, contents.needed + ["flow"] * needs_gauge)
    whole, days = as_basin(record.table), until_row(record.table.index, until)
    used = whole.isel(time=slice(days))
    if needs_gauge:
        check_seasons(used)
    elif not has_seasons(used).item():  # so the weather must tell more
        check_seasons(whole, "rain")
        used = whole.assign(flow=used["flow"])
    used = used.merge(known(attributes, contents, gauge, reading))
    return Read(used, record.table, unit, whole["flow"].values[0, days:])


def known(
    attributes: Known | None, contents: Contents, gauge: Sources, reading: Reading
) -> xr.Dataset:
    if attributes is None:
        return xr.Dataset()
    if not contents.ungauged:
        raise InputError("this model infers all attributes; fit the default anew to give it some")
    values = read_known(attributes, contents.attributes, _name(gauge), reading)
    return xr.Dataset({"attributes": xr.DataArray(values, dims="attribute").expand_dims("basin")})


def to_fit(basins: xr.Dataset, until: str | date | None, needed: Collection[str]) -> xr.Dataset:
    """A few basins with too short a record do not stop the others."""
    if lacking := [name for name in needed if name not in basins]:
        raise InputError(f"this model needs {listed(lacking)} too; the default does not")
    used = basins.isel(time=slice(until_row(basins.indexes["time"], until)))
    if (is_whole := has_seasons(used)).all():
        return used
    if is_whole.mean() < 0.5:
        check_seasons(used)
    short = listed(used["basin"].values[~is_whole].tolist())
    announce(f"Left out for too few days with weather and flow ({ENOUGH}): {short}")
    return used.isel(basin=is_whole)


def check_seasons(basins: xr.Dataset, name: str = "flow") -> None:
    for i in np.flatnonzero(~has_seasons(basins, name)):
        basin, what = basins.isel(basin=i), "weather" + " and flow" * (name == "flow")
        days = int((basin[name] + basin["rain"]).count())
        raise InputError(f"{basin['basin'].item()} has {days} days with {what}; {ENOUGH}")


def _name(gauge: Sources) -> str:
    first = gauge[0] if isinstance(gauge, list | tuple) else gauge
    return stem(Path(first)) if isinstance(first, str | Path) else ""

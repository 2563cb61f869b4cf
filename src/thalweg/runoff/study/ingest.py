"""A user's gauge as the workflow takes it."""

from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading


def read_own(files: list[Path], reading: Reading, name: str) -> xr.Dataset:
    """NetCDF knows no zones, so times that have one are kept in UTC, and the zone beside them."""
    record = read_gauge(files, reading)
    print(record.summary)
    table, zone = record.table, pd.DatetimeIndex(record.table.index).tz
    gauge = (table.tz_convert(None) if zone else table).to_xarray().expand_dims(gauge=[name])
    gauge["flow"].attrs["units"] = record.reading.names["flow"][0]
    return gauge.assign_attrs(
        {"timezone": str(zone)} if zone else {}, reading=record.reading.model_dump_json()
    )

"""A user's gauge as the workflow takes it."""

from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.files.gauges import read_gauge, with_zone
from thalweg.files.layouts import GaugeLayout, Spelling


def read_own(file: Path, columns: GaugeLayout, spelling: Spelling, name: str) -> xr.Dataset:
    """NetCDF knows no zones, so times that have one are kept in UTC, and the zone in `layout`."""
    record = read_gauge(file, columns, spelling)
    layout, is_zoned = with_zone(columns, record), pd.DatetimeIndex(record.index).tz is not None
    gauge = (record.tz_convert(None) if is_zoned else record).to_xarray().expand_dims(gauge=[name])
    gauge["flow"].attrs["units"] = columns.flow
    zone = {"timezone": layout.timezone} if is_zoned else {}
    return gauge.assign_attrs(zone, layout=layout.model_dump_json())

"""A user's gauges as the workflow takes them."""

from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.datasets.gauges import Description, Gauge, pack
from thalweg.files import many_gauges
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading


def read_own(files: list[Path], reading: Reading, name: str) -> xr.Dataset:
    return _packed({name: read_gauge(files, reading)})


def read_folder(folder: Path, shared: list[Path], reading: Reading) -> xr.Dataset:
    return _packed(many_gauges.read_folder(folder, shared, reading))


def read_long(files: list[Path], column: str, reading: Reading) -> xr.Dataset:
    return _packed(many_gauges.read_long(files, column, reading))


def _packed(records: many_gauges.Records) -> xr.Dataset:
    gauges = {}
    for name, record in records.items():
        if isinstance(record, InputError):
            print(f"Gauge {name} cannot be read: {record}")
            gauges[name] = Gauge(pd.DataFrame(), Description(problem=str(record)))
            continue
        print(f"Gauge {name}\n{record.summary}")
        zone = pd.DatetimeIndex(record.table.index).tz
        about = Description(
            units=record.reading.names["flow"][0],
            timezone=str(zone) if zone else None,
            reading=record.reading,
        )
        gauges[name] = Gauge(record.table, about)
    return pack(gauges)

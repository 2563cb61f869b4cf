"""From a user's table to a record."""

import math
from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import series
from thalweg.files.cells import TableSource
from thalweg.files.layouts import GaugeLayout, Spelling
from thalweg.runoff.record import step_of


class Columns(GaugeLayout):
    def read(self, source: TableSource, spelling: Spelling, with_flow: bool = True) -> pd.DataFrame:
        quantities = {"rain": series.precipitation(self.rain, self.rain_unit)}
        if self.pet:
            quantities["pet"] = series.evaporation(self.pet, self.pet_unit)
        if self.temperature:
            quantities["temperature"] = series.air_temperature(
                self.temperature, self.temperature_unit
            )
        if with_flow:
            quantities["flow"] = series.Quantity(
                self.flow,
                lambda flow, _: flow - self.datum,
                lambda _: (0, math.inf),
                f"lies below the datum of {self.datum:g}; for a stage, give --datum",
                gaps=True,
            )
        record = series.read_series(source, quantities, self.time, self.timezone, spelling)
        if step_of(record) > DAY:
            raise InputError(f"the time step is {step_of(record)}, and may be a day at most")
        return record.assign(pet=record["pet"].clip(lower=0)) if self.pet else record


def read_own(file: Path, columns: Columns, spelling: Spelling, name: str) -> xr.Dataset:
    """A user's gauge as the workflow takes it, on the clock of its first row."""
    record = columns.read(file, spelling)
    start = record.index[0].tz_localize(None)
    record.index = pd.date_range(start, periods=len(record), freq=step_of(record), name="time")
    gauge = record.to_xarray().expand_dims(gauge=[name])
    gauge["flow"].attrs["units"] = columns.flow
    return gauge

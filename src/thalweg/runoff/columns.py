"""From a user's table to a record."""

import math

import pandas as pd

from thalweg.data import series
from thalweg.data.tables import TableSource
from thalweg.data.times import Spelling
from thalweg.errors import InputError
from thalweg.runoff.record import DAY, step_of
from thalweg.settings import Settings


class Columns(Settings):
    """The names and units of a gauge's columns. `datum` is the flow or stage of a dry channel."""

    flow: str
    rain: str
    time: str | None = None
    pet: str | None = None
    temperature: str | None = None
    rain_unit: series.DepthUnit = "mm"
    pet_unit: series.DepthUnit = "mm"
    temperature_unit: series.TemperatureUnit = "C"
    datum: float = 0
    timezone: str | None = None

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

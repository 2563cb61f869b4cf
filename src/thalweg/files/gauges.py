"""A user's gauge, as a record on a regular time index."""

import math

import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import series
from thalweg.files.cells import TableSource
from thalweg.files.layouts import GaugeLayout, Spelling


def read_gauge(
    source: TableSource, layout: GaugeLayout, spelling: Spelling, with_flow: bool = True
) -> pd.DataFrame:
    quantities = {"rain": series.precipitation(layout.rain, layout.rain_unit)}
    if layout.pet:
        quantities["pet"] = series.evaporation(layout.pet, layout.pet_unit)
    if layout.temperature:
        quantities["temperature"] = series.air_temperature(
            layout.temperature, layout.temperature_unit
        )
    if with_flow:
        quantities["flow"] = series.Quantity(
            layout.flow,
            lambda flow, _: flow - layout.datum,
            lambda _: (0, math.inf),
            f"lies below the datum of {layout.datum:g}; for a stage, give --datum",
            gaps=True,
        )
    record = series.read_series(source, quantities, layout.time, layout.timezone, spelling)
    if (step := record.index[1] - record.index[0]) > DAY:
        raise InputError(f"the time step is {step}, and may be a day at most")
    return record.assign(pet=record["pet"].clip(lower=0)) if layout.pet else record


def with_zone(layout: GaugeLayout, record: pd.DataFrame) -> GaugeLayout:
    """A model keeps the zone that its times were in."""
    zone = pd.DatetimeIndex(record.index).tz
    return layout.model_copy(update={"timezone": str(zone)}) if zone else layout

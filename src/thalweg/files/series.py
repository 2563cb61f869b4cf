"""A user's table as checked, regular series in our units."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from thalweg.core.durations import HOUR
from thalweg.files.cells import Table, TableSource, read_table
from thalweg.files.choices import DepthUnit, TemperatureUnit
from thalweg.files.layouts import Spelling
from thalweg.files.times import read_times, regular_step, time_column


class Quantity(NamedTuple):
    """A column, how to convert it and what it can be; both may depend on the step in hours.
    `rule` completes a sentence about a value outside `limits`."""

    column: str
    convert: Callable[[pd.Series, float], pd.Series]
    limits: Callable[[float], tuple[float, float]]
    rule: str
    gaps: bool = False


def precipitation(column: str, unit: DepthUnit) -> Quantity:
    def limits(hours: float) -> tuple[float, float]:
        return 0, 500 * hours**0.5  # above the world's records for any duration

    return Quantity(column, _to_mm(unit), limits, f"is impossible as rain in {unit}")


def evaporation(column: str, unit: DepthUnit) -> Quantity:
    def limits(hours: float) -> tuple[float, float]:
        return -0.2 * hours, min(3 * hours, 30)  # dew makes it slightly negative

    return Quantity(column, _to_mm(unit), limits, f"is impossible as evaporation in {unit}")


def air_temperature(column: str, unit: TemperatureUnit) -> Quantity:
    zero, degree = {"C": (0, 1), "F": (32, 1.8), "K": (273.15, 1)}[unit]
    rule = f"is impossible as air temperature in {unit}; see --temperature-unit"
    return Quantity(column, lambda values, _: (values - zero) / degree, lambda _: (-70, 57), rule)


def read_series(
    source: TableSource | Table,
    quantities: dict[str, Quantity],
    time: str | None,
    zone: str | None,
    spelling: Spelling,
    skipped_rows: bool = False,
) -> pd.DataFrame:
    """The `quantities` by name, on a sorted time index with one step throughout. With
    `skipped_rows`, steps that the table leaves out are gaps instead of errors."""
    columns = [quantity.column for quantity in quantities.values()]
    table = read_table(source, columns)
    time = time_column(table, time)
    times = read_times(table, time, spelling.time_format, zone)
    numbers = table.numbers(columns, spelling.decimal)

    rows = times[~pd.concat([times, numbers], axis=1).duplicated()].sort_values(kind="stable")
    hours = (step := regular_step(table, time, rows, skipped_rows)) / HOUR
    series = {
        name: _checked(table, quantity, numbers.loc[rows.index, quantity.column], hours)
        for name, quantity in quantities.items()
    }
    result = pd.DataFrame(series).set_axis(pd.DatetimeIndex(rows, name="time"))
    return result.asfreq(step) if skipped_rows else result


def _checked(table: Table, quantity: Quantity, values: pd.Series, hours: float) -> pd.Series:
    if not quantity.gaps and values.isna().any():
        table.refuse(quantity.column, values.isna(), "leaves a gap, and the weather may have none")
    values = quantity.convert(values, hours)
    low, high = quantity.limits(hours)
    if (impossible := (values < low) | (values > high)).any():
        table.refuse(quantity.column, impossible, quantity.rule)
    return values


def _to_mm(unit: DepthUnit) -> Callable[[pd.Series, float], pd.Series]:
    def convert(values: pd.Series, hours: float) -> pd.Series:
        return values * {"mm": 1, "mm/h": hours, "mm/day": hours / 24, "in": 25.4, "m": 1000}[unit]

    return convert

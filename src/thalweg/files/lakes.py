"""Users' lakes: profiles in long or wide tables, and weather. Both become daily means."""

import math
import re

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import series
from thalweg.files.cells import Table, TableSource, read_table
from thalweg.files.layouts import LakeLayout, Spelling
from thalweg.files.times import read_times, time_column

DEGREES = r"( celsius| [(\[]?(°|deg ?)?[cfk][)\]]?)?"
# The names that each column is known by: ours, GLM's and LakeEnsemblR's. `_` counts as a space.
KNOWN_AS = {
    "depth": r"depth( meter| m| [(\[]m[)\]])?",
    "temperature": rf"(water ?)?temp(erature)?{DEGREES}|wtr",
    "air_temperature": rf"((air ?)?temp(erature)?|t ?air){DEGREES}",
    "shortwave": r"short ?wave( radiation downwelling wattpermetersquared)?",
    "longwave": r"long ?wave( radiation downwelling wattpermetersquared)?",
    "humidity": r"(relative )?humidity( percent)?|rel ?hum",
    "wind": r"wind( ?speed)?|ten meter elevation wind speed meterpersecond",
    "rain": r"rain(fall)?( millimeterperday)?|precipitation( millimeterper(day|hour))?",
    "inflow": r"in ?flow( ?rate)?",
    "inflow_temperature": r"in ?flow ?temp(erature)?",
    "oxygenation_flow": r"oxygenation flow|sss ?flow ?rate",
}
WIDE = r"(?:wtr|temp) (\d+(?:\.\d+)?)"  # as rLakeAnalyzer and GLM write them
LIMITS = {
    "shortwave": (-20, 1400, "W/m²"),
    "longwave": (50, 700, "W/m²"),
    "humidity": (0, 110, "%"),
    "wind": (0, 60, "m/s"),
    "rain": (0, math.inf, "any unit"),
    "inflow": (0, math.inf, "any unit"),
    "oxygenation_flow": (0, math.inf, "any unit"),
}
WATER = (-1, 45)  # °C
DEEPEST = 1700  # m
DEPTH_BINS = 200  # observations of a day are averaged within these


class LakeColumns(LakeLayout):
    def read_profiles(self, source: TableSource, spelling: Spelling) -> pd.DataFrame:
        """time, depth and temperature, sorted."""
        if unknown := set(self.names) - {"time", *KNOWN_AS}:
            raise InputError(f"the column {min(unknown)!r} is none of: time, {', '.join(KNOWN_AS)}")
        table = read_table(source, [re.compile(f"{self._pattern('temperature')}|{WIDE}")])
        times = self._times(table, spelling)
        if wide := table.matching(WIDE):
            values = self._water(table, wide, spelling)
            depths = [float(re.findall(r"\d+(?:\.\d+)?", column)[0]) for column in wide]
            rows = {"time": times.repeat(len(wide)).to_numpy(), "depth": depths * len(times)}
            long = pd.DataFrame(rows | {"temperature": values.to_numpy().ravel()})
        else:
            column, depth = self._column(table, "temperature"), self._column(table, "depth")
            spelling = spelling.model_copy(
                update={"decimal": table.decimal([depth, column], spelling.decimal)}
            )
            values = self._water(table, [column], spelling)[column]
            depths_by_row = _depths(table, depth, values.notna(), spelling)
            long = pd.DataFrame({"time": times, "depth": depths_by_row, "temperature": values})
        long = long.dropna()
        if not long["depth"].max() > 0:
            raise InputError(f"{table.name} has no temperatures below the surface")
        bins = (long["depth"] / long["depth"].max() * DEPTH_BINS).round().rename("bin")
        means = long.groupby(["time", bins]).mean().reset_index().drop(columns="bin")
        return means.assign(depth=means["depth"].round(6))

    def read_weather(
        self, source: TableSource, spelling: Spelling, wanted: list[str] | None = None
    ) -> pd.DataFrame:
        """The `wanted` variables by day; by default all that the table has."""
        table = read_table(source, [re.compile(self._pattern("air_temperature"))])
        known = [name for name in KNOWN_AS if name not in ("depth", "temperature")]
        present = [n for n in known if n in self.names or table.matching(KNOWN_AS[n])]
        quantities = {n: self._quantity(n, self._column(table, n)) for n in wanted or present}
        time = self.names.get("time") if table.has(self.names.get("time", "")) else None
        steps = series.read_series(table, quantities, time, self.timezone, spelling)
        step = steps.index[1] - steps.index[0]
        if step > DAY:
            raise InputError(f"{table.name} needs a row a day or more, and has a step of {step}")
        if "humidity" in steps and steps["humidity"].max() <= 1.1:
            raise InputError(f"{table.name}: the humidity must be in %, not a fraction")
        days = steps.groupby(pd.DatetimeIndex(steps.index).tz_localize(None).normalize())
        return days.mean()[days.size() >= 0.9 * (DAY // step)]  # a part of a day would be biased

    def _pattern(self, name: str) -> str:
        return Table.literal(self.names[name]) if name in self.names else KNOWN_AS[name]

    def _column(self, table: Table, name: str) -> str:
        found = table.matching(self._pattern(name))
        if len(found) != 1:
            have = ", ".join(map(str, found or table.cells.columns))
            problem = "several columns" if found else "no column"
            raise InputError(
                f"{table.name} has {problem} for {name} ({have}); give --column.{name}"
            )
        return found[0]

    def _times(self, table: Table, spelling: Spelling) -> pd.Series:
        named = self.names.get("time", "")
        column = time_column(table, named if table.has(named) else None)
        times = read_times(table, column, spelling.time_format, self.timezone, wall_clock=True)
        return times.dt.normalize()

    def _water(self, table: Table, columns: list[str], spelling: Spelling) -> pd.DataFrame:
        unit = self.temperature_unit
        convert = series.air_temperature("", unit).convert
        values = table.numbers(columns, spelling.decimal).apply(convert, args=(0,))
        for column in columns:
            if (wrong := values[column].notna() & ~values[column].between(*WATER)).any():
                table.refuse(
                    column, wrong, f"is impossible for water in {unit}; see --temperature-unit"
                )
        return values

    def _quantity(self, name: str, column: str) -> series.Quantity:
        if name not in LIMITS:
            return series.air_temperature(column, self.temperature_unit)
        low, high, unit = LIMITS[name]
        rule = f"is impossible as {name} in {unit}"
        return series.Quantity(column, lambda values, _: values, lambda _: (low, high), rule)


def _depths(table: Table, column: str, observed: pd.Series, spelling: Spelling) -> pd.Series:
    """Written all as positive or all as negative numbers."""
    depths = table.numbers([column], spelling.decimal)[column]
    if depths.max() <= 0:
        written = pd.to_numeric(table.column(column), errors="coerce")
        depths = -depths.fillna(written[written > -100])  # here -99 is a depth, not a code
    if (wrong := observed & ~depths.between(0, DEEPEST)).any():
        table.refuse(column, wrong, "is no depth in m with the sign of the others")
    return pd.Series(np.abs(depths))

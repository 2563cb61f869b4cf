"""One basin's record, as daily values in CAMELS's units."""

import math
from collections.abc import Collection

import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.variables import SECOND_PRODUCT
from thalweg.files import gaps, joins, series
from thalweg.files.columns import File, Sources, Wanted, check_options, open_files, refuse_absent
from thalweg.files.joins import Record
from thalweg.files.options import Reading
from thalweg.files.table import announce
from thalweg.files.units import conversion

AS_NAMED = ["rain", "radiation", "shortwave", "tmax", "tmin", "vapor_pressure", "pet", "flow"]
KINDS = {name: name for name in AS_NAMED} | {"temperature": "air_temperature"}
SPANNING = ["rain", "air_temperature", "tmax", "tmin"]
INFLATED = "potential_evaporation_sum"  # Caravan's, from ERA5-Land; several times too large
RUNOFF_RATIOS = (1e-4, 3)  # of mean flow to mean rain; CAMELS-US lies well inside
ALL_SEASONS = 330  # days
LEAST_RAIN = 0.1  # mm/day
# W/m² on the brightest 1% of days. No 24-hour mean gets above the upper one, and no mean over
# daylight in CAMELS-US stays below it.
BRIGHTEST = (400, 440)


def read_basin(
    sources: Sources, reading: Reading, area: float | None = None, needed: Collection[str] = ()
) -> tuple[Record, float]:
    """With its gaps, and the mm/day that one unit of its flow is. `area` is in km². Rain and a
    temperature must be there, and what else is `needed`. The flow is blank if there is none."""
    wanted = [Wanted.of(key, kind, reading) for key, kind in KINDS.items()]
    files = open_files(sources, wanted, reading)
    check_options(files, reading)
    wanted = _as_offered(wanted, files, reading)
    found = series.gather(files, wanted, needed=["rain", *needed])
    if "temperature" not in (keys := {s.wanted.key for s in found}) and {"tmax", "tmin"} - keys:
        refuse_absent(files, Wanted("temperature", "air_temperature"), " Or give tmax and tmin.")
    joins.coarsest(found, [kind for kind in KINDS.values() if kind != "flow"])
    table = joins.joined(found, DAY, SPANNING, reading)
    table.index = pd.DatetimeIndex(table.index).normalize().as_unit("ns")
    summary = "\n".join([*(file.summary() for file in files), joins.period(table, DAY)])

    flow = next((s for s in found if s.wanted.kind == "flow"), None)
    if not (flow or reading.is_ahead):
        announce("no observed flow was found; if there is a column of it, give --column.flow")
    unit = _in_mm(
        flow.unit if flow else reading.units.get("flow"), flow and flow.step, reading, area
    )
    if "rain_2" in table:
        table[["rain", "rain_2"]] = gaps.from_each_other(table[["rain", "rain_2"]])
    table["flow"] = unit * table["flow"] if flow else math.nan
    if not reading.known_step:  # a forecast needs its readings most where the rain is unknown
        table["flow"] = gaps.with_known_rain(table["flow"], table["rain"], DAY)
    table = table.loc[:, table.notna().any() | table.columns.isin(["flow", "rain", *needed])]
    _check_plausible(table, files[0].table.name)
    return Record(table, DAY, reading, summary), unit


def as_basin(table: pd.DataFrame, name: str = "gauge") -> xr.Dataset:
    series = {
        column: (("basin", "time"), table[column].to_numpy("float32")[None]) for column in table
    }
    return xr.Dataset(series, {"basin": [name], "time": table.index.to_numpy()})


def _as_offered(wanted: list[Wanted], files: list[File], reading: Reading) -> list[Wanted]:
    """A second product is read where a file has its columns, or the user has named them."""

    def is_there(column: str) -> bool:
        return any(file.table.named(column) for file in files)

    if is_there(INFLATED):
        wanted = [each for each in wanted if each.key != "pet" or each.column]
    return wanted + [
        Wanted(key, KINDS[first], reading.names.get(key, [key])[0])
        for key, first in SECOND_PRODUCT.items()
        if key in reading.names or is_there(key)
    ]


def _in_mm(
    unit: str | None, step: pd.Timedelta | None, reading: Reading, area: float | None
) -> float:
    if area is not None and not 0 < area < math.inf:
        raise InputError(f"--area must be a number of km² above 0, not {area}")
    if depth := unit and conversion(unit, "mm/day", step or DAY):
        return depth[0]
    if volume := unit and conversion(unit, "m³/s", step or DAY):
        if area is None:
            raise InputError(f"flow in {unit} needs the catchment's --area in km²")
        return volume[0] * 86.4 / area
    if area is not None or "flow" in reading.units:
        what = (
            f"{unit!r} is no unit of flow"
            if "flow" in reading.units
            else "--area needs the flow's unit"
        )
        raise InputError(f"{what}; give --flow-unit, such as m3/s, L/s or cfs")
    return 1


def _check_plausible(table: pd.DataFrame, name: str) -> None:
    """Wrong units and columns that no single value gives away."""
    every = table.reindex(columns=list(KINDS))
    mean, days, brightest = every.mean(), every.count(), every.quantile(0.99)
    is_year = days >= ALL_SEASONS
    problems = {
        "rain is too low to be in mm/day; give --rain-unit": (
            is_year["rain"] and mean["rain"] < LEAST_RAIN
        ),
        "tmin is above tmax": mean["tmin"] > mean["tmax"],
        "flow never changes": is_year["flow"] and table["flow"].nunique() < 2,
        "radiation is too low for a mean over daylight; if it is a mean over 24 hours, name it "
        "with --column.shortwave": is_year["radiation"] and brightest["radiation"] < BRIGHTEST[0],
        "shortwave is too high for a mean over 24 hours; if it is a mean over daylight, name it "
        "with --column.radiation": brightest["shortwave"] > BRIGHTEST[1],
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"{name}: {problem}")
    if days["rain"] < 90:  # as in a daily job, whose flow is that of earlier rain
        return
    # A few weeks may be a drought or a flood.
    least, most = (
        RUNOFF_RATIOS if is_year["flow"] else (0, RUNOFF_RATIOS[1] * (1 + 90 / (days["flow"] + 1)))
    )
    if mean["flow"] < least * mean["rain"] or mean["flow"] > most * mean["rain"]:
        raise InputError(
            f"{name}: a mean flow of {mean['flow']:.3g} mm/day is impossible from "
            f"{mean['rain']:.3g} mm/day of rain; see --flow-unit and --rain-unit"
        )

"""Users' basins: a daily table for each, in CAMELS's units, and a table of their attributes."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.core.settings import Settings
from thalweg.datasets.camels import CUBIC_FOOT, read_camels
from thalweg.datasets.camels_download import parts
from thalweg.files import series
from thalweg.files.cells import TableSource, read_table
from thalweg.files.choices import READ_SUFFIXES, FlowUnit
from thalweg.files.layouts import Spelling

CUBIC_METRES = {"m3/s": 1, "L/s": 0.001, "cfs": CUBIC_FOOT}
ATTRIBUTES_FILE, ID_COLUMN = "attributes", "basin"
RUNOFF_RATIOS = (1e-4, 3)  # of mean flow to mean rain; CAMELS-US lies well inside


class Units(Settings):
    """`area` is in km²."""

    flow_unit: FlowUnit = "mm/day"
    area: float | None = Field(None, gt=0)

    def flow_in_mm(self) -> float:
        """The mm/day that one unit of flow is."""
        if self.flow_unit == "mm/day":
            return 1
        if self.area is None:
            raise InputError(f"flow in {self.flow_unit} needs the catchment's --area in km²")
        return CUBIC_METRES[self.flow_unit] * 86.4 / self.area


def read_basin(
    source: TableSource, units: Units, spelling: Spelling, gaps: bool, name: str = "gauge"
) -> xr.Dataset:
    """One basin. The flow may always have gaps, and with `gaps` the weather too."""

    def within(column: str, low: float, high: float, unit: str) -> series.Quantity:
        rule = f"is impossible as {column} in {unit}"
        return series.Quantity(column, lambda values, _: values, lambda _: (low, high), rule)

    weather = {
        "rain": series.precipitation("rain", "mm"),
        "radiation": within("radiation", 0, 1100, "W/m²"),
        "tmax": within("tmax", -70, 57, "°C"),
        "tmin": within("tmin", -70, 45, "°C"),
        "vapor_pressure": within("vapor_pressure", 0, 7000, "Pa"),
    }
    quantities = {key: quantity._replace(gaps=gaps) for key, quantity in weather.items()}
    quantities["flow"] = within("flow", 0, math.inf, units.flow_unit)._replace(gaps=True)
    table = series.read_series(source, quantities, None, None, spelling, skipped_rows=gaps)
    table["flow"] *= units.flow_in_mm()
    _check_plausible(table, "the table" if isinstance(source, pd.DataFrame) else str(source))
    table.index = pd.DatetimeIndex(table.index).normalize().as_unit("ns")
    return table.astype("float32").to_xarray().expand_dims(basin=[name])


def read_folder(folder: Path, spelling: Spelling, forcing: str = "maurer_extended") -> xr.Dataset:
    """CAMELS-US as it unpacks, or `attributes.csv` and a table named after each `basin` in it."""
    camels = parts(folder, forcing)
    if camels["flow"].is_dir():
        ids = [
            {f.name.split("_")[0] for f in camels[p].rglob("[0-9]*_*")} for p in ("forcing", "flow")
        ]
        if not (basins := sorted(ids[0] & ids[1])):
            raise InputError(f"{camels['forcing']} has no basins; choose another with --forcing")
        return read_camels(**camels, basins=basins)

    tables = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in READ_SUFFIXES]
    attributes = _read_attributes(_named(tables, ATTRIBUTES_FILE, folder), spelling)
    records = [
        read_basin(_named(tables, basin, folder), Units(), spelling, gaps=True, name=basin)
        for basin in progress(attributes.index, "Reading basins")
    ]
    joined = xr.concat(records, "basin", join="outer")
    joined = joined.reindex(time=pd.date_range(*joined.indexes["time"][[0, -1]], unit="ns"))
    return joined.assign(attributes=xr.DataArray(attributes, dims=["basin", "attribute"]))


def _named(files: list[Path], name: str, folder: Path) -> Path:
    """Looked up among the folder's files, so that no name can lead out of it."""
    found = [file for file in files if file.stem.casefold() == name.casefold()]
    if len(found) != 1:
        raise InputError(f"{folder} needs one table named {name!r}, and has {len(found)}")
    return found[0]


def _read_attributes(file: Path, spelling: Spelling) -> pd.DataFrame:
    table = read_table(file, [ID_COLUMN])
    ids = table.column(ID_COLUMN).astype(str).str.strip()
    if (wrong := ids.isna() | ids.duplicated()).any():
        table.refuse(ID_COLUMN, wrong, "is no id, or is there twice")
    names = [name for name in table.cells.columns if name and name != ids.name]
    # A column without any number, such as the basins' names, is no attribute.
    names = [n for n in names if table.column(n).astype(str).str.fullmatch(r"[-+\d.,eE ]*\d").any()]
    attributes = table.numbers(names, spelling.decimal).dropna(axis="columns", how="all")
    if attributes.empty:
        raise InputError(f"{file} has no attributes")
    return attributes.set_axis(ids.to_numpy(str)).sort_index()


def _check_plausible(table: pd.DataFrame, name: str) -> None:
    """Wrong units that no single value gives away."""
    if (step := table.index[1] - table.index[0]) != DAY:
        raise InputError(f"{name} needs one row a day, and has a step of {step}")
    mean = table.mean()
    problems = {
        "vapor_pressure is too low to be in Pa": mean["vapor_pressure"] < 50,
        "radiation is too low to be in W/m²": mean["radiation"] < 50,
        "rain is too low to be in mm/day": mean["rain"] < 0.1,
        "tmin is above tmax": mean["tmin"] > mean["tmax"],
        "flow is missing or never changes": not table["flow"].std() > 0,
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"{name}: {problem}")
    if not RUNOFF_RATIOS[0] < np.divide(mean["flow"], mean["rain"]) < RUNOFF_RATIOS[1]:
        raise InputError(
            f"{name}: a mean flow of {mean['flow']:.3g} mm/day is impossible from "
            f"{mean['rain']:.3g} mm/day of rain; see --flow-unit and --area"
        )

"""Users' basins: a record for each, as daily values in CAMELS's units, and their attributes."""

import math
from dataclasses import replace
from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.datasets.camels import read_camels
from thalweg.datasets.camels_download import parts
from thalweg.files import gaps, joins, numbers, series
from thalweg.files.columns import Sources, Wanted, check_options, open_files
from thalweg.files.formats import SUFFIXES, open_table
from thalweg.files.joins import Record
from thalweg.files.options import Reading, for_file
from thalweg.files.table import announce, label, listed
from thalweg.files.units import conversion

WEATHER = ["rain", "radiation", "tmax", "tmin", "vapor_pressure"]
ATTRIBUTES_FILE, ID_COLUMN = "attributes", "basin( id)?|gauge id"
RUNOFF_RATIOS = (1e-4, 3)  # of mean flow to mean rain; CAMELS-US lies well inside
LEAST_RAIN = 0.1  # mm/day
LEAST_KNOWN = 4  # basins, for an attribute to be learnt


def read_basin(
    sources: Sources, reading: Reading, area: float | None = None
) -> tuple[Record, float]:
    """With its gaps, and the mm/day that one unit of its flow is. `area` is in km²."""
    wanted = [Wanted.of(name, name, reading) for name in [*WEATHER, "flow"]]
    files = open_files(sources, wanted, reading)
    check_options(files, reading)
    found = series.gather(files, wanted, needed=[*WEATHER, "flow"])
    joins.coarsest(found, WEATHER)
    table = joins.joined(found, DAY, WEATHER, reading)
    table.index = pd.DatetimeIndex(table.index).normalize().as_unit("ns")
    summary = "\n".join([*(file.summary() for file in files), joins.period(table, DAY)])
    unit = _flow_in_mm(next(s for s in found if s.wanted.kind == "flow"), reading, area)
    table["flow"] = gaps.with_known_rain(unit * table["flow"], table["rain"], DAY)
    _check_plausible(table, files[0].table.name)
    return Record(table, DAY, reading, summary), unit


def as_basin(table: pd.DataFrame, name: str = "gauge") -> xr.Dataset:
    return table.astype("float32").to_xarray().expand_dims(basin=[name])


def read_folder(folder: Path, reading: Reading, forcing: str = "maurer_extended") -> xr.Dataset:
    """CAMELS-US as it unpacks, or `attributes.csv` and a table named after each `basin` in it.
    The attribute `summary` says what was read."""
    camels = parts(folder, forcing)
    if camels["flow"].is_dir():
        ids = [
            {f.name.split("_")[0] for f in camels[p].rglob("[0-9]*_*")} for p in ("forcing", "flow")
        ]
        if not (basins := sorted(ids[0] & ids[1])):
            raise InputError(f"{camels['forcing']} has no basins; choose another with --forcing")
        summary = f"Read {len(basins)} basins of CAMELS-US, with the forcing {forcing}."
        return read_camels(**camels, basins=basins).assign_attrs(summary=summary)

    tables: dict[str, list[Path]] = {}
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() in SUFFIXES:
            tables.setdefault(label(_stem(file)), []).append(file)
    attributes = _read_attributes(_named(tables, ATTRIBUTES_FILE, folder), reading)
    files = [_named(tables, basin, folder) for basin in attributes.index]
    # A spreadsheet drops an id's leading zeros, which its file still has.
    attributes.index = pd.Index(
        [max(basin, _stem(f), key=len) for basin, f in zip(attributes.index, files, strict=True)]
    )
    records = [read_basin(file, reading)[0] for file in progress(files, "Reading basins")]
    joined = xr.concat(
        map(as_basin, (r.table for r in records), attributes.index), "basin", join="outer"
    )
    joined = joined.reindex(time=pd.date_range(*joined.indexes["time"][[0, -1]], unit="ns"))
    missing = pd.DataFrame([r.table.isna().sum() for r in records]).sum()
    summary = (
        f"{records[0].summary}\nand {len(records) - 1} more basins. Gaps in all: "
        f"{', '.join(f'{name} {n:,}' for name, n in missing.items() if n) or 'none'}.\n"
        f"Attributes: {listed(list(attributes))}"
    )
    return joined.assign(
        attributes=xr.DataArray(attributes, dims=["basin", "attribute"])
    ).assign_attrs(summary=summary)


def _flow_in_mm(flow: series.Series, reading: Reading, area: float | None) -> float:
    if area is not None and not 0 < area < math.inf:
        raise InputError(f"--area must be a number of km² above 0, not {area}")
    if depth := flow.unit and conversion(flow.unit, "mm/day", flow.step):
        return depth[0]
    if volume := flow.unit and conversion(flow.unit, "m³/s", flow.step):
        if area is None:
            raise InputError(f"flow in {flow.unit} needs the catchment's --area in km²")
        return volume[0] * 86.4 / area
    if area is not None or "flow" in reading.units:
        what = (
            f"{flow.unit!r} is no unit of flow"
            if "flow" in reading.units
            else "--area needs the flow's unit"
        )
        raise InputError(f"{what}; give --flow-unit, such as m3/s, L/s or cfs")
    return 1


def _stem(file: Path) -> str:
    return Path(file.stem).stem if Path(file.stem).suffix.lower() in SUFFIXES else file.stem


def _named(tables: dict[str, list[Path]], name: str, folder: Path) -> Path:
    """Looked up among the folder's files, so that no name can lead out of it."""
    found = tables.get(label(name), [])
    found = [file for file in found if _stem(file) == name] or found
    if len(found) != 1:
        raise InputError(f"{folder} needs one table named {name!r}, and has {len(found)}")
    return found[0]


def _read_attributes(file: Path, reading: Reading) -> pd.DataFrame:
    table = open_table(file, ID_COLUMN)
    if len(found := table.matching(ID_COLUMN)) != 1:
        raise InputError(f"{file} needs one column named basin; it has: {table.listed()}")
    ids = table.cells[found[0]].astype(str).str.strip()
    table = replace(
        table,
        cells=table.cells[~ids.str.fullmatch(r"(?i)totals?|sum|mean|average|\W*").fillna(False)],
    )
    if (wrong := (ids := ids[table.cells.index]).isna() | ids.duplicated()).any():
        table.refuse(found[0], wrong, "is no id, or is there twice")
    names = [
        name for name in table.cells.columns if name and name != found[0] and table.named(name)
    ]
    # A column without any number, such as the basins' names, is no attribute.
    names = [n for n in names if table.cells[n].astype(str).str.fullmatch(r"[-+\d.,eE ]*\d").any()]
    mark = numbers.decimal_mark(table, names, for_file(reading.decimal, table.name))
    attributes = pd.DataFrame(
        {name: numbers.numbers(table, name, mark) for name in names}, table.cells.index
    )
    useless = (attributes.nunique() < 2) | (attributes.count() < min(LEAST_KNOWN, len(attributes)))
    if useless.all():
        raise InputError(f"{file} has no attributes that differ between basins")
    if useless.any():
        left_out = listed(list(attributes.columns[useless]))
        announce(f"{file}: {left_out} never vary or are hardly known, and are left out")
    return attributes.loc[:, ~useless].set_axis(ids.to_numpy(str)).sort_index()


def _check_plausible(table: pd.DataFrame, name: str) -> None:
    """Wrong units that no single value gives away."""
    mean = table.mean()
    problems = {
        "rain is too low to be in mm/day; give --rain-unit": mean["rain"] < LEAST_RAIN,
        "tmin is above tmax": mean["tmin"] > mean["tmax"],
        "flow is missing or never changes": table["flow"].nunique() < 2,
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"{name}: {problem}")
    if not RUNOFF_RATIOS[0] < mean["flow"] / mean["rain"] < RUNOFF_RATIOS[1]:
        raise InputError(
            f"{name}: a mean flow of {mean['flow']:.3g} mm/day is impossible from "
            f"{mean['rain']:.3g} mm/day of rain; see --flow-unit and --rain-unit"
        )

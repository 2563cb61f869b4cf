"""Folders of basins: CAMELS-US, Caravan, or a table for each basin beside `attributes.csv`."""

from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.core.variables import MAX_BASINS
from thalweg.datasets.camels import read_camels
from thalweg.datasets.camels_download import parts
from thalweg.files.attributes import read_attributes, worth_learning
from thalweg.files.basin import as_basin, read_basin
from thalweg.files.formats import SUFFIXES
from thalweg.files.options import Reading
from thalweg.files.table import announce, label, listed

ATTRIBUTES_FILE = "attributes"
# Of Caravan's 200, those of the same kinds: its climate indices, and HydroATLAS's terrain, soil and
# land cover. From its version 1.5, those that need evaporation are named for their source.
CARAVAN_ATTRIBUTES = [
    *(f"{name}{source}" for name in ("pet_mean", "aridity") for source in ("", "_FAO_PM")),
    *["p_mean", "frac_snow", "high_prec_freq", "high_prec_dur", "low_prec_freq", "low_prec_dur"],
    *["area", "ele_mt_sav", "slp_dg_sav", "gwt_cm_sav", "soc_th_sav", "kar_pc_sse"],
    *["snd_pc_sav", "slt_pc_sav", "cly_pc_sav", "for_pc_sse", "crp_pc_sse", "urb_pc_sse"],
    *["gla_pc_sse", "lka_pc_sse", "dor_pc_pva"],
]
CARAVAN_RECORDS = ["timeseries/netcdf/*/*.nc", "timeseries/csv/*/*.csv"]

Listing = tuple[dict[str, Path], pd.DataFrame, pd.Series]  # files, attributes and regions by id


def read_folder(folder: Path, reading: Reading, forcing: str = "maurer_extended") -> xr.Dataset:
    """The attribute `summary` says what was read."""
    camels = parts(folder, forcing)
    if camels["flow"].is_dir():
        listings = [
            {f.name.split("_")[0] for f in camels[p].rglob("[0-9]*_*")} for p in ("forcing", "flow")
        ]
        if not (basins := sorted(listings[0] & listings[1])):
            raise InputError(f"{camels['forcing']} has no basins; choose another with --forcing")
        summary = f"Read {len(basins)} basins of CAMELS-US, with the forcing {forcing}."
        return read_camels(**camels, basins=basins).assign_attrs(summary=summary)

    is_caravan = (folder / "timeseries").is_dir()
    files, attributes, regions = (_caravan if is_caravan else _tables)(folder, reading)
    if len(files) > MAX_BASINS:
        raise InputError(f"{folder} has {len(files):,} basins, and the limit is {MAX_BASINS:,}")
    records, summaries, missing = [], [], []
    for basin in progress(sorted(files), "Reading basins"):
        try:
            record = read_basin(files[basin], reading, needed=["flow"])[0]
        except InputError as error:
            if not is_caravan:  # one's own files can be mended
                raise
            announce(f"{basin} is left out: {error}")
            continue
        records.append(as_basin(record.table, basin))
        summaries.append(record.summary)
        missing.append(record.table.isna().sum())
    if not records:
        raise InputError(f"{folder} has no basin that can be read")

    joined = xr.concat(records, "basin", join="outer")
    joined = joined.reindex(
        time=pd.date_range(*joined.indexes["time"][[0, -1]], unit="ns"), copy=False
    )
    ids = joined["basin"].values
    attributes = worth_learning(attributes.reindex(ids), folder)
    gaps = ", ".join(f"{name} {n:,.0f}" for name, n in pd.DataFrame(missing).sum().items() if n)
    summary = (
        f"{summaries[0]}\nand {len(ids) - 1} more basins. Gaps in all: {gaps or 'none'}.\n"
        f"Attributes: {listed(list(attributes))}"
    )
    joined["attributes"] = xr.DataArray(attributes, dims=["basin", "attribute"])
    joined.coords["region"] = "basin", regions.reindex(ids, fill_value="").to_numpy(str)
    return joined.assign_attrs(summary=summary)


def stem(file: Path) -> str:
    return Path(file.stem).stem if Path(file.stem).suffix.lower() in SUFFIXES else file.stem


def _tables(folder: Path, reading: Reading) -> Listing:
    tables: dict[str, list[Path]] = {}
    for file in sorted(folder.iterdir()):
        if file.suffix.lower() in SUFFIXES:
            tables.setdefault(label(stem(file)), []).append(file)
    attributes, regions = read_attributes(_named(tables, ATTRIBUTES_FILE, folder), reading)
    files = [_named(tables, basin, folder) for basin in attributes.index]
    # A spreadsheet drops an id's leading zeros, which its file still has.
    ids = [max(basin, stem(f), key=len) for basin, f in zip(attributes.index, files, strict=True)]
    return dict(zip(ids, files, strict=True)), attributes.set_axis(ids), regions.set_axis(ids)


def _caravan(folder: Path, reading: Reading) -> Listing:
    """A basin's region is the data set that it comes from."""
    files = {f.stem: f for pattern in reversed(CARAVAN_RECORDS) for f in folder.glob(pattern)}
    tables = [read_attributes(f, reading)[0] for f in sorted(folder.glob("attributes/*/*.csv"))]
    if not (files and tables):
        raise InputError(f"{folder} needs Caravan's attributes/*/*.csv and {CARAVAN_RECORDS[0]}")
    attributes = pd.concat(table.filter(CARAVAN_ATTRIBUTES) for table in tables)
    regions = pd.Series({basin: file.parent.name for basin, file in files.items()})
    return files, attributes.groupby(level=0).first(), regions


def _named(tables: dict[str, list[Path]], name: str, folder: Path) -> Path:
    """Looked up among the folder's files, so that no name can lead out of it."""
    found = tables.get(label(name), [])
    found = [file for file in found if stem(file) == name] or found
    if len(found) != 1:
        raise InputError(f"{folder} needs one table named {name!r}, and has {len(found)}")
    return found[0]

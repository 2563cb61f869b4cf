"""Reads CAMELS-US in its own layout, with any of its four forcings."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError

# The forcings differ in their headers, a few of which are broken, but not in their columns.
FORCING = {
    4: ("shortwave", "W m-2"),  # the file has the seconds of daylight here
    5: ("rain", "mm day-1"),
    6: ("radiation", "W m-2"),
    8: ("tmax", "degC"),
    9: ("tmin", "degC"),
    10: ("vapor_pressure", "Pa"),
}
CUBIC_FOOT = 0.3048**3  # m³


def read_camels(forcing: Path, flow: Path, attributes: Path, basins: list[str]) -> xr.Dataset:
    """Daily weather and flow in mm/day by `basin` and `time`, and numeric `attributes`."""
    forcing_files, flow_files = _files(forcing, basins), _files(flow, basins)
    weather, areas = zip(*map(_read_forcing, forcing_files), strict=True)
    days = pd.date_range(
        min(table.index[0] for table in weather),
        max(table.index[-1] for table in weather),
        unit="ns",
    )
    values = np.stack([table.reindex(days).to_numpy("float32") for table in weather])
    discharge = np.stack([_read_flow(file).reindex(days).to_numpy() for file in flow_files])
    depth = discharge * CUBIC_FOOT * 86400 * 1000 / np.array(areas)[:, None]

    table = _read_attributes(attributes).reindex(basins)
    series = ("basin", "time")
    return xr.Dataset(
        {
            **{
                name: (series, values[..., i], {"units": units})
                for i, (name, units) in enumerate(FORCING.values())
            },
            "flow": (series, depth.astype("float32"), {"units": "mm day-1"}),
            "attributes": (("basin", "attribute"), table.to_numpy(float)),
        },
        coords={"basin": basins, "time": days, "attribute": list(table.columns)},
    )


def _files(folder: Path, basins: list[str]) -> list[Path]:
    found = {file.name.split("_")[0]: file for file in sorted(folder.rglob("[0-9]*_*.txt"))}
    if missing := [basin for basin in basins if basin not in found]:
        raise InputError(f"{folder} has no file for {len(missing)} basins, such as {missing[0]}")
    return [found[basin] for basin in basins]


def _read_forcing(file: Path) -> tuple[pd.DataFrame, float]:
    """The weather, and the basin's area in m²."""
    try:
        rows = _read_columns(file, [0, 1, 2, *FORCING], skip=4)
        area = float(np.loadtxt(file, skiprows=2, max_rows=1))
    except ValueError as error:
        raise InputError(f"{file} is not a CAMELS forcing file: {error}") from None
    if not area > 0:
        raise InputError(f"{file} needs the basin's area on line 3")
    table = pd.DataFrame(rows[:, 3:], _dates(rows, file), [name for name, _ in FORCING.values()])
    return table.assign(shortwave=table["radiation"] * table["shortwave"] / 86400), area


def _read_flow(file: Path) -> pd.Series:
    """In cubic feet per second."""
    try:
        rows = _read_columns(file, [1, 2, 3, 4])
    except ValueError as error:
        raise InputError(f"{file} is not a CAMELS streamflow file: {error}") from None
    return pd.Series(np.where(rows[:, 3] < 0, np.nan, rows[:, 3]), _dates(rows, file))


def _read_columns(file: Path, columns: list[int], skip: int = 0) -> np.ndarray:
    table = pd.read_csv(file, sep=r"\s+", header=None, skiprows=skip, usecols=columns)
    return table[columns].to_numpy(float)


def _dates(rows: np.ndarray, file: Path) -> pd.DatetimeIndex:
    year, month, day = rows[:, :3].astype(int).T
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    dates = pd.DatetimeIndex((months.astype("datetime64[D]") + day - 1).astype("datetime64[ns]"))
    if dates.has_duplicates:
        raise InputError(f"{file} has {dates[dates.duplicated()][0]:%Y-%m-%d} twice")
    return dates


def _read_attributes(folder: Path) -> pd.DataFrame:
    files = sorted(folder.glob("camels_*.txt"))
    if not files:
        raise InputError(f"{folder} has no attribute files, such as camels_topo.txt")
    tables = [pd.read_csv(file, sep=";", dtype={"gauge_id": str}, index_col=0) for file in files]
    return pd.concat(tables, axis="columns").select_dtypes("number")


def as_gauges(camels: xr.Dataset) -> xr.Dataset:
    """With the runoff study's variables, by `gauge` and `time`."""
    temperature = (camels["tmax"] + camels["tmin"]) / 2
    place = camels["attributes"].sel
    gauges = camels[["rain", "flow"]].assign(
        temperature=temperature.assign_attrs(units="degC"),
        latitude=place(attribute="gauge_lat", drop=True),
        longitude=place(attribute="gauge_lon", drop=True),
    )
    return gauges.rename(basin="gauge")


def read_sample(folder: Path, flow: Path, attributes: Path) -> xr.Dataset:
    """The basins that a `folder` has another forcing for."""
    basins = sorted(file.name.split("_")[0] for file in folder.rglob("[0-9]*_*.txt"))
    return read_camels(folder, flow, attributes, basins)

"""The public and synthetic lakes. Each has daily weather by `time`, the `process` model's
temperature, and what was `observed`. Their protocol fixes `depth` to the process model's."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError

WEATHER = {
    "AirTemp": ("air_temperature", "degC"),
    "ShortWave": ("shortwave", "W m-2"),
    "LongWave": ("longwave", "W m-2"),
    "RelHum": ("humidity", "percent"),
    "WindSpeed": ("wind", "m s-1"),
    "Rain": ("rain", "mm"),
    "Snow": ("snow", "m day-1"),
    "InFlowRate": ("inflow", "m3 s-1"),
    "InFlowTemp": ("inflow_temperature", "degC"),
    "SSSFlowRate": ("oxygenation_flow", "m3 s-1"),
    "ice": ("ice", "1"),
}
DEPTH_TOLERANCE = 0.005  # m; depths of a third of a metre are written with two decimals


def read_mendota(weather: Path, glm: Path, profiles: Path) -> xr.Dataset:
    modelled = pd.read_feather(glm)
    modelled.index = pd.DatetimeIndex(modelled["DateTime"]).tz_localize(None)
    drivers = pd.read_feather(weather)
    drivers.index = pd.to_datetime(drivers["time"])
    observed = pd.read_feather(profiles).rename(columns={"DateTime": "time", "Depth": "depth"})
    return _assemble(
        drivers.join(modelled["ice"]),
        modelled.filter(like="temp_").rename(columns=lambda name: float(name[len("temp_") :])),
        observed,
    )


def read_fcr(weather: Path, glm: Path, profiles: Path) -> xr.Dataset:
    drivers = _read_csv(weather).set_index("time")
    drivers["Rain"] /= 24  # as published it sums to 23–34 m a year, 24 times the real amount
    observed = _read_csv(profiles).rename(columns={"temp_observed": "temp"})
    return _assemble(drivers, _by_depth(_read_csv(glm)), observed)


def read_synthetic(weather: Path, glm: Path, profiles: Path) -> xr.Dataset:
    drivers = _read_csv(weather).set_index("time")
    return _assemble(drivers, _by_depth(_read_csv(glm)), _read_csv(profiles))


def _read_csv(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path)
        return table.assign(time=pd.to_datetime(table["time"], format="ISO8601"))
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} is not a table with ISO dates under 'time': {error}") from None


def _by_depth(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot_table(index="time", columns="depth", values="temp")


def _assemble(drivers: pd.DataFrame, modelled: pd.DataFrame, observed: pd.DataFrame) -> xr.Dataset:
    """Put everything on the process model's days and depths. Observations off them are left out."""
    days = pd.date_range(modelled.index.min(), modelled.index.max(), unit="ns")
    modelled = modelled.reindex(days).sort_index(axis="columns")
    depths = modelled.columns.to_numpy(float)
    drivers = drivers.reindex(days).filter(list(WEATHER)).astype(float)
    drivers *= np.where(drivers.columns == "Rain", 1000, 1)  # GLM's rain is in m/day
    for name, table in (("weather", drivers), ("process model's output", modelled)):
        if (gaps := table.isna().stack()).any():
            day, column = gaps.idxmax()
            raise InputError(f"the lake's {name} has no value for {column} on {day:%Y-%m-%d}")

    level = pd.Index(depths).get_indexer(observed["depth"], "nearest", tolerance=DEPTH_TOLERANCE)
    observed = observed.assign(
        time=pd.to_datetime(observed["time"]).dt.normalize(),
        depth=np.where(level >= 0, depths[level], np.nan),
    )
    temperature = _by_depth(observed).reindex(index=days, columns=depths).to_numpy(float)
    day, level = np.nonzero(np.isfinite(temperature))
    return xr.Dataset(
        {
            **{
                WEATHER[column][0]: ("time", values.to_numpy(), {"units": WEATHER[column][1]})
                for column, values in drivers.items()
            },
            "process": (("time", "process_depth"), modelled.to_numpy(float), {"units": "degC"}),
            "observed": ("observation", temperature[day, level], {"units": "degC"}),
        },
        coords={
            "time": days,
            "depth": ("depth", depths, {"units": "m"}),
            "process_depth": ("process_depth", depths, {"units": "m"}),
            "observed_time": ("observation", days[day]),
            "observed_depth": ("observation", depths[level], {"units": "m"}),
        },
    )

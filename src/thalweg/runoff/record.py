"""A gauge's record: a table on a regular time index, with `rain` and perhaps `pet` in mm per
step, `temperature` in °C, and `upstream` and `flow` in any unit. Missing flows are NaN."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY, YEAR

SPIN_UP = pd.Timedelta(days=30)
WEATHER = {"rain": "mm", "pet": "mm", "temperature": "degC", "upstream": ""}


def weather_names(names: Iterable) -> list[str]:
    """Those of `WEATHER`, and their kin: single rain gauges, and the spread of filled gaps."""
    return [name for name in names if name.partition("_")[0] in WEATHER]


def weather_of(record: pd.DataFrame) -> xr.Dataset:
    """Without the flow, so that none can enter a simulation."""
    known = weather_names(record)
    variables = {
        name: ("time", record[name].to_numpy(), {"units": WEATHER[name.partition("_")[0]]})
        for name in known
    }
    return xr.Dataset(variables, {"time": record.index.rename("time")})


def past_of(record: pd.DataFrame, datum: float) -> xr.Dataset:
    """The weather, and the flow above the `datum`."""
    return weather_of(record).assign(flow=("time", record["flow"].to_numpy() - datum))


def record_of(weather: xr.Dataset) -> pd.DataFrame:
    columns = {name: weather[name].values for name in weather_names(weather)}
    return pd.DataFrame(columns, weather.indexes["time"], copy=False)


def clock(record: pd.DataFrame) -> pd.DatetimeIndex:
    """The local times, which people's habits and the seasons follow."""
    return pd.DatetimeIndex(record.index).tz_localize(None)


def step_of(record: pd.DataFrame) -> pd.Timedelta:
    return record.index[1] - record.index[0]


def flow_to_fit(record: pd.DataFrame) -> np.ndarray:
    """The flow to fit: NaN until the unknown rain before the record has faded."""
    flow = record["flow"].to_numpy(float, copy=True)
    flow[: min(SPIN_UP // step_of(record), len(flow) // 10)] = np.nan
    return flow


def validation_start(record: pd.DataFrame) -> int:
    """The row that leaves the last third of the flows, as whole years if there are enough."""
    observed = np.flatnonzero(~np.isnan(flow_to_fit(record)))
    held_out = observed[-1] + 1 - observed[2 * len(observed) // 3]
    year = YEAR / step_of(record)
    whole_years = round(round(held_out / year) * year)
    usable = held_out >= 0.95 * year and observed[-1] - whole_years > observed[len(observed) // 2]
    return int(observed[-1] + 1 - (whole_years if usable else held_out))


def coarsened(record: pd.DataFrame, most: int) -> pd.DataFrame:
    """With neighbouring steps merged until about `most` are left, or they are a day long."""
    merged = min(-(-len(record) // most), DAY // step_of(record))
    if merged <= 1:
        return record
    whole = record.iloc[: len(record) // merged * merged]
    groups = whole.groupby(np.arange(len(whole)) // merged)
    how = {name: "sum" if name.startswith(("rain", "pet")) else "mean" for name in record}
    return groups.agg(how).set_axis(whole.index[::merged])

"""A user's profiles, weather and process model, brought onto the same days and depths."""

import warnings

import numpy as np
import pandas as pd

from thalweg.core.errors import InputError
from thalweg.files.cells import TableSource
from thalweg.files.lakes import LakeColumns
from thalweg.files.layouts import Spelling
from thalweg.lake.casts import Casts

MOST_DEPTHS = 60
EVEN_DEPTHS = 41


def read_drivers(
    columns: LakeColumns,
    weather: TableSource,
    process: TableSource | None,
    spelling: Spelling,
    wanted: list[str] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The weather by day, and the process model's temperature by day and depth."""
    days = columns.read_weather(weather, spelling, wanted)
    if process is None:
        return days, None
    long = columns.model_copy(update={"names": {}}).read_profiles(process, spelling)
    modelled = long.pivot_table(index="time", columns="depth", values="temperature")
    modelled = modelled.interpolate("index", axis="columns", limit_direction="both")
    shared = days.loc[modelled.index[0] : modelled.index[-1]]
    if shared.empty or modelled.shape[1] < 2:
        raise InputError("the process model needs two depths or more, on the days of the weather")
    if len(missing := shared.index.difference(modelled.index)):
        raise InputError(f"the process model has no profile on {missing[0]:%Y-%m-%d}")
    if left_out := len(days) - len(shared):
        warnings.warn(
            f"{left_out} days of weather lie outside the process model's run", stacklevel=3
        )
    return shared, modelled


def casts_on(days: pd.Index, profiles: pd.DataFrame) -> Casts:
    """The observations on these days."""
    day = days.get_indexer(pd.Index(profiles["time"]))
    casts = Casts(day, profiles["depth"].to_numpy(), profiles["temperature"].to_numpy())
    return casts[day >= 0]


def depth_grid(observed: np.ndarray) -> np.ndarray:
    """The observed depths if they are a few fixed ones; else even steps down to the deepest."""
    if not len(observed):
        raise InputError("no profile lies within the days of the weather")
    depths, counts = np.unique(observed, return_counts=True)
    if 5 <= len(depths) <= MOST_DEPTHS and np.median(counts) > 2:
        return depths
    return np.linspace(0, depths[-1], EVEN_DEPTHS).round(6)


def gridded(casts: Casts, days: int, depths: np.ndarray) -> np.ndarray:
    """(day, depth), with each observation at its nearest depth and NaN elsewhere."""
    level = pd.Index(depths).get_indexer(pd.Index(casts.depth), "nearest")
    table = pd.Series(casts.temperature).groupby([casts.day, level]).mean().unstack()
    return table.reindex(index=range(days), columns=range(len(depths))).to_numpy()

"""Users' profiles, weather and process model, as the dataset that every model takes."""

import warnings
from pathlib import Path

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.files.cells import TableSource
from thalweg.files.lakes import KNOWN_AS, LakeColumns
from thalweg.files.layouts import LakeLayout, Spelling

CELSIUS, METRES = {"units": "degC"}, {"units": "m"}


def read_lake(
    profiles: TableSource,
    weather: TableSource,
    process: TableSource | None,
    layout: LakeLayout,
    spelling: Spelling,
) -> xr.Dataset:
    observed = read_profiles(profiles, layout, spelling)
    lake = read_weather(weather, process, layout, spelling)
    kept = observed[observed["time"].isin(lake.indexes["time"])]
    if kept.empty:
        raise InputError("no profile lies within the days of the weather")
    if left_out := len(observed) - len(kept):
        warnings.warn(f"{left_out} observations on days without weather are left out", stacklevel=3)
    return lake.assign(
        observed=("observation", kept["temperature"].to_numpy(), CELSIUS)
    ).assign_coords(
        observed_time=("observation", kept["time"].to_numpy()),
        observed_depth=("observation", kept["depth"].to_numpy(), METRES),
    )


def read_files(
    profiles: Path,
    weather: Path,
    layout: LakeLayout,
    spelling: Spelling,
    process: Path | None = None,
) -> xr.Dataset:
    """As a step of the pipeline, which hands paths to those who ask for them."""
    return read_lake(profiles, weather, process, layout, spelling)


def read_profiles(profiles: TableSource, layout: LakeLayout, spelling: Spelling) -> pd.DataFrame:
    return _columns(layout, layout.names).read_profiles(profiles, spelling)


def read_weather(
    weather: TableSource,
    process: TableSource | None,
    layout: LakeLayout,
    spelling: Spelling,
    wanted: list[str] | None = None,
) -> xr.Dataset:
    """The `wanted` drivers, or all, on the days that the process model shares with them."""
    # The paper's lakes have drivers that users' lakes have not: ice and snow.
    names = {name: name for name in wanted or [] if name not in KNOWN_AS} | layout.names
    days = _columns(layout, names).read_weather(weather, spelling, wanted).rename_axis("time")
    if process is None:
        return days.to_xarray()
    long = _columns(layout, {}).read_profiles(process, spelling)
    modelled = long.pivot_table(index="time", columns="depth", values="temperature")
    modelled = modelled.interpolate("index", axis="columns", limit_direction="both")
    shared = days.loc[modelled.index[0] : modelled.index[-1]]
    if shared.empty or modelled.shape[1] < 2:
        raise InputError("the process model needs two depths or more, on the days of the weather")
    if len(missing := shared.index.difference(modelled.index)):
        raise InputError(f"the process model has no profile on {missing[0]:%Y-%m-%d}")
    if left_out := len(days) - len(shared):
        warnings.warn(
            f"{left_out} days of weather lie outside the process model's run", stacklevel=4
        )
    return (
        shared.to_xarray()
        .assign(process=(("time", "process_depth"), modelled.loc[shared.index].to_numpy(), CELSIUS))
        .assign_coords(process_depth=("process_depth", modelled.columns.to_numpy(float), METRES))
    )


def _columns(layout: LakeLayout, names: dict[str, str]) -> LakeColumns:
    return LakeColumns(**layout.model_dump() | {"names": names})

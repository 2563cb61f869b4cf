"""A user's lake as the workflow takes it."""

from pathlib import Path

import xarray as xr

from thalweg.files.lakes import LakeColumns
from thalweg.files.layouts import Spelling
from thalweg.lake.casts import on_grid
from thalweg.lake.reading import casts_on, depth_grid, gridded, read_drivers


def read_own(
    profiles: Path,
    weather: Path,
    layout: LakeColumns,
    spelling: Spelling,
    process: Path | None = None,
) -> xr.Dataset:
    """The paper's networks need a grid, so each observation moves to its nearest depth."""
    days, modelled = read_drivers(layout, weather, process, spelling)
    casts = casts_on(days.index, layout.read_profiles(profiles, spelling))
    depths = depth_grid(casts.depth)
    lake = (
        days.rename_axis("time").to_xarray().assign_coords(depth=("depth", depths, {"units": "m"}))
    )
    lake["temperature"] = ("time", "depth"), gridded(casts, len(days), depths), {"units": "degC"}
    if modelled is not None:
        lake["glm"] = ("time", "depth"), on_grid(modelled, days.index, depths), {"units": "degC"}
    return lake

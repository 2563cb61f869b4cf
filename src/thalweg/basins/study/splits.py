"""Which years and which basins a fit is given. Basins are counted in the order of their ids."""

from datetime import date, timedelta
from typing import Literal

import numpy as np
import xarray as xr

from thalweg.basins.variables import for_fitting
from thalweg.core.errors import InputError

Split = Literal["all", "unseen", "west"]

EAST_SHARE = 400 / 531  # CAMELS ids grow from east to west
SPIN_UP = timedelta(days=365)  # of weather before the test
MIN_DAYS = 2 * 365


def prepare(
    basins: xr.Dataset, train: tuple[date, date], test: tuple[date, date]
) -> dict[str, xr.Dataset]:
    """`training`, and `test` with its spin-up, in which the flow is blank."""
    basins = for_fitting(basins)
    training = basins.sel(time=slice(*map(str, train)))
    later = basins.sel(time=slice(str(test[0] - SPIN_UP), str(test[1])))
    scored = later["time"] >= np.datetime64(test[0])
    if training.sizes["time"] < MIN_DAYS or not scored.any():
        raise InputError("the basins need two years of record to train on, and some to test on")
    return {"training": training, "test": later.assign(flow=later["flow"].where(scored))}


def held_out(count: int, split: Split) -> np.ndarray:
    index = np.arange(count)
    masks = {"all": index < 0, "unseen": index % 4 == 3, "west": index >= round(EAST_SHARE * count)}
    return masks[split]


def known(basins: xr.Dataset, split: Split) -> xr.Dataset:
    return basins.isel(basin=~held_out(basins.sizes["basin"], split))

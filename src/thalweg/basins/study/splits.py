"""Which basins a model may learn from. Basins are counted in the order of their sorted ids."""

from typing import Literal

import numpy as np
import xarray as xr

Split = Literal["all", "unseen", "west"]

EAST_SHARE = 400 / 531  # CAMELS ids grow from east to west


def held_out(count: int, split: Split) -> np.ndarray:
    index = np.arange(count)
    masks = {"all": index < 0, "unseen": index % 4 == 3, "west": index >= round(EAST_SHARE * count)}
    return masks[split]


def known(basins: xr.Dataset, split: Split) -> xr.Dataset:
    return basins.isel(basin=~held_out(basins.sizes["basin"], split))

"""Which years and which basins a fit is given. Basins are counted in the order of their ids."""

from datetime import date, timedelta
from typing import Literal

import numpy as np
import xarray as xr

from thalweg.basins.default.signatures import signatures
from thalweg.basins.variables import for_fitting
from thalweg.core.errors import InputError

Split = Literal["all", "unseen", "west"]

EAST_SHARE = 400 / 531  # CAMELS ids grow from east to west
REGION_SHARES = (0.1, 0.5)  # of all basins, between which a region can be held out
SPIN_UP = timedelta(days=365)  # of weather before the test
MIN_DAYS = 2 * 365


def prepare(
    basins: xr.Dataset, train: tuple[date, date], test: tuple[date, date], is_camels: bool = False
) -> dict[str, xr.Dataset]:
    """`training`, and `test` with its spin-up, in which the flow is blank."""
    basins = for_fitting(basins)
    training = basins.sel(time=slice(*map(str, train)))
    later = basins.sel(time=slice(str(test[0] - SPIN_UP), str(test[1])))
    scored = later["time"] >= np.datetime64(test[0])
    if training.sizes["time"] < MIN_DAYS or not scored.any():
        raise InputError("the basins need two years of record to train on, and some to test on")
    name, is_away = _west(training) if is_camels else _region(training)
    training = training.assign(away=("basin", is_away, {"region": name}))
    return {"training": training, "test": later.assign(flow=later["flow"].where(scored))}


def held_out(basins: xr.Dataset, split: Split) -> np.ndarray:
    """The `west` of other basins than CAMELS-US is the region that `prepare` chose."""
    if split == "west":
        return basins["away"].values
    return (np.arange(basins.sizes["basin"]) % 4 == 3) & (split == "unseen")


def known(basins: xr.Dataset, split: Split) -> xr.Dataset:
    return basins.isel(basin=~held_out(basins, split))


def _west(basins: xr.Dataset) -> tuple[str, np.ndarray]:
    count = basins.sizes["basin"]
    return "west", np.arange(count) >= round(EAST_SHARE * count)


def _region(basins: xr.Dataset) -> tuple[str, np.ndarray]:
    """The named region that is nearest to a quarter of the basins, or else the driest quarter."""
    if "region" in basins.coords:
        shares = basins["region"].to_series().value_counts(normalize=True).drop("", errors="ignore")
        if len(usable := shares[shares.between(*REGION_SHARES)]):
            name = (usable - 0.25).abs().sort_index().idxmin()
            return str(name), basins["region"].values == name
    dryness = signatures(basins).sel(signature="log_warmth_per_rain").values
    return "driest quarter", dryness > np.nanquantile(dryness, 0.75)

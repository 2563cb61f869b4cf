"""What limnologists derive from profiles (..., day, depth), sample by sample."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake.climate import lake_year
from thalweg.lake.spells import bounded, spells
from thalweg.physics.density import density_anomaly

MIXED_RANGE = 1.0  # °C; a profile within it has no thermocline
STRATIFIED = 0.1  # kg/m³ between surface and bottom


def thermocline(temperature: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Where density rises fastest, placed between its two depths by the gradients above and below
    (Read et al. 2011). NaN where the lake is mixed."""
    gradient = np.diff(density_anomaly(temperature), axis=-1) / np.diff(depths)
    step, last = gradient.argmax(axis=-1), len(depths) - 2

    def at(index: np.ndarray) -> np.ndarray:
        return np.take_along_axis(gradient, index.clip(0, last)[..., None], axis=-1)[..., 0]

    thickness = depths[step + 1] - depths[step]
    fall_above = (at(step) - at(step - 1)) * thickness
    fall_below = (at(step) - at(step + 1)) * (depths[step] - depths[step - 1])
    with np.errstate(invalid="ignore"):
        share = np.where(
            (fall_above > 0) & (fall_below > 0), fall_above / (fall_above + fall_below), 0.5
        )
    return np.where(
        np.ptp(temperature, axis=-1) < MIXED_RANGE, np.nan, depths[step] + share * thickness
    )


def mixed_depth(temperature: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Where the water is first denser than at the surface by `STRATIFIED` (Wilson et al. 2020),
    or else the last depth."""
    density = density_anomaly(temperature)
    excess = density - density[..., :1] - STRATIFIED
    first = (excess > 0).argmax(axis=-1)
    above, below = (
        np.take_along_axis(excess, k[..., None], -1)[..., 0] for k in (first - 1, first)
    )
    share = below / np.where(first > 0, below - above, 1)
    return np.where(first > 0, depths[first] - share * np.diff(depths)[first - 1], depths[-1])


def thermocline_table(central: np.ndarray, samples: np.ndarray, depths: np.ndarray) -> pd.DataFrame:
    """By day. A mixed sample counts as a thermocline at the bottom."""
    drawn = np.stack([thermocline(sample, depths) for sample in samples])
    found = bounded(thermocline(central, depths), np.nan_to_num(drawn, nan=depths[-1]))
    return pd.DataFrame(found.T, columns=["depth", "lower", "upper"])


def is_stratified(temperature: np.ndarray) -> np.ndarray:
    """With a warm surface."""
    top, bottom = temperature[..., 0], temperature[..., -1]
    return (density_anomaly(bottom) - density_anomaly(top) > STRATIFIED) & (top > bottom)


def seasons(
    central: np.ndarray, samples: np.ndarray, days: pd.DatetimeIndex, year: np.ndarray
) -> pd.DataFrame:
    """By `year` (of each day): the `start` and `end` of its longest warm stratification."""
    ends = np.concatenate([central[None, :, [0, -1]], samples[..., [0, -1]]])
    return spells(is_stratified(ends), days, year, ("start", "end"))


def derived(result: xr.Dataset, coldest_day: int) -> xr.Dataset:
    """`thermocline_depth` by time, and `start` and `end` by year, each with its interval."""
    central, samples, depths = (result[k].values for k in ("temperature", "samples", "depth"))
    times = pd.DatetimeIndex(result["time"].values, name="time")
    by_day = thermocline_table(central, samples, depths).set_axis(times).add_prefix("thermocline_")
    by_year = seasons(central, samples, times, lake_year(times, coldest_day))
    return xr.merge([by_day.to_xarray(), by_year.to_xarray()])


def thermocline_of(result: xr.Dataset) -> pd.DataFrame:
    return pd.DataFrame(
        {k: result[f"thermocline_{k}"].to_series() for k in ("depth", "lower", "upper")}
    )

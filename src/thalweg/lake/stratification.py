"""What limnologists derive from profiles (..., day, depth), sample by sample."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.lake.climate import lake_year
from thalweg.physics.density import density_anomaly
from thalweg.uq.intervals import interval

MIXED_RANGE = 1.0  # °C; a profile within it has no thermocline
STRATIFIED = 0.1  # kg/m³ between surface and bottom
MIN_DAYS = 120  # of a year in the record; in less, a mild winter week would pass for its season
BOUNDS = ("", "_lower", "_upper")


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


def thermocline_table(central: np.ndarray, samples: np.ndarray, depths: np.ndarray) -> pd.DataFrame:
    """By day. A mixed sample counts as a thermocline at the bottom."""
    drawn = np.stack([thermocline(sample, depths) for sample in samples])
    lower, upper = interval(np.nan_to_num(drawn, nan=depths[-1]))
    return pd.DataFrame({"depth": thermocline(central, depths), "lower": lower, "upper": upper})


def seasons(
    central: np.ndarray, samples: np.ndarray, days: pd.DatetimeIndex, year: np.ndarray
) -> pd.DataFrame:
    """By `year` (of each day): the first and last day of its longest warm stratification, with
    their intervals. A day that the record cuts off is left blank."""
    ends = np.concatenate([central[None, :, [0, -1]], samples[..., [0, -1]]])
    density = density_anomaly(ends)
    stratified = (density[..., 1] - density[..., 0] > STRATIFIED) & (ends[..., 0] > ends[..., 1])
    rows = {}
    for number in np.unique(year):
        within = np.flatnonzero(year == number)
        spells = within[0] + np.array([_longest(series) for series in stratified[:, within]])
        if np.isnan(spells[0, 0]) or len(within) < MIN_DAYS:
            continue
        found = spells[~np.isnan(spells[:, 0])]
        values = np.vstack([spells[0], interval(found)]).round().astype(int)
        rows[number] = {
            f"{name}{bound}": days[day] if 0 < column[0] < len(days) - 1 else pd.NaT
            for name, column in zip(("start", "end"), values.T, strict=True)
            for bound, day in zip(BOUNDS, column, strict=True)
        }
    columns = [f"{name}{bound}" for name in ("start", "end") for bound in BOUNDS]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    return table.astype("datetime64[ns]").rename_axis("year")


def _longest(stratified: np.ndarray) -> tuple[float, float]:
    starts, stops = (
        np.flatnonzero(np.diff(stratified, prepend=False, append=False)).reshape(-1, 2).T
    )
    if not len(starts):
        return np.nan, np.nan
    longest = np.argmax(stops - starts)
    return starts[longest], stops[longest] - 1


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

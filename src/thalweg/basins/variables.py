"""The names of what is known about a basin."""

import numpy as np
import xarray as xr

from thalweg.core.variables import SECOND_PRODUCT

YEAR = 365  # days
MIN_DAYS = 330  # a year, less a few gaps
MIN_DAYS_A_SEASON = 20
WEATHER = ["rain", "radiation", "tmax", "tmin", "vapor_pressure"]  # the benchmark's
ANY_WEATHER = [*WEATHER, "temperature", "shortwave", "pet", *SECOND_PRODUCT]

# The 27 attributes of the CAMELS-US benchmark, by where they come from.
SOURCES = {
    "Daymet": [
        "p_mean",
        "pet_mean",
        "p_seasonality",
        "frac_snow",
        "aridity",
        "high_prec_freq",
        "high_prec_dur",
        "low_prec_freq",
        "low_prec_dur",
    ],
    "GLiM": ["carbonate_rocks_frac"],
    "GLHYMPS": ["geol_permeability"],
    "Pelletier": ["soil_depth_pelletier"],
    "STATSGO": [
        "soil_depth_statsgo",
        "soil_porosity",
        "soil_conductivity",
        "max_water_content",
        "sand_frac",
        "silt_frac",
        "clay_frac",
    ],
    "MODIS": ["lai_max", "lai_diff", "gvf_max", "gvf_diff"],
    "USGS": ["elev_mean", "slope_mean", "area_gages2", "frac_forest"],
}
ATTRIBUTES = [name for names in SOURCES.values() for name in names]


def for_fitting(basins: xr.Dataset) -> xr.Dataset:
    """What a fit reads, in the order of the ids. CAMELS-US has more attributes than the benchmark,
    some of them computed from the flow, and those are left out."""
    basins = basins[[*weather_in(basins), "flow", "attributes"]]
    basins = basins.sortby("basin").transpose("basin", ...)
    has_benchmark = set(ATTRIBUTES) <= set(basins["attribute"].values)
    return basins.sel(attribute=ATTRIBUTES) if has_benchmark else basins


def weather_in(basins: xr.Dataset) -> list[str]:
    return [name for name in ANY_WEATHER if name in basins]


def viewed(basins: xr.Dataset, view: str) -> xr.Dataset:
    """With the "first" weather product, "both" or the "second": the basins that have it."""
    if view.startswith("first"):
        return basins.drop_vars(SECOND_PRODUCT, errors="ignore")
    basins = basins.isel(basin=np.isfinite(given(basins, "rain_2")).any(axis=1))
    if view.startswith("both") or not set(SECOND_PRODUCT) <= set(basins):
        return basins if view.startswith("both") else basins.isel(basin=[])
    return basins[[*SECOND_PRODUCT, "flow", "attributes"]].rename(SECOND_PRODUCT)


def given(basins: xr.Dataset, name: str) -> np.ndarray:
    """NaN throughout if it is not."""
    if name in basins:
        return basins[name].values
    return np.broadcast_to(np.float32("nan"), basins["rain"].shape)


def temperature(basins: xr.Dataset) -> np.ndarray:
    """The day's mean, or else the middle of its extremes."""
    mean = given(basins, "temperature")
    return np.where(np.isnan(mean), (given(basins, "tmax") + given(basins, "tmin")) / 2, mean)


def daily_range(basins: xr.Dataset) -> np.ndarray:
    """A `tmax` that equals `tmin` is a mean temperature, and tells no range."""
    swing = given(basins, "tmax") - given(basins, "tmin")
    return np.where(swing > 0, swing, np.nan)


def has_seasons(basins: xr.Dataset, name: str = "flow") -> np.ndarray:
    """By basin: whether it has that variable and the weather on enough days of every season."""
    days = np.isfinite(given(basins, name) + given(basins, "rain") + temperature(basins))
    season = (basins.indexes["time"].month.to_numpy() - 1) // 2
    counts = np.array([days[..., season == each].sum(axis=-1) for each in range(6)])
    return (counts.sum(axis=0) >= MIN_DAYS) & (counts.min(axis=0) >= MIN_DAYS_A_SEASON)

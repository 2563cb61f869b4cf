"""Made-up basins: a bucket with snow under generated weather, whose true attributes are known."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.signal import lfilter

START = "2000-10-01"
RANGES = {
    "p_mean": (1.5, 5),  # mm/day
    "t_mean": (2, 18),  # °C
    "capacity": (60, 400),  # mm
    "quick_share": (0.1, 0.8),
    "recession_days": (8, 60),
}
QUICK_DAYS = 1.5
MELT = 3.0  # mm/day/°C


def generate(basins: int, years: int, seed: int) -> xr.Dataset:
    """Shaped like CAMELS-US. Basins get warmer as their ids grow, so the last are a new climate."""
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame({name: rng.uniform(*span, basins) for name, span in RANGES.items()})
    truth = truth.sort_values("t_mean")
    days = pd.date_range(START, periods=round(365.25 * years), unit="ns")
    summer = -np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 15) / 365.25)
    warmth, cloud = lfilter([0.8], [1, -0.6], rng.standard_normal((2, basins, len(days))))
    air = truth[["t_mean"]].to_numpy() + 11 * summer + 3 * warmth
    rain = truth[["p_mean"]].to_numpy() * rng.exponential(1 / 0.3, air.shape) * (cloud > 0.524)
    swing = 5 - 2 * np.tanh(cloud)
    series = {
        "rain": (rain, "mm day-1"),
        "radiation": ((330 + 110 * summer) * (1 - 0.3 * np.tanh(cloud)), "W m-2"),
        "tmax": (air + swing, "degC"),
        "tmin": (air - swing, "degC"),
        "vapor_pressure": (611 * np.exp(17.27 * (air - swing) / (air - swing + 237.3)), "Pa"),
        "flow": (_flow(rain, air, truth) * rng.lognormal(0, 0.05, air.shape), "mm day-1"),
    }
    dataset = xr.Dataset(
        {k: (("basin", "time"), v.astype("float32"), {"units": u}) for k, (v, u) in series.items()},
        {"basin": [f"{i:04d}" for i in range(basins)], "time": days, "attribute": list(RANGES)},
    )
    return dataset.assign(attributes=(("basin", "attribute"), truth.to_numpy()))


def _flow(rain: np.ndarray, air: np.ndarray, truth: pd.DataFrame) -> np.ndarray:
    capacity, quick_share = truth["capacity"].to_numpy(), truth["quick_share"].to_numpy()
    days = np.stack([np.full(len(truth), QUICK_DAYS), truth["recession_days"]])
    snow, soil, stores = np.zeros(len(truth)), capacity / 2, np.zeros_like(days)
    flows = []
    for falling, temperature in zip(rain.T, air.T, strict=True):
        snow = snow + falling * (temperature < 0)
        melt = np.minimum(snow, MELT * np.maximum(temperature, 0))
        water = falling * (temperature >= 0) + melt
        excess = water * np.minimum(soil / capacity, 1) ** 2
        evaporation = np.maximum(temperature + 5, 0) / 7 * soil / capacity
        snow, soil = snow - melt, soil + water - excess - evaporation
        stores += excess * np.stack([quick_share, 1 - quick_share])
        flows.append((stores / days).sum(axis=0))
        stores -= stores / days
    return np.transpose(flows)

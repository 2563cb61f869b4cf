"""Cheap models for the laws that every model obeys."""

from functools import cache

import numpy as np
import pandas as pd

from thalweg.runoff import model
from thalweg.runoff.default.simulator import Forcing, simulate
from thalweg.runoff.record import weather_of

# Of another structure than the one that is fitted.
TRUTH = {"melt_threshold": 1, "melt_factor": 3, "temperature_spread": 2, "snow_gain": 1}
TRUTH |= {"capacity": 200, "runoff_exponent": 4, "stress_wetness": 0.7, "initial_wetness": 0.5}
TRUTH |= {"evaporation_factor": 1, "drainage_rate": 1, "drainage_exponent": 4}
TRUTH |= {"fast_gain": 1, "drainage_gain": 1, "recession_rate": 0.1, "power_curvature": 1}


@cache
def snowy_river(days=2200):
    """Daily, with a curved recession."""
    rng, times = np.random.default_rng(0), pd.date_range("2000-08-01", periods=days)
    air = 4 - 14 * np.cos(times.day_of_year.to_numpy() / 58.13) + rng.normal(0, 3, days)
    rain = rng.exponential(9, days) * (rng.random(days) < 0.3)
    weather = pd.DataFrame({"rain": rain, "temperature": air}, times)
    flow = simulate(Forcing.of(weather, 1.0), TRUTH, "power", 1.0).flow[:, 0]
    noisy = flow * rng.normal(1, 0.03, days)
    return pd.DataFrame({"rain": rain, "temperature": air, "flow": noisy}, times)


@cache
def cold_sewer(days=1900):
    """Daily. Rain and melt get in as the ground wets, and the groundwater peaks on day 90."""
    record = snowy_river()[:days]
    pack, soil, passing, flows = 0.0, 0.5, 0.0, []
    for rain, air in zip(record["rain"], record["temperature"], strict=True):
        pack += rain * (air <= 0)
        melt = min(pack, 3 * max(air, 0))
        water, pack = rain * (air > 0) + melt, pack - melt
        soil += (1 - soil) * -np.expm1(-water / 60) - soil * (max(air + 5, 0) / 7 + 0.5) / 60
        passing += (water * soil**2 - passing) / 2
        flows.append(passing)
    wave = 2 + 2 * np.cos((record.index.day_of_year.to_numpy() - 90) / 58.13)
    noise = np.random.default_rng(1).normal(1, 0.02, days)
    return record.assign(flow=(10 + wave + flows) * noise)


@cache
def small_model(name):
    if name == "sewer":
        record = cold_sewer()
        return model.fit(record[:1500], "thalweg", {"diurnal": True}), weather_of(record[1500:])
    options = {"max_order": 1, "max_kernels": 2, "trials": 5} if "modpods" in name else {}
    first = 1700 if options else 1500  # in a frost, no weather reaches modpods's flow
    return model.fit(snowy_river()[:1500], name, options), weather_of(snowy_river()[first:])

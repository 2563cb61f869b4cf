"""Cheap models for the laws that every model obeys."""

from functools import cache

import numpy as np
import pandas as pd

from thalweg.physics import recession, stores
from thalweg.runoff import model
from thalweg.runoff.record import weather_of


@cache
def snowy_river(days=2200):
    """Daily, with a curved recession."""
    rng, times = np.random.default_rng(0), pd.date_range("2000-08-01", periods=days)
    air = 4 - 14 * np.cos(times.day_of_year.to_numpy() / 58.13) + rng.normal(0, 3, days)
    rain = rng.exponential(9, days) * (rng.random(days) < 0.3)
    water, _ = stores.snow(rain, air, 1.0, np.zeros(3), 0.0, 1.0, 3.0, 2.0, 1.0)
    soil = stores.soil(water, np.maximum(air + 5, 0) / 7, 1.0, 0.5, 200.0, 4.0, 0.7, 1.0, 4.0)
    flow, _ = recession.route(soil[0] + soil[1], 1.0, recession.POWER, 0.1, 1.0)
    noisy = flow * rng.normal(1, 0.03, days)
    return pd.DataFrame({"rain": rain, "temperature": air, "flow": noisy}, times)


@cache
def small_model(name):
    options = {} if name == "thalweg" else {"max_order": 1, "max_kernels": 2, "trials": 5}
    return model.fit(snowy_river()[:1500], name, options), weather_of(snowy_river()[1500:])

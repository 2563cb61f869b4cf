"""The default equation, from weather to flow. With W the rain plus melt:

e = W·x^β,  D = k·x^γ,  C·dx/dt = W − e − D − E·min(x/x₀, 1)
u = T₁(b₁·W + b₂·e) + T₂(b₃·e + b₄·D) + u₀
dq/dt = g(q)·(u − q)

x is the soil's wetness, E the evaporative demand, T₁ and T₂ are gamma kernels, and g is a law
from `recession`. Without a soil, e = W and D = 0.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY, YEAR
from thalweg.runoff import recession, stores
from thalweg.runoff.kernels import Kernel, convolve
from thalweg.runoff.record import clock, step_of

SNOW = ("snow_threshold", "melt_threshold", "melt_factor", "temperature_spread", "snow_gain")
DEMAND = ("evaporation_factor", "evaporation_cosine", "evaporation_sine")
SOIL = (
    "capacity",
    "runoff_exponent",
    "stress_wetness",
    "drainage_rate",
    "drainage_exponent",
    "initial_wetness",
)
PATHS = {"fast": ("direct_gain", "fast_gain"), "slow": ("slow_gain", "drainage_gain")}
KERNELS = ("fast_lag", "fast_shape", "slow_lag", "slow_shape")
DELAYS = ("fast_delay_share", "slow_delay_share")
EARLIER = "earlier_inflow"  # before one record, in means; fitted, but no part of the equation
USUAL_DEMAND = 2.0  # mm/day, where nothing better is known

Parameters = Mapping[str, float]
Values = tuple[float, ...]


def kernel_of(p: Parameters, path: str) -> Kernel:
    lag, shape, wait = p[f"{path}_lag"], p[f"{path}_shape"], p.get(f"{path}_delay_share", 0.0)
    return Kernel(shape=shape, rate=shape / (lag * (1 - wait)), delay=lag * wait)


class Simulator:
    """Simulates one record for many parameters. Each stage remembers its last results, since
    finite differences change one parameter at a time. Absent parameters switch their part off."""

    def __init__(self, record: pd.DataFrame) -> None:
        self.step = step_of(record) / DAY
        self.rain = record["rain"].to_numpy(float) / self.step
        self.temperature = np.array(record.get("temperature", []), float)
        if "pet" in record:
            self.demand = record["pet"].to_numpy(float) / self.step
        elif "temperature" in record:
            self.demand = np.maximum(self.temperature + 5, 0) / 7
        else:
            self.demand = np.full(len(record), USUAL_DEMAND)
        angle = 2 * np.pi * clock(record).day_of_year.to_numpy() / (YEAR / DAY)
        self.season = np.stack([np.cos(angle), np.sin(angle)])
        self._water = lru_cache(2)(self._melt)
        self._land = lru_cache(2)(self._split)
        self._weights = lru_cache(4)(lambda kernel: kernel.weights(self.step, len(record)))
        self._arrivals = lru_cache(4)(self._convolve)

    def sources(self, p: Parameters) -> tuple[np.ndarray, ...]:
        """W, e and D in mm/day."""
        return self._land(*_land_values(p))

    def inflow(self, p: Parameters, path: str, before: float | None = None) -> np.ndarray:
        """One kernel's term of u. Before the record it was `before`, by default its mean."""
        gains = tuple(p.get(name, 0.0) for name in PATHS[path])
        return self._arrivals(_land_values(p), path, gains, kernel_of(p, path), before)

    def mean_inflow(self, p: Parameters, path: str) -> float:
        gains = tuple(p.get(name, 0.0) for name in PATHS[path])
        return float(self._feed(_land_values(p), path, gains).mean())

    def route(self, inflow: np.ndarray, p: Parameters, law: str, mean_flow: float) -> np.ndarray:
        relative = np.maximum(inflow / mean_flow, 0)
        rate, curvature = p["recession_rate"] * self.step, p.get(f"{law}_curvature", 0.0)
        law_index = recession.LAWS.index(law)
        return mean_flow * recession.route(relative, relative[0], law_index, rate, curvature)

    def flow(self, p: Parameters, law: str, mean_flow: float) -> np.ndarray:
        fast, slow = (
            self.inflow(p, path, p[EARLIER] * self.mean_inflow(p, path) if EARLIER in p else None)
            for path in PATHS
        )
        return self.route(fast + slow + p.get("base_flow", 0.0), p, law, mean_flow)

    def _melt(self, snow: Values) -> np.ndarray:
        return stores.snow(self.rain, self.temperature, self.step, *snow) if snow else self.rain

    def _split(self, snow: Values, demand: Values, soil: Values) -> tuple[np.ndarray, ...]:
        water = self._water(snow)
        if not soil:
            return water, water, np.zeros_like(water)
        factor, *season = demand
        wanted = factor * self.demand * (np.exp(season @ self.season) if season else 1)
        return water, *stores.soil(water, wanted, self.step, *soil)

    def _feed(self, land: tuple[Values, ...], path: str, gains: Values) -> np.ndarray:
        water, runoff, drainage = self._land(*land)
        first, second = (water, runoff) if path == "fast" else (runoff, drainage)
        return gains[0] * first + gains[1] * second

    def _convolve(
        self, land: tuple[Values, ...], path: str, gains: Values, kernel: Kernel, before: float
    ) -> np.ndarray:
        feed = self._feed(land, path, gains)
        return convolve(feed, self._weights(kernel), feed.mean() if before is None else before)


def _land_values(p: Parameters) -> tuple[Values, ...]:
    return tuple(tuple(p[name] for name in names if name in p) for names in (SNOW, DEMAND, SOIL))

"""The default equation, from weather to flow. With W the rain plus melt:

e = W·x^β,  D = k·x^γ,  C·dx/dt = W − e − D − E·min(x/x₀, 1)
u = T₁(b₁·W + b₂·e) + T₂(b₃·e + b₄·D) + u₀
dq/dt = g(q)·(u − q)

x is the soil's wetness, E the evaporative demand, T₁ and T₂ are gamma kernels, and g is a law
from `recession`. Without a soil, e = W and D = 0.
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY, YEAR
from thalweg.physics import recession, stores
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.default.parameters import DEMAND, EARLIER, PATHS, SNOW, SOIL, Parameters
from thalweg.runoff.record import clock

USUAL_DEMAND = 2.0  # mm/day, where nothing better is known
NO_SNOW = (0.0,) * len(stores.BANDS)

Values = tuple[float, ...]


class Forcing(NamedTuple):
    """The weather as rates in mm/day, at a `step` in days. `season` is the cosine and the sine
    of the year's angle."""

    step: float
    rain: np.ndarray
    temperature: np.ndarray
    demand: np.ndarray
    season: np.ndarray

    @classmethod
    def of(cls, record: pd.DataFrame, step: float) -> Self:
        temperature = np.array(record.get("temperature", []), float)
        if "pet" in record:
            demand = record["pet"].to_numpy(float) / step
        elif "temperature" in record:
            demand = np.maximum(temperature + 5, 0) / 7
        else:
            demand = np.full(len(record), USUAL_DEMAND)
        angle = 2 * np.pi * clock(record).day_of_year.to_numpy() / (YEAR / DAY)
        season = np.stack([np.cos(angle), np.sin(angle)])
        return cls(step, record["rain"].to_numpy(float) / step, temperature, demand, season)


class Start(NamedTuple):
    """`snow` is each band's, in mm, and `steady` what each kernel had been fed for ever. Without
    a `flow`, it starts at its inflow."""

    snow: Values
    soil: float
    steady: Values
    flow: float | None = None


class Land(NamedTuple):
    """W, e and D in mm/day, and the snow (time, band) and x at the end of each step."""

    water: np.ndarray
    runoff: np.ndarray
    drainage: np.ndarray
    snow: np.ndarray
    soil: np.ndarray


class Run(NamedTuple):
    """Each kernel's feed and its term of u; q's mean over each step, and its very last value."""

    land: Land
    feeds: list[np.ndarray]
    inflows: list[np.ndarray]
    flow: np.ndarray
    last_flow: float


def kernel_of(p: Parameters, path: str) -> Kernel:
    lag, shape, wait = p[f"{path}_lag"], p[f"{path}_shape"], p.get(f"{path}_delay_share", 0.0)
    return Kernel(shape=shape, rate=shape / (lag * (1 - wait)), delay=lag * wait)


class Simulator:
    """Simulates one stretch of weather for many parameters. Each stage remembers its last
    results, since finite differences change one parameter at a time. Absent parameters switch
    their part off. `recent` (path, step) is what the kernels were fed just before."""

    def __init__(self, forcing: Forcing, recent: np.ndarray | None = None) -> None:
        self.forcing = forcing
        self.recent = dict(zip(PATHS, np.empty((2, 0)) if recent is None else recent, strict=True))
        steps = len(forcing.rain) + len(self.recent["slow"])
        self._snow = lru_cache(4)(self._melt)
        self._land = lru_cache(2)(self._split)
        self._feed = lru_cache(4)(self._mix)
        self._weights = lru_cache(4)(lambda kernel: kernel.weights(forcing.step, steps))
        self._arrivals = lru_cache(4)(self._convolve)

    def run(self, p: Parameters, law: str, mean_flow: float, start: Start) -> Run:
        land = _land_key(p, start)
        feeds = [(land, path, _gains(p, path)) for path in PATHS]
        inflows = [
            self._arrivals(feed, kernel_of(p, path), steady)
            for feed, path, steady in zip(feeds, PATHS, start.steady, strict=True)
        ]
        inflow = inflows[0] + inflows[1] + p.get("base_flow", 0.0)
        flow, last = self.route(inflow, p, law, mean_flow, start.flow)
        return Run(self._land(*land), [self._feed(*feed) for feed in feeds], inflows, flow, last)

    def own_start(self, p: Parameters) -> Start:
        """The start of a record that is being fitted, when no usual state is known yet: the snow
        of a year later, a fitted wetness, and kernels that were fed their mean."""
        year, snow = round(YEAR / DAY / self.forcing.step), _values(p, SNOW)
        is_known = snow and year <= len(self.forcing.rain)
        packs = tuple(self._snow(snow, NO_SNOW, year)[1][-1]) if is_known else NO_SNOW
        start = Start(packs, p.get("initial_wetness", 0.0), ())
        feeds = (self._feed(_land_key(p, start), path, _gains(p, path)) for path in PATHS)
        return start._replace(steady=tuple(p.get(EARLIER, 1) * feed.mean() for feed in feeds))

    def land(self, p: Parameters, start: Start) -> Land:
        return self._land(*_land_key(p, start))

    def route(
        self, inflow: np.ndarray, p: Parameters, law: str, unit: float, start: float | None = None
    ) -> tuple[np.ndarray, float]:
        relative = np.maximum(inflow / unit, 0)
        first = relative[0] if start is None else start / unit
        rate, curvature = p["recession_rate"] * self.forcing.step, p.get(f"{law}_curvature", 0.0)
        flow, last = recession.route(relative, first, recession.LAWS.index(law), rate, curvature)
        return unit * flow, unit * last

    def _melt(self, snow: Values, packs: Values, steps: int | None) -> tuple[np.ndarray, ...]:
        step, rain, temperature, *_ = self.forcing
        if not snow:
            return rain, np.broadcast_to(0.0, (len(rain), len(packs)))
        return stores.snow(rain[:steps], temperature, step, np.array(packs), *snow)

    def _split(self, snow: Values, demand: Values, soil: Values, packs: Values, x: float) -> Land:
        water, lying = self._snow(snow, packs, None)
        if not soil:
            return Land(water, water, nothing := np.broadcast_to(0.0, len(water)), lying, nothing)
        factor, *cycle = demand
        wanted = (
            factor * self.forcing.demand * (np.exp(cycle @ self.forcing.season) if cycle else 1)
        )
        runoff, drainage, wetness = stores.soil(water, wanted, self.forcing.step, x, *soil)
        return Land(water, runoff, drainage, lying, wetness)

    def _mix(self, land_key: tuple, path: str, gains: Values) -> np.ndarray:
        land = self._land(*land_key)
        if path == "fast":
            return gains[0] * land.water + gains[1] * land.runoff
        return gains[0] * land.runoff + gains[1] * land.drainage

    def _convolve(self, feed_key: tuple, kernel: Kernel, steady: float) -> np.ndarray:
        recent = self.recent[feed_key[1]]
        feed = np.concatenate([recent, self._feed(*feed_key)])
        return convolve(feed, self._weights(kernel), steady)[len(recent) :]


def _values(p: Parameters, names: tuple[str, ...]) -> Values:
    return tuple(p[name] for name in names if name in p)


def _gains(p: Parameters, path: str) -> Values:
    return tuple(p.get(name, 0.0) for name in PATHS[path])


def _land_key(p: Parameters, start: Start) -> tuple:
    return _values(p, SNOW), _values(p, DEMAND), _values(p, SOIL), start.snow, start.soil

"""The river equation, from weather to flow. With W the rain plus melt, less what is intercepted:

e = W·x^β,  D = k·x^γ,  C·dx/dt = W − e − D − E·min(x/x₀, 1)
F = T₁((b₁ + b₅·σ³)·W + b₂·(1 + δ)·e),  δ = w·(2σ − 1)
S = T₂(b₃·(1 − δ)·e + b₄·D) + u₀
dq/dt = a·(1 + n·q/q̄)·(F + (1 − f)·S − q),  flow = q + f·S − losses

x is the soil's wetness, E the evaporative demand, and σ how stormy the last days were. T₁ is a
gamma kernel, and T₂ a linear store or another kernel. Without a soil, e = W and D = 0.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY, YEAR
from thalweg.physics import lanes, recession, stores
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.default.parameters import EARLIER, OFF, PATHS, Parameters
from thalweg.runoff.record import clock

USUAL_DEMAND = 2.0  # mm/day, where nothing better is known
WARM = 99.0  # °C, at which nothing freezes where no temperature is given
PACKS = [f"snow_{band}" for band in range(stores.BANDS)]
STORES = [*PACKS, "soil", "storm", "ground", "flow"]

Lanes = Mapping[str, Any]  # a number for all lanes, or an array with one for each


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
        temperature = np.full(len(record), record.get("temperature", WARM), float)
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
    """The `STORES`. For each path, what its kernel was fed `recent`ly, and for ever before."""

    stores: Lanes
    steady: np.ndarray
    recent: np.ndarray


class Run(NamedTuple):
    """`flow` is by time and lane. The `series` are the first lane's, and so is the `end`."""

    flow: np.ndarray
    series: dict[str, np.ndarray]
    feeds: np.ndarray
    end: dict[str, float]


def kernel_of(p: Parameters, path: str) -> Kernel:
    if f"{path}_rate" in p:
        return Kernel(shape=1, rate=p[f"{path}_rate"], delay=0)
    return _kernel(p[f"{path}_lag"], p[f"{path}_shape"], p.get(f"{path}_delay_share", 0.0))


def simulate(
    forcing: Forcing,
    p: Lanes,
    law: str,
    mean_flow: float,
    start: Start | None = None,
    width: int = 1,
) -> Run:
    """For `width` parameter sets at once. An absent parameter switches its part off.

    A record that is being fitted has no usual state to `start` from yet. It gets the snow of a
    year later, a fitted wetness, and paths that were fed their mean.
    """
    step, rain, air, demand, season = forcing
    is_saved_law = law in recession.LAWS
    values = OFF | dict(p) | ({"recession_rate": OFF["slow_rate"]} if is_saved_law else {})
    given = lanes.record({name: values[name] for name in OFF}, width)
    first = start.stores if start else {"soil": values["initial_wetness"]}
    state = lanes.record({name: first.get(name, 0.0) for name in STORES}, width)
    if not start and "melt_factor" in p and (year := round(YEAR / DAY / step)) <= len(rain):
        stores.snow(given, state, rain[:year], air, step)

    water, lying = stores.snow(given, state, rain, air, step)
    *feeds, land = stores.soil(given, state, water, demand, season, step)
    if start:
        steady, recent = start.steady[:, None], start.recent
    else:
        steady = np.stack([feed.mean(axis=0) * p.get(EARLIER, 1) for feed in feeds])
        recent = np.empty((len(PATHS), 0))
    fast, slow = (
        _arrivals(*each, p, step) for each in zip(PATHS, feeds, steady, recent, strict=True)
    )
    if not start:
        state["ground"] = steady[1]
        state["flow"] = fast[0] + (1 - given["bypass"]) * (steady[1] + given["base_flow"])
    before = state["flow"][0] / mean_flow
    flow, ground = stores.channel(given, state, fast, slow, demand, step, mean_flow)
    if is_saved_law:
        rate, curvature = p["recession_rate"] * step, p[f"{law}_curvature"]
        relative, last = recession.route(
            flow[:, 0] / mean_flow, before, recession.LAWS.index(law), rate, curvature
        )
        flow, state["flow"] = mean_flow * relative[:, None], mean_flow * last

    series = dict(
        zip([*PACKS, "runoff", "drainage", "soil", "storm"], [*lying.T, *land.T], strict=True)
    )
    series |= {"water": water[:, 0], "fast": fast[:, 0], "slow": ground}
    fed = np.stack([feed[:, 0] for feed in feeds])
    return Run(flow, series, fed, {name: state[name][0] for name in STORES})


def recede(inflow: np.ndarray, rate: float, step: float) -> np.ndarray:
    """Through a linear store that starts level with it."""
    state = lanes.record(dict.fromkeys(STORES, 0.0) | {"flow": inflow[0]}, 1)
    p, fast = lanes.record(OFF | {"recession_rate": rate}, 1), np.array(inflow, float)[:, None]
    return stores.channel(p, state, fast, 0 * fast, 0 * fast[:, 0], step, 1.0)[0][:, 0]


def _arrivals(
    path: str, feed: np.ndarray, steady: np.ndarray, recent: np.ndarray, p: Lanes, step: float
) -> np.ndarray:
    """Each lane's `feed` through its own kernel, if the path has one."""
    if f"{path}_lag" not in p:
        return feed
    names = (f"{path}_{part}" for part in ("lag", "shape", "delay_share"))
    *kernels, steady = np.broadcast_arrays(*(p.get(name, 0.0) for name in names), steady)
    sources, arrived = np.ascontiguousarray(feed.T), np.empty(feed.shape[::-1])
    for lane, kernel in enumerate(np.transpose(kernels).tolist()):
        source = np.concatenate([recent, sources[lane]]) if len(recent) else sources[lane]
        arrived[lane] = convolve(source, _weights(*kernel, step, len(source)), steady[lane])[
            len(recent) :
        ]
    return np.ascontiguousarray(arrived.T)


@lru_cache(4)
def _weights(lag: float, shape: float, wait: float, step: float, most: int) -> np.ndarray:
    return _kernel(lag, shape, wait).weights(step, most)


def _kernel(lag: float, shape: float, wait: float) -> Kernel:
    return Kernel(shape=shape, rate=shape / (lag * (1 - wait)), delay=lag * wait)

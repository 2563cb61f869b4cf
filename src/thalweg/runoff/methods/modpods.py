"""The published method (Dantzer and Kerkez): dq/dt = P(q) + P₀(p) + Σ Pᵢ(Tᵢ(p)).

Each P is a polynomial without a constant, p is the rain in mm/day and Tᵢ a gamma kernel. Least
squares on finite differences gives the coefficients, inside a search for the kernels.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.runoff import search
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.kernels import Kernel, convolve
from thalweg.runoff.options import MAX_ORDER, ModpodsOptions
from thalweg.runoff.polynomial import integrate
from thalweg.runoff.record import step_of, wound_up_flow

MIN_SLOPES = 50
STABILITY_MARGIN = 1e-6  # the top coefficient of q, scaled, lies at least this far below zero


class Options(ModpodsOptions):
    search: Literal["compass", "tpe"] = "compass"


class Equation(BaseEquation):
    """`coefficients` (per day) has a row for q, for p and for each kernel, and a column a power."""

    coefficients: list[list[float]]
    transforms: list[Kernel]
    mean_flow: float
    mean_rain: float

    def simulate(self, record: pd.DataFrame) -> np.ndarray:
        return self._integrate(record, len(self.transforms))

    def kernels(self) -> list[Kernel]:
        return self.transforms

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """What each term adds to the flow of the terms before it; it may be negative."""
        flows = [self._integrate(record, count) for count in range(len(self.transforms) + 1)]
        added = {f"kernel {i}": flows[i] - flows[i - 1] for i in range(1, len(flows))}
        return {"rain itself": flows[0], **added}

    def _integrate(self, record: pd.DataFrame, kernels: int) -> np.ndarray:
        step = step_of(record) / DAY
        rain = record["rain"].to_numpy(float) / step
        weights = (kernel.weights(step, len(rain)) for kernel in self.transforms[:kernels])
        inputs = [rain, *(convolve(rain, w, self.mean_rain) for w in weights)]
        own, *others = step * np.array(self.coefficients)
        forcing = np.sum([b @ _powers(x, len(b)) for b, x in zip(others, inputs, strict=False)], 0)
        return integrate(np.pad(own, (0, MAX_ORDER - len(own))), forcing, self.mean_flow)


class Regression:
    """The inner problem: the coefficients for given kernels, on scaled variables."""

    def __init__(self, record: pd.DataFrame, order: int) -> None:
        self.step, self.order = step_of(record) / DAY, order
        self.rain = record["rain"].to_numpy(float) / self.step
        flow = wound_up_flow(record)
        slope = np.gradient(flow, self.step)
        self.rows = np.flatnonzero(~np.isnan(slope + flow))
        if len(self.rows) < MIN_SLOPES or not slope[self.rows].any():
            raise InputError("modpods needs changing flows at consecutive steps to find dq/dt")
        self.slope, self.mean_flow = slope[self.rows], float(np.nanmean(flow))
        self.fixed = np.concatenate([_powers(x[self.rows], order) for x in (flow, self.rain)])
        self.terms = lru_cache(8)(self._terms)

    def solve(self, kernels: list[Kernel]) -> tuple[np.ndarray, float]:
        """The coefficients, and the share of dq/dt's variance that they explain."""
        design = np.concatenate([self.fixed, *map(self.terms, kernels)])
        gram, moments = design @ design.T, design @ self.slope
        size = np.sqrt(np.diag(gram)) + np.finfo(float).tiny
        gram, moments = gram / size / size[:, None] + 1e-12 * np.eye(len(size)), moments / size
        scaled = np.linalg.solve(gram, moments)

        total, top = self.slope @ self.slope, self.order - 1
        if scaled[top] > (bound := -STABILITY_MARGIN * total**0.5):
            # With one bound broken, the constrained optimum lies on it.
            free = np.arange(len(size)) != top
            scaled[top] = bound
            scaled[free] = np.linalg.solve(gram[free][:, free], (moments - bound * gram[top])[free])
        unexplained = total - scaled @ (2 * moments - gram @ scaled)
        return scaled / size, 1 - unexplained / (len(self.slope) * self.slope.var())

    def decode(self, position: np.ndarray) -> list[Kernel]:
        """Kernels from the unit cube, whose axes are mean, shape and delay for each."""
        longest = min(len(self.rain) / 10, 60 / self.step)
        kernels = []
        for lag, shape, delay in position.reshape(-1, 3).tolist():
            shape, lag = 20**shape, self.step * 0.2 * (5 * longest) ** lag
            kernels.append(Kernel(shape=shape, rate=shape / lag, delay=self.step * (25**delay - 1)))
        return kernels

    def _terms(self, kernel: Kernel) -> np.ndarray:
        spread = convolve(self.rain, kernel.weights(self.step, len(self.rain)), self.rain.mean())
        return _powers(spread[self.rows], self.order)


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    return [_discover(record, order, options) for order in range(1, options.max_order + 1)]


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    return _discover(record, len(chosen.coefficients[0]), options)


def _discover(record: pd.DataFrame, order: int, options: Options) -> Equation:
    """Add kernels, each time searching over all of them, until one gains too little."""
    problem = Regression(record, order)

    def explained(position: np.ndarray) -> float:
        return problem.solve(problem.decode(position))[1]

    best = np.empty(0)
    for count in range(options.max_kernels):
        starts = [np.append(best, [lag, 0.25, 0]) for lag in np.linspace(0.1, 0.9, 5)]
        start = max(starts, key=explained)
        if options.search == "tpe":
            found = search.tpe(explained, start, options.trials, options.seed)
        else:
            found = search.compass(explained, start)
        if count and explained(found) - explained(best) < options.min_gain:
            break
        best = found

    kernels = sorted(problem.decode(best), key=lambda kernel: kernel.lag)
    return Equation(
        coefficients=problem.solve(kernels)[0].reshape(-1, order).tolist(),
        transforms=kernels,
        mean_flow=problem.mean_flow,
        mean_rain=problem.rain.mean(),
    )


def _powers(x: np.ndarray, order: int) -> np.ndarray:
    """(power, time): x, x², …"""
    return np.stack([x, x * x, x * x * x][:order])

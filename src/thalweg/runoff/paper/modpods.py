"""The published method (Dantzer and Kerkez): dq/dt = P(q) + P₀(p) + Σ Pᵢ(Tᵢ(p)).

Each P is a polynomial without a constant, p is the rain in mm/day and Tᵢ a gamma kernel. Least
squares on finite differences gives the coefficients, inside a search for the kernels.
"""

from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, ValidationInfo, model_validator

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.model import State, following, moment
from thalweg.physics.kernels import Kernel, convolve, still_arriving
from thalweg.physics.polynomial import integrate
from thalweg.runoff.equation import SUBSCRIPTS, BaseEquation
from thalweg.runoff.paper import search
from thalweg.runoff.paper.settings import MAX_ORDER, ModpodsOptions
from thalweg.runoff.record import flow_to_fit, step_of
from thalweg.runoff.usual import Usual

POWERS = ("", "²", "³")
MIN_SLOPES = 50
STABILITY_MARGIN = 1e-6  # the top coefficient of q, scaled, lies at least this far below zero


class Options(ModpodsOptions):
    search: Literal["compass", "tpe"] = "compass"


class Equation(BaseEquation):
    """`coefficients` (per day) has a row for q, for p and for each kernel, and a column a power."""

    coefficients: list[list[float]]
    transforms: list[Kernel] = Field(min_length=1)
    mean_rain: float
    usual_flow: Usual

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, saved: Any, info: ValidationInfo) -> Any:
        """Format 1 started at the mean flow on any date."""
        if (info.context or {}).get("format") == 1:
            saved["usual_flow"] = Usual(mean=[saved.pop("mean_flow")], spread=[0])
        return saved

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        orders = {len(row) for row in self.coefficients}
        if len(self.coefficients) != 2 + len(self.transforms) or orders not in ({1}, {2}, {3}):
            raise ValueError("needs a row of 1 to 3 coefficients for q, for p and for each kernel")
        return self

    def start(self, when: pd.Timestamp, members: int) -> State:
        """The flow is that of the first step, so no `forcing` comes before it."""
        flow = self.usual_flow.members(when, members)
        stores = {"flow": ("member", flow), "rain": ("lag", []), "forcing": ("last", [])}
        return xr.Dataset(stores, {"next": moment(when)})

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        after, step = following(state, weather, self.step), self.step / DAY
        recent, new = state["rain"].values, weather["rain"].values / step
        rain = np.concatenate([recent, new])
        spread = (
            convolve(rain, k.weights(step, len(rain)), self.mean_rain) for k in self.transforms
        )
        own, *others = step * np.array(self.coefficients)
        terms = (b @ _powers(x, len(b)) for b, x in zip(others, [rain, *spread], strict=True))
        forcing = np.r_[state["forcing"].values, np.sum(list(terms), axis=0)[len(recent) :]]
        own = np.pad(own, (0, MAX_ORDER - len(own)))
        flow = np.stack([integrate(own, forcing, q)[-len(new) :] for q in state["flow"].values])
        stores = {
            "flow": ("member", flow[:, -1]),
            "rain": ("lag", still_arriving(recent, new, self.transforms, step)),
            "forcing": ("last", forcing[-1:]),
        }
        results = xr.Dataset({"flow": (("member", "time"), flow)}, {"time": weather["time"]})
        return xr.Dataset(stores, after), results

    def kernels(self) -> list[Kernel]:
        return self.transforms

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """What each term adds to the flow of the terms before it; it may be negative."""
        rows, flows = np.array(self.coefficients), []
        for kept in range(2, len(rows) + 1):
            coefficients = (rows * (np.arange(len(rows)) < kept)[:, None]).tolist()
            flows.append(self.model_copy(update={"coefficients": coefficients}).simulate(record))
        added = {f"kernel {i}": flows[i] - flows[i - 1] for i in range(1, len(flows))}
        return {"rain itself": flows[0], **added}

    def formula(self, has_pet: bool) -> list[str]:
        kernels = [f"T{i + 1}(p)".translate(SUBSCRIPTS) for i in range(len(self.transforms))]
        lines = [
            " ".join(f"{b:+.4g}·{term}{POWERS[i]}" for i, b in enumerate(row))
            for term, row in zip(["q", "p", *kernels], self.coefficients, strict=True)
        ]
        return ["dq/dt = " + "\n        ".join(lines)]


class Regression:
    """The inner problem: the coefficients for given kernels, on scaled variables."""

    def __init__(self, record: pd.DataFrame, order: int) -> None:
        self.step, self.order = step_of(record) / DAY, order
        self.rain = record["rain"].to_numpy(float) / self.step
        flow = flow_to_fit(record)
        slope = np.gradient(flow, self.step)
        self.rows = np.flatnonzero(~np.isnan(slope + flow))
        if len(self.rows) < MIN_SLOPES or not slope[self.rows].any():
            raise InputError("modpods needs changing flows at consecutive steps to find dq/dt")
        self.slope = slope[self.rows]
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
        step_seconds=step_of(record).total_seconds(),
        usual_flow=Usual.fit(record["flow"].to_numpy(float), pd.DatetimeIndex(record.index)),
        mean_rain=problem.rain.mean(),
    )


def _powers(x: np.ndarray, order: int) -> np.ndarray:
    """(power, time): x, x², …"""
    return np.stack([x, x * x, x * x * x][:order])

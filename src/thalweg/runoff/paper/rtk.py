"""The RTK method, as in the EPA's SSOAP (Vallabhaneni et al. 2007): the dry-weather pattern plus
the rain through three triangular unit hydrographs, fitted by least squares."""

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field
from scipy.optimize import least_squares, nnls

from thalweg.core.durations import DAY
from thalweg.core.model import State
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.equation import Row, duration
from thalweg.runoff.paper import pattern
from thalweg.runoff.paper.pattern import Options
from thalweg.runoff.record import flow_to_fit

PARTS = ("fast", "medium", "slow")
# T in days and K of each triangle in turn: the least, then the most.
BOUNDS = np.log(np.array([[0.1 / 24, 1, 2 / 24, 1, 0.5, 1], [4 / 24, 10, 1, 10, 5, 10]]))
STARTS = (0.25, 0.5, 0.75)  # of the way between the bounds


class Triangle(Settings):
    """It peaks after `t` days and recedes for `k` times as long. `r` is the flow that a steady
    mm/day gives: the method's share of the rain, times the area."""

    r: float = Field(ge=0)
    t: float = Field(gt=0)
    k: float = Field(gt=0)

    def weights(self, step: float) -> np.ndarray:
        """The flow 0, 1, 2… steps after 1 mm, from the area under the triangle in each step."""
        end = self.t * (1 + self.k)
        edges = ((np.arange(int(end / step) + 3) - 0.5) * step).clip(0, end)
        rising, falling = edges**2 / self.t / end, 1 - (end - edges) ** 2 / (end - self.t) / end
        return self.r / step * np.diff(np.where(edges < self.t, rising, falling))

    def as_kernel(self) -> Kernel:
        """The gamma kernel of the same mean and variance."""
        mean, variance = self.t * (2 + self.k) / 3, self.t**2 * (1 + self.k + self.k**2) / 18
        return Kernel(shape=mean**2 / variance, rate=mean / variance, delay=0)


class Equation(pattern.Equation):
    triangles: tuple[Triangle, Triangle, Triangle]

    def start(self, when: pd.Timestamp, members: int) -> State:
        """After dry weather."""
        reach = max(len(each.weights(self.step / DAY)) for each in self.triangles)
        return super().start(when, members).assign(rain=("lag", np.zeros(reach)))

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        after, results = super().advance(state, weather)
        reach, rain = state.sizes["lag"], np.r_[state["rain"].values, weather["rain"].values]
        for name, triangle in zip(PARTS, self.triangles, strict=True):
            results[name] = (
                "time",
                convolve(rain, triangle.weights(self.step / DAY))[reach:].clip(0),
            )
            results["flow"] = results["flow"] + results[name]
        return after.assign(rain=("lag", rain[-reach:])), results

    def kernels(self) -> list[Kernel]:
        return sorted((each.as_kernel() for each in self.triangles), key=lambda each: each.lag)

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """The medium triangle counts as slow."""
        dry, fast, medium, slow = self.run(record)[["dry_weather", *PARTS]].to_dataarray().values
        return {"dry_weather": dry, "fast": fast, "slow": medium + slow}

    def formula(self, has_pet: bool) -> list[str]:
        return [*super().formula(has_pet), "    + Σ Rᵢ·triangle(Tᵢ, Kᵢ) ∗ p"]

    def rows(self) -> list[Row]:
        return [
            row
            for name, each in zip(PARTS, self.triangles, strict=True)
            for row in [
                (f"{name} gain", "R", each.r, "per mm/day"),
                (f"{name} time to peak", "T", *duration(each.t)),
                (f"{name} recession ratio", "K", each.k, ""),
            ]
        ]


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    return [_fit(record)]


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    return _fit(record)


def _fit(record: pd.DataFrame) -> Equation:
    """T and K are searched. For each choice of them, the best R follow directly."""
    dry = pattern.fit_pattern(record)
    wet = flow_to_fit(record) - dry.simulate(record)
    seen, rain = ~np.isnan(wet), record["rain"].to_numpy(float)
    scale = wet[seen].std() or 1.0

    def solve(logs: np.ndarray) -> tuple[list[Triangle], np.ndarray]:
        shapes = [Triangle(r=1, t=t, k=k) for t, k in np.exp(logs).reshape(-1, 2)]
        design = np.stack([convolve(rain, s.weights(dry.step / DAY))[seen] for s in shapes], 1)
        gains = nnls(design, wet[seen])[0]
        scaled = [Triangle(r=r, t=s.t, k=s.k) for r, s in zip(gains, shapes, strict=True)]
        return scaled, (design @ gains - wet[seen]) / scale

    low, high = BOUNDS
    fits = [
        least_squares(lambda x: solve(x)[1], low + s * (high - low), bounds=(low, high), ftol=1e-4)
        for s in STARTS
    ]
    return Equation(**dict(dry), triangles=solve(min(fits, key=lambda fit: fit.cost).x)[0])

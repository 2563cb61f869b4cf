"""The flow of an upstream gauge, as it arrives at the gauge below."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.datum import datum_of
from thalweg.runoff.equation import Row, duration
from thalweg.runoff.record import flow_to_fit, step_of

LONGEST_TRAVEL = 20  # days
MOST_FLOWS = 20_000  # that are compared
SHAPES = 1, 50
MOST_OF_THE_FLOW = 0.98  # that may come from upstream, so that the local equation has some
LOCAL_LAGS = 1 / 24, 0.25, 1, 4, 16, 64  # days; they stand for a local equation before there is one


class Upstream(Settings):
    """gain·T(upstream − datum) for the gamma kernel T. The gain also converts units."""

    gain: float = Field(ge=0)
    kernel: Kernel
    datum: float = 0

    def arriving(self, flow: np.ndarray, step: float) -> np.ndarray:
        """Before its first value, the flow is taken to have been steady."""
        flow = np.maximum(flow - self.datum, 0)
        routed = convolve(flow, self.kernel.weights(step, len(flow)), before=flow[0])
        return self.gain * np.maximum(routed, 0)

    def rows(self) -> list[Row]:
        return [
            ("upstream gain", "g", self.gain, ""),
            ("Tᵤ mean lag", "", *duration(self.kernel.lag)),
            ("Tᵤ shape", "", self.kernel.shape, ""),
            *[("upstream datum", "", self.datum, "")] * bool(self.datum),
        ]

    @classmethod
    def fit(cls, record: pd.DataFrame, local: Iterable[np.ndarray] | None = None) -> Self:
        """By least squares. The `local` parts of the flow may grow and shift too: they rise with
        the same storms, so fitting the two in turn would hardly move either."""
        step, flow = step_of(record) / DAY, flow_to_fit(record)
        upstream = record["upstream"].to_numpy()
        if np.ptp(upstream) == 0:
            raise InputError("the upstream flow never changes")
        seen, datum = np.flatnonzero(~np.isnan(flow)), datum_of(upstream)
        seen = seen[:: len(seen) // MOST_FLOWS + 1]
        parts = _spread_rain(record["rain"].to_numpy(), step) if local is None else list(local)
        shifts = [sign * np.gradient(part) for part in parts for sign in (-1, 1)]
        others = np.array([np.ones(len(flow)), *parts, *shifts])[:, seen]
        others = others[others.any(axis=1)]
        others /= np.abs(others).mean(axis=1, keepdims=True)
        target = flow[seen] / flow[seen].mean()

        def solved(x: np.ndarray) -> tuple[float, Self]:
            lag, shape = np.exp(x)
            unit = cls(gain=1, kernel=Kernel(shape=shape, rate=shape / lag, delay=0), datum=datum)
            routed = unit.arriving(upstream, step)[seen]
            size = max(routed.mean(), np.finfo(float).tiny)
            shares, misfit = scipy.optimize.nnls(np.vstack([routed / size, others]).T, target)
            gain = min(shares[0], MOST_OF_THE_FLOW) * flow[seen].mean() / size
            return misfit, unit.model_copy(update={"gain": float(gain)})

        bounds = np.log([(step / 10, LONGEST_TRAVEL), SHAPES])
        tried = np.linspace([bounds[0, 0], 1], [bounds[0, 1], 1], 12)
        first = min(tried, key=lambda x: solved(x)[0])
        limits = {"xatol": 0.02, "fatol": np.inf, "initial_simplex": first + np.eye(3, 2) / 2}
        best = scipy.optimize.minimize(
            lambda x: solved(x)[0], first, method="Nelder-Mead", bounds=bounds, options=limits
        )
        return solved(best.x)[1]


def _spread_rain(rain: np.ndarray, step: float) -> list[np.ndarray]:
    kernels = (Kernel(shape=1, rate=1 / lag, delay=0) for lag in LOCAL_LAGS)
    return [convolve(rain, kernel.weights(step, len(rain)), rain.mean()) for kernel in kernels]

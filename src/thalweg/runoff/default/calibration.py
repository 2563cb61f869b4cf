"""Fits the river equation's parameters to the error of its simulation."""

from functools import lru_cache
from itertools import combinations, product

import numpy as np
import pandas as pd
import scipy

from thalweg.core.durations import DAY, YEAR
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.default import prior
from thalweg.runoff.default.parameters import Parameters, ranges
from thalweg.runoff.default.simulator import Forcing, Lanes, Run, recede, simulate
from thalweg.runoff.record import flow_to_fit, step_of
from thalweg.uq.scores import nse

LANES = 32  # one for the parameters, and one for a step in each
FLOOD_DISCOUNT = 0.8
PEAK_WEIGHT, PEAK_TRUST = 1000, 30  # see `_peak_weight`
DIFFERENCE = 1e-5  # of a parameter's range
TOLERANCE = 3e-3  # the relative gain at which a fit stops
MAX_ITERATIONS = 30
REPEAT_BELOW = 0.7


class Calibration:
    """The least-squares problem of one record and the parameters `names`. Those of a whole
    river, which has a slow store, have a learnt prior."""

    def __init__(self, record: pd.DataFrame, names: list[str]) -> None:
        self.times = pd.DatetimeIndex(record.index)
        self.forcing = Forcing.of(record, step_of(record) / DAY)
        flow = flow_to_fit(record)
        self.rows = np.flatnonzero(~np.isnan(flow))
        self.observed = flow[self.rows]
        self.mean_flow = float(self.observed.mean())
        self.high_flow = self.mean_flow + self.observed.std()
        step, rain, *_ = self.forcing
        self.ranges = ranges(step, step * len(rain), self.mean_flow, float(rain.mean()))
        self.spans = {name: self.ranges[name] for name in names}
        self.is_river = "slow_rate" in names
        self.prior = prior.learnt(self.spans, record) if self.is_river else prior.weak(self.spans)
        years = max(round(len(self.rows) * step / (YEAR / DAY)), 3)
        self.years = [
            slice(rows[0], rows[-1] + 1) for rows in np.array_split(range(len(self.rows)), years)
        ]

    def run(self, p: Lanes, width: int = 1) -> Run:
        return simulate(self.forcing, p, "polynomial", self.mean_flow, width=width)

    def errors(self, p: Parameters) -> np.ndarray:
        return self._errors(self.run(p).flow[self.rows, 0])[0]

    def nse(self, p: Parameters) -> float:
        return float(nse(self.run(p).flow[self.rows, 0], self.observed))

    def expected(self) -> dict[str, float]:
        """The prior's mean. It knows no time scales for steps under a day, which get those that
        follow the flow best."""
        p, step = self.decode(self.prior.mean), self.forcing.step
        if step >= 1:
            return p
        grid = product(np.geomspace(step / 2, 4, 4), np.geomspace(0.05, 1 / step, 4), (0.02, 0.2))
        scales = dict(
            zip(("fast_lag", "recession_rate", "slow_rate"), np.array(list(grid)).T, strict=True)
        )
        flows = self.run(p | scales, LANES).flow[self.rows]
        flows -= flows.mean(axis=0)
        best = np.argmax(self.observed @ flows / (np.linalg.norm(flows, axis=0) + 1e-300))
        return p | {name: values[best] for name, values in scales.items()}

    def first_guesses(self) -> list[dict[str, float]]:
        """The usual values, with the time scales and gains of the best linear model on a grid of
        lags: one guess for each of several recession rates, the best first. A local search
        cannot be trusted to find a slow kernel from afar, or to tell a kernel from the recession.
        """
        p = {name: span.usual for name, span in self.spans.items()}
        series = self.run(p).series
        step, source = self.forcing.step, series["runoff"] + series["drainage"]
        lags = np.geomspace(step / 2, self.ranges["slow_lag"].high / 3, 10)
        kernels = [Kernel(shape=2, rate=2 / lag, delay=0) for lag in lags]
        arrivals = [convolve(source, k.weights(step, len(source)), source.mean()) for k in kernels]
        pairs = np.array(list(combinations(range(len(lags)), 2)))

        winners, slowest = [], max(10 / (step * len(source)), 0.02)
        for rate in np.geomspace(slowest, 2 / step, 2 + round(np.log(2 / step / slowest) / 1.5)):
            design = np.stack([recede(u, rate, step)[self.rows] for u in arrivals])
            design -= design.mean(axis=1, keepdims=True)
            normal = (design @ design.T)[pairs[:, :, None], pairs[:, None]]
            moments = (design @ self.observed)[pairs, None]
            gains = np.maximum(np.linalg.solve(normal + 1e-12 * np.eye(2), moments), 0)
            costs = (gains * (normal @ gains - 2 * moments)).sum(axis=(1, 2))
            best = costs.argmin()
            winners.append((costs[best], rate, *lags[pairs[best]], *gains[best, :, 0]))

        quick = "fast_gain" if "capacity" in p else "direct_gain"
        found = ("recession_rate", "fast_lag", "slow_lag", quick, "slow_gain")
        return [p | dict(zip(found, values, strict=True)) for _, *values in sorted(winners)]

    def solve(self, start: Parameters) -> dict[str, float]:
        """The nearest optimum. The prior weakens as the errors shrink, so the search repeats
        while they do."""
        p, noise = dict(start), np.inf
        while (remaining := _noise(self.errors(p))) < REPEAT_BELOW * noise:
            noise = remaining
            p = self._descend(p, noise)
        return p

    def explore(self, start: Parameters) -> dict[str, float]:
        """A search with the weak prior of independent errors. Those of a rough guess persist, and
        the strong prior that follows from that can drag it away from a far better optimum."""
        return self._descend(start, self.errors(start).std() + np.finfo(float).tiny)

    def _descend(self, start: Parameters, noise: float) -> dict[str, float]:
        inside = [s.to_unit(min(max(start[name], s.low), s.high)) for name, s in self.spans.items()]
        count, peak_weight = len(inside), self._peak_weight(start)
        peaks = np.mean([self.observed[year].max() for year in self.years])

        @lru_cache(1)
        def factor(position: tuple[float, ...]) -> np.ndarray:
            """The Cholesky factor of [J r]ᵀ[J r]. As the problem's J and r it gives the same steps
            and the same cost, with as many rows as parameters."""
            x = np.array(position)
            shifts = np.where(x < 0.5, DIFFERENCE, -DIFFERENCE)
            moved = x[:, None] + shifts[:, None] * np.eye(count, LANES)
            flows = self.run(self.decode(moved), LANES).flow[self.rows, : count + 1]
            errors, slope = self._errors(q := flows[:, -1].copy())
            tops = [year.start + q[year].argmax() for year in self.years]
            flows -= q[:, None]
            peak = peak_weight * np.r_[-flows[tops, :-1].mean(axis=0), peaks - q[tops].mean()]
            flows *= slope[:, None]
            flows[:, -1] = errors
            scale = 1 / (noise * np.r_[shifts, 1])
            expected = self.prior.root @ np.c_[np.eye(count), x - self.prior.mean]
            gram = (flows.T @ flows + np.outer(peak, peak)) * np.outer(
                scale, scale
            ) + expected.T @ expected
            return np.linalg.cholesky(gram + np.diag(1e-12 * np.diag(gram) + 1e-30)).T

        best = scipy.optimize.least_squares(
            lambda x: factor(tuple(x))[:, -1],
            np.clip(inside, 0.002, 0.998),
            lambda x: factor(tuple(x))[:, :-1],
            (0, 1),
            ftol=TOLERANCE,
            max_nfev=MAX_ITERATIONS,
        )
        return {name: float(value) for name, value in self.decode(best.x).items()}

    def _errors(self, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The misfit and its derivative by the flow. It counts less in floods: their rain is the
        least certain, and a fit to a few of them does worse on the next."""
        misfit, level = self.observed - flow, self.high_flow + (self.observed + flow) / 2
        weight = (level / self.high_flow) ** -FLOOD_DISCOUNT
        return weight * misfit, -weight * (1 + FLOOD_DISCOUNT * misfit / (2 * level))

    def _peak_weight(self, p: Parameters) -> float:
        """Least squares flatten floods, so the mean yearly maximum is one more observation. It
        is cheap to match where the timing is good, and costly elsewhere, so its weight falls
        steeply with the NSE."""
        if not self.is_river:
            return 0
        level = 1 + np.mean([self.observed[year].max() for year in self.years]) / self.high_flow
        return (
            (PEAK_WEIGHT * len(self.rows) / 365) ** 0.5
            * max(self.nse(p), 0) ** PEAK_TRUST
            / level**FLOOD_DISCOUNT
        )

    def decode(self, x: np.ndarray) -> dict:
        return {
            name: span.from_unit(row)
            for (name, span), row in zip(self.spans.items(), x, strict=True)
        }


def _noise(errors: np.ndarray) -> float:
    """The errors' size, enlarged by their persistence: errors that repeat tell less."""
    square = errors @ errors + np.finfo(float).tiny
    persistence = np.clip(errors[1:] @ errors[:-1] / square, 0, 0.999)
    return float(np.sqrt(square / len(errors) * (1 + persistence) / (1 - persistence)))

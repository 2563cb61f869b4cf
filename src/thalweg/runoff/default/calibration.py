"""Fits the default equation's parameters to the error of its simulation."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

from thalweg.core.durations import DAY
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.default.diurnal import Week
from thalweg.runoff.default.parameters import Parameters, ranges
from thalweg.runoff.default.simulator import Forcing, Run, Simulator
from thalweg.runoff.record import flow_to_fit, step_of

PRIOR_WEIGHT = 10.0  # on the squared distance from the usual values, in ranges; 1 is a variance
FLOOD_DISCOUNT = 0.8
DIFFERENCE = 1e-5  # of a parameter's range
TOLERANCE = 3e-3  # the relative gain at which a fit stops
MAX_ITERATIONS = 30
REPEAT_BELOW = 0.7
MOST_ERRORS = 300_000  # that a fit looks at; neighbours in a longer record say the same


class Calibration:
    """The least-squares problem of one record. With `diurnal`, a dry-weather flow that is
    never negative is solved for along with every set of parameters."""

    def __init__(self, record: pd.DataFrame, diurnal: bool) -> None:
        self.times = pd.DatetimeIndex(record.index)
        self.simulator = Simulator(Forcing.of(record, step_of(record) / DAY))
        self.week = Week(record) if diurnal else None
        flow = flow_to_fit(record)
        self.rows = np.flatnonzero(~np.isnan(flow))
        if len(self.rows) > MOST_ERRORS:  # at random, since a stride could skip a time of day
            self.rows = np.sort(np.random.default_rng(0).permutation(self.rows)[:MOST_ERRORS])
        self.observed = flow[self.rows]
        self.mean_flow = float(self.observed.mean())
        self.high_flow = self.mean_flow + self.observed.std()
        step, rain, *_ = self.simulator.forcing
        self.ranges = ranges(step, step * len(rain), self.mean_flow, float(rain.mean()))

    def run(self, p: Parameters, law: str) -> Run:
        return self.simulator.run(p, law, self.mean_flow, self.simulator.own_start(p))

    def misfit(self, p: Parameters, law: str) -> np.ndarray:
        """Observed minus simulated flow."""
        return self.observed - self.run(p, law).flow[self.rows]

    def errors(self, p: Parameters, law: str) -> np.ndarray:
        """The misfit, counting less in floods: their rain is the least certain, and a fit to a
        few of them does worse on the next."""
        misfit = self.misfit(p, law)
        level = np.maximum(self.observed - misfit / 2, 0) / self.high_flow
        if self.week:
            misfit = misfit - self.week.levels(misfit, self.rows)[self.week.slot[self.rows]]
        return misfit / (1 + level) ** FLOOD_DISCOUNT

    def first_guesses(self, names: list[str]) -> list[dict[str, float]]:
        """The usual values, with the time scales and gains of the best linear model on a grid of
        lags: one guess for each of several recession rates, the best first. A local search
        cannot be trusted to find a slow kernel from afar, or to tell a kernel from the recession.
        """
        p = {name: self.ranges[name].usual for name in names}
        land = self.simulator.land(p, self.simulator.own_start(p))
        step, source = self.simulator.forcing.step, land.runoff + land.drainage
        lags = np.geomspace(step / 2, self.ranges["slow_lag"].high / 3, 10)
        kernels = [Kernel(shape=2, rate=2 / lag, delay=0) for lag in lags]
        arrivals = [convolve(source, k.weights(step, len(source)), source.mean()) for k in kernels]
        target = self._centre(self.observed - self.mean_flow)

        winners, slowest = [], max(10 / (step * len(source)), 0.02)
        for rate in np.geomspace(slowest, 2 / step, 2 + round(np.log(2 / step / slowest) / 1.5)):
            flows = (
                self.simulator.route(u, {"recession_rate": rate}, "linear", 1)[0] for u in arrivals
            )
            design = np.stack([self._centre(q[self.rows] - q[self.rows].mean()) for q in flows])
            gram, moments = design @ design.T, design @ target
            trials = []
            for pair in map(list, combinations(range(len(lags)), 2)):
                normal = gram[np.ix_(pair, pair)]
                gains = np.maximum(np.linalg.solve(normal + 1e-12 * np.eye(2), moments[pair]), 0)
                cost = gains @ normal @ gains - 2 * gains @ moments[pair]
                trials.append((cost, rate, *lags[pair], *gains))
            winners.append(min(trials))

        quick = "fast_gain" if "capacity" in p else "direct_gain"
        found = ("recession_rate", "fast_lag", "slow_lag", quick, "slow_gain")
        return [p | dict(zip(found, values, strict=True)) for _, *values in sorted(winners)]

    def solve(self, start: Parameters, law: str) -> dict[str, float]:
        """The nearest optimum, under a prior around the usual values. The prior
        weakens as the errors shrink, so the search repeats while they do."""
        p, noise = dict(start), np.inf
        while (remaining := _noise(self.errors(p, law))) < REPEAT_BELOW * noise:
            noise = remaining
            p = self._descend(p, law, noise)
        return p

    def explore(self, start: Parameters, law: str) -> dict[str, float]:
        """A search with the weak prior of independent errors. Those of a rough guess persist, and
        the strong prior that follows from that can drag it away from a far better optimum."""
        return self._descend(start, law, self.errors(start, law).std() + np.finfo(float).tiny)

    def _descend(self, start: Parameters, law: str, noise: float) -> dict[str, float]:
        spans = {name: self.ranges[name] for name in start}
        usual = np.array([span.to_unit(span.usual) for span in spans.values()])
        inside = [s.to_unit(min(max(start[name], s.low), s.high)) for name, s in spans.items()]

        def decode(x: np.ndarray) -> dict[str, float]:
            return {n: s.from_unit(v) for (n, s), v in zip(spans.items(), x.tolist(), strict=True)}

        x = np.clip(inside, 0.002, 0.998)

        def residuals(x: np.ndarray) -> np.ndarray:
            prior = PRIOR_WEIGHT**0.5 * (x - usual)
            return np.concatenate([self.errors(decode(x), law) / noise, prior])

        def jacobian(x: np.ndarray) -> np.ndarray:
            here = residuals(x)
            columns = np.empty((len(x), len(here)))
            # Last parameter first: the land stage then stays cached while the others vary.
            for i in reversed(range(len(x))):
                shift = DIFFERENCE if x[i] < 0.5 else -DIFFERENCE
                columns[i] = (residuals(x + shift * (np.arange(len(x)) == i)) - here) / shift
            return columns.T

        best = least_squares(
            residuals, x, jacobian, (0, 1), ftol=TOLERANCE, max_nfev=MAX_ITERATIONS
        )
        return decode(best.x)

    def _centre(self, values: np.ndarray) -> np.ndarray:
        return self.week.centre(values, self.rows) if self.week else values


def _noise(errors: np.ndarray) -> float:
    """The errors' size, enlarged by their persistence: errors that repeat tell less."""
    square = errors @ errors + np.finfo(float).tiny
    persistence = np.clip(errors[1:] @ errors[:-1] / square, 0, 0.999)
    return float(np.sqrt(square / len(errors) * (1 + persistence) / (1 - persistence)))

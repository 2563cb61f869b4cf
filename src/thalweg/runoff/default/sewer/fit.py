"""Finds a sewer's equation: searches the time scales and the soil, solves for the gains, and
judges the meter anew by the result, in a few rounds."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.default.sewer import gains
from thalweg.runoff.default.sewer.equation import PATHS, Path, Sewer
from thalweg.runoff.default.sewer.ground import Ground, Wetting, weather_in
from thalweg.runoff.default.sewer.meter import Meter
from thalweg.runoff.record import coarsened, step_of
from thalweg.runoff.usual import Usual

MOST_STEPS = 200_000  # a longer record is fitted at a longer step
ROUNDS = 3
SWING = 0.5  # the prior's standard deviation of a term, over that of the flow within a week
ERRORS_A_DAY = 0.5  # that are independent, which sets the weight of the priors
SEASONAL_DRYING = 200  # days of flow that show it
SEASONAL_GROUNDWATER = 550  # days: within one year, a wave cannot be told from a meter's drift
WETTEST = 0.75  # the share of the rain that fell on drier ground than that of the full gain
MOST_HEDGE = 0.65  # the share of constant gains, in a record of no length
LATEST_PEAK = 0.9  # as a share of the mean lag, which is a gamma shape of 10

# The terms are a constant, the three paths on dry and on wet ground, and the year's waves.
LEVEL, DRY, WET, WAVES = [0], [1, 3, 5], [2, 4, 6], [7, 8, 9, 10]


class Prior(NamedTuple):
    """Normal, in the logarithm of a parameter that is always positive."""

    usual: float
    spread: float


# A lag (days) is what a path adds to the one before, and a rise is the odds of a late peak.
PRIORS = {
    "fast_lag": Prior(np.log(0.12), 1.2),
    "fast_rise": Prior(0, 1.5),
    "slow_lag": Prior(np.log(1.5), 1.0),
    "slow_rise": Prior(-2, 1.5),
    "groundwater_lag": Prior(np.log(15), 0.8),
    "groundwater_rise": Prior(-2, 1.0),
    "capacity": Prior(np.log(28), 1.1),
    "drying": Prior(np.log(1.2), 0.7),
    "power": Prior(np.log(2), 0.4),
}
SEASON_PRIORS = {"cosine": Prior(0, 0.7), "sine": Prior(0, 0.7)}
SNOW_PRIORS = {"melt_factor": Prior(np.log(4), 0.6)}
WIDEST = 3.5  # standard deviations from the usual value


def fit(record: pd.DataFrame) -> Sewer:
    if record.index[-1] - record.index[0] < pd.Timedelta(weeks=2):
        raise InputError("a dry-weather pattern needs a record of at least three weeks")
    search = Search(coarsened(record, MOST_STEPS))
    scores = search.first_guess()
    for _ in range(ROUNDS):
        search.meter.judge(search.wet_flow(scores, search.best_gains(scores)))
        scores = search.improved(scores)
    found = gains.averaged(*search.problem(scores), search.meter.starts, search.structures())
    if found[1:].any():
        found = search.hedged(scores, found)
    search.meter.judge(search.wet_flow(scores, found))
    equation = search.equation(scores, found)
    return equation.model_copy(update={"step_seconds": step_of(record).total_seconds()})


class Search:
    """Its `scores` are the parameters, in standard deviations of their priors. The gains are not
    among them, since least squares gives those at once."""

    def __init__(self, record: pd.DataFrame) -> None:
        self.times, self.meter = pd.DatetimeIndex(record.index), Meter(record)
        self.weather, self.days = weather_in(record, step_of(record) / DAY), len(self.meter.dates)
        self.priors = dict(PRIORS)
        if "temperature" in record:
            self.priors |= SNOW_PRIORS
        elif "pet" not in record and self.days > SEASONAL_DRYING:
            self.priors |= SEASON_PRIORS
        waves = self.weather.year[:, self.meter.rows]
        self.waves = [*waves, *-waves] if self.days > SEASONAL_GROUNDWATER else []
        self.all_terms = list(range(len(LEVEL + DRY + WET) + len(self.waves)))
        # A difference quotient changes one parameter, and leaves most of these as they were.
        self.wetting = lru_cache(2)(self._wetting)
        self.weights = lru_cache(8)(lambda kernel: kernel.weights(self.weather.step, len(record)))
        self.routed = lru_cache(8)(self._routed)

    def structures(self) -> list[list[int]]:
        """The pattern alone, then more and more of the terms."""
        rain = [terms[:paths] for paths in (1, 2, 3) for terms in (DRY, WET)]
        rain += [DRY[:paths] + WET[:paths] for paths in (1, 2, 3)]
        plain = [LEVEL + terms for terms in [[], *rain]]
        return plain + ([terms + WAVES for terms in plain] if self.waves else [])

    def first_guess(self) -> np.ndarray:
        guesses = np.zeros((4, len(self.priors)))
        guesses[:, 0] = -2, -1, 0, 1
        return min(guesses, key=lambda scores: np.square(self._errors(scores)).sum())

    def improved(self, scores: np.ndarray) -> np.ndarray:
        size = np.linalg.norm(self._errors(scores)) / np.sqrt(ERRORS_A_DAY * self.days) or 1.0

        def errors(scores: np.ndarray) -> np.ndarray:
            return np.r_[self._errors(scores) / size, scores]

        bounds = -WIDEST, WIDEST
        return scipy.optimize.least_squares(errors, scores, bounds=bounds, ftol=1e-3, max_nfev=8).x

    def problem(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The terms and the target for least squares, and the prior as made-up readings of them:
        no term swings much more than the flow does within a week, and their means add up to its
        mean. So rain cannot bring water that a negative dry-weather flow has to take away."""
        meter, series = self.meter, np.vstack([self._terms(scores), self.meter.target()])
        weight = np.sqrt(meter.weights.sum())
        swings = series.std(axis=1) / (SWING * meter.swing())
        small = np.diag(swings * weight * meter.noise / np.sqrt(ERRORS_A_DAY * self.days))
        return meter.whitened(series), np.c_[small[:, :-1], 10 * weight * meter.mean(series)]

    def best_gains(self, scores: np.ndarray) -> np.ndarray:
        series = np.hstack(self.problem(scores))
        return gains.solve(series @ series.T, self.all_terms)

    def hedged(self, scores: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Held-out weeks cannot show how wetness acts in the seasons that a record lacks. So it
        leans, the more the shorter it is, to fast and slow inflow at constant gains."""
        series = np.hstack(self.problem(scores))
        constant = gains.solve(series @ series.T, LEVEL + DRY[:2])
        return found + MOST_HEDGE * max(1 - self.days / SEASONAL_DRYING, 0) * (constant - found)

    def wet_flow(self, scores: np.ndarray, found: np.ndarray) -> np.ndarray:
        return found[1:] @ self._terms(scores)[1:] + np.hypot(*self._season(found))

    def equation(self, scores: np.ndarray, found: np.ndarray) -> Sewer:
        ground, kernels = self._parts(scores)
        paths = [
            Path(kernel=kernel, dry_gain=dry, wet_gain=wet)
            for kernel, dry, wet in zip(kernels, found[DRY], found[WET], strict=True)
        ]
        ground, wetting = self.wetting(ground)
        stores = {"soil": wetting.soil}
        for name, path in zip(PATHS, paths, strict=True):
            stores[name] = self._through(path.kernel, path.gains @ ground.feeds(wetting))
        if ground.melt_factor:
            stores["snow"] = wetting.snow
        return Sewer.model_validate(
            {
                "step_seconds": (self.times[1] - self.times[0]).total_seconds(),
                "pattern": self.meter.pattern(self.wet_flow(scores, found)).reshape(7, -1).tolist(),
                "ground": ground,
                "paths": paths,
                "season": self._season(found),
                "usual": {name: Usual.fit(values, self.times) for name, values in stores.items()},
            }
        )

    def _errors(self, scores: np.ndarray) -> np.ndarray:
        series = np.hstack(self.problem(scores))
        return np.r_[gains.solve(series @ series.T, self.all_terms), -1] @ series

    def _terms(self, scores: np.ndarray) -> np.ndarray:
        ground, kernels = self._parts(scores)
        routed = [self.routed(ground, kernel) for kernel in kernels]
        return np.vstack([np.ones(len(self.meter.rows)), *routed, *self.waves])

    def _season(self, found: np.ndarray) -> np.ndarray:
        return found[WAVES[:2]] - found[WAVES[2:]] if self.waves else np.zeros(2)

    def _parts(self, scores: np.ndarray) -> tuple[Ground, list[Kernel]]:
        """Each kernel has a longer lag than the one before, and a later peak."""
        priors = zip(self.priors.items(), scores, strict=True)
        logs = {name: usual + spread * score for (name, (usual, spread)), score in priors}
        season = tuple(logs.pop(name, 0) for name in SEASON_PRIORS)
        p = {name: np.exp(value) for name, value in logs.items()}
        kernels, lag, peak = [], 0.0, 0.0
        for path in PATHS:
            lag, rise = lag + p.pop(f"{path}_lag"), p.pop(f"{path}_rise")
            peak += (LATEST_PEAK * lag - peak) * rise / (1 + rise)
            kernels.append(Kernel(shape=lag / (lag - peak), rate=1 / (lag - peak), delay=0))
        return Ground.model_validate(p | {"season": season}), kernels

    def _wetting(self, ground: Ground) -> tuple[Ground, Wetting]:
        """The ground with its `wettest`, and its run from the wetness of the mean weather."""
        rain, demand = self.weather.rain.mean(), ground.drying * self.weather.demand.mean()
        run = ground.run(self.weather, rain / (rain + demand + 1e-9), 0.0)
        wet = self.meter.rows[run.water[self.meter.rows] > 0]
        soil, water = np.r_[run.soil[wet], 1], np.r_[run.water[wet], 1e-9]
        order = soil.argsort()
        wettest = np.interp(WETTEST * water.sum(), water[order].cumsum(), soil[order])
        return ground.model_copy(update={"wettest": float(wettest)}), run

    def _routed(self, ground: Ground, kernel: Kernel) -> np.ndarray:
        feeds = Ground.feeds(*self.wetting(ground))
        return np.array([self._through(kernel, feed)[self.meter.rows] for feed in feeds])

    def _through(self, kernel: Kernel, feed: np.ndarray) -> np.ndarray:
        return convolve(feed, self.weights(kernel), before=feed.mean())

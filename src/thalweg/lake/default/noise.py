"""The errors that remain, as a random field over days and depths.

A sample stretches the profile in depth, since much of the error is a thermocline that lies too high
or too low, and adds noise. Both have a slow part and a fast one.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, bracket
from thalweg.lake.default.correction import steepness
from thalweg.physics import kalman
from thalweg.physics.column import stabilise

SCALE = ["constant", "depth", "depth²", "steep", "stratified", "stratified·depth", "warm"]
SCALE += ["ice", "ice·depth", "warming", "warming·depth", "cold"]  # which format 1 lacks
FAST = ["constant", "depth", "steep", "stratified·depth", "ice"]
FULL_ICE = 0.05  # m
SENSOR = 0.05  # °C
FAST_STREAM, SENSOR_STREAM = 2, 3  # keep these random numbers apart from the others of one seed
CHUNK = 200  # days that are worked on at once


class Conditions(NamedTuple):
    """What the errors depend on, on the numbered `days`. The `profiles` and their `support` are by
    day and depth. `air` is the recent air temperature."""

    days: np.ndarray
    profiles: np.ndarray
    support: np.ndarray
    ice: np.ndarray
    air: np.ndarray

    def on(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(values[rows] for values in self))

    def predictors(self, depths: np.ndarray) -> np.ndarray:
        """(day, depth, predictor), in the order of `SCALE`. Air that is warmer than the water
        marks the thaw and the weeks after it, when a few days' error in timing counts."""
        profiles, top = self.profiles, self.profiles[:, :1]
        depth, steep = depths / depths[-1] - 0.5, steepness(profiles, depths) / 5
        stratified = np.sqrt(np.abs(top - profiles[:, -1:])) / 3
        ice = np.minimum(self.ice[:, None] / FULL_ICE, 1)
        warming = expit((self.air[:, None] - top) / 1.5)
        cold = (1 - ice) * expit((7 - top) / 1.5)
        terms = [1, depth, 4 * depth**2, steep, stratified, stratified * depth, profiles / 20]
        terms += [ice, ice * depth, warming, warming * depth, cold]
        return np.stack([np.broadcast_to(term, profiles.shape) for term in terms], axis=-1)


class Noise(NamedTuple):
    """log σ is `coefficients` times the predictors, and gives way to `unseen` (°C) where there is
    no support. The logit of the fast part's share of the variance is `fast` times some of them.

    Each part is known at the `knots`, with a Matérn 3/2 correlation of the length `reach` (m), and
    an exponential one in time with `memory` (days). Between the knots, a change of 1 °C counts as
    `warp` of the lake's depth, so a mixed layer errs as one. The logarithm of each part's stretch
    has the standard deviation `stretch`. `nugget` is the share of σ that no other cast can tell."""

    coefficients: np.ndarray
    reach: np.ndarray
    memory: np.ndarray
    stretch: np.ndarray
    knots: np.ndarray
    fast: np.ndarray = np.empty(0)
    warp: np.ndarray = np.zeros(())
    nugget: np.ndarray = np.array(0.2)
    unseen: np.ndarray = np.zeros(())

    @classmethod
    def from_arrays(cls, arrays: Weights, depths: np.ndarray) -> Self:
        """Format 1 has the slow part alone, at the model's own depths."""
        parts = {name: np.atleast_1d(arrays[name]) for name in ("reach", "memory", "stretch")}
        return cls(**{"knots": depths} | arrays | parts)

    def sample(
        self,
        at: Conditions,
        depths: np.ndarray,
        count: int,
        seed: int,
        shifts: np.ndarray | int = 0,
    ) -> np.ndarray:
        """(sample, day, depth): stable profiles. `shifts` are further errors of that shape."""
        return _stable(self._draw(at, depths, count, seed) + shifts)

    def through(
        self,
        at: Conditions,
        depths: np.ndarray,
        casts: Casts,
        count: int,
        seed: int,
        shifts: np.ndarray | int = 0,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The estimate and its samples, given the `casts`. Each is moved by the smoothed field of
        its own misses, which keeps the samples' distribution right (Matheron's rule)."""
        fields = np.concatenate([at.profiles[None], self._draw(at, depths, count, seed) + shifts])
        shape = len(fields), len(casts.day)
        sensor = np.random.default_rng([seed, SENSOR_STREAM]).normal(0, SENSOR, shape)
        sensor[0], pick = 0, casts.picker(depths)
        misses = np.ascontiguousarray((casts.temperature + sensor - pick(fields)).T)
        observing = self.observing(at, depths, casts)
        state = kalman.smoothed(self.process(), observing, misses, casts.day, at.days)
        for rows in _chunks(len(at.days)):
            fields[:, rows] += (state[rows] @ self.design(at.on(rows), depths).mT).swapaxes(0, 1)

        left = casts.temperature + sensor - pick(fields)
        for cast in np.split(np.arange(len(casts.day)), np.flatnonzero(np.diff(casts.day)) + 1):
            fields[:, casts.day[cast[0]]] += left[:, cast] @ _spreading(casts.depth[cast], depths)
        stable = _stable(fields)
        return stable[0], stable[1:]

    def process(self) -> kalman.Process:
        """For each part, the noise at the knots and then the stretch, all of variance 1."""
        blocks = [block_diag(self._correlation(reach), 1) for reach in self.reach]
        return kalman.Process(block_diag(*blocks), np.repeat(self.memory, len(self.knots) + 1))

    def observing(self, at: Conditions, depths: np.ndarray, casts: Casts) -> kalman.Observing:
        days, by_cast = casts.by_cast()
        seen, pick = at.on(days), by_cast.picker(depths)
        design, sigma = self.loads([pick(field) for field in features(seen, depths)], depths[-1])
        gaps = np.diff(at.days[casts.day], prepend=at.days[casts.day[0]]).astype(float)
        return kalman.Observing(gaps, design, (self.nugget * sigma) ** 2 + SENSOR**2)

    def design(self, at: Conditions, depths: np.ndarray) -> np.ndarray:
        """(day, depth, element): °C for each element of the `process`."""
        return self.loads(features(at, depths), depths[-1])[0]

    def loads(self, known: list[np.ndarray], bed: float) -> tuple[np.ndarray, np.ndarray]:
        """The design and σ at any points, whose `features` are `known`."""
        predictors, support, place, slope = known
        fitted = np.exp(np.tensordot(self.coefficients, predictors[: len(self.coefficients)], 1))
        sigma = np.sqrt(support * fitted**2 + (1 - support) * self.unseen**2)
        shares = [1.0]
        if len(self.fast):
            fast = expit(np.tensordot(self.fast, predictors[[SCALE.index(n) for n in FAST]], 1))
            shares = [1 - fast, fast]
        depth, passed, total = place
        warped = (depth + bed * self.warp * passed) / (1 + self.warp * total)
        upper, onward = (values[..., None] for values in bracket(self.knots, warped))
        design = np.zeros((*sigma.shape, len(shares), len(self.knots) + 1))
        for part, (share, stretch) in enumerate(zip(shares, self.stretch, strict=True)):
            size = (sigma * np.sqrt(share))[..., None]
            np.put_along_axis(design[..., part, :], upper, size * (1 - onward), -1)
            np.put_along_axis(design[..., part, :], upper + 1, size * onward, -1)
            design[..., part, -1] = stretch * slope
        return design.reshape(*sigma.shape, -1), sigma

    def _draw(self, at: Conditions, depths: np.ndarray, count: int, seed: int) -> np.ndarray:
        process, size = self.process(), len(self.knots) + 1
        streams = [np.random.default_rng(s) for s in (seed, [seed, FAST_STREAM])[: len(self.reach)]]
        root, is_stretch = np.linalg.cholesky(process.covariance), slice(size - 1, None, size)
        kept = np.exp(-np.diff(at.days, prepend=-np.inf)[:, None] / process.memory)
        fields, last = np.empty((count, *at.profiles.shape)), np.zeros(1)
        for rows in _chunks(len(at.days)):
            shape = len(kept[rows]), count, size
            state = (
                np.concatenate([rng.standard_normal(shape) for rng in streams], axis=-1) @ root.T
            )
            for day, share in enumerate(kept[rows]):
                last = state[day] = share * last + np.sqrt(1 - share**2) * state[day]
            factors = np.exp(state[..., is_stretch] @ self.stretch)
            state[..., is_stretch] = 0  # it is applied exactly, and not through its slope
            drawn = state @ self.design(at.on(rows), depths).mT
            for day, profile in enumerate(at.profiles[rows]):
                drawn[day] += np.interp(np.outer(factors[day], depths), depths, profile)
            fields[:, rows] = drawn.swapaxes(0, 1)
        return fields

    def _correlation(self, reach: float) -> np.ndarray:
        scaled = 3**0.5 * np.abs(self.knots[:, None] - self.knots) / reach
        return (1 + scaled) * np.exp(-scaled) + 1e-8 * np.eye(len(self.knots))


def features(at: Conditions, depths: np.ndarray) -> list[np.ndarray]:
    """Each ends in (day, depth): the predictors; the support; the depth, with the °C that the
    profile changes down to there and down to the bed; and the °C that a stretch brings."""
    passed = np.abs(np.diff(at.profiles, prepend=at.profiles[:, :1])).cumsum(axis=1)
    place = np.stack(np.broadcast_arrays(depths, passed, passed[:, -1:]))
    slope = depths * np.gradient(at.profiles, depths, axis=1)
    return [np.moveaxis(at.predictors(depths), -1, 0), at.support, place, slope]


def _spreading(observed: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """(observation, depth): linear between the observed depths, and fading beyond them."""
    beyond = np.maximum(observed[0] - depths, depths - observed[-1]).clip(0)
    weights = np.stack([np.interp(depths, observed, one) for one in np.eye(len(observed))])
    return weights * np.exp(-((10 * beyond / depths[-1]) ** 2))


def _stable(fields: np.ndarray) -> np.ndarray:
    return stabilise(fields.reshape(-1, fields.shape[-1])).reshape(fields.shape)


def _chunks(days: int) -> list[slice]:
    return [slice(first, first + CHUNK) for first in range(0, days, CHUNK)]

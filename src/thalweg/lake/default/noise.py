"""The errors that remain, as a random field over days and depths."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from thalweg.lake.casts import Casts, regrid
from thalweg.lake.default.correction import steepness
from thalweg.physics.column import stabilise
from thalweg.uq.intervals import LEVEL, interval
from thalweg.uq.scores import coverage

REACHES = np.geomspace(0.03, 3, 25)  # shares of the lake's depth
MEMORIES = np.geomspace(1, 100, 25)  # days
STRETCHES = np.linspace(-0.6, 0.6, 25)
STRATIFIED, MIN_DEPTHS = 4.0, 4  # °C and observations, for a stretch to be told
MAX_CASTS = 300  # enough to calibrate on
SAMPLES = 60


class Noise(NamedTuple):
    """log σ is `coefficients` times the `_predictors`. The correlation is Matérn 3/2 over depth
    with the length `reach` (m), and exponential over time with `memory` (days). Before that noise
    is added, the whole profile is stretched in depth by a factor whose logarithm has the standard
    deviation `stretch`: much of the error is a thermocline that lies too high or too low."""

    coefficients: np.ndarray
    reach: np.ndarray
    memory: np.ndarray
    stretch: np.ndarray

    def for_few_years(self, years: int) -> "Noise":
        """A lake's errors last a whole year, so the held-out years are a sample of that size, and
        a new year's error has (n + 1)/(n − 1) times their variance."""
        factor = ((years + 1) / (years - 1)) ** 0.5
        constant = np.arange(len(self.coefficients)) == 0
        coefficients = self.coefficients + constant * np.log(factor)
        return self._replace(coefficients=coefficients, stretch=factor * self.stretch)

    def sample(
        self,
        central: np.ndarray,
        days: np.ndarray,
        depths: np.ndarray,
        count: int,
        seed: int,
        shifts: np.ndarray | None = None,
    ) -> np.ndarray:
        """(sample, day, depth): stable profiles around `central` on the numbered `days`.
        `shifts` are further errors, of the same shape."""
        correlation = _matern(depths[:, None] - depths, self.reach) + 1e-8 * np.eye(len(depths))
        field = np.random.default_rng(seed).standard_normal((len(days), count, len(depths) + 1))
        for day, kept in enumerate(np.exp(-np.diff(days) / self.memory), 1):
            field[day] = kept * field[day - 1] + (1 - kept**2) ** 0.5 * field[day]
        factors = np.exp(self.stretch * field[..., -1])
        field = field[..., :-1] @ np.linalg.cholesky(correlation).T
        field *= np.exp(_predictors(central, depths) @ self.coefficients)[:, None]
        for day, profile in enumerate(central):
            field[day] += np.interp(np.outer(factors[day], depths), depths, profile)
        if shifts is not None:
            field += shifts.swapaxes(0, 1)
        return stabilise(field.reshape(-1, len(depths))).reshape(field.shape).swapaxes(0, 1)


def fit(held_out: np.ndarray, days: np.ndarray, depths: np.ndarray, casts: Casts) -> Noise:
    """From profiles (cast, depth) predicted without their own year, on the numbered `days`.
    `casts.day` counts these profiles."""
    pick = casts.picker(depths)
    errors, stretch = _unstretched(held_out, depths, casts)
    x = pick(np.moveaxis(_predictors(held_out, depths), -1, 0)).T
    coefficients = _fit_scale(x, errors, casts.weight)
    z = errors / np.exp(x @ coefficients)
    z /= np.sqrt(np.average(z**2, weights=casts.weight))
    noise = Noise(
        coefficients, _fit_reach(z, casts, depths[-1]), _fit_memory(z, casts, days), stretch
    )
    return _calibrated(noise, held_out, days, depths, casts)


def _unstretched(
    held_out: np.ndarray, depths: np.ndarray, casts: Casts
) -> tuple[np.ndarray, np.ndarray]:
    """The errors left by each stratified cast's best stretch, and the size of those stretches."""
    tried = np.stack([regrid(held_out, depths, depths * np.exp(s)) for s in STRETCHES])
    errors = casts.temperature - casts.picker(depths)(tried)
    # The variance, because a cast that is too warm throughout is not stretched.
    means = np.stack([np.bincount(casts.day, casts.weight * e) for e in errors])
    squares = np.stack([np.bincount(casts.day, casts.weight * e**2) for e in errors])
    stratified = (np.ptp(held_out, axis=1) > STRATIFIED) & (np.bincount(casts.day) >= MIN_DEPTHS)
    best = np.where(stratified, (squares - means**2).argmin(axis=0), len(STRETCHES) // 2)
    size = np.sqrt(np.mean(STRETCHES[best[stratified]] ** 2)) if stratified.any() else 0
    return errors[best[casts.day], np.arange(len(casts.day))], np.array(size)


def _predictors(profiles: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """(day, depth, predictor). Errors are large where a small shift of the thermocline matters."""
    relative, steep = depths / depths[-1] - 0.5, steepness(profiles, depths) / 5
    stratified = np.sqrt(np.abs(profiles[:, :1] - profiles[:, -1:])) / 3
    terms = [1, relative, 4 * relative**2, steep, stratified, stratified * relative, profiles / 20]
    return np.stack([np.broadcast_to(term, profiles.shape) for term in terms], axis=-1)


def _fit_scale(x: np.ndarray, errors: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """By the Laplace likelihood, with a mild prior of zero for all but the constant."""
    prior = 3.0 * (np.arange(x.shape[1]) > 0)

    def cost(c: np.ndarray) -> tuple[float, np.ndarray]:
        ratio = (np.abs(errors) + 0.02) * np.exp(-x @ c)
        return weight @ (x @ c + ratio) + prior @ c**2 / 2, (weight * (1 - ratio)) @ x + prior * c

    return minimize(cost, np.zeros(x.shape[1]), jac=True).x


def _fit_reach(z: np.ndarray, casts: Casts, depth: float) -> np.ndarray:
    """The length whose correlation best matches the products of errors within a cast."""
    first, second = _pairs(casts.day, 0, [1, 2, 4, 8, 16])
    distance = casts.depth[second] - casts.depth[first]
    misfit = [np.square(z[first] * z[second] - _matern(distance, r * depth)).sum() for r in REACHES]
    return np.array(REACHES[np.argmin(misfit)] * depth)


def _fit_memory(z: np.ndarray, casts: Casts, days: np.ndarray) -> np.ndarray:
    """The same for the mean errors of casts that follow each other."""
    means = np.bincount(casts.day, z * casts.weight)
    means = means / (np.sqrt(np.mean(means**2)) + 1e-12)
    first, second = _pairs(days, 120, [1, 2, 4, 8, 16])
    gap = days[second] - days[first]
    misfit = [np.square(means[first] * means[second] - np.exp(-gap / m)).sum() for m in MEMORIES]
    return np.array(MEMORIES[np.argmin(misfit)])


def _calibrated(
    noise: Noise, held_out: np.ndarray, days: np.ndarray, depths: np.ndarray, casts: Casts
) -> Noise:
    """Scaled until the samples, after they are made stable, cover the held-out observations."""
    every = len(days) // MAX_CASTS + 1
    some = casts[casts.day % every == 0]
    pick = Casts(some.day // every, some.depth, some.temperature).picker(depths)
    constant, low, high = np.arange(len(noise.coefficients)) == 0, -1.0, 2.0
    for _ in range(8):
        scaled = noise._replace(coefficients=noise.coefficients + constant * (low + high) / 2)
        bounds = interval(pick(scaled.sample(held_out[::every], days[::every], depths, SAMPLES, 0)))
        enough = coverage(bounds[0], bounds[1], some.temperature) >= LEVEL
        low, high = (low, (low + high) / 2) if enough else ((low + high) / 2, high)
    return scaled


def _pairs(times: np.ndarray, apart: int, offsets: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Indices that differ by one of the `offsets`, and whose times by at most `apart`."""
    first = [np.flatnonzero(times[k:] - times[:-k] <= apart) for k in offsets]
    return np.concatenate(first), np.concatenate(
        [i + k for i, k in zip(first, offsets, strict=True)]
    )


def _matern(distance: np.ndarray, length: np.ndarray | float) -> np.ndarray:
    scaled = 3**0.5 * np.abs(distance) / length
    return (1 + scaled) * np.exp(-scaled)

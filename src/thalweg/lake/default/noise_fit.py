"""Fits the noise to the errors of profiles that were predicted without their own year."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from thalweg.lake.casts import Casts, regrid
from thalweg.lake.default.noise import FAST, SCALE, SENSOR, Conditions, Noise, features
from thalweg.lake.default.prior import Prior
from thalweg.physics import kalman
from thalweg.uq.intervals import LEVEL, interval

KNOTS = 14
STRETCHES = np.linspace(-0.6, 0.6, 25)
STRATIFIED, MIN_DEPTHS = 4.0, 4  # °C and observations, for a stretch to be told
MAX_CASTS, MAX_OBSERVATIONS = 400, 2500  # enough to calibrate on, and to tell the correlations
SAMPLES = 80
FULL_YEAR, FEWEST_YEARS = 12, 2.5  # casts; and what a shorter record counts as
STATE_PRIOR = 12  # casts that a state needs for its own coverage to count half
FREEDOM = 5  # of Student's t, so that a few odd readings do not decide the correlations

# The textbook value and the spread of each parameter; all but the coefficients are logarithms.
PARAMETERS = {
    **{f"scale {name}": (0.0, 0.6) for name in SCALE},
    **{f"fast {name}": (0.0, 1.0) for name in FAST},
    "scale constant": (-0.7, 1.5),
    "slow reach": (np.log(0.6), 0.7),  # shares of the lake's depth
    "fast reach": (np.log(0.3), 0.7),
    "slow memory": (np.log(50), 0.6),  # days
    "fast memory": (np.log(4), 0.6),
    "fast stretch": (-1.0, 1.0),  # the odds of that part's share of the variance
    "warp": (np.log(0.05), 1.0),
    "nugget": (np.log(0.15), 0.7),
}
NAMES = list(PARAMETERS)
USUAL, SPREAD = (pd.Series(values, NAMES) for values in np.transpose(list(PARAMETERS.values())))
CONSTANT = np.array(SCALE) == "constant"
OF_SCALE, OF_CORRELATION = NAMES[: len(SCALE)], NAMES[len(SCALE) :]


def fit(
    at: Conditions, depths: np.ndarray, casts: Casts, prior: Prior, year: np.ndarray
) -> tuple[Noise, pd.Series]:
    """`casts.day` counts the days of the conditions. Also gives the parameters, in textbook
    spreads. A lake's errors last a whole `year`, so the years are a sample of their number n: none
    may dominate, and a new year's error has (n + 1)/(n − 1) times their variance."""
    mean, spread = USUAL + SPREAD * prior.mean[NAMES], SPREAD * prior.spread[NAMES]
    errors, stretch = _unstretched(at.profiles, depths, casts)
    x = casts.picker(depths)(np.moveaxis(at.predictors(depths), -1, 0)).T
    weight = replace(casts, day=at.days[casts.day]).say
    of_year = pd.Series(weight).groupby(year).sum()
    weight *= np.minimum(FULL_YEAR / of_year[year].to_numpy(), 1) ** 0.5
    years = max(np.minimum(of_year / of_year.median(), 1).sum(), FEWEST_YEARS)
    values = mean.copy()
    values[OF_SCALE] = _fit_scale(x, errors, 2 * weight, mean[OF_SCALE], spread[OF_SCALE])

    def noise_of(correlations: np.ndarray) -> Noise:
        values[OF_CORRELATION] = correlations
        return _noise(values, stretch, depths[-1], prior.unseen_error)

    start, width = mean[OF_CORRELATION].to_numpy(), spread[OF_CORRELATION].to_numpy()
    misfit = _likelihood(at, depths, casts)
    best = scipy.optimize.minimize(
        lambda z: misfit(noise_of(start + width * z)) + z @ z / 2,
        np.zeros(len(start)),
        bounds=[(-4, 4)] * len(start),
        options={"maxiter": 12, "eps": 1e-5},
    )
    noise = _calibrated(noise_of(start + width * best.x), at, depths, casts, weight)
    factor = ((years + 1) / (years - 1)) ** 0.5
    return _widened(noise, np.log(factor) * CONSTANT, factor), (values - USUAL) / SPREAD


def _widened(noise: Noise, coefficients: np.ndarray, stretch: float = 1) -> Noise:
    return noise._replace(
        coefficients=noise.coefficients + coefficients, stretch=stretch * noise.stretch
    )


def _noise(values: pd.Series, stretch: float, bed: float, unseen: float) -> Noise:
    p = dict(zip(NAMES, np.exp(values.to_numpy()), strict=True))
    return Noise(
        coefficients=values.to_numpy()[: len(SCALE)].copy(),
        reach=bed * np.array([p["slow reach"], p["fast reach"]]),
        memory=np.array([p["slow memory"], p["fast memory"]]),
        stretch=stretch * np.sqrt(np.array([1, p["fast stretch"]]) / (1 + p["fast stretch"])),
        knots=np.linspace(0, bed, KNOTS),
        fast=values.to_numpy()[len(SCALE) : len(SCALE) + len(FAST)].copy(),
        warp=np.array(p["warp"]),
        nugget=np.array(p["nugget"]),
        unseen=np.array(unseen),
    )


def _unstretched(
    profiles: np.ndarray, depths: np.ndarray, casts: Casts
) -> tuple[np.ndarray, float]:
    """The errors left by each stratified cast's best stretch, and the size of those stretches."""
    tried = np.stack([regrid(profiles, depths, depths * np.exp(s)) for s in STRETCHES])
    errors = casts.temperature - casts.picker(depths)(tried)
    # The variance, because a cast that is too warm throughout is not stretched.
    means = np.stack([np.bincount(casts.day, casts.weight * e) for e in errors])
    squares = np.stack([np.bincount(casts.day, casts.weight * e**2) for e in errors])
    stratified = (np.ptp(profiles, axis=1) > STRATIFIED) & (np.bincount(casts.day) >= MIN_DEPTHS)
    best = np.where(stratified, (squares - means**2).argmin(axis=0), len(STRETCHES) // 2)
    size = np.sqrt(np.mean(STRETCHES[best[stratified]] ** 2)) if stratified.any() else 0
    return errors[best[casts.day], np.arange(len(casts.day))], float(size)


def _fit_scale(
    x: np.ndarray, errors: np.ndarray, weight: np.ndarray, mean: pd.Series, spread: pd.Series
) -> np.ndarray:
    """By the Laplace likelihood, whose standard deviation is √2 times its scale."""
    usual, precision = mean.to_numpy(), spread.to_numpy() ** -2

    def cost(c: np.ndarray) -> tuple[float, np.ndarray]:
        ratio, away = 2**0.5 * (np.abs(errors) + 0.02) * np.exp(-x @ c), c - usual
        value = weight @ (x @ c + ratio) + precision @ away**2 / 2
        return value, (weight * (1 - ratio)) @ x + precision * away

    return scipy.optimize.minimize(cost, usual, jac=True).x


def _likelihood(at: Conditions, depths: np.ndarray, casts: Casts) -> Callable[[Noise], float]:
    """Minus its logarithm, for the latest casts at a few depths each."""
    every = np.bincount(casts.day)[casts.day] // (KNOTS // 2) // 2 + 1
    rank = np.arange(len(casts.day)) - np.searchsorted(casts.day, casts.day)
    some = casts[(rank + casts.day) % every == 0]
    some = some[np.arange(len(some.day))[-MAX_OBSERVATIONS:]]
    pick = some.picker(depths)
    known = [pick(field) for field in features(at, depths)]
    errors = (some.temperature - pick(at.profiles))[:, None]
    gaps = np.diff(at.days[some.day], prepend=0).astype(float)

    def misfit(noise: Noise) -> float:
        design, sigma = noise.loads(known, depths[-1])
        observing = kalman.Observing(gaps, design, (noise.nugget * sigma) ** 2 + SENSOR**2)
        news, variances, _ = kalman.innovations(noise.process(), observing, errors)
        surprise = (FREEDOM + 1) * np.log1p(news[:, 0] ** 2 / variances / (FREEDOM - 2))
        return float((np.log(variances) + surprise) @ some.weight**0.5 / 2)

    return misfit


def _calibrated(
    noise: Noise, at: Conditions, depths: np.ndarray, casts: Casts, weight: np.ndarray
) -> Noise:
    """Widened until the samples, after they are made stable, cover the held-out observations in
    every state of the lake and at every depth. Each round moves the coefficients as far as the
    misses lean their way."""
    every = len(at.days) // MAX_CASTS + 1
    chosen = casts.day % every == 0
    at, some, weight = at.on(slice(None, None, every)), casts[chosen], every * weight[chosen]
    pick = Casts(some.day // every, some.depth, some.temperature).picker(depths)
    x = pick(np.moveaxis(at.predictors(depths), -1, 0)).T
    penalty = np.diag(STATE_PRIOR * ~CONSTANT * 0.25)
    change = np.zeros(len(SCALE))
    for gain in (5, 5, 5, 4, 4, 3, 3, 2):
        drawn = pick(_widened(noise, change).sample(at, depths, SAMPLES, 0))
        lower, upper = interval(drawn)
        missed = ((some.temperature < lower) | (some.temperature > upper)) - (1 - LEVEL)
        wanted = x @ change + gain * missed
        change = np.linalg.solve((weight * x.T) @ x + penalty, (weight * wanted) @ x)
    return _widened(noise, change)

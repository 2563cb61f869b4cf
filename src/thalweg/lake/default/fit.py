"""Fits the default model. Everything that is chosen or calibrated is judged on held-out years."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.progress import progress
from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, depths_of, draw_dates, process_on
from thalweg.lake.climate import climate_of, coldest_day, lake_year, table_of, usual_before
from thalweg.lake.default import correction, noise_fit, prior
from thalweg.lake.default.correction import recent_weather
from thalweg.lake.default.model import TRUST, Profiler, blended, first_guess
from thalweg.lake.default.noise import Conditions
from thalweg.lake.default.water_column import NAMES, SPIN_UP, Calibration, Site
from thalweg.lake.samples import SAMPLES
from thalweg.lake.settings import Fit
from thalweg.uq.intervals import interval
from thalweg.uq.scores import rmse

NOT_WEATHER = ["ice", "snow"]  # the ice is the process model's, and the column makes its own
ODDEST = 2.5  # times the size of most errors: the most that a correction is asked for
SHARPNESS = 4  # a model with twice the other's error gets a sixteenth of its weight
# The columns are fitted to the last so many days, or to as many more as have so many dates.
CALIBRATED_DAYS, CALIBRATED_DATES = 12 * 365, 120


def usable(drivers: list[str]) -> list[str]:
    return [name for name in drivers if name not in NOT_WEATHER]


def restore(name: str, drivers: list[str], process: bool, runs: list[Weights]) -> list[Profiler]:
    return [Profiler.from_arrays(arrays, process) for arrays in runs]


def fit(training: xr.Dataset, drivers: list[str], settings: Fit) -> list[Profiler]:
    casts, runs = Casts.of(training), []
    days, counts = np.unique(casts.day, return_counts=True)
    seed, expected = (
        settings.training.seed,
        prior.learnt(NAMES + noise_fit.NAMES, settings.leave_out),
    )
    for run in range(settings.training.runs):
        drawn = days[np.concatenate(draw_dates(counts, settings.fraction, 0, seed, run))]
        own = casts[np.isin(casts.day, drawn)]
        runs.append(fit_run(training, drivers, own, expected, seed + run)[0])
    return runs


def fit_run(
    training: xr.Dataset, drivers: list[str], casts: Casts, expected: prior.Prior, seed: int
) -> tuple[Profiler, pd.Series]:
    """Also gives the parameters of its noise, which other lakes' prior is learnt from."""
    casts.check_dates()
    weather, depths = table_of(training, drivers), depths_of(training)
    days, by_cast = casts.by_cast()
    process = process_on(training, depths) if "process" in training else None
    climate, weather = climate_of(weather), weather.iloc[: days[-1] + 1]
    times = pd.DatetimeIndex(weather.index)
    year = lake_year(times, coldest_day(climate))
    folds = casts.folds(year)
    support = correction.support(times.day_of_year.to_numpy()[casts.day], casts, depths)
    site = site_of(training, depths, support)

    calibration, recent_casts, rows = calibration_for(weather, climate, site, casts)
    each = progress(np.unique(folds), "Holding out years")
    columns = np.stack([calibration.fit(recent_casts[folds[rows] != f], expected) for f in each])
    # Each cast's day as the column that was not fitted to its fold gives it.
    fold_of = np.unique(folds, return_inverse=True)[1][np.searchsorted(casts.day, days)]
    runs = list(map(Calibration(weather, climate, site).run, columns))
    modelled = np.stack([run.at(depths) for run in runs])[fold_of, days]

    usual = recent_weather(usual_before(climate, times[0], SPIN_UP), climate)
    recent = recent_weather(weather, climate, usual.to_numpy()[-1])
    guess, pick = first_guess(process, recent, depths)[days], by_cast.picker(depths)

    def learn(profiles: np.ndarray) -> tuple[correction.Correction, np.ndarray]:
        groups = correction.fields(profiles, depths, recent.iloc[days])
        features = {name: pick(group) for name, group in groups.items()}
        errors = casts.temperature - pick(profiles)
        limit = ODDEST * np.quantile(np.abs(errors), 0.8)
        errors = errors.clip(-limit, limit)
        found, without = correction.fit(features, errors, casts.say, folds, seed)
        shifts = np.empty_like(profiles)
        for fold, corrector in enumerate(without):
            own = fold_of == fold
            shifts[own] = corrector.of(profiles[own], depths, recent.iloc[days[own]])
        return found, shifts

    (corrector, shifts), (empirical, other) = learn(modelled), learn(guess)
    seen = support[times.day_of_year[days] - 1]
    physical, other = modelled + TRUST * seen * shifts, guess + other
    # A few years cannot tell how two models' errors combine, so each is weighted by its own alone.
    share = 1 / (1 + (by_cast.rmse(pick(other)) / by_cast.rmse(pick(physical))) ** SHARPNESS)
    ice = np.stack([run.ice for run in runs])[fold_of, days]
    air = recent["air_temperature"].to_numpy()[days]
    at = Conditions(days, blended(physical, other, share * seen), seen, ice, air)
    noise, parameters = noise_fit.fit(at, depths, by_cast, expected, year[casts.day])
    lower, upper = interval(pick(noise.sample(at, depths, SAMPLES, seed)))
    held_out = pd.DataFrame(
        {"time": times[casts.day], "depth": casts.depth, "observed": casts.temperature}
    ).assign(temperature=pick(at.profiles), lower=lower, upper=upper)

    model = Profiler(
        depths=depths,
        climate=climate,
        columns=columns,
        physical=corrector,
        empirical=empirical,
        empirical_share=share,
        noise=noise,
        held_out_rmse=float(rmse(pick(at.profiles), casts.temperature)),
        needs_process=process is not None,
        site=site,
        support=support,
        start_spread=calibration.start_spread(columns.mean(axis=0)),
        held_out=held_out,
    )
    return model, parameters


def site_of(training: xr.Dataset, depths: np.ndarray, support: np.ndarray) -> Site:
    """A lake may have its `area` by `area_depth`, and a `secchi` depth."""
    levels, area = (
        training[k].values if "area" in training else np.empty(0) for k in ("area_depth", "area")
    )
    secchi = float(training["secchi"]) if "secchi" in training else np.nan
    return Site(max([depths[-1], *levels[-1:]]), levels, area, secchi, support.max(axis=1))


def calibration_for(
    weather: pd.DataFrame, climate: pd.DataFrame, site: Site, casts: Casts
) -> tuple[Calibration, Casts, np.ndarray]:
    """Of the latest years, with their casts and which of all those are."""
    days = np.unique(casts.day)
    first = max(min(days[-1] - CALIBRATED_DAYS, days[-CALIBRATED_DATES:][0]), days[0])
    start, rows = max(first - SPIN_UP, 0), casts.day >= first
    recent = Casts(casts.day[rows] - start, casts.depth[rows], casts.temperature[rows])
    return Calibration(weather.iloc[start:], climate, site), recent, rows

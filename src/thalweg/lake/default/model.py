"""The default model as a whole. Its `weather` is a daily table with `air_temperature` and any
of the other drivers; `process` is a process model's temperature by day and depth, or None."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.lake.casts import Casts, lake_year, on_grid, regrid
from thalweg.lake.default import correction, noise
from thalweg.lake.default.physics import NAMES, Physics
from thalweg.physics.column import DENSEST, stabilise

MIN_DATES = 6
HARMONICS = 2
AIR_MEMORY = 30  # days
TRUST = 0.5  # in the columns' correction: a few held-out years flatter whatever they choose
SHARPNESS = 4  # a model with twice the other's error gets a sixteenth of its weight
ITERATIONS, FOLD_ITERATIONS = 25, 10


@dataclass(frozen=True)
class Profiler:
    """`columns` has the parameters of one water column per held-out fold, and `physical` corrects
    their mean. `empirical` corrects a first guess that owes nothing to them."""

    depths: np.ndarray
    climate: pd.DataFrame
    columns: np.ndarray
    physical: correction.Correction
    empirical: correction.Correction
    empirical_share: float
    noise: noise.Noise
    held_out_rmse: float

    def central(self, weather: pd.DataFrame, process: pd.DataFrame | None) -> np.ndarray:
        """(day, depth), stable."""
        modelled = _run(weather, self.climate, self.depths, self.columns).mean(axis=0)
        guess = _first_guess(process, weather, self.depths)

        def correct(by: correction.Correction, profiles: np.ndarray) -> np.ndarray:
            groups = correction.fields(profiles, self.depths, weather, self.climate)
            features = np.concatenate(list(groups.values())).reshape(-1, profiles.size).T
            return by(features).reshape(profiles.shape)

        physical = modelled + TRUST * correct(self.physical, modelled)
        empirical = guess + correct(self.empirical, guess)
        return stabilise(physical + self.empirical_share * (empirical - physical))

    def profiles(
        self, weather: pd.DataFrame, process: pd.DataFrame | None, samples: int, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The central profiles and samples around them, all stable."""
        central = self.central(weather, process)
        return central, self.noise.sample(
            central, np.arange(len(central)), self.depths, samples, seed
        )

    def arrays(self) -> dict[str, np.ndarray]:
        parts = {
            "depths": self.depths,
            "columns": self.columns,
            "empirical_share": self.empirical_share,
            "held_out_rmse": self.held_out_rmse,
            **{f"climate.{name}": values for name, values in self.climate.items()},
            **{f"physical.{k}": v for k, v in self.physical._asdict().items()},
            **{f"empirical.{k}": v for k, v in self.empirical._asdict().items()},
            **{f"noise.{k}": v for k, v in self.noise._asdict().items()},
        }
        return {name: np.array(values, float, order="C") for name, values in parts.items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        def part(prefix: str) -> dict[str, np.ndarray]:
            return {
                k.partition(".")[2]: v for k, v in sorted(arrays.items()) if k.startswith(prefix)
            }

        return cls(
            arrays["depths"],
            pd.DataFrame(part("climate.")),
            arrays["columns"],
            correction.Correction(**part("physical.")),
            correction.Correction(**part("empirical.")),
            float(arrays["empirical_share"]),
            noise.Noise(**part("noise.")),
            float(arrays["held_out_rmse"]),
        )


def fit(
    casts: Casts, weather: pd.DataFrame, process: pd.DataFrame | None, depths: np.ndarray, seed: int
) -> Profiler:
    """Everything that is chosen or calibrated is judged on years that were held out."""
    days, cast = np.unique(casts.day, return_inverse=True)
    check_dates(casts)
    climate, weather = climate_of(weather), weather.iloc[: days[-1] + 1]
    folds = casts.folds(lake_year(pd.DatetimeIndex(weather.index), coldest_day(climate)))

    physics = Physics(weather, climate, depths[-1])
    overall = physics.calibrate(casts, np.zeros(len(NAMES)), ITERATIONS)
    each = progress(np.unique(folds), "Holding out years")
    columns = np.stack(
        [physics.calibrate(casts[folds != f], overall, FOLD_ITERATIONS) for f in each]
    )
    # Each day as the column that was not fitted to its fold gives it.
    fold_of_day = np.zeros(len(weather), int)
    fold_of_day[casts.day] = np.unique(folds, return_inverse=True)[1]
    modelled = _run(weather, climate, depths, columns)[fold_of_day, np.arange(len(weather))]

    pick = casts.picker(depths)
    guess = _first_guess(process, weather, depths)

    def learn(profiles: np.ndarray) -> tuple[correction.Correction, np.ndarray]:
        groups = correction.fields(profiles, depths, weather, climate)
        features = {name: pick(group) for name, group in groups.items()}
        errors = casts.temperature - pick(profiles)
        return correction.fit(features, errors, casts.weight, folds, seed)

    corrector, _ = learn(modelled)
    empirical, shifts = learn(guess)
    # A few years cannot tell how two models' errors combine, so each is weighted by its own alone.
    physical_error, empirical_error = casts.rmse(pick(modelled)), casts.rmse(pick(guess) + shifts)
    share = 1 / (1 + (empirical_error / physical_error) ** SHARPNESS)

    rows = np.split(np.arange(len(cast)), np.flatnonzero(np.diff(cast)) + 1)
    other = guess[days] + [np.interp(depths, casts.depth[r], shifts[r]) for r in rows]
    held_out = stabilise(modelled[days] + share * (other - modelled[days]))
    by_cast = Casts(cast, casts.depth, casts.temperature)
    remainder = noise.fit(held_out, days, depths, by_cast).for_few_years(len(columns))
    rmse = by_cast.rmse(by_cast.picker(depths)(held_out))
    return Profiler(depths, climate, columns, corrector, empirical, share, remainder, rmse)


def check_dates(casts: Casts) -> None:
    if (count := len(np.unique(casts.day))) < MIN_DATES:
        raise InputError(f"profiles on {count} dates are too few to fit; {MIN_DATES} are needed")


def coldest_day(climate: pd.DataFrame) -> int:
    """In days from 1 January; negative in the last two months."""
    return (int(np.argmin(climate["air_temperature"])) + 60) % 365 - 60


def climate_of(weather: pd.DataFrame) -> pd.DataFrame:
    """By day of the year, from two harmonics, or one where under a year is known."""
    count = HARMONICS if len(weather) >= 365 else 1

    def terms(day: np.ndarray) -> np.ndarray:
        angle = 2 * np.pi * np.outer(day, np.arange(count + 1)) / 365.25
        return np.c_[np.cos(angle), np.sin(angle[:, 1:])]

    weather = weather.sort_index(axis="columns")
    fitted = np.linalg.lstsq(
        terms(pd.DatetimeIndex(weather.index).day_of_year.to_numpy()), weather
    )[0]
    usual = pd.DataFrame(terms(np.arange(1, 367)) @ fitted, columns=weather.columns)
    return usual.clip(weather.min().where(weather.min() >= 0, -np.inf) * 0.5, axis="columns")


def _run(
    weather: pd.DataFrame, climate: pd.DataFrame, depths: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    physics = Physics(weather, climate, depths[-1])
    return regrid(np.stack([physics.run(x) for x in columns]), physics.centres, depths)


def _first_guess(
    process: pd.DataFrame | None, weather: pd.DataFrame, depths: np.ndarray
) -> np.ndarray:
    """The process model's profiles; without one, recent air temperature that fades with depth."""
    if process is not None:
        return on_grid(process, weather.index, depths)
    air = weather["air_temperature"].ewm(span=AIR_MEMORY).mean().clip(lower=DENSEST).to_numpy()
    return DENSEST + np.outer(air - DENSEST, 1 - 0.7 * depths / depths[-1])

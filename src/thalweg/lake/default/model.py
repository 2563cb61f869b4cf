"""The default model as a whole. Its `weather` is a daily table with `air_temperature` and any
of the other drivers; `process` is a process model's temperature by day and depth, or None."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from thalweg.column import stabilise
from thalweg.errors import InputError
from thalweg.lake.default import correction, noise
from thalweg.lake.default.casts import Casts, on_grid, regrid
from thalweg.lake.default.physics import NAMES, Physics

MIN_DATES = 6
HARMONICS = 2
ITERATIONS, FOLD_ITERATIONS = 25, 10


@dataclass(frozen=True)
class Profiler:
    """`columns` has the parameters of one water column per held-out fold; their mean is used."""

    depths: np.ndarray
    climate: pd.DataFrame
    columns: np.ndarray
    process_share: float
    correction: correction.Correction
    noise: noise.Noise
    held_out_rmse: float

    def central(self, weather: pd.DataFrame, process: pd.DataFrame | None) -> np.ndarray:
        """(day, depth), stable."""
        modelled = _run(weather, self.climate, self.depths, self.columns).mean(axis=0)
        other = _gridded(process, weather, self.depths)
        modelled = _blend(modelled, other, self.process_share)
        groups = correction.fields(modelled, self.depths, weather, self.climate)
        features = np.concatenate(list(groups.values())).reshape(-1, modelled.size).T
        return stabilise(modelled + self.correction(features).reshape(modelled.shape))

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
            "process_share": self.process_share,
            "held_out_rmse": self.held_out_rmse,
            **{f"climate.{name}": values for name, values in self.climate.items()},
            **{f"correction.{k}": v for k, v in self.correction._asdict().items()},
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
            float(arrays["process_share"]),
            correction.Correction(**part("correction.")),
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
    folds = casts.folds(lake_year(pd.DatetimeIndex(weather.index), climate))

    physics = Physics(weather, climate, depths[-1])
    overall = physics.calibrate(casts, np.zeros(len(NAMES)), ITERATIONS)
    columns = np.stack(
        [physics.calibrate(casts[folds != f], overall, FOLD_ITERATIONS) for f in np.unique(folds)]
    )
    # Each day as the column that was not fitted to its fold gives it.
    fold_of_day = np.zeros(len(weather), int)
    fold_of_day[casts.day] = np.unique(folds, return_inverse=True)[1]
    modelled = _run(weather, climate, depths, columns)[fold_of_day, np.arange(len(weather))]

    pick = casts.picker(depths)
    other, share = _gridded(process, weather, depths), 0.0
    if other is not None:
        gap, errors = pick(other - modelled), casts.temperature - pick(modelled)
        best = casts.weight @ (gap * errors) / (casts.weight @ gap**2 + 1e-9)
        share = correction.TRUST * float(np.clip(best, 0, 1))
    modelled = _blend(modelled, other, share)
    groups = correction.fields(modelled, depths, weather, climate)
    features = {name: pick(group) for name, group in groups.items()}
    errors = casts.temperature - pick(modelled)
    corrector, corrections = correction.fit(features, errors, casts.weight, folds, seed)

    by_cast = Casts(cast, casts.depth, casts.temperature)
    shifts = [np.interp(depths, casts.depth[r], corrections[r]) for r in _rows_by_cast(cast)]
    held_out = stabilise(modelled[days] + shifts)
    rmse = by_cast.rmse(by_cast.picker(depths)(held_out))
    remainder = noise.fit(held_out, days, depths, by_cast)
    return Profiler(depths, climate, columns, share, corrector, remainder, rmse)


def check_dates(casts: Casts) -> None:
    if (count := len(np.unique(casts.day))) < MIN_DATES:
        raise InputError(f"profiles on {count} dates are too few to fit; {MIN_DATES} are needed")


def coldest_day(climate: pd.DataFrame) -> int:
    """In days from 1 January; negative in the last two months."""
    return (int(np.argmin(climate["air_temperature"])) + 60) % 365 - 60


def lake_year(days: pd.DatetimeIndex, climate: pd.DataFrame) -> np.ndarray:
    """The year in which each day's cycle began, at the coldest time, in either hemisphere."""
    return (days - pd.Timedelta(days=coldest_day(climate))).year.to_numpy()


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


def _gridded(
    process: pd.DataFrame | None, weather: pd.DataFrame, depths: np.ndarray
) -> np.ndarray | None:
    return None if process is None else on_grid(process, weather.index, depths)


def _blend(modelled: np.ndarray, other: np.ndarray | None, share: float) -> np.ndarray:
    return modelled if other is None else modelled + share * (other - modelled)


def _rows_by_cast(cast: np.ndarray) -> list[np.ndarray]:
    return np.split(np.arange(len(cast)), np.flatnonzero(np.diff(cast)) + 1)

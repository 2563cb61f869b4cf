"""The default model as a whole.

physical  = C + TRUST · correction(C)    C: the mean of the water columns, one for each fold
empirical = G + correction(G)            G: the process model, or else the recent air
temperature = stabilise(physical + share · (empirical − physical))
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.model import State, following, member_scores
from thalweg.core.progress import progress
from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, depths_of, draw_dates, process_on, regrid
from thalweg.lake.climate import climate_of, coldest_day, lake_year, table_of, usual_before
from thalweg.lake.default import correction, noise
from thalweg.lake.default.correction import recent_weather
from thalweg.lake.default.water_column import NAMES, SPIN_UP, Calibration, WaterColumn, sun_anomaly
from thalweg.lake.samples import SAMPLES, start_errors, with_intervals
from thalweg.lake.settings import Fit
from thalweg.physics.column import Column, stabilise
from thalweg.physics.density import DENSEST

NOT_WEATHER = ["ice", "snow"]  # the ice is the process model's, and the column makes its own
TRUST = 0.5  # in the columns' correction: a few held-out years flatter whatever they choose
SHARPNESS = 4  # a model with twice the other's error gets a sixteenth of its weight
ITERATIONS, FOLD_ITERATIONS = 25, 10
AIR_FADING = 0.7  # the share of the air's swing that a first guess loses from surface to bed
USUAL_START_SPREAD = 3.0  # °C, for a file that does not have its own
FORGOTTEN = 1e-6  # a member this near to the first one has forgotten its start


@dataclass(frozen=True)
class Profiler:
    """`columns` has the parameters of one water column per held-out fold, and `physical` corrects
    their mean. `empirical` corrects a first guess that owes nothing to them.

    The state is each fold's `water`, `mixed` layer and `ice`, and the `recent` weather."""

    depths: np.ndarray
    climate: pd.DataFrame
    columns: np.ndarray
    physical: correction.Correction
    empirical: correction.Correction
    empirical_share: float
    noise: noise.Noise
    held_out_rmse: float
    needs_process: bool
    start_spread: float  # °C of air temperature in the spin-up, for one standard deviation
    dimming: float | None = 0.0  # None in a file of format 1; see `for_record`

    def for_record(self, days: pd.Index) -> Self:
        """A model of format 1 centres its stand-in for sunshine on the record and its spin-up."""
        if self.dimming is not None:
            return self
        run = pd.date_range(end=days[-1], periods=SPIN_UP + len(days)).day_of_year.to_numpy()
        return replace(self, dimming=sun_anomaly(self.climate, run).mean())

    def start(self, when: pd.Timestamp, members: int) -> State:
        """After a spin-up in usual weather; for the other members, in a colder or warmer season."""
        columns, recent = [], []
        season_spread = self.physical.season_spread(list(self.climate))
        for score in member_scores(members):
            weather = usual_before(self.climate, when, SPIN_UP, score * self.start_spread)
            column = WaterColumn(weather, self.climate, self.depths[-1], self.dimming or 0)
            columns.append([column.run(x)[0] for x in self.columns])
            season = usual_before(self.climate, when, SPIN_UP, score * season_spread)
            recent.append(recent_weather(season, self.climate))
        return _state(columns, recent).assign_coords(next=when)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """The `temperature`, and its parts: the `column`, `physical` and `empirical` estimates."""
        after, table = following(state, weather, DAY), table_of(weather, list(self.climate))
        column = WaterColumn(table, self.climate, self.depths[-1], self.dimming or 0)
        process = process_on(weather, self.depths) if self.needs_process else None
        columns, recent, modelled = [], [], []
        for member in range(state.sizes["member"]):
            own = state.isel(member=member)
            starts = map(Column, *(np.array(own[name], order="C") for name in Column._fields))
            ends, profiles = zip(*map(column.run, self.columns, starts), strict=True)
            columns.append(list(ends))
            modelled.append(regrid(np.mean(profiles, axis=0), column.centres, self.depths))
            recent.append(recent_weather(table, self.climate, own["recent"].values))

        physical, empirical = self._corrected(modelled, recent, process)
        blend = physical + self.empirical_share * (empirical - physical)
        parts = {
            "temperature": np.stack([stabilise(member) for member in blend]),
            "column": np.stack(modelled),
            "physical": physical,
            "empirical": empirical,
        }
        run = xr.Dataset(
            {k: (("member", "time", "depth"), v, {"units": "degC"}) for k, v in parts.items()},
            {"time": table.index.to_numpy(), "depth": ("depth", self.depths, {"units": "m"})},
        )
        return _state(columns, recent).assign_coords(after), run

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """Every sample is stable. The days of `run` need not follow each other."""
        central, count = run["temperature"].values[0], max(samples, SAMPLES)
        days = ((run.indexes["time"] - run.indexes["time"][0]) // DAY).to_numpy()
        shifts = start_errors(run, count, seed)
        drawn = self.noise.sample(central, days, self.depths, count, seed, shifts)
        return with_intervals(central, drawn, run["time"], self.depths, samples)

    def _corrected(
        self, modelled: list[np.ndarray], recent: list[pd.DataFrame], process: np.ndarray | None
    ) -> np.ndarray:
        """The physical and the empirical estimate (member, day, depth). They take most of the
        time, so a member shares the first one's on the days when it has forgotten its start."""
        both = np.empty((2, len(modelled), *modelled[0].shape))
        for member, (column, weather) in enumerate(zip(modelled, recent, strict=True)):
            apart = np.abs(np.c_[column - modelled[0], weather - recent[0]]).max(axis=1)
            days = (apart > FORGOTTEN) | (member == 0)
            both[:, member] = both[:, 0]
            if days.any():
                guess = _first_guess(process, weather, self.depths)[days]
                column, weather = column[days], weather[days]
                both[:, member, days] = (
                    column + TRUST * self.physical.of(column, self.depths, weather),
                    guess + self.empirical.of(guess, self.depths, weather),
                )
        return both

    def arrays(self) -> Weights:
        parts = {
            "depths": self.depths,
            "columns": self.columns,
            "empirical_share": self.empirical_share,
            "held_out_rmse": self.held_out_rmse,
            "start_spread": self.start_spread,
            "dimming": self.dimming,
            **{f"climate.{name}": values for name, values in self.climate.items()},
            **{f"physical.{k}": v for k, v in self.physical._asdict().items()},
            **{f"empirical.{k}": v for k, v in self.empirical._asdict().items()},
            **{f"noise.{k}": v for k, v in self.noise._asdict().items()},
        }
        return {k: np.array(v, float, order="C") for k, v in parts.items() if v is not None}

    @classmethod
    def from_arrays(cls, arrays: Weights, needs_process: bool) -> Self:
        def part(prefix: str) -> Weights:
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
            needs_process,
            float(arrays.get("start_spread", USUAL_START_SPREAD)),
            float(arrays["dimming"]) if "dimming" in arrays else None,
        )


def usable(drivers: list[str]) -> list[str]:
    return [name for name in drivers if name not in NOT_WEATHER]


def restore(name: str, drivers: list[str], process: bool, runs: list[Weights]) -> list[Profiler]:
    return [Profiler.from_arrays(arrays, process) for arrays in runs]


def fit(training: xr.Dataset, drivers: list[str], settings: Fit) -> list[Profiler]:
    weather, depths, casts = table_of(training, drivers), depths_of(training), Casts.of(training)
    process = process_on(training, depths) if "process" in training else None
    days, counts = np.unique(casts.day, return_counts=True)
    seed, runs = settings.training.seed, []
    for run in range(settings.training.runs):
        drawn = days[np.concatenate(draw_dates(counts, settings.fraction, 0, seed, run))]
        runs.append(
            _fit_run(casts[np.isin(casts.day, drawn)], weather, process, depths, seed + run)
        )
    return runs


def _fit_run(
    casts: Casts, weather: pd.DataFrame, process: np.ndarray | None, depths: np.ndarray, seed: int
) -> Profiler:
    """Everything that is chosen or calibrated is judged on years that were held out."""
    casts.check_dates()
    days, by_cast = casts.by_cast()
    climate, weather = climate_of(weather), weather.iloc[: days[-1] + 1]
    folds = casts.folds(lake_year(pd.DatetimeIndex(weather.index), coldest_day(climate)))

    calibration = Calibration(weather, climate, depths[-1])
    overall = calibration.fit(casts, np.zeros(len(NAMES)), ITERATIONS)
    each = progress(np.unique(folds), "Holding out years")
    columns = np.stack([calibration.fit(casts[folds != f], overall, FOLD_ITERATIONS) for f in each])
    # Each day as the column that was not fitted to its fold gives it.
    fold_of_day = np.zeros(len(weather), int)
    fold_of_day[casts.day] = np.unique(folds, return_inverse=True)[1]
    layers = np.stack([calibration.profiles(x) for x in columns])[fold_of_day, range(len(weather))]
    modelled = regrid(layers, calibration.record.centres, depths)

    usual = recent_weather(usual_before(climate, weather.index[0], SPIN_UP), climate)
    recent = recent_weather(weather, climate, usual.to_numpy()[-1])
    guess, pick = _first_guess(process, recent, depths)[: len(weather)], casts.picker(depths)

    def learn(profiles: np.ndarray) -> tuple[correction.Correction, np.ndarray]:
        groups = correction.fields(profiles, depths, recent)
        features = {name: pick(group) for name, group in groups.items()}
        errors = casts.temperature - pick(profiles)
        return correction.fit(features, errors, casts.weight, folds, seed)

    corrector, _ = learn(modelled)
    empirical, shifts = learn(guess)
    # A few years cannot tell how two models' errors combine, so each is weighted by its own alone.
    physical_error, empirical_error = casts.rmse(pick(modelled)), casts.rmse(pick(guess) + shifts)
    share = 1 / (1 + (empirical_error / physical_error) ** SHARPNESS)

    rows = np.split(np.arange(len(casts.day)), np.flatnonzero(np.diff(casts.day)) + 1)
    other = guess[days] + [np.interp(depths, casts.depth[r], shifts[r]) for r in rows]
    held_out = stabilise(modelled[days] + share * (other - modelled[days]))
    remainder = noise.fit(held_out, days, depths, by_cast).for_few_years(len(columns))
    rmse = by_cast.rmse(by_cast.picker(depths)(held_out))
    return Profiler(
        depths,
        climate,
        columns,
        corrector,
        empirical,
        share,
        remainder,
        rmse,
        process is not None,
        calibration.start_spread(overall),
    )


def _first_guess(
    process: np.ndarray | None, recent: pd.DataFrame, depths: np.ndarray
) -> np.ndarray:
    """The process model's profiles; without one, recent air temperature that fades with depth."""
    if process is not None:
        return process
    above = np.maximum(recent["air_temperature"].to_numpy() - DENSEST, 0)
    return DENSEST + np.outer(above, 1 - AIR_FADING * depths / depths[-1])


def _state(columns: list[list[Column]], recent: list[pd.DataFrame]) -> State:
    """From each member's columns and recent weather."""

    def of_columns(name: str, units: str) -> tuple:
        values = np.array([[getattr(column, name) for column in folds] for folds in columns])
        return ("member", "fold", "layer")[: values.ndim], values, {"units": units}

    return xr.Dataset(
        {
            "water": of_columns("water", "degC"),
            "mixed": of_columns("mixed", "1"),
            "ice": of_columns("ice", "K m"),
            "recent": (("member", "memory"), np.array([table.iloc[-1] for table in recent])),
        },
        {"memory": list(recent[0])},
    )

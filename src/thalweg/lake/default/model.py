"""The default model as a whole.

physical  = C + TRUST · s · correction(C)    C: the mean of the water columns, one for each fold
empirical = G + correction(G)                G: the process model, or else the recent air
temperature = stabilise(physical + share · s · (empirical − physical))

s is the support, which falls to 0 away from the seasons and depths of the casts.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.model import State, following, member_scores
from thalweg.core.stored import Weights
from thalweg.lake.casts import Casts, process_on
from thalweg.lake.climate import table_of, usual_before
from thalweg.lake.default import correction
from thalweg.lake.default.correction import recent_weather
from thalweg.lake.default.ice_errors import ice_samples
from thalweg.lake.default.noise import Conditions, Noise
from thalweg.lake.default.water_column import (
    SPIN_UP,
    Site,
    WaterColumn,
    layers,
    parameters,
    sun_anomaly,
)
from thalweg.lake.samples import SAMPLES, start_errors, with_intervals
from thalweg.physics.column import Column, stabilise
from thalweg.physics.density import DENSEST

TRUST = 0.5  # in the columns' correction: a few held-out years flatter whatever they choose
AIR_FADING = 0.7  # the share of the air's swing that a first guess loses from surface to bed
USUAL_START_SPREAD = 3.0  # °C, for a file that does not have its own
FORGOTTEN = 1e-6  # a member this near to the first one has forgotten its start


@dataclass(frozen=True)
class Profiler:
    """`columns` has the parameters of one water column per held-out fold, and `physical` corrects
    their mean. `empirical` corrects a first guess that owes nothing to them.

    The state is each fold's `water`, `mixed` layer, `sediment`, `ice` and `snow`, and the `recent`
    weather."""

    depths: np.ndarray
    climate: pd.DataFrame
    columns: np.ndarray
    physical: correction.Correction
    empirical: correction.Correction
    empirical_share: float
    noise: Noise
    held_out_rmse: float
    needs_process: bool
    site: Site
    support: np.ndarray  # by day of the year and depth
    start_spread: float  # °C of air temperature in the spin-up, for one standard deviation
    dimming: float | None = 0.0  # None in a file of format 1; see `for_record`
    held_out: pd.DataFrame | None = (
        None  # each observation as predicted without its year; not saved
    )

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
            column = WaterColumn(weather, self.climate, self.site, self.dimming or 0)
            columns.append([column.run(x).end for x in self.columns])
            season = usual_before(self.climate, when, SPIN_UP, score * season_spread)
            recent.append(recent_weather(season, self.climate))
        return _state(columns, recent).assign_coords(next=when)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """The `temperature`, and its parts: the `column`, `physical` and `empirical` estimates.
        Also the `ice` in m, each fold's own, and the `support`."""
        after, table = following(state, weather, DAY), table_of(weather, list(self.climate))
        column = WaterColumn(table, self.climate, self.site, self.dimming or 0)
        process = process_on(weather, self.depths) if self.needs_process else None
        columns, recent, modelled, ice = [], [], [], []
        for member in range(state.sizes["member"]):
            own = state.isel(member=member)
            starts = map(Column, *(np.array(own[name], order="C") for name in Column._fields))
            runs = list(map(column.run, self.columns, starts))
            columns.append([run.end for run in runs])
            modelled.append(np.mean([run.at(self.depths) for run in runs], axis=0))
            ice.append([run.ice for run in runs])
            recent.append(recent_weather(table, self.climate, own["recent"].values))

        support = self.support[pd.DatetimeIndex(table.index).day_of_year - 1]
        shift, empirical = self._corrected(modelled, recent, process)
        physical = modelled + TRUST * support * shift
        blend = blended(physical, empirical, self.empirical_share * support)
        parts = {
            "temperature": blend,
            "column": np.stack(modelled),
            "physical": physical,
            "empirical": empirical,
        }
        run = xr.Dataset(
            {k: (("member", "time", "depth"), v, {"units": "degC"}) for k, v in parts.items()},
            {"time": table.index.to_numpy(), "depth": ("depth", self.depths, {"units": "m"})},
        )
        air = [table["air_temperature"] for table in recent]
        run["recent_air"] = ("member", "time"), np.array(air), {"units": "degC"}
        run["support"] = ("time", "depth"), support
        run["fold_ice"] = ("member", "fold", "time"), ice, {"units": "m"}
        run["ice"] = ("member", "time"), np.median(ice, axis=1), {"units": "m"}
        return _state(columns, recent).assign_coords(after), run

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """Every sample is stable. The days of `run` need not follow each other."""
        at, count = conditions(run), max(samples, SAMPLES)
        drawn = self.noise.sample(at, self.depths, count, seed, start_errors(run, count, seed))
        return self._result(run, at.profiles, drawn, samples, seed)

    def through(self, run: xr.Dataset, casts: Casts, samples: int, seed: int) -> xr.Dataset:
        """As `with_errors`, but given the `casts` on the days of `run`. Those below the model's
        depths tell nothing."""
        casts, count = casts[casts.depth <= self.depths[-1] + 1e-6], max(samples, SAMPLES)
        if not len(casts.day):
            return self.with_errors(run, samples, seed)
        shifts = start_errors(run, count, seed)
        central, drawn = self.noise.through(
            conditions(run), self.depths, casts, count, seed, shifts
        )
        return self._result(run, central, drawn, samples, seed)

    def hypsography(self) -> tuple[np.ndarray, np.ndarray]:
        """Depths down to the bed, and the area there as a share of the surface. Without a
        bathymetry it is the shape that the columns were fitted with."""
        if len(self.site.area):
            return self.site.depths, self.site.area / self.site.area[0]
        return layers(self.site, parameters(self.columns.mean(axis=0)))

    def _result(
        self, run: xr.Dataset, central: np.ndarray, drawn: np.ndarray, samples: int, seed: int
    ) -> xr.Dataset:
        result = with_intervals(central, drawn, run["time"], self.depths, samples)
        result["ice"] = "time", run["ice"].values[0], {"units": "m"}
        if samples:
            ice = ice_samples(run["fold_ice"].values, day_numbers(run), samples, seed)
            result["ice_samples"] = ("sample", "time"), ice, {"units": "m"}
        return result

    def _corrected(
        self, modelled: list[np.ndarray], recent: list[pd.DataFrame], process: np.ndarray | None
    ) -> np.ndarray:
        """The column's correction and the empirical estimate (member, day, depth). They take most
        of the time, so a member that has forgotten its start shares the first one's."""
        both = np.empty((2, len(modelled), *modelled[0].shape))
        for member, (column, weather) in enumerate(zip(modelled, recent, strict=True)):
            apart = np.abs(np.c_[column - modelled[0], weather - recent[0]]).max(axis=1)
            days = (apart > FORGOTTEN) | (member == 0)
            both[:, member] = both[:, 0]
            if days.any():
                guess = first_guess(process, weather, self.depths)[days]
                column, weather = column[days], weather[days]
                both[:, member, days] = (
                    self.physical.of(column, self.depths, weather),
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
            "support": self.support,
            **{f"site.{k}": v for k, v in self.site._asdict().items()},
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
            Noise.from_arrays(part("noise."), arrays["depths"]),
            float(arrays["held_out_rmse"]),
            needs_process,
            _site(part("site.")) if "support" in arrays else _plain_site(arrays["depths"]),
            arrays.get("support", np.ones((366, len(arrays["depths"])))),
            float(arrays.get("start_spread", USUAL_START_SPREAD)),
            float(arrays["dimming"]) if "dimming" in arrays else None,
        )


def conditions(run: xr.Dataset) -> Conditions:
    central, ice, air = (run[name].values[0] for name in ("temperature", "ice", "recent_air"))
    return Conditions(day_numbers(run), central, run["support"].values, ice, air)


def day_numbers(run: xr.Dataset) -> np.ndarray:
    return ((run.indexes["time"] - run.indexes["time"][0]) // DAY).to_numpy()


def blended(physical: np.ndarray, empirical: np.ndarray, share: np.ndarray) -> np.ndarray:
    blend = physical + share * (empirical - physical)
    return stabilise(blend.reshape(-1, blend.shape[-1])).reshape(blend.shape)


def first_guess(process: np.ndarray | None, recent: pd.DataFrame, depths: np.ndarray) -> np.ndarray:
    """The process model's profiles; without one, recent air temperature that fades with depth."""
    if process is not None:
        return process
    above = np.maximum(recent["air_temperature"].to_numpy() - DENSEST, 0)
    return DENSEST + np.outer(above, 1 - AIR_FADING * depths / depths[-1])


def _site(arrays: Weights) -> Site:
    return Site(**{k: v if v.ndim else float(v) for k, v in arrays.items()})  # type: ignore[arg-type]


def _plain_site(depths: np.ndarray) -> Site:
    """Format 1 knew a lake by its deepest cast alone."""
    return Site(depths[-1], np.empty(0), np.empty(0), np.nan, np.ones(366))


def _state(columns: list[list[Column]], recent: list[pd.DataFrame]) -> State:
    """From each member's columns and recent weather."""

    def of_columns(name: str, units: str) -> tuple:
        values = np.array([[getattr(column, name) for column in folds] for folds in columns])
        return ("member", "fold", "layer")[: values.ndim], values, {"units": units}

    units = {"water": "degC", "mixed": "1", "sediment": "degC", "ice": "m", "snow": "m"}
    memory = ("member", "memory"), np.array([table.iloc[-1] for table in recent])
    stores = {name: of_columns(name, unit) for name, unit in units.items()}
    return xr.Dataset(stores | {"recent": memory}, {"memory": list(recent[0])})

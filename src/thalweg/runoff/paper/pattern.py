"""A sewer's simplest baseline: the median dry-weather flow by hour, for weekdays and weekends."""

from typing import Annotated

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field

from thalweg.core.model import State, following, moment
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.record import flow_to_fit, step_of

DRY_SPELL, DRY_RAIN = pd.Timedelta(days=3), 1.0  # weather is dry after at most this many mm
LEAST_DRY = 0.1  # in a wet place, this share of the steps counts as dry all the same
SATURDAY = 5

Hours = Annotated[list[float], Field(min_length=24, max_length=24)]


class Options(Settings):
    pass


class Equation(BaseEquation):
    """`pattern` has the hours of a weekday, then those of a weekend day."""

    pattern: tuple[Hours, Hours]

    def start(self, when: pd.Timestamp, members: int) -> State:
        return xr.Dataset(coords={"member": np.arange(members), "next": moment(when)})

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        dry = np.ravel(self.pattern)[_slots(weather.indexes["time"])]
        flow = np.tile(dry, (state.sizes["member"], 1))
        results = {"flow": (("member", "time"), flow), "dry_weather": ("time", dry)}
        after = state.assign_coords(following(state, weather, self.step))
        return after, xr.Dataset(results, {"time": weather["time"]})

    def kernels(self) -> list[Kernel]:
        return []

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        dry = self.run(record)["dry_weather"].values
        return {"dry_weather": dry, "fast": 0 * dry, "slow": 0 * dry}

    def formula(self, has_pet: bool) -> list[str]:
        return ["q = the median dry-weather flow of the hour, on weekdays or at weekends"]


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    return [fit_pattern(record)]


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    return fit_pattern(record)


def fit_pattern(record: pd.DataFrame) -> Equation:
    flow, recent = flow_to_fit(record), record["rain"].rolling(DRY_SPELL).sum().to_numpy()
    seen = ~np.isnan(flow)
    dry = seen & (recent <= max(DRY_RAIN, np.quantile(recent[seen], LEAST_DRY)))
    medians = pd.Series(flow[dry]).groupby(_slots(record.index)[dry]).median().reindex(range(48))
    return Equation(
        pattern=medians.fillna(np.median(flow[dry])).to_numpy().reshape(2, 24).tolist(),
        step_seconds=step_of(record).total_seconds(),
    )


def _slots(index: pd.Index) -> np.ndarray:
    times = pd.DatetimeIndex(index)
    return np.asarray(times.hour + 24 * (times.day_of_week >= SATURDAY))

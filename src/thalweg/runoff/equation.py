"""What every fitted equation offers."""

from typing import Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field

from thalweg.core.durations import DAY
from thalweg.core.model import State
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel
from thalweg.runoff.record import step_of, weather_of

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

Row = tuple[str, str, float, str]  # name, symbol, value, unit
Wetness = Literal["usual", "dry", "wet"]
STARTS = ("usual", "dry", "wet")  # the members of a start with three


class BaseEquation(Settings):
    step_seconds: float = Field(gt=0, le=86400)
    known_start: Wetness | None = Field(None, exclude=True)

    @property
    def step(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.step_seconds)

    @property
    def keeps_gauges_apart(self) -> bool:
        """Whether each rain gauge has terms of its own, and so no weight."""
        return False

    def start(self, when: pd.Timestamp, members: int) -> State:
        raise NotImplementedError

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """Gives `flow` by member and time, and whatever else the equation computes."""
        raise NotImplementedError

    def kernels(self) -> list[Kernel]:
        """The quickest first."""
        raise NotImplementedError

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """Parts of the simulated flow that add up to it, by their origin."""
        raise NotImplementedError

    def formula(self, has_pet: bool) -> list[str]:
        raise NotImplementedError

    def rows(self) -> list[Row]:
        """The parameters as they are printed."""
        return kernel_rows(self.kernels())

    def starting(self, wetness: Wetness | None) -> Self:
        """The same equation, for runs whose start is known."""
        return self.model_copy(update={"known_start": wetness})

    def first_state(self, when: pd.Timestamp, members: int) -> State:
        """As `start`, but all members share a start that is known."""
        if not self.known_start:
            return self.start(when, members)
        return self.start(when, len(STARTS)).isel(member=[STARTS.index(self.known_start)] * members)

    def run(self, record: pd.DataFrame, members: int = 1) -> xr.Dataset:
        return self.advance(self.first_state(record.index[0], members), weather_of(record))[1]

    def simulate(self, record: pd.DataFrame) -> np.ndarray:
        """The flow at each step, from the usual start and the weather alone."""
        return self.run(record)["flow"].values[0]

    def steady_gain(self, record: pd.DataFrame) -> float:
        """The flow that one more mm/day of steady rain adds, at the record's mean weather."""
        steady = record.assign(**record.mean())
        wetter = steady.assign(rain=1.1 * steady["rain"])
        added = self.simulate(wetter)[-1] - self.simulate(steady)[-1]
        return float(added / (0.1 * record["rain"].mean() * (DAY / step_of(record))))


def kernel_rows(kernels: list[Kernel]) -> list[Row]:
    rows: list[Row] = []
    for number, kernel in enumerate(kernels, 1):
        name = f"T{number}".translate(SUBSCRIPTS)
        rows += [(f"{name} mean lag", "", *duration(kernel.lag))]
        rows += [(f"{name} shape", "", kernel.shape, "")]
        rows += [(f"{name} delay", "", *duration(kernel.delay))] if kernel.delay else []
    return rows


def duration(days: float) -> tuple[float, str]:
    if days >= 2:
        return days, "days"
    return (24 * days, "hours") if 24 * days >= 2 else (1440 * days, "minutes")

"""Several rain gauges and an upstream gauge, around an equation that knows one rain."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import NonNegativeFloat, SerializeAsAny

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.model import State, rain_gauges
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel, still_arriving
from thalweg.runoff.equation import BaseEquation, Row
from thalweg.runoff.record import step_of
from thalweg.runoff.upstream import Upstream

Weather = TypeVar("Weather", pd.DataFrame, xr.Dataset)


class Inputs(Settings):
    """Without `weights`, the rain is the gauges' mean."""

    weights: list[NonNegativeFloat] = []
    upstream: Upstream | None = None

    def weighted(self, weather: Weather) -> Weather:
        """A single rain, such as a design storm, falls on every gauge."""
        if not (self.weights and (gauges := rain_gauges(weather))):
            return weather
        if len(gauges) != len(self.weights):
            raise InputError(
                f"the model weighs {len(self.weights)} rain gauges; give them all, in the order "
                f"of the fit, or one rain for all, and not {len(gauges)}"
            )
        rain = sum(w * weather[name] for name, w in zip(gauges, self.weights, strict=True))
        return weather.assign(rain=rain)

    def arriving(self, record: pd.DataFrame) -> np.ndarray | float:
        if not self.upstream:
            return 0
        return self.upstream.arriving(record["upstream"].to_numpy(), step_of(record) / DAY)

    def local(self, record: pd.DataFrame) -> pd.DataFrame:
        """What the local equation is fitted to."""
        return self.weighted(record).assign(flow=(record["flow"] - self.arriving(record)).clip(0))

    def around(self, local: BaseEquation) -> BaseEquation:
        if not (self.weights or self.upstream):
            return local
        return WithInputs(local=local, inputs=self, step_seconds=local.step_seconds)


class WithInputs(BaseEquation):
    """Its state is the `local` equation's, and the upstream flow that is still on its way."""

    local: SerializeAsAny[BaseEquation]
    inputs: Inputs

    @property
    def pattern(self) -> Any:
        return getattr(self.local, "pattern", None)

    @property
    def keeps_gauges_apart(self) -> bool:
        return self.local.keeps_gauges_apart

    def start(self, when: pd.Timestamp, members: int) -> State:
        state = self.local.start(when, members)
        return state.assign(upstream=("travel", [])) if self.inputs.upstream else state

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        own = state.drop_vars("upstream", errors="ignore")
        after, results = self.local.advance(own, self.inputs.weighted(weather))
        if upstream := self.inputs.upstream:
            recent, new, step = (
                state["upstream"].values,
                weather["upstream"].values,
                self.step / DAY,
            )
            arriving = upstream.arriving(np.r_[recent, new], step)[len(recent) :]
            results = results.assign(upstream=("time", arriving))
            results["flow"] = results["flow"] + results["upstream"]
            travelling = still_arriving(recent, new, [upstream.kernel], step)
            after = after.assign(upstream=("travel", travelling))
        return after, results

    def kernels(self) -> list[Kernel]:
        return self.local.kernels()

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        parts = self.local.starting(self.known_start).shares(self.inputs.weighted(record))
        if self.inputs.upstream:
            parts["upstream"] = np.asarray(self.inputs.arriving(record))
        return parts

    def formula(self, has_pet: bool) -> list[str]:
        added = ["The upstream gauge adds g·Tᵤ(its flow)."] * bool(self.inputs.upstream)
        return self.local.formula(has_pet) + added

    def rows(self) -> list[Row]:
        return self.local.rows() + (self.inputs.upstream.rows() if self.inputs.upstream else [])

    def steady_gain(self, record: pd.DataFrame) -> float:
        return self.local.steady_gain(self.inputs.weighted(record))


def inputs_of(equation: BaseEquation) -> Inputs:
    return equation.inputs if isinstance(equation, WithInputs) else Inputs()

"""Each basin's own runoff equation. Its simulation and its parameters tell the networks what the
basin's flow has already shown, which they would otherwise need far longer to learn."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.gauge import FEED_FLOW
from thalweg.basins.variables import given, temperature
from thalweg.core import registry
from thalweg.core.errors import InputError
from thalweg.core.model import State
from thalweg.core.settings import Settings
from thalweg.runoff import model as runoff
from thalweg.runoff.default.equation import Equation
from thalweg.runoff.default.fit import fit_bucket
from thalweg.runoff.default.parameters import ranges
from thalweg.runoff.default.ungauged import departures_of, usual_river
from thalweg.runoff.inputs import inputs_of
from thalweg.runoff.record import weather_of

ROOTS = ["flow", "water", "runoff", "drainage"]
EQUATION_INPUTS = [FEED_FLOW, "runoff", *(f"root_{name}" for name in ROOTS), "water"]


class Own(Settings):
    """`second_share` of its rain is the second product's. It has a `held_out_nse` if it was fitted
    as `runoff fit` does, and takes the `pet` only if it was fitted with that."""

    equation: Equation
    datum: float = 0
    second_share: float = 0
    held_out_nse: float | None = None
    takes_pet: bool = False

    def positions(self, mean_rain: float) -> dict[str, float]:
        """Where its parameters lie in their ranges."""
        usual = ranges(mean_flow=self.equation.mean_flow, mean_rain=mean_rain)
        return {name: usual[name].to_unit(p) for name, p in self.equation.parameters.items()}


class EquationFeed:
    """The weather, and the equation's run on it. Most of its terms are in multiples of `unit`."""

    def __init__(self, record: xr.Dataset, own: Own, unit: float) -> None:
        self.own, self.unit, self.normals = own, unit, _normals(_weather(record))

    def start(self, when: pd.Timestamp, members: int) -> State:
        return self.own.equation.start(when, members)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, forward.Daily]:
        table = _filled(_weather(weather), self.normals)
        table["rain"] += self.own.second_share * (table.pop("rain_2") - table["rain"])
        if not self.own.takes_pet:
            del table["pet"]
        state, run = self.own.equation.advance(state, weather_of(table))
        relative = {name: run[name].values / self.unit for name in ROOTS}
        relative["flow"] += self.own.datum / self.unit
        return state, {
            **forward.weather_inputs(weather),
            **{f"root_{name}": np.sqrt(values) for name, values in relative.items()},
            FEED_FLOW: relative["flow"],
            "runoff": relative["runoff"],
            "water": run["water"].values,
        }


def fitted(basin: xr.Dataset) -> Own | None:
    """What `runoff fit` finds, with two products as two rain gauges. None where that refuses, for
    too few flows or a rain that explains nothing."""
    record = _record(basin).dropna(axis="columns", how="all")
    if "flow" not in record:
        return None
    second = record.pop("rain_2")
    if has_two := not second.equals(record["rain"]):
        record = record.assign(rain_1=record["rain"], rain_2=second)
        record["rain"] = (record["rain"] + second) / 2
    try:
        found = runoff.fit(record, registry.DEFAULT, {})
    except InputError:
        return None
    return Own(
        equation=getattr(found.equation, "local", found.equation),  # type: ignore[arg-type]
        datum=found.datum,
        second_share=(inputs_of(found.equation).weights or [0.5 * has_two])[-1],
        held_out_nse=found.validation.get("nse"),
        takes_pet="pet" in record,
    )


def borrowed(basin: xr.Dataset, lent: Mapping[str, float]) -> Own:
    """From the weather, and the departures that other basins have `lent`."""
    return Own(equation=usual_river(_record(basin)[["rain", "temperature"]], lent))


def departures(basin: xr.Dataset, own: Own) -> dict[str, float]:
    """What it can lend. One that is fitted above a datum has nothing."""
    record = _record(basin)[["rain", "temperature"]]
    return {} if own.datum else departures_of(own.equation, record, own.takes_pet)


def bucket(basin: xr.Dataset) -> Own:
    """The equation that networks of format 1 were trained with."""
    return Own(equation=fit_bucket(_record(basin)[["rain", "temperature", "flow"]]))


def _record(basin: xr.Dataset) -> pd.DataFrame:
    weather = _weather(basin)
    is_known = weather[["rain", "temperature"]].notna().all(axis="columns")
    flow = np.where(is_known, given(basin, "flow"), np.nan).astype(float)
    return _filled(weather, _normals(weather)).assign(flow=flow)


def _weather(basin: xr.Dataset) -> pd.DataFrame:
    columns = {name: given(basin, name) for name in ("rain", "rain_2", "pet")}
    columns["rain_2"] = np.where(np.isnan(columns["rain_2"]), columns["rain"], columns["rain_2"])
    columns["temperature"] = temperature(basin)
    return pd.DataFrame(columns, basin.indexes["time"], dtype=float)


def _normals(weather: pd.DataFrame) -> np.ndarray:
    """(month, variable). A month without a value gets the mean of all."""
    values, month = weather.to_numpy(), np.eye(12)[_months(weather)].T
    sums, counts = month @ np.nan_to_num(values), month @ np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(counts > 0, sums / counts, sums.sum(axis=0) / counts.sum(axis=0))


def _filled(weather: pd.DataFrame, normals: np.ndarray) -> pd.DataFrame:
    """A day without weather gets the mean of its month."""
    values = weather.to_numpy()
    values = np.where(np.isnan(values), normals[_months(weather)], values)
    return pd.DataFrame(values, weather.index, weather.columns)


def _months(weather: pd.DataFrame) -> np.ndarray:
    return pd.DatetimeIndex(weather.index).month.to_numpy() - 1

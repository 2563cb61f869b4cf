"""Each basin's own runoff equation. Its simulation and its parameters tell the networks what the
basin's flow has already shown, which they would otherwise need far longer to learn."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.gauge import FEED_FLOW
from thalweg.core.errors import InputError
from thalweg.core.model import State
from thalweg.core.progress import progress
from thalweg.runoff.default.equation import Equation
from thalweg.runoff.default.fit import BUCKET, fit_bucket
from thalweg.runoff.default.parameters import ranges
from thalweg.runoff.record import weather_of

MIN_FLOWS = 250
ROOTS = ["flow", "water", "runoff", "drainage"]
EQUATION_INPUTS = [FEED_FLOW, "runoff", *(f"root_{name}" for name in ROOTS), "water"]


class EquationFeed:
    """The weather, and the equation's run on it. Most of its terms are in multiples of `unit`."""

    def __init__(self, record: xr.Dataset, embedded: xr.Dataset) -> None:
        self.equation = Equation.model_validate_json(embedded["equation"].item())
        self.unit = float(embedded["unit"])
        self.normals = _normals(record)

    def start(self, when: pd.Timestamp, members: int) -> State:
        return self.equation.start(when, members)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, forward.Daily]:
        state, run = self.equation.advance(state, weather_of(_filled(weather, self.normals)))
        relative = {name: run[name].values / self.unit for name in ROOTS}
        return state, {
            **forward.weather_inputs(weather),
            **{f"root_{name}": np.sqrt(values) for name, values in relative.items()},
            FEED_FLOW: relative["flow"],
            "runoff": relative["runoff"],
            "water": run["water"].values,
        }


def calibrate(basins: xr.Dataset) -> xr.Dataset:
    """Each basin's `equation` as JSON, and the `position` of its parameters in their ranges."""
    equations, positions = [], []
    for name in progress(basins["basin"].values, "Fitting each basin's equation"):
        basin = basins.sel(basin=name, drop=True)
        flow = pd.Series(basin["flow"].values, basin.indexes["time"], float)
        flow = flow.where(_weather(basin).notna().all(axis="columns"))
        record, seen = _filled(basin, _normals(basin)).assign(flow=flow), flow.dropna()
        if len(seen) < MIN_FLOWS or seen.iloc[30:].nunique() < 2 or not record["rain"].any():
            raise InputError(f"basin {name} needs {MIN_FLOWS} days with rain and changing flow")
        equation = fit_bucket(record)
        usual = ranges(mean_flow=equation.mean_flow, mean_rain=record["rain"].mean())
        equations.append(equation.model_dump_json())
        positions.append([usual[key].to_unit(equation.parameters[key]) for key in BUCKET])
    return xr.Dataset(
        {
            "equation": ("basin", np.array(equations, object)),
            "position": (("basin", "number"), positions),
        },
        {"basin": basins["basin"].values, "number": BUCKET},
    )


def _weather(basin: xr.Dataset) -> pd.DataFrame:
    temperature = (basin["tmax"].values + basin["tmin"].values) / 2
    columns = {"rain": basin["rain"].values, "temperature": temperature}
    return pd.DataFrame(columns, basin.indexes["time"], dtype=float)


def _normals(basin: xr.Dataset) -> pd.DataFrame:
    weather = _weather(basin)
    by_month = weather.groupby(basin.indexes["time"].month).mean()
    return by_month.reindex(range(1, 13)).fillna(weather.mean())


def _filled(basin: xr.Dataset, normals: pd.DataFrame) -> pd.DataFrame:
    """A day without weather gets the mean of its month."""
    days = basin.indexes["time"]
    return _weather(basin).fillna(normals.loc[days.month].set_axis(days))

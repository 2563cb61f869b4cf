"""A forecast as users get it, in any study."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.model import moment
from thalweg.files.ahead import Ahead, read_ahead
from thalweg.files.columns import Sources
from thalweg.files.options import Reading
from thalweg.files.table import Table
from thalweg.uq.carried import Carried, exists
from thalweg.uq.forecast import Forecaster, forecast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = 3  # times as much of the past as is forecast
COLUMNS = ["flow", "temperature", "lower", "upper", "above"]


class Asked(TypedDict, total=False):
    """`steps` ahead; the chance of being `above` a value; a file that keeps the `state` for the
    next forecast; how many `samples` to draw from which `seed`; and by variable, the
    `ahead_columns` and `ahead_units` of the weather ahead, where they are not the past's."""

    steps: int | None
    above: float | None
    state: Path | str | None
    samples: int
    seed: int
    ahead_columns: dict[str, str] | None
    ahead_units: dict[str, str] | None


@dataclass(frozen=True, repr=False)
class Forecast:
    """The `result` has the samples, and the `recent` observations are by `time`. It prints which
    weather and observations it used, and any chances."""

    result: xr.Dataset
    recent: pd.DataFrame
    label: str = "flow"

    @property
    def table(self) -> pd.DataFrame:
        """The estimate, `lower`, `upper` and any chance `above`, by time and any depth."""
        dimensions = [name for name in ("time", "depth") if name in self.result.dims]
        table = self.result[[n for n in COLUMNS if n in self.result]].to_dataframe(dimensions)
        table.attrs = dict(self.result.attrs)
        return table

    @property
    def dataset(self) -> xr.Dataset:
        """Times with a zone become UTC."""
        return self.result.assign_coords(time=moment(self.result.indexes["time"]))

    def plot(self) -> "Figure":
        """The fan, after the recent observations."""
        from thalweg.report.fan import fan

        return fan(self.result, self.recent, self.label)

    def __repr__(self) -> str:
        told = self.result.attrs
        lines = [told.get("read"), f"Weather: {told['weather']}"]
        lines += [told[name] for name in told if name not in ("read", "weather", "threshold")]
        return "\n".join(filter(None, lines))


def apart(options: dict[str, Any]) -> tuple[Asked, dict[str, Any]]:
    """What is asked of a forecast, and the other options."""
    asked: Any = {name: options[name] for name in Asked.__annotations__ if name in options}
    return asked, {name: value for name, value in options.items() if name not in asked}


def weather_ahead(
    sources: Sources | None,
    past: Reading,
    read: Callable[[list[Table], Reading], xr.Dataset],
    asked: Asked,
) -> Ahead:
    return read_ahead(sources, past, read, asked.get("ahead_columns"), asked.get("ahead_units"))


def issue(
    forecaster: Forecaster,
    carried: Carried,
    ahead: Ahead,
    shown: Callable[[xr.Dataset], xr.Dataset],
    optional: Collection[str] = (),
    **asked: Unpack[Asked],
) -> xr.Dataset:
    """`shown` turns the result into the user's units, and may add to it from all its samples."""
    samples, seed = asked.get("samples", 100), asked.get("seed", 0)
    found, checkpoint = forecast(
        forecaster,
        carried.past,
        ahead.members,
        asked.get("steps"),
        samples,
        seed,
        carried.checkpoint,
        optional,
    )
    result = shown(found)
    result.attrs = found.attrs | result.attrs | {"read": ahead.summary}
    if (threshold := asked.get("above")) is not None:
        result = _with_chance(result, threshold)
    if path := asked.get("state"):
        first, last = carried.past.indexes["time"][[0, -1]]
        how = "goes on" if exists(path) else "is new"
        result.attrs["state"] = f"The state {path} {how}, with the record from {first} to {last}."
        carried._replace(checkpoint=checkpoint).save(Path(path))
    return result.isel(sample=slice(samples))


def recent_flows(flow: xr.DataArray, result: xr.Dataset) -> pd.DataFrame:
    return flow[-SHOWN * result.sizes["time"] :].to_dataframe("observed").reset_index()


def _with_chance(result: xr.Dataset, threshold: float) -> xr.Dataset:
    if not abs(threshold) < float("inf"):
        raise InputError(f"--above must be a number, not {threshold}")
    passes = result["samples"] > threshold
    ever = passes.any([name for name in passes.dims if name != "sample"]).mean().item()
    when = "time and depth" if "depth" in result.dims else "time"
    told = f"The chance of passing {threshold:g} at some {when} is {ever:.0%}."
    return result.assign(above=passes.mean("sample")).assign_attrs(chance=told, threshold=threshold)

"""All that is derived from predicted profiles, by day and by year, each with its interval."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.lake import stratification
from thalweg.lake.climate import lake_year
from thalweg.lake.spells import BOUNDS, bounded, spells
from thalweg.lake.storage import Storage

HALF_A_YEAR = 182  # days


class Summary(NamedTuple):
    """A year's row has the ice of the winter that opens it, and then its stratification."""

    days: pd.DataFrame
    years: pd.DataFrame

    @classmethod
    def of(cls, result: xr.Dataset) -> Self:
        """From what `Model.sample` gives."""
        days = result[[name for name in result if result[name].dims == ("time",)]].to_dataframe()
        years = pd.concat(_yearly(result), axis="columns").sort_index()
        return cls(days, years.rename_axis("year"))


def summarised(
    result: xr.Dataset, coldest_day: int, levels: np.ndarray, area: np.ndarray
) -> xr.Dataset:
    """From the `temperature` and `samples` of a lake with this `area` at these `levels`, and from
    its `ice` and `ice_samples` if it has them."""
    depths = result["depth"].values
    storage, found = Storage.of(depths, levels, area), stratification.derived(result, coldest_day)

    def add(name: str, units: str, estimate: np.ndarray, samples: np.ndarray) -> None:
        for bound, values in zip(BOUNDS, bounded(estimate, samples), strict=True):
            found[name + bound] = "time", values, {"units": units}

    quantities: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
        "mixed_depth": ("m", partial(stratification.mixed_depth, depths=depths)),
        "schmidt_stability": ("J/m2", storage.schmidt_stability),
        "heat_content": ("MJ/m2", storage.heat_content),
    }
    for name, (units, derive) in quantities.items():
        drawn = np.stack([derive(sample) for sample in result["samples"].values])
        add(name, units, derive(result["temperature"].values), drawn)
    if "ice" not in result:
        return found
    add("ice", "m", result["ice"].values, result["ice_samples"].values)
    return found.merge(ice_dates(result, coldest_day).to_xarray())


def ice_dates(result: xr.Dataset, coldest_day: int) -> pd.DataFrame:
    """`ice_on` and `ice_off` by winter, with their intervals."""
    times, ice = result.indexes["time"], np.vstack([result["ice"], result["ice_samples"]])
    winter = lake_year(times, coldest_day - HALF_A_YEAR)
    dates = spells(ice > 0, times, winter, ("ice_on", "ice_off"))
    dates[[f"ice_off{bound}" for bound in BOUNDS]] += DAY  # the first day of open water
    return dates.rename_axis("winter")


def seasons_in_words(result: xr.Dataset) -> str:
    *ice, stratified = _yearly(result)
    told = [_in_words("Stratification", stratified, "No season of stratification in these days.")]
    told += [_in_words("Ice", table, "No season of ice in these days.") for table in ice]
    return "\n".join(told)


def _yearly(result: xr.Dataset) -> list[pd.DataFrame]:
    return [
        result[[name for name in result if result[name].dims == (by,)]].to_dataframe()
        for by in ("winter", "year")
        if by in result.dims
    ]


def _in_words(title: str, dates: pd.DataFrame, otherwise: str) -> str:
    if dates.empty:
        return otherwise
    first, last = dates.columns[:: len(BOUNDS)]
    text = dates.apply(lambda column: column.dt.strftime("%Y-%m-%d"))
    text = text.fillna({first: "before", last: "continues"}).fillna("")
    return f"{title}:\n{text.reset_index().to_string(index=False)}"

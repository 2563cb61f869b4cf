"""What a basin's record says about it, for the default forward model.

A *view* is the record as one kind of user has it: with the first weather product, with both, or
with the second alone; and with or without a gauge.
"""

import zlib
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins.default import equations
from thalweg.basins.default.equations import EquationFeed, Own
from thalweg.basins.default.signatures import BEYOND_RAIN_AND_AIR, signatures
from thalweg.basins.forward import scale_of
from thalweg.basins.gauge import FEED_FLOW, inputs_over
from thalweg.basins.variables import YEAR, given, has_seasons, viewed
from thalweg.core.progress import progress
from thalweg.runoff.default.parameters import DEMAND

EVERY = 4  # one basin in so many has a year withheld
PRODUCTS = ["first", "both", "second"]
UNGAUGED = "_ungauged"  # ends the name of such a view
SKILL = "held_out_nse"
OUTER: dict[str, Any] = {"join": "outer", "fill_value": {"equation": ""}}
BY_CALENDAR = DEMAND[1:]  # parameters that would change with the hemisphere


def lots(basins: xr.Dataset) -> np.ndarray:
    """A random number for each basin, which no other basin changes."""
    return np.array([zlib.crc32(str(name).encode()) for name in basins["basin"].values])


def withheld(basins: xr.Dataset) -> np.ndarray:
    """(basin, time): the flows that the default forward model is not fitted to, so that they can
    show how much wider than its training errors its intervals must be. Never a first year, which
    lacks its spin-up, and never from a record of under three."""
    rank = basins["flow"].notnull().values.cumsum(axis=1, dtype="int32") - 1
    years, lot = (rank[:, -1:] + 1) // YEAR, lots(basins)[:, None]
    year = 1 + (lot // EVERY) % np.maximum(years - 1, 1)
    return (lot % EVERY == 1) & (years >= 3) & (rank // YEAR == year)


def without_withheld(basins: xr.Dataset) -> xr.Dataset:
    return basins.assign(flow=basins["flow"].where(~withheld(basins)))


def embed(basins: xr.Dataset) -> xr.Dataset:
    """By `view` and `basin`; see `embed_view`."""
    basins, views = without_withheld(basins), {}
    for products in PRODUCTS:
        if (seen := viewed(basins, products)).sizes["basin"]:
            views[products] = embed_view(seen)
            views[products + UNGAUGED] = embed_view(seen.drop_vars("flow"))
    return _in_order(xr.concat(views.values(), pd.Index(views, name="view"), **OUTER))


def of_all(parts: list[xr.Dataset]) -> xr.Dataset:
    """From the embeddings of several groups of basins."""
    return _in_order(xr.concat(parts, "basin", **OUTER))


def embed_view(basins: xr.Dataset, is_format_1: bool = False) -> xr.Dataset:
    """Each basin's `equation` as JSON, the `unit` of its flow, and its `embedding`: its
    signatures, and where the equation's parameters lie in their ranges. A flow that misses a
    season has no signatures, and does not give the unit."""
    is_whole = has_seasons(basins)
    flow = np.where(is_whole[:, None], given(basins, "flow"), np.nan)
    found = signatures(basins.assign(flow=(("basin", "time"), flow)), is_format_1).to_pandas()
    fit = equations.bucket if is_format_1 else equations.fitted
    texts, units, numbers = [], [], []
    for i in progress(range(len(flow)), "Fitting each basin's equation"):
        basin = basins.isel(basin=i)
        own = fit(basin)
        texts.append(own.model_dump_json())
        units.append(scale_of(flow[i] if is_whole[i] else _simulated(basin, own)))
        numbers.append(own.positions(float(np.nanmean(basin["rain"].values))))
        numbers[-1][SKILL] = np.nan if own.held_out_nse is None else max(own.held_out_nse, 0)
    table = pd.DataFrame(numbers, found.index).join(found)
    if not is_format_1:
        unsafe = table.columns.str.contains(BEYOND_RAIN_AND_AIR) | table.columns.isin(BY_CALENDAR)
        table = table.loc[:, ~unsafe].assign(log_unit=np.log(units))
    return xr.Dataset(
        {
            "equation": ("basin", np.array(texts, object)),
            "unit": ("basin", units),
            "embedding": xr.DataArray(table, dims=["basin", "number"]),
        }
    )


def feed_of(basin: xr.Dataset, embedded: xr.Dataset) -> EquationFeed:
    own = Own.model_validate_json(embedded["equation"].item())
    return EquationFeed(basin, own, float(embedded["unit"]))


def _simulated(basin: xr.Dataset, own: Own) -> np.ndarray:
    return inputs_over(basin, EquationFeed(basin, own, 1))[FEED_FLOW][0]


def _in_order(embedded: xr.Dataset) -> xr.Dataset:
    return embedded.sortby(["view", "basin", "number"]).transpose("view", "basin", "number")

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
from thalweg.basins.default.donors import Donors
from thalweg.basins.default.equations import EquationFeed, Own
from thalweg.basins.default.signatures import BEYOND_RAIN_AND_AIR, flow_signatures, signatures
from thalweg.basins.forward import scale_of
from thalweg.basins.gauge import FEED_FLOW, inputs_over
from thalweg.basins.variables import YEAR, given, has_seasons, viewed
from thalweg.core.progress import progress
from thalweg.runoff.default.parameters import DEMAND, ranges

EVERY = 4  # one basin in so many has a year withheld
PRODUCTS = ["first", "both", "second"]
UNGAUGED = "_ungauged"  # ends the name of such a view
SKILL = "held_out_nse"
OUTER: dict[str, Any] = {"join": "outer", "fill_value": {"equation": ""}}
BY_CALENDAR = DEMAND[1:]  # parameters that would change with the hemisphere
FOLDS = 10  # of basins, each of which borrows from the others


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
    """By `view` with a gauge and by `basin`; see `embed_view`."""
    basins = without_withheld(basins)
    seen = {products: viewed(basins, products) for products in PRODUCTS}
    return _by_view({view: embed_view(own) for view, own in seen.items() if own.sizes["basin"]})


def of_all(parts: list[xr.Dataset]) -> xr.Dataset:
    """From the embeddings of several groups of basins."""
    return _in_order(xr.concat(parts, "basin", **OUTER))


def with_ungauged(basins: xr.Dataset, embedded: xr.Dataset) -> xr.Dataset:
    """Of these basins alone, and also as if they had no gauge."""
    embedded = embedded.sel(basin=basins["basin"])
    views = {view: embedded.sel(view=view, drop=True) for view in embedded["view"].values}
    donors = donors_of(basins, embedded)
    for view in list(views):
        if (seen := viewed(basins, view)).sizes["basin"]:
            views[view + UNGAUGED] = embed_among(seen.drop_vars("flow"), donors)
    return _by_view(views)


def donors_of(basins: xr.Dataset, embedded: xr.Dataset) -> Donors:
    """Each row is named by its basin."""
    single = [view for view in ("first", "second") if view in embedded["view"]]
    own = embedded.sel(view=single, basin=basins["basin"])
    numbers, departures = (
        pd.concat([own[name].sel(view=view).to_pandas() for view in single])
        for name in ("embedding", "departures")
    )
    of_flow = [*flow_signatures(), *ranges(), SKILL, "log_unit"]
    attributes = basins["attributes"].to_pandas().loc[numbers.index]
    climate = numbers.drop(columns=of_flow, errors="ignore")
    return Donors(attributes, climate, departures.dropna(axis="columns", how="all")).thinned()


def embed_among(basins: xr.Dataset, donors: Donors) -> xr.Dataset:
    """As `embed_view`, for basins that may be donors themselves."""
    folds = pd.Series(np.arange(basins.sizes["basin"]) % FOLDS)
    parts = [basins.isel(basin=rows) for rows in folds.groupby(folds).indices.values()]
    is_other = (~donors.departures.index.isin(part["basin"].values) for part in parts)
    found = (embed_view(p, donors[others]) for p, others in zip(parts, is_other, strict=True))
    return xr.concat(list(found), "basin", **OUTER)


def embed_view(
    basins: xr.Dataset, donors: Donors | None = None, is_format_1: bool = False
) -> xr.Dataset:
    """Each basin's `equation` as JSON, its `departures` if it was fitted, the `unit` of its flow,
    and its `embedding`: its signatures, and where the equation's parameters lie in their ranges. A
    flow that misses a season has no signatures, and does not give the unit."""
    is_whole = has_seasons(basins)
    flow = np.where(is_whole[:, None], given(basins, "flow"), np.nan)
    found = signatures(basins.assign(flow=(("basin", "time"), flow)), is_format_1).to_pandas()
    fit = equations.bucket if is_format_1 else equations.fitted
    each = [basins.isel(basin=i) for i in range(len(flow))]
    fits = [fit(basin) for basin in progress(each, "Fitting each basin's equation")]
    lent = pd.DataFrame(index=found.index)
    if donors is not None and None in fits:
        lent = donors.lend(basins["attributes"].to_pandas(), found)
    texts, units, numbers, departures = [], [], [], []
    for i, (basin, own) in enumerate(zip(each, fits, strict=True)):
        departures.append(equations.departures(basin, own) if own and not is_format_1 else {})
        own = own or equations.borrowed(basin, lent.iloc[i].to_dict())
        texts.append(own.model_dump_json())
        units.append(scale_of(flow[i] if is_whole[i] else _simulated(basin, own)))
        numbers.append(own.positions(float(np.nanmean(basin["rain"].values))))
        numbers[-1][SKILL] = np.nan if own.held_out_nse is None else max(own.held_out_nse, 0)
    table = pd.DataFrame(numbers, found.index).join(found)
    if not is_format_1:
        unsafe = table.columns.str.contains(BEYOND_RAIN_AND_AIR) | table.columns.isin(BY_CALENDAR)
        table = table.loc[:, ~unsafe].assign(log_unit=np.log(units))
    moves = pd.DataFrame(departures, found.index, [*ranges(), "mean_flow"], dtype=float)
    return xr.Dataset(
        {
            "equation": ("basin", np.array(texts, object)),
            "unit": ("basin", units),
            "embedding": xr.DataArray(table, dims=["basin", "number"]),
            "departures": xr.DataArray(moves, dims=["basin", "parameter"]),
        }
    )


def feed_of(basin: xr.Dataset, embedded: xr.Dataset) -> EquationFeed:
    own = Own.model_validate_json(embedded["equation"].item())
    return EquationFeed(basin, own, float(embedded["unit"]))


def _simulated(basin: xr.Dataset, own: Own) -> np.ndarray:
    return inputs_over(basin, EquationFeed(basin, own, 1))[FEED_FLOW][0]


def _by_view(views: dict[str, xr.Dataset]) -> xr.Dataset:
    return _in_order(xr.concat(views.values(), pd.Index(views, name="view"), **OUTER))


def _in_order(embedded: xr.Dataset) -> xr.Dataset:
    return embedded.sortby(["view", "basin", "number"]).transpose("view", "basin", ...)

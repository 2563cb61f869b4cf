"""The default's forward networks: LSTMs joined with the run of each basin's own equation.

One member in four is given that run as an input, and learns quickly. The rest see the weather
alone and are averaged with it, which does better in new years. Unlike members err differently, so
their mean gains.

Each trains on all views of the basins, with inputs dropped at random. So one network serves any
weather, any attributes, a basin without a gauge, and a forecast from the last observed flow.
"""

from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from thalweg.basins import forward, forward_fit
from thalweg.basins.default.embedding import (
    SKILL,
    UNGAUGED,
    feed_of,
    lots,
    without_withheld,
)
from thalweg.basins.default.equations import EQUATION_INPUTS
from thalweg.basins.default.signatures import flow_signatures
from thalweg.basins.forward_fit import Examples
from thalweg.basins.gauge import FEED_FLOW, inputs_over
from thalweg.basins.settings import Forward
from thalweg.basins.variables import viewed
from thalweg.core.stored import Weights

NEEDED = ["rain", "root_rain", "temperature"]
OPTIONAL = [
    ["daily_range"],
    ["radiation"],
    ["shortwave"],
    ["vapor_pressure"],
    ["rain_2", "root_rain_2"],
    ["warmer_2"],
]
WEATHER = [*NEEDED, *(name for group in OPTIONAL for name in group)]
DAILY = [[*WEATHER, *EQUATION_INPUTS], WEATHER, WEATHER, WEATHER]
EQUATION_SHARE = 0.2
PRODUCT_SHARES = {"first": 0.36, "both": 0.46, "second": 0.18}
PROBED = 6  # the first member never sees one basin in so many
SHARD_DAYS = 12_000_000  # of all views together, which take about 1 GB


def fit(
    basins: xr.Dataset,
    embedded: xr.Dataset,
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    names = DAILY[member % len(DAILY)]
    rows = np.flatnonzero(~probed(basins) | bool(member or not settings.ungauged))
    count = len(rows) * len(_views(embedded, settings)) * basins.sizes["time"] // SHARD_DAYS + 1
    parts = [rows[i::count] for i in range(min(count, len(rows)))]
    shards = [partial(_examples, basins, part, embedded, names, settings) for part in parts]

    attributes, numbers = basins.sizes["attribute"], list(embedded["number"].values)
    optional = forward_fit.Optional(
        daily=[[names.index(name) for name in group] for group in OPTIONAL],
        static=[
            *([place] for place in range(attributes)),
            [attributes + numbers.index(name) for name in flow_signatures()],
            [attributes + numbers.index(SKILL)],
        ],
    )
    return forward_fit.fit(shards, member, settings, checkpoint, optional)


def probed(basins: xr.Dataset) -> np.ndarray:
    """The basins on which the first member shows the errors to expect without a gauge."""
    return (lots(basins) // 1000).argsort().argsort() % PROBED == PROBED - 1


def equation_share(daily: list[str]) -> float:
    return 0 if FEED_FLOW in daily else EQUATION_SHARE


def _views(embedded: xr.Dataset, settings: Forward) -> list[str]:
    return [view for view in embedded["view"].values if settings.ungauged or UNGAUGED not in view]


def _examples(
    basins: xr.Dataset, rows: np.ndarray, embedded: xr.Dataset, names: list[str], settings: Forward
) -> Examples:
    basins = without_withheld(basins.isel(basin=rows))
    seen = {view: viewed(basins, view) for view in _views(embedded, settings)}
    shape = sum(each.sizes["basin"] for each in seen.values()), basins.sizes["time"]
    daily, simulated = np.empty((*shape, len(names)), "float32"), np.full(shape, np.nan, "float32")
    parts, row = [], 0
    for view, own in seen.items():
        if not (count := own.sizes["basin"]):
            continue
        known = embedded.sel(view=view, basin=own["basin"])
        is_gauged = UNGAUGED not in view
        for i in range(count):
            basin = own.isel(basin=i)
            if "shortwave" in basin and (row + i) % 2:  # or that would never be an input
                basin = basin.drop_vars("radiation", errors="ignore")
            found = inputs_over(basin, feed_of(basin, known.isel(basin=i)))
            daily[row + i] = forward.stacked(found, names)
            simulated[row + i] = found[FEED_FLOW][0] if is_gauged else np.nan
        share = PRODUCT_SHARES[view.removesuffix(UNGAUGED)] * abs(is_gauged - settings.ungauged)
        static = np.c_[own["attributes"], known["embedding"]]
        parts.append((static, own["flow"].values, known["unit"].values, np.full(count, share)))
        row += count
    static, flow, unit, shares = map(np.concatenate, zip(*parts, strict=True))
    return Examples(daily, static, flow, unit, shares, simulated if settings.updated else None)

"""The default as a whole: its parts fitted, put together, and bound to gauges."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import errors, forward
from thalweg.basins.default import attributes, flow
from thalweg.basins.default.blend import calibrated
from thalweg.basins.default.donors import Donors
from thalweg.basins.default.embedding import (
    UNGAUGED,
    donors_of,
    embed,
    embed_among,
    embed_view,
    feed_of,
    with_ungauged,
    withheld,
)
from thalweg.basins.default.signatures import signatures
from thalweg.basins.gauge import BoundNetwork, Gauge
from thalweg.basins.saved import Contents, Fitted
from thalweg.basins.settings import Forward, Training
from thalweg.basins.variables import has_seasons, viewed, weather_in
from thalweg.core.errors import InputError
from thalweg.core.stored import Weights
from thalweg.uq.residuals import Errors

NEEDED: list[str] = []  # beyond rain and temperature
BORROWED_LEAN = 0.2  # to the equation, where no gauge can tell
MOST_CHECKED = 150  # basins, which are enough to calibrate on


def fit(basins: xr.Dataset, model: str, settings: Training) -> tuple[Fitted, xr.Dataset]:
    """The model, and its out-of-fold estimates of these basins."""
    inverse, embedded = attributes.fit(basins), with_ungauged(basins, embed(basins))
    members = [flow.fit(basins, embedded, i, settings.default) for i in range(settings.members)]
    estimates = attributes.sample(basins, inverse, 1, known=np.ones(basins.sizes["basin"], bool))
    return assemble(basins, model, embedded, inverse, members, settings.default), estimates


def assemble(
    basins: xr.Dataset,
    model: str,
    embedded: xr.Dataset,
    inverse: Weights,
    members: list[Weights],
    settings: Forward,
) -> Fitted:
    """With the errors on the years and the basins that members were not fitted to."""
    contents = Contents(
        kind=model,
        attributes=basins["attribute"].values.tolist(),
        signatures=signatures(basins.isel(basin=[0]))["signature"].values.tolist(),
        embedding=embedded["number"].values.tolist(),
        daily=flow.DAILY,
        needed=[] if settings.dropped else weather_in(basins),
    )
    fitted, first = Fitted(contents, [inverse], members), viewed(basins, "first")
    fitted = fitted.with_contents(widening=_widening(fitted, first, embedded))
    if not settings.ungauged:
        return fitted
    donors = donors_of(basins, embedded)
    probed = first.isel(basin=np.flatnonzero(flow.probed(first))[:MOST_CHECKED])
    blank = probed.assign(attributes=np.nan * probed["attributes"])
    return replace(fitted, donors=donors.arrays()).with_contents(
        donors=donors.names(),
        ungauged=_ungauged_errors(fitted, probed, embedded.sel(view="first" + UNGAUGED)),
        undescribed=_ungauged_errors(fitted, blank, embed_among(blank.drop_vars("flow"), donors)),
    )


def estimate(fitted: Fitted, basins: xr.Dataset, samples: int) -> xr.Dataset:
    contents, (inverse,) = fitted.contents, fitted.inverses
    basins = basins.drop_dims("attribute", errors="ignore")
    named = basins.assign_coords(attribute=contents.attributes)
    return attributes.sample(named, inverse, samples, contents.signatures)


def bind(fitted: Fitted, basins: xr.Dataset) -> Iterator[Gauge]:
    """From each basin's record, and any `attributes` of it that are known. A year of flow tells
    the others."""
    contents = fitted.contents
    cells = [("basin", basins["basin"].values), ("attribute", contents.attributes)]
    unknown = xr.DataArray(np.nan, cells)
    known = basins.get("attributes", unknown).reindex_like(unknown)
    _check_possible(known, fitted)
    basins = basins.drop_dims("attribute", errors="ignore")
    for i, is_whole in enumerate(has_seasons(basins)):
        basin, own, unusual = basins.isel(basin=[i]), known.isel(basin=[i]), False
        if is_whole and own.isnull().any():
            found = estimate(fitted, basin, 1)
            own, unusual = own.fillna(found["value"]), found["unusual"].item()
        basin, unusual = basin.assign(attributes=own), unusual or _is_far_out(own, fitted)
        for gauge in bind_known(fitted, basin, embedded_by(fitted, basin)):
            yield replace(gauge, unusual=unusual)


def embedded_by(fitted: Fitted, basins: xr.Dataset) -> xr.Dataset:
    names = fitted.contents.donors
    donors = Donors.restore(names, fitted.donors) if names else None
    return embed_view(basins, donors, fitted.contents.follows_calendar)


def bind_known(fitted: Fitted, basins: xr.Dataset, embedded: xr.Dataset) -> Iterator[Gauge]:
    """With the `attributes` in `basins`, and one view of what is `embedded`."""
    for gauge in _networks_alone(fitted, basins, embedded):
        yield calibrated(gauge, gauge.feed.own, fitted.contents)  # type: ignore[attr-defined]


def _is_far_out(attributes: xr.DataArray, fitted: Fitted) -> bool:
    """As a value in another unit would be."""
    if not len(seen := fitted.donors.get("attributes", np.empty(0))):
        return False
    low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
    return bool((abs(attributes.values - (low + high) / 2) > 2 * (high - low) + 1e-6).any())


def _check_possible(known: xr.DataArray, fitted: Fitted) -> None:
    ends = [end.numpy(force=True) for end in attributes.support_of(fitted.inverses[0]).ends]
    for row, i in np.argwhere((known.values < ends[0] - 1e-4) | (known.values > ends[1] * 1.001)):
        raise InputError(
            f"{fitted.contents.attributes[i]} cannot be {known.values[row, i]:g}: the model knows "
            f"it as lying between {ends[0][i]:g} and {ends[1][i]:g}"
        )


def _networks_alone(fitted: Fitted, basins: xr.Dataset, embedded: xr.Dataset) -> Iterator[Gauge]:
    contents, networks = fitted.contents, list(map(forward.load, fitted.members))
    twins = list(map(forward.load_twin, fitted.members))
    embedded = embedded.reindex(number=contents.embedding)
    for name in basins["basin"].values:
        record, own = basins.sel(basin=name), embedded.sel(basin=name)
        static = np.r_[record["attributes"].sel(attribute=contents.attributes), own["embedding"]]
        feed = feed_of(record, own)
        bound = [
            BoundNetwork(network, daily, static[None], flow.equation_share(daily), twin)
            for network, twin, daily in zip(networks, twins, cycle(contents.daily))
        ]
        is_borrowed = feed.own.held_out_nse is None and not contents.follows_calendar
        yield Gauge(record, feed, bound, feed.unit, lean=BORROWED_LEAN * is_borrowed)


def _widening(fitted: Fitted, basins: xr.Dataset, embedded: xr.Dataset) -> float:
    held = withheld(basins)
    rows = np.flatnonzero(held.any(axis=1))[:MOST_CHECKED]
    checked = basins.isel(basin=rows)
    gauges = _networks_alone(fitted, checked, embedded.sel(view="first"))
    simulated = np.array([gauge.simulated() for gauge in gauges])
    return errors.find_widening(simulated, checked["flow"].values, held[rows])


def _ungauged_errors(fitted: Fitted, probed: xr.Dataset, embedded: xr.Dataset) -> Errors:
    gauges = list(_networks_alone(replace(fitted, members=fitted.members[:1]), probed, embedded))
    units = np.array([[gauge.unit] for gauge in gauges])
    simulated = np.array([gauge.simulated() for gauge in gauges])
    return errors.pooled(simulated / units, probed["flow"].values / units)


def describe(fitted: Fitted) -> list[str]:
    found = attributes.skill(fitted.inverses[0])
    skill = ["none" if np.isnan(nse) else f"{nse:.2f}" for nse in found]
    table = pd.DataFrame({"attribute": fitted.contents.attributes, "NSE on held-out basins": skill})
    return [table.to_markdown(index=False, disable_numparse=True, tablefmt="simple")]

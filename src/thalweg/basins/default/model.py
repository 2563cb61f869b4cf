"""The default as a whole: its parts fitted, put together, and bound to gauges."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.default import attributes, flow
from thalweg.basins.default.embedding import embed, withheld
from thalweg.basins.default.equations import EquationFeed
from thalweg.basins.default.signatures import signatures
from thalweg.basins.errors import find_widening
from thalweg.basins.gauge import BoundNetwork, Gauge
from thalweg.basins.saved import Contents, Fitted
from thalweg.basins.settings import Training
from thalweg.core.stored import Weights


def fit(basins: xr.Dataset, model: str, settings: Training) -> tuple[Fitted, xr.Dataset]:
    """The model, and its out-of-fold estimates of these basins."""
    inverse, embedded = attributes.fit(basins), embed(basins)
    members = [flow.fit(basins, embedded, i, settings.default) for i in range(settings.members)]
    estimates = attributes.sample(basins, inverse, 1, known=np.ones(basins.sizes["basin"], bool))
    return assemble(basins, model, embedded, inverse, members), estimates


def assemble(
    basins: xr.Dataset, model: str, embedded: xr.Dataset, inverse: Weights, members: list[Weights]
) -> Fitted:
    """With the widening that covers the years which the members were not fitted to."""
    contents = Contents(
        kind=model,
        attributes=basins["attribute"].values.tolist(),
        signatures=signatures(basins.isel(basin=[0]))["signature"].values.tolist(),
        embedding=embedded["number"].values.tolist(),
        daily=flow.DAILY,
    )
    fitted, held = Fitted(contents, [inverse], members), withheld(basins)
    rows = held.any(axis=1)
    checked = basins.isel(basin=rows)
    simulated = [gauge.simulated() for gauge in bind_known(fitted, checked, embedded)]
    widening = find_widening(np.array(simulated), checked["flow"].values, held[rows])
    return fitted.with_contents(widening=widening)


def estimate(fitted: Fitted, basins: xr.Dataset, samples: int) -> xr.Dataset:
    contents, (inverse,) = fitted.contents, fitted.inverses
    basins = basins.drop_dims("attribute", errors="ignore")
    named = basins.assign_coords(attribute=contents.attributes)
    return attributes.sample(named, inverse, samples, contents.signatures)


def bind(fitted: Fitted, basins: xr.Dataset) -> Iterator[Gauge]:
    """From each basin's weather and flow alone."""
    found = estimate(fitted, basins, 1)
    for i in range(basins.sizes["basin"]):
        own = found.isel(basin=[i])
        basin = basins.isel(basin=[i]).assign(attributes=own["value"])
        yield from bind_known(fitted, basin, embed(basin), own["unusual"].item())


def bind_known(
    fitted: Fitted, basins: xr.Dataset, embedded: xr.Dataset, unusual: bool = False
) -> Iterator[Gauge]:
    """With the `attributes` in `basins`. Its errors are calibrated without draws of them."""
    contents, networks = fitted.contents, list(map(forward.load, fitted.members))
    for name in basins["basin"].values:
        record, own = basins.sel(basin=name), embedded.sel(basin=name)
        known = record["attributes"].sel(attribute=contents.attributes)
        static = np.concatenate([known, own["embedding"].sel(number=contents.embedding)])
        bound = [
            BoundNetwork(network, daily, static[None], flow.equation_share(daily))
            for network, daily in zip(networks, cycle(contents.daily))
        ]
        feed = EquationFeed(record, own)
        yield Gauge(record, feed, bound, feed.unit, contents.widening, unusual)


def describe(fitted: Fitted) -> list[str]:
    (inverse,) = fitted.inverses
    errors = (inverse["out_of_fold"] - inverse["processes.y"].T) ** 2
    skill = 1 - np.mean(errors, axis=0, where=inverse["processes.missing"].T == 0)
    table = pd.DataFrame({"attribute": fitted.contents.attributes, "NSE on held-out basins": skill})
    return [table.to_markdown(index=False, floatfmt=".2f", tablefmt="simple")]

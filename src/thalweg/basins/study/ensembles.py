"""The default's forward networks in the study.

| Ensemble    | Is trained on                                                            |
|-------------|--------------------------------------------------------------------------|
| `all`       | All basins and all their weather, as `basins fit` does. It is shipped    |
| `unseen`    | The same without the unseen basins                                       |
| `benchmark` | All basins with the benchmark's five variables, and nothing ever dropped |
"""

from pathlib import Path

import xarray as xr

from thalweg.basins import saved
from thalweg.basins.default import embedding, flow, model
from thalweg.basins.default.embedding import UNGAUGED
from thalweg.basins.settings import Forward
from thalweg.basins.study import flows
from thalweg.basins.study.splits import held_out, known
from thalweg.basins.variables import WEATHER, viewed
from thalweg.core.stored import Weights


def embed_part(basins: xr.Dataset, part: int, parts: int) -> xr.Dataset:
    return embedding.embed(basins.isel(basin=slice(part, None, parts)))


def regionalise(basins: xr.Dataset, embedded: xr.Dataset, ensemble: str) -> xr.Dataset:
    return embedding.with_ungauged(_given_to(ensemble, basins), embedded)


def train(
    basins: xr.Dataset,
    embedded: xr.Dataset,
    ensemble: str,
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    return flow.fit(_given_to(ensemble, basins), embedded, member, settings, checkpoint)


def export(
    basins: xr.Dataset,
    embedded: xr.Dataset,
    ensemble: str,
    inverse: Weights,
    members: list[Weights],
    settings: Forward,
) -> saved.Fitted:
    given = _given_to(ensemble, basins)
    return model.assemble(given, "thalweg", embedded, inverse, members, settings)


def simulate(
    training: xr.Dataset,
    test: xr.Dataset,
    embedded: xr.Dataset,
    file: Path,
    view: str,
    samples: int,
) -> xr.Dataset:
    """With observed attributes, as the benchmark prescribes. Without a gauge, on the unseen
    basins alone."""
    fitted, training = saved.load(file), viewed(training, view)
    if UNGAUGED in view:
        unseen = training.isel(basin=held_out(training, "unseen"))
        gauges = model.bind(fitted, unseen.drop_vars("flow"))
    else:
        gauges = model.bind_known(fitted, training, embedded.sel(view=view))
    return flows.simulate(gauges, viewed(test, view), samples)


def _given_to(ensemble: str, basins: xr.Dataset) -> xr.Dataset:
    if ensemble == "benchmark":
        return basins[[*WEATHER, "flow", "attributes"]]
    return known(basins, "unseen") if ensemble == "unseen" else basins

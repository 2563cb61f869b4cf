"""A trained inverse model's estimates, with their temporal and epistemic uncertainty."""

import torch
import xarray as xr
from torch import Tensor

from thalweg.basins.paper.network import STRIDE, WINDOW, Network, load, series_of, usable_windows
from thalweg.basins.settings import Inverse
from thalweg.core.stored import Weights
from thalweg.nn.sequence import seeded

DECODED_DRAWS = 8


@torch.no_grad()
def draws(network: Network, basins: xr.Dataset, count: int) -> list[Tensor]:
    """For each basin, embeddings (draw, window, size) of its usable windows."""
    every = network.series_scale(series_of(basins)).unfold(1, WINDOW, STRIDE)
    batches = (w[ok].permute(2, 0, 1) for w, ok in zip(every, usable_windows(basins), strict=True))
    return [network.embed(network.read(batch).expand(count, -1, -1)) for batch in batches]


@torch.no_grad()
def sample(
    basins: xr.Dataset,
    weights: Weights,
    model: str,
    samples: int,
    settings: Inverse,
) -> xr.Dataset:
    """In the attributes' units: `value`, the mean over windows and draws; `samples`, each one
    draw on one window; and the standard deviations over windows (`temporal`) and draws
    (`epistemic`). `reconstruction` is that over draws of the standardised, decoded series.
    A basin's results depend on no other basin."""
    network, rows = load(weights, model, settings), []
    for i in range(basins.sizes["basin"]):
        with seeded(settings.seed):
            (h,) = draws(network, basins.isel(basin=[i]), samples)
        z = network.attribute_scale.undo(network.head(h))
        rows.append(
            {
                "value": z.mean((0, 1)),
                "samples": z[range(samples), torch.arange(samples) % z.shape[1]],
                "temporal": z.mean(0).std(0, correction=0),
                "epistemic": z.double().std(0).mean(0),
                "reconstruction": network.decode(h[:DECODED_DRAWS, 0]).double().std(1).mean(),
            }
        )
    dims = [("basin",), ("basin", "attribute"), ("basin", "sample", "attribute")]
    return xr.Dataset(
        {
            k: (dims[v.ndim], torch.stack([r[k] for r in rows]).numpy(force=True))
            for k, v in rows[0].items()
        },
        {"basin": basins["basin"], "attribute": basins["attribute"]},
    )

"""Whether BIM's posterior has converged. All else is held still, and the weights' spreads are
learnt again from a third and from three times their size. Both must end where the training did."""

import torch
import xarray as xr
from torch import nn
from torch.nn.functional import softplus

from thalweg.basins.paper.attributes import draws
from thalweg.basins.paper.network import Network, load
from thalweg.basins.paper.training import objective
from thalweg.basins.settings import Inverse, Tuned
from thalweg.core.stored import Weights
from thalweg.nn.sequence import flushed_denormals, seeded
from thalweg.nn.training import train

STARTS = {"narrow": 1 / 3, "wide": 3}  # factors on the trained spreads
STEPS = 0.25  # as a share of the training's
DRAWS = 30


def check(
    basins: xr.Dataset, weights: Weights, tuned: Tuned, run: int, settings: Inverse
) -> dict[str, dict[str, float]]:
    """The KL `divergence` and the estimates' `epistemic` spread, as `trained` and by start."""
    network = load(weights, "bim", settings)
    loss = objective(network, basins, tuned, run, settings)
    rho = network.layer.get_parameter("rho")
    steps, rate = max(round(STEPS * settings.steps), 1), settings.learning_rate
    found = {"trained": _measured(network, basins)}
    spread = softplus(rho.detach())
    for name, factor in STARTS.items():
        rho.detach().copy_((factor * spread).expm1().log())
        with flushed_denormals():
            train(nn.ParameterDict({"rho": rho}), loss, steps, rate, paces=network.layer.PACES)
        found[name] = _measured(network, basins)
    return found


@torch.no_grad()
def _measured(network: Network, basins: xr.Dataset) -> dict[str, float]:
    with seeded(0):
        spreads = [network.head(h).std(0).mean() for h in draws(network, basins, DRAWS)]
    return {
        "divergence": float(network.layer.penalty(1)),
        "epistemic": float(torch.stack(spreads).mean()),
    }
